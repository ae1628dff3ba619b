"""Draws of any number of scales, by importance sampling.

Points come from a proposal that starts at the modes, and are weighted by the ratio of
the posterior to it. While the weights are uneven the proposal is refitted, and its
points are thrown away, so those that are kept played no part in shaping it. In the end
they are resampled. Most are drawn once or not at all; the heaviest are repeated.
"""

import numpy as np
from scipy.special import ndtri, softmax

from pooling.exact import chains
from pooling.exact.coordinates import Coordinates
from pooling.exact.errors import TOLERANCE
from pooling.exact.proposals import AtModes, Fitted
from pooling.exact.scales import Sample

MIN_EFFECTIVE = 1000  # Enough to test the tails, however few draws are wanted.
FIRST_POINTS, MOST_POINTS = 800, 20_000  # At a time.
GOOD_SHARE = 0.55  # A proposal whose points are this effective is left as it is.
WORST_SHARE = 0.6  # Of the wanted effective size, for the worst coordinate.
# Markov chains are quicker if none of this many fits reaches the poor share, or if each
# effective point has cost this much waste.
FITS, POOR_SHARE, MAX_WASTE = 6, 0.05, 40


def sample(space: Coordinates, count: int, rng: np.random.Generator) -> Sample:
    first = AtModes(space)
    proposal: AtModes | Fitted = first
    wanted, size, spent, shares = max(count, MIN_EFFECTIVE), FIRST_POINTS, 0, []
    points, logs = np.empty((0, space.size)), np.empty(0)
    while True:
        more = proposal.draw(min(size, MOST_POINTS), rng)
        points, spent = np.vstack([points, more]), spent + len(more)
        logs = np.append(logs, space.log_density(more) - proposal.log_density(more))
        weights = softmax(logs)
        effective = 1 / (weights @ weights)
        # Dividing by the weights' own sum biases a probability by at most this.
        bias = np.abs(weights * (weights - 1 / effective)).sum() / 2
        done = 1 / max(wanted / effective, bias / (TOLERANCE / 2))
        if done >= 1:
            done = _least_effective(points, weights) / (WORST_SHARE * wanted)
        if done >= 1:
            copies = _resample(weights, count, rng)
            # Copies stay side by side, where ArviZ's effective size will see them.
            points, copies = points[copies > 0], copies[copies > 0]
            scales = space.scales(points).repeat(copies, axis=0)
            return Sample(scales, _least_effective(points, copies / count), bias)

        shares.append(effective / len(points))
        is_hopeless = len(shares) > FITS and max(shares) < POOR_SHARE
        if is_hopeless or spent > MAX_WASTE * wanted:
            return chains.sample(space, *_to_fit(points, logs, rng), count, rng)
        if shares[-1] < GOOD_SHARE and effective < wanted / 4:
            proposal = Fitted(first, *_to_fit(points, logs, rng))
            points, logs, size = points[:0], logs[:0], int(1.4 * len(points))
        else:
            size = int(len(points) * min(1.05 / done - 1, 4)) + 50


def _least_effective(points: np.ndarray, weights: np.ndarray) -> float:
    """The effective size of the weights, or of a coordinate's normal scores if less.

    Heavy points tend to lie in one coordinate's tail, where they count for more.
    """
    ordered = weights[points.argsort(axis=0)]
    ranks = np.clip(ordered.cumsum(axis=0) - ordered / 2, 1e-12, 1 - 1e-12)
    parts = ordered * (ndtri(ranks) ** 2 + 1e-12)
    variances = (ordered * parts).sum(axis=0) / parts.sum(axis=0)
    return float(1 / max(weights @ weights, variances.max()))


def _resample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """How many copies of each point: its expected number, rounded up or down."""
    totals = weights.cumsum()
    edges = np.floor(count * (totals / totals[-1]) + rng.random()).astype(int)
    return np.diff(np.minimum(edges, count), prepend=0)


def _to_fit(
    points: np.ndarray, logs: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The points that matter, with weights flattened until enough of them do."""
    for power in 0.8 ** np.arange(100):
        weights = softmax(power * logs)
        if (effective := 1 / (weights @ weights)) >= 40 + 8 * points.shape[1]:
            break
    copies = _resample(weights, int(5 * effective), rng)
    return points[copies > 0], copies[copies > 0] / copies.sum()
