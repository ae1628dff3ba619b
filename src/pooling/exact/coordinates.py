"""Coordinates in which the posterior of the scales is close to a normal one.

An SD's coordinate is the normal score of its prior probability. Its prior is then a
standard normal, whatever bounds it has, and whatever mass near zero. An angle's is
the angle itself, stretched so that its prior too has an SD near 1.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

from pooling.exact.distributions import Prior
from pooling.exact.errors import out_of_reach
from pooling.exact.mode import Place, climb
from pooling.exact.problem import Problem

FURTHEST = 37.0  # A normal tail past this many SDs underflows.
WIDEST_ANGLE = 17.0  # Past this, a correlation rounds to 1.
MAX_CLIMBS = 12
RUNGS = np.linspace(0, 1, 8)[:, None]


class Coordinates:
    """The posterior as a density on all of space, and the way back to the scales."""

    def __init__(
        self, problem: Problem, log_likelihood: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._log_likelihood, layout = log_likelihood, problem.layout
        self._names, self._guesses = problem.names, problem.guesses
        self.size, self._angles = layout.size, layout.is_angle
        self.sds = np.flatnonzero(~layout.is_angle)
        self._priors = [_Positive(prior) for prior in problem.priors]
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

    def modes(self) -> list[Place]:
        """The modes above the guesses, and any that show along an SD from a mode.

        The highest comes first.
        """
        scores = self._scores(np.array([self._guesses.pilot, *self._guesses.rivals]))
        points = np.zeros((len(scores), self.size))
        # A guess that its prior rules out starts just inside the prior.
        is_allowed = np.abs(scores) < FURTHEST - 1
        points[:, self.sds] = np.where(is_allowed, scores, 3 * np.sign(scores))
        starts, modes = list(points), list[Place]()
        for _ in range(len(points) + MAX_CLIMBS):
            if not starts:
                break
            top = climb(self.log_density, starts.pop(0))
            if not any(mode.is_near(top.point) for mode in modes):
                modes.append(top)
                starts += self._other_hills(top)
            starts = [s for s in starts if not any(m.is_near(s) for m in modes)]
        modes.sort(key=lambda mode: -mode.height)
        scores = np.abs(modes[0].point[self.sds])
        if modes[0].height == -np.inf or (scores > FURTHEST - 2).any():
            raise out_of_reach(self._names[scores.argmax()])
        return [mode for mode in modes if mode.height > -np.inf]

    def _scores(self, scales: np.ndarray) -> np.ndarray:
        """The SDs' coordinates, for rows of scales."""
        with np.errstate(all="ignore"):
            pairs = zip(self.sds, self._priors, strict=True)
            below, above = np.stack([p.tails(scales[:, k]) for k, p in pairs], axis=-1)
            return np.where(below < 0.5, ndtri(below), -ndtri(above))

    def _other_hills(self, mode: Place) -> list[np.ndarray]:
        """Peaks on the lines through a mode, from each SD's prior up to its reach."""
        faint, reach = self._guesses.faint, self._guesses.reach
        ladder = faint * (3 * reach / np.where(faint, faint, 1)) ** RUNGS
        prior = np.tile([[-1.0], [0.0], [1.0]], len(self.sds))
        lines = np.sort(
            np.vstack([self._scores(ladder), prior, mode.point[self.sds]]).T
        )
        points = np.tile(mode.point, (*lines.shape, 1))
        points[range(len(self.sds)), :, self.sds] = lines.clip(-FURTHEST, FURTHEST)
        heights = self.log_density(points.reshape(-1, self.size)).reshape(lines.shape)
        beside = np.pad(heights, [(0, 0), (1, 1)], constant_values=-np.inf)
        is_peak = (heights > beside[:, :-2]) & (heights > beside[:, 2:])
        return list(points[is_peak][np.argsort(-heights[is_peak])])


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

    def tails(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        below = np.maximum(self._prior.cdf(values) - self._cut, 0)
        return below / self._kept, self._prior.sf(values) / self._kept
