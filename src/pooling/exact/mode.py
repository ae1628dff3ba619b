"""Climbing to a mode of a density that is cheapest to evaluate in batches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

type LogDensity = Callable[[np.ndarray], np.ndarray]

MAX_STEPS = 150
LONGEST_STEP = 2.0
SETTLED = 1e-3  # The gain in log density that is not worth another step.
FLATTEST = 0.5  # The least curvature believed. The priors alone give about 1.
NUDGE = 0.02  # The finite differences' step, in posterior SDs.


@dataclass(frozen=True)
class Place:
    """A point, its log density, and the slope and curvature along each coordinate."""

    point: np.ndarray
    height: float
    slope: np.ndarray
    curvature: np.ndarray

    def is_near(self, point: np.ndarray) -> bool:
        """Whether a point is within a posterior SD, along every coordinate."""
        return bool(((point - self.point) ** 2 * self.curvature < 1).all())


def climb(log_density: LogDensity, start: np.ndarray) -> Place:
    """The highest place that BFGS finds. It gives up quietly."""
    here = _survey(log_density, start, np.full(len(start), 1e-4))
    inverse = np.diag(1 / here.curvature)
    for _ in range(MAX_STEPS):
        step = inverse @ here.slope
        gain = step @ here.slope / 2
        if not gain > SETTLED:
            break
        step /= max(1, np.abs(step).max() / LONGEST_STEP)
        nudges = NUDGE / np.sqrt(here.curvature)
        there = _survey(log_density, here.point + step, nudges)
        if not there.height > here.height:
            shorter = step * 0.4 ** np.arange(1, 13)[:, None]
            step = shorter[log_density(here.point + shorter).argmax()]
            there = _survey(log_density, here.point + step, nudges)
            if not there.height > here.height:
                break
        # Curvatures change manyfold on the way up, faster than BFGS would learn.
        stretch = np.sqrt(here.curvature / there.curvature)
        inverse = inverse * np.outer(stretch, stretch)
        change = here.slope - there.slope
        if (bend := step @ change) > 0:
            turn = np.eye(len(step)) - np.outer(step, change) / bend
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / bend
        here = there
    return here


def covariance(log_density: LogDensity, mode: Place) -> np.ndarray:
    """The inverse of the curvature at a mode, kept about as narrow as the priors."""
    size, nudges = len(mode.point), 10 * NUDGE / np.sqrt(mode.curvature)
    i, k = np.tril_indices(size)
    steps = (np.eye(size)[i] + np.eye(size)[k]) * nudges
    values = log_density(mode.point + np.vstack([steps, -steps])).reshape(2, -1)
    if not np.isfinite(values).all():
        return np.diag(1 / mode.curvature)
    falls = np.empty((size, size))
    falls[i, k] = falls[k, i] = 2 * mode.height - values.sum(axis=0)
    alone = falls.diagonal() / 4
    hessian = (falls - alone - alone[:, None]) / (2 * np.outer(nudges, nudges))
    curvatures, axes = np.linalg.eigh(hessian)
    return axes / np.maximum(np.abs(curvatures), FLATTEST) @ axes.T


def _survey(log_density: LogDensity, point: np.ndarray, nudges: np.ndarray) -> Place:
    steps = np.diag(nudges)
    values = log_density(point + np.vstack([0 * point, steps, -steps]))
    if not np.isfinite(values).all():
        return Place(point, -np.inf, 0 * point, np.ones(len(point)))
    height, (up, down) = values[0], values[1:].reshape(2, -1)
    curvature = np.maximum(np.abs(2 * height - up - down) / nudges**2, FLATTEST)
    return Place(point, height, (up - down) / (2 * nudges), curvature)
