"""Draws of the scales from many Markov chains, where no proposal fits well enough.

The cost of importance sampling grows exponentially with the proposal's misfit, and
that of these chains in proportion to it. A move goes part of the way to a fresh draw
from a multivariate t, in a manner that leaves that t unchanged (preconditioned
Crank-Nicolson). So only the posterior's departure from the t can get it refused.
"""

import numpy as np

from pooling.exact.coordinates import Coordinates
from pooling.exact.errors import AccuracyError
from pooling.exact.scales import Sample
from pooling.exact.warp import Warp

CHAINS = 64
FREEDOM = 10.0
ACCEPTANCE = 0.3
FIRST_STEPS, MAX_STEPS = 40, 4000  # In a stage of warm-up.
WARM_DRAWS = 4  # The effective draws of each chain in its last stage.
MIN_EFFECTIVE = 500
EFFECTIVE_SHARE = 0.35  # Of the draws that are wanted.


class Walkers:
    """The chains' current points, and the warped t that guides their moves."""

    def __init__(
        self,
        space: Coordinates,
        points: np.ndarray,
        weights: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self._space, self._rng, self._stride = space, rng, 0.5
        self._points = points[rng.choice(len(points), CHAINS, p=weights)]
        self.refit(points, weights)

    def refit(self, points: np.ndarray, weights: np.ndarray) -> None:
        self._warp = Warp(points, weights)
        scores = self._warp.to_scores(points)[0]
        self._centre = weights @ scores
        gaps = scores - self._centre
        spread = (1 - 1 / FREEDOM) * (gaps.T * weights) @ gaps
        self._root = np.linalg.cholesky(spread + 1e-9 * np.eye(len(spread)))
        scores, log_volume = self._warp.to_scores(self._points)
        self._white = np.linalg.solve(self._root, (scores - self._centre).T).T
        self._excess = self._excess_of(self._points, self._white, log_volume)

    def walk(self, steps: int, tune: bool = False) -> np.ndarray:
        """The points that are visited, by step and chain."""
        path = np.empty((steps, *self._points.shape))
        for step in range(steps):
            surplus = self._move() - ACCEPTANCE
            if tune:
                self._stride = min(1, self._stride * np.exp(surplus / (2 + step / 10)))
            path[step] = self._points
        return path

    def _excess_of(
        self, points: np.ndarray, white: np.ndarray, log_volume: np.ndarray
    ) -> np.ndarray:
        """The log of the ratio of the posterior to the t."""
        power = (FREEDOM + white.shape[1]) / 2
        log_t = -power * np.log(FREEDOM + np.vecdot(white, white))
        return self._space.log_density(points) + log_volume - log_t

    def _move(self) -> float:
        rng, white = self._rng, self._white
        # A t is a normal of random width. Draw the width, given the point.
        chi_square = rng.chisquare(FREEDOM + white.shape[1], CHAINS)
        width = np.sqrt((FREEDOM + np.vecdot(white, white)) / chi_square)
        fresh = width[:, None] * rng.standard_normal(white.shape)
        angle = np.pi / 2 * self._stride * rng.uniform(0.3, 1, (CHAINS, 1))
        white = np.cos(angle) * white + np.sin(angle) * fresh
        points, log_volume = self._warp.to_points(self._centre + white @ self._root.T)
        excess = self._excess_of(points, white, log_volume)
        accept = excess - self._excess > -rng.exponential(size=CHAINS)
        self._points[accept], self._white[accept] = points[accept], white[accept]
        self._excess[accept] = excess[accept]
        return float(accept.mean())


def sample(
    space: Coordinates,
    points: np.ndarray,
    weights: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> Sample:
    """Start from weighted points, and warm up until a stage forgets its start."""
    walkers, steps = Walkers(space, points, weights, rng), FIRST_STEPS
    while _effective(path := walkers.walk(steps, tune=True)) < WARM_DRAWS * CHAINS:
        points = path[steps // 5 :: 1 + steps // 100].reshape(-1, space.size)
        walkers.refit(points, np.full(len(points), 1 / len(points)))
        if (steps := int(1.6 * steps)) > MAX_STEPS:
            raise _irregular()
    each, wanted = -(-count // CHAINS), max(EFFECTIVE_SHARE * count, MIN_EFFECTIVE)
    length = steps * wanted / _effective(path)
    path = path[:0]
    for _ in range(8):
        path = np.vstack([path, walkers.walk(max(int(length), each) - len(path))])
        if (effective := _effective(path)) >= wanted:
            kept = path[np.linspace(0, len(path) - 1, each).astype(int)]
            points = kept.swapaxes(0, 1).reshape(-1, space.size)[:count]
            share = min(1, _effective(kept) / (each * CHAINS)) if each > 1 else 1
            return Sample(space.scales(points), share * count, 0.0)
        length = len(path) * min(1.15 * wanted / effective, 2)
    raise _irregular()


def _effective(path: np.ndarray) -> float:
    """The least effective size of any coordinate, from how well the chains agree.

    A chain that is stuck, or has not forgotten its start, lowers it.
    """
    between = path.mean(axis=0).var(axis=0, ddof=1)
    return float(CHAINS * (path.var(axis=(0, 1)) / (between + 1e-300)).min())


def _irregular() -> AccuracyError:
    return AccuracyError(
        "The posterior of the scales is too irregular to sample. Centre the "
        "predictors, let fewer terms vary, use narrower priors, or use Bambi."
    )
