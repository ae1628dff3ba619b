"""A stretch of each coordinate that makes its marginal distribution nearly normal.

An SD that may be near zero has a long tail on that side. Among many such, a symmetric
proposal would waste most of its draws.
"""

import numpy as np
from scipy.special import ndtr

KNOTS = np.array([-2.2, -1.5, -0.75, 0, 0.75, 1.5, 2.2])
FEW_KNOTS = np.array([-1.7, -0.8, 0, 0.8, 1.7])
MANY_POINTS = 300
TAIL = 1.3  # Past the last knots the points say little, so the stretch errs wide.


class Warp:
    """Straight lines that join some points' quantiles to those of a standard normal."""

    def __init__(self, points: np.ndarray, weights: np.ndarray) -> None:
        self._knots = KNOTS if weights @ weights < 1 / MANY_POINTS else FEW_KNOTS
        quantiles = np.quantile(
            points, ndtr(self._knots), axis=0, weights=weights, method="inverted_cdf"
        )
        # A heavy point can be two quantiles at once.
        gaps = np.maximum(np.diff(quantiles, axis=0), np.ptp(quantiles, axis=0) / 1000)
        self._quantiles = np.cumsum([quantiles[0], *gaps], axis=0)
        slopes = gaps / np.diff(self._knots)[:, None]
        self._slopes = np.vstack([TAIL * slopes[0], slopes, TAIL * slopes[-1]])
        self._log_slopes = np.log(self._slopes)
        self._columns = np.arange(points.shape[1])

    def to_scores(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Normal scores, and the log of the volume that a unit of them covers."""
        piece = np.sum(points > self._quantiles[:, None], axis=0)
        knot, quantile, slope, log_volume = self._lines(piece)
        return knot + (points - quantile) / slope, log_volume

    def to_points(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reverse of `to_scores`, with the same volume."""
        knot, quantile, slope, log_volume = self._lines(
            self._knots.searchsorted(scores)
        )
        return quantile + (scores - knot) * slope, log_volume

    def _lines(self, piece: np.ndarray) -> tuple[np.ndarray, ...]:
        start = np.maximum(piece - 1, 0)
        return (
            self._knots[start],
            self._quantiles[start, self._columns],
            self._slopes[piece, self._columns],
            self._log_slopes[piece, self._columns].sum(axis=1),
        )
