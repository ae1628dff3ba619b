"""What the importance sampler draws from.

Both proposals have heavier tails than the priors, so the weights are bounded.
"""

import numpy as np
from scipy.special import softmax

from pooling.exact.coordinates import Coordinates
from pooling.exact.mixture import Mixture, floored, log_total
from pooling.exact.mode import covariance
from pooling.exact.warp import Warp

FIRST_FREEDOM, FITTED_FREEDOM = 6.0, 15.0
STRAYS = 0.1
DEFENCE = 0.12  # The first proposal's share of a fitted one.
NEGLIGIBLE = -20.0  # The log of a mode's mass, beside the largest.


class AtModes:
    """A t at each mode, as wide as the curvature there suggests.

    Some draws are strays: one coordinate is replaced by a standard normal, as in its
    prior. They reach places that no curvature hints at, such as a spike at zero.
    """

    def __init__(self, space: Coordinates) -> None:
        modes = space.modes()
        centres = np.array([mode.point for mode in modes])
        spreads = np.array([covariance(space.log_density, mode) for mode in modes])
        masses = np.linalg.slogdet(spreads)[1] / 2 + [mode.height for mode in modes]
        kept = masses > masses.max() + NEGLIGIBLE
        shares = floored(softmax(masses[kept]))
        self._mixture = Mixture(shares, centres[kept], spreads[kept], FIRST_FREEDOM)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        points = self._mixture.draw(count, rng)
        strays = np.flatnonzero(rng.random(count) < STRAYS)
        replaced = rng.integers(points.shape[1], size=len(strays))
        points[strays, replaced] = rng.standard_normal(len(strays))
        return points

    def log_density(self, points: np.ndarray) -> np.ndarray:
        each = self._mixture.log_density_without_each(points) - points**2 / 2
        stray = log_total(each.T) - np.log(points.shape[1] * np.sqrt(2 * np.pi))
        return _blend(self._mixture.log_density(points), stray, STRAYS)


class Fitted:
    """A warped mixture, fitted to weighted points.

    Some draws still come from the first proposal, lest a small mode be forgotten.
    """

    def __init__(self, first: AtModes, points: np.ndarray, weights: np.ndarray) -> None:
        self._first, self._warp = first, Warp(points, weights)
        scores = self._warp.to_scores(points)[0]
        self._mixture = Mixture.fitted(scores, weights, FITTED_FREEDOM)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        points = self._warp.to_points(self._mixture.draw(count, rng))[0]
        guards = rng.random(count) < DEFENCE
        points[guards] = self._first.draw(int(guards.sum()), rng)
        return points

    def log_density(self, points: np.ndarray) -> np.ndarray:
        scores, log_volume = self._warp.to_scores(points)
        own = self._mixture.log_density(scores) - log_volume
        return _blend(own, self._first.log_density(points), DEFENCE)


def _blend(usual: np.ndarray, other: np.ndarray, share: float) -> np.ndarray:
    return np.logaddexp(usual + np.log(1 - share), other + np.log(share))
