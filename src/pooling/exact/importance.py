"""Draws of any number of scales, by importance sampling and resampling."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from pooling.exact.coordinates import Coordinates
from pooling.exact.errors import TOLERANCE, AccuracyError
from pooling.exact.mode import climb, covariance
from pooling.exact.proposal import Mixture
from pooling.exact.start import Guesses

MIN_EFFECTIVE = 1000
MAX_WASTE = 150


@dataclass(frozen=True)
class Sample:
    scales: np.ndarray
    effective_size: float
    error: float


def sample(
    space: Coordinates, guesses: Guesses, count: int, rng: np.random.Generator
) -> Sample:
    mode = climb(space.log_density, space.point(guesses.pilot))
    space.check_reached(mode)
    root = np.linalg.cholesky(covariance(space.log_density, mode))
    proposal = Mixture(np.ones(1), mode.point[None], root[None])
    wanted, size, spent = max(count, MIN_EFFECTIVE), 800, 0
    points, logs = np.empty((0, space.size)), np.empty(0)
    while spent < MAX_WASTE * wanted:
        more = proposal.draw(size, rng)
        points, spent = np.vstack([points, more]), spent + size
        logs = np.append(logs, space.log_density(more) - proposal.log_density(more))
        weights = softmax(logs)
        effective = 1 / (weights @ weights)
        bias = np.abs(weights * (weights - 1 / effective)).sum() / 2
        done = min(effective / wanted, TOLERANCE / 2 / bias)
        if done >= 1:
            edges = np.floor(count * weights.cumsum() + rng.random()).astype(int)
            copies = np.diff(edges, prepend=0)
            scales = space.scales(points[copies > 0]).repeat(copies[copies > 0], axis=0)
            return Sample(scales, count**2 / (copies @ copies), bias)
        if effective < 0.6 * len(points) and done < 0.2:
            while 1 / (weights @ weights) < 5 * space.size:
                weights = softmax(logs := 0.8 * logs)
            proposal, size = proposal.refit(points, weights), int(1.4 * len(points))
            points, logs = points[:0], logs[:0]
        else:
            size = int(len(points) * min(1.05 / done - 1, 4)) + 50
    raise AccuracyError("The posterior of the scales is too irregular. Use Bambi.")
