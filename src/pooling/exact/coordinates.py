"""Coordinates in which the posterior of the scales is close to a normal one.

An SD's coordinate is the normal score of its prior probability. Its prior is then a
standard normal, whatever bounds it has, and whatever mass near zero. An angle's is
the angle itself, stretched so that its prior too has an SD near 1.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import erf, erfc, erfcinv, erfinv, ndtr, ndtri

from pooling.exact.errors import out_of_reach
from pooling.exact.mode import Place
from pooling.exact.priors import Prior, location_and_scale
from pooling.exact.problem import Problem

FURTHEST = 37.0  # A normal tail past this many SDs underflows.
WIDEST_ANGLE = 17.0  # Past this, a correlation rounds to 1.


class Coordinates:
    """The posterior as a density on all of space, and the way back to the scales."""

    def __init__(
        self, problem: Problem, log_likelihood: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._log_likelihood, layout = log_likelihood, problem.layout
        self._names = problem.names
        self.size, self._angles = layout.size, layout.is_angle
        self.sds = np.flatnonzero(~layout.is_angle)
        self._priors = [
            _HalfNormal(prior) if _HalfNormal.suits(prior) else _Positive(prior)
            for prior in problem.priors
        ]
        self._shapes = layout.lkj_shapes(problem.eta)
        self._lowest, self._highest = problem.guesses.bounds(layout)
        self._lowest[self._angles] = -WIDEST_ANGLE
        self._highest[self._angles] = WIDEST_ANGLE

    def scales(self, points: np.ndarray) -> np.ndarray:
        scales = np.empty_like(points)
        scales[:, self._angles] = points[:, self._angles] / np.sqrt(2 * self._shapes)
        with np.errstate(all="ignore"):  # The far tails underflow, as they should.
            for k, prior in zip(self.sds, self._priors, strict=True):
                scales[:, k] = prior.at_score(points[:, k])
        return scales

    def point(self, scales: np.ndarray) -> np.ndarray:
        """Where some SDs lie, with no correlation; or as near as their priors allow."""
        point = np.zeros(self.size)
        with np.errstate(all="ignore"):
            for k, prior in zip(self.sds, self._priors, strict=True):
                below, above = prior.tails(scales[k])
                point[k] = ndtri(below) if below < 0.5 else -ndtri(above)
        return np.where(np.abs(point) < FURTHEST - 1, point, 3 * np.sign(point))

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """The log posterior, up to a constant."""
        scales, scores = self.scales(points), points[:, self.sds]
        inside = ((scales >= self._lowest) & (scales <= self._highest)).all(axis=1)
        inside &= (np.abs(scores) < FURTHEST).all(axis=1)
        scales, scores = scales[inside], scores[inside]
        # Beta(b, b) on tanh(angle) has the density cosh(angle) ** (-2 b).
        log_prior = -2 * np.log(np.cosh(scales[:, self._angles])) @ self._shapes
        log_prior -= np.vecdot(scores, scores) / 2
        values = np.full(len(points), -np.inf)
        values[inside] = self._log_likelihood(scales) + log_prior
        return values

    def check_reached(self, mode: Place) -> None:
        """Refuse a posterior that presses on the end of a prior's tail."""
        scores = np.abs(mode.point[self.sds])
        if mode.height == -np.inf or (scores > FURTHEST - 2).any():
            raise out_of_reach(self._names[scores.argmax()])


class _Positive:
    """Any prior, cut off at zero."""

    def __init__(self, prior: Prior) -> None:
        self._prior = prior
        with np.errstate(all="ignore"):
            self._cut, self._kept = prior.cdf(0), prior.sf(0)

    def at_score(self, scores: np.ndarray) -> np.ndarray:
        # Work from the nearer tail, where probabilities keep their digits.
        upper, tail = scores > 0, self._kept * ndtr(-np.abs(scores))
        values = np.empty(len(scores))
        if upper.any():
            values[upper] = self._prior.isf(tail[upper])
        if not upper.all():
            values[~upper] = self._prior.ppf(self._cut + tail[~upper])
        return np.maximum(values, 0)

    def tails(self, value: float) -> tuple[float, float]:
        below = max(self._prior.cdf(value) - self._cut, 0)
        return below / self._kept, self._prior.sf(value) / self._kept


class _HalfNormal:
    """The usual prior, spared SciPy's checks, which would take most of a small fit."""

    def __init__(self, prior: Prior) -> None:
        self._unit = np.sqrt(2) * location_and_scale(prior)[1]

    @staticmethod
    def suits(prior: Prior) -> bool:
        return prior.dist.name == "halfnorm" and location_and_scale(prior)[0] == 0

    def at_score(self, scores: np.ndarray) -> np.ndarray:
        tail = ndtr(-np.abs(scores))
        return self._unit * np.where(scores > 0, erfcinv(tail), erfinv(tail))

    def tails(self, value: float) -> tuple[float, float]:
        return erf(value / self._unit), erfc(value / self._unit)
