"""A mixture of multivariate t distributions, and its fit to weighted points."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, softmax

LEAST_SHARE = 0.03  # Of a component.
MAX_COMPONENTS = 6
POINTS_PER_DIMENSION = 25  # The effective points that pay for one more component.


@dataclass(frozen=True)
class Mixture:
    """Each component's share, centre and spread, and their degrees of freedom."""

    shares: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    freedom: float

    @classmethod
    def fitted(
        cls, points: np.ndarray, weights: np.ndarray, freedom: float
    ) -> "Mixture":
        """By a few EM steps, with as many components as the points can support.

        The points should have marginal SDs near 1.
        """
        size = points.shape[1]
        mixture = cls(np.ones(1), np.zeros((1, size)), np.eye(size)[None], freedom)
        mixture = mixture._step(points, weights)
        # So that strong correlations are not diluted by the identity it started from.
        mixture = mixture._step(points, weights)
        affordable = int(1 / (weights @ weights) / (POINTS_PER_DIMENSION * size))
        for _ in range(1, min(affordable, MAX_COMPONENTS)):
            mixture = mixture._split(points, weights)._step(points, weights)
        for _ in range(3 * (affordable > 1)):
            mixture = mixture._step(points, weights)
        return mixture

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        which = rng.choice(len(self.shares), count, p=self.shares)
        points = rng.standard_normal((count, self.centres.shape[1]))
        points *= np.sqrt(self.freedom / rng.chisquare(self.freedom, count))[:, None]
        for k, root in enumerate(np.linalg.cholesky(self.spreads)):
            points[which == k] = self.centres[k] + points[which == k] @ root.T
        return points

    def log_density(self, points: np.ndarray) -> np.ndarray:
        return log_total(self._log_parts(points))

    def log_density_without_each(self, points: np.ndarray) -> np.ndarray:
        """By point and coordinate, the density of the others, which is again a t."""
        precisions, gaps = np.linalg.inv(self.spreads), points - self.centres[:, None]
        pulls, own = gaps @ precisions, precisions.diagonal(axis1=1, axis2=2)[:, None]
        distances = np.maximum(np.vecdot(pulls, gaps)[..., None] - pulls**2 / own, 0)
        parts = self._log_t(distances, points.shape[1] - 1) - np.log(own) / 2
        return log_total(parts + self._log_heights()[:, None, None])

    def _distances(self, points: np.ndarray) -> np.ndarray:
        gaps = points - self.centres[:, None]
        return np.vecdot(gaps @ np.linalg.inv(self.spreads), gaps)

    def _log_heights(self) -> np.ndarray:
        return np.log(self.shares) - np.linalg.slogdet(self.spreads)[1] / 2

    def _log_t(self, distances: np.ndarray, size: int) -> np.ndarray:
        """The density of a standard t, at squared distances from its centre."""
        power = (self.freedom + size) / 2
        constant = gammaln(power) - gammaln(self.freedom / 2)
        constant -= size / 2 * np.log(self.freedom * np.pi)
        return constant - power * np.log1p(distances / self.freedom)

    def _log_parts(self, points: np.ndarray) -> np.ndarray:
        parts = self._log_t(self._distances(points), points.shape[1])
        return parts + self._log_heights()[:, None]

    def _step(self, points: np.ndarray, weights: np.ndarray) -> "Mixture":
        parts = softmax(self._log_parts(points), axis=0) * weights
        shares = parts.sum(axis=1) + 1e-100
        parts /= shares[:, None]
        # A component with few points of its own stays near where it was.
        trust = parts.sum(axis=1) / (1 + points.shape[1] * np.vecdot(parts, parts))
        centres = self.centres + trust[:, None] * (parts @ points - self.centres)
        gaps = points - centres[:, None]
        # A t is wider than its spread. Half of that is kept, as a margin.
        found = (1 - 1 / self.freedom) * (gaps.mT * parts[:, None]) @ gaps
        spreads = self.spreads + trust[:, None, None] * (found - self.spreads)
        return Mixture(floored(shares), centres, spreads, self.freedom)

    def _split(self, points: np.ndarray, weights: np.ndarray) -> "Mixture":
        """Cut the largest component in two, along the way that its points skew."""
        k = int(self.shares.argmax())
        gaps, distances = points - self.centres[k], self._distances(points)
        way = (weights * (distances.argmin(axis=0) == k) * distances[k]) @ gaps
        way /= 2 * np.sqrt(way @ np.linalg.solve(self.spreads[k], way)) + 1e-100
        order = [*range(len(self.shares)), k]
        shares, centres = self.shares[order], self.centres[order]
        shares[[k, -1]] /= 2
        centres[[k, -1]] += [way, -way]
        return replace(
            self, shares=shares, centres=centres, spreads=self.spreads[order]
        )


def floored(shares: np.ndarray) -> np.ndarray:
    """Shares of which none is so small that its component would go unvisited."""
    shares = np.maximum(shares, LEAST_SHARE)
    return shares / shares.sum()


def log_total(logs: np.ndarray) -> np.ndarray:
    """The log of the sum down the first dimension. SciPy's is several times slower."""
    if len(logs) == 1:
        return logs[0]
    top = logs.max(axis=0)
    return top + np.log(np.exp(logs - top).sum(axis=0))
