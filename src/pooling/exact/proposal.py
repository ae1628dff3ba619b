"""A mixture of multivariate t distributions, which can be fitted to weighted points."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, softmax

FREEDOM = 8.0
SHARE_OF_STRAYS = 0.08


@dataclass(frozen=True)
class Mixture:
    """Each component's share, centre, and the Cholesky factor of its spread."""

    shares: np.ndarray
    centres: np.ndarray
    roots: np.ndarray

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        which = rng.choice(len(self.shares), count, p=self.shares)
        points = rng.standard_normal((count, self.centres.shape[1]))
        points *= np.sqrt(FREEDOM / rng.chisquare(FREEDOM, count))[:, None]
        for k, (centre, root) in enumerate(zip(self.centres, self.roots, strict=True)):
            points[which == k] = centre + points[which == k] @ root.T
        return points

    def log_density(self, points: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(self._log_parts(points), axis=0)

    def _log_parts(self, points: np.ndarray) -> np.ndarray:
        size = points.shape[1]
        white = (points - self.centres[:, None]) @ np.linalg.inv(self.roots).mT
        volume = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        shape = -(FREEDOM + size) / 2 * np.log1p(np.vecdot(white, white) / FREEDOM)
        return shape + (np.log(self.shares) - volume)[:, None]

    def refit(self, points: np.ndarray, weights: np.ndarray) -> "Mixture":
        parts = softmax(self._log_parts(points), axis=0) * weights
        shares = parts.sum(axis=1) + 1e-9
        centres = (parts @ points + 1e-9 * self.centres) / shares[:, None]
        gaps = points - centres[:, None]
        count = (shares**2 / ((parts**2).sum(axis=1) + 1e-9))[:, None, None]
        spread = (gaps.mT * parts[:, None]) @ gaps / shares[:, None, None]
        old = self.roots @ self.roots.mT
        size = points.shape[1]
        spread = (count * 0.9 * spread + size * old) / (count + size)
        shares = np.maximum(shares, 0.02)
        return Mixture(shares / shares.sum(), centres, np.linalg.cholesky(spread))
