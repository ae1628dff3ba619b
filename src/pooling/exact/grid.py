"""Independent draws of the scales, by rejection under an adaptive grid.

Each cell of the grid has a ceiling on the likelihood. Pick a cell in proportion to
its ceiling times its prior mass, draw from the prior inside it, and keep the draw
with probability likelihood / ceiling. Kept draws follow the posterior exactly,
however coarse the grid, provided that the ceilings hold. Refining the grid wastes
fewer proposals, and every proposal tests a ceiling.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy.special import softmax

from pooling.exact.axis import Axis
from pooling.exact.errors import TOLERANCE, AccuracyError, out_of_reach

HEADROOM = 0.05  # Added to each log ceiling.
SLACK = 0.4  # The fraction by which the likelihood may fall across a typical cell.
DEPTH = 4.5  # Cells this far below the highest log share are left as they are.
MAX_NODES = 4_000_000
MAX_ROUNDS = 200
MIN_PROPOSALS = 1000  # Enough to test the ceilings, however few draws are wanted.
MAX_PROPOSALS = 200_000  # At a time.


def margin(values: np.ndarray, keep: int) -> np.ndarray:
    """Sum over every dimension but one."""
    return values.sum(axis=tuple(k for k in range(values.ndim) if k != keep))


class Grid:
    """Ceilings on a log likelihood, refined where the posterior may have mass."""

    def __init__(
        self, log_likelihood: Callable[[np.ndarray], np.ndarray], axes: list[Axis]
    ) -> None:
        self.log_likelihood, self.axes = log_likelihood, axes
        for axis in axes:
            if np.isneginf(axis.log_mass).all():
                raise out_of_reach(axis.name)
        self._values = np.full([len(axis.nodes) for axis in axes], np.nan)
        self._ceiling = np.empty([len(axis.mass) for axis in axes])
        self._measure([slice(0, len(axis.mass)) for axis in axes])
        self._refine(SLACK)

    def _log_shares(self) -> np.ndarray:
        return self._ceiling + reduce(np.add.outer, [a.log_mass for a in self.axes])

    def shares(self) -> np.ndarray:
        """The probability that a proposal comes from each cell."""
        return softmax(self._log_shares())

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
        """Draws, and the share of the posterior that was found above a ceiling."""
        slack = SLACK
        for _ in range(8):
            draws, error, broken = self._reject(count, rng)
            if error <= TOLERANCE / 2 and len(draws) == count:
                return draws, error
            slack *= 0.7
            self._split([1 + (margin(broken, k) > 0) for k in range(broken.ndim)])
            self._refine(slack)
        raise _too_rough()

    def _reject(
        self, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, float, np.ndarray]:
        cumulative = np.cumsum(self.shares())
        broken = np.zeros(self._ceiling.shape)
        draws = np.empty((0, len(self.axes)))
        proposed, total, rate = 0, 0.0, 0.6
        while len(draws) < count and rate > 0.02:
            wanted = max(1.05 * (count - len(draws)) / rate, MIN_PROPOSALS - proposed)
            size = min(int(wanted) + 20, MAX_PROPOSALS)
            chosen = cumulative.searchsorted(rng.random(size) * cumulative[-1], "right")
            cell = np.unravel_index(chosen, broken.shape)
            points = np.column_stack(
                [
                    axis.quantile(index, rng.random(size))
                    for axis, index in zip(self.axes, cell, strict=True)
                ]
            )
            log_ratio = self.log_likelihood(points) - self._ceiling[cell]
            ratio = np.exp(np.minimum(log_ratio, 300))
            draws = np.vstack([draws, points[rng.random(size) < ratio]])
            np.add.at(broken, cell, np.maximum(ratio - 1, 0))
            proposed, total = proposed + size, total + ratio.sum()
            rate = len(draws) / proposed
        return draws[:count], float(broken.sum() / total) if total else 1.0, broken

    def _refine(self, slack: float) -> None:
        """Split the cells that waste most proposals, until few are wasted."""
        for _ in range(MAX_ROUNDS):
            window, share = self._focus()
            inside = share[tuple(window)]
            wastes = [
                margin(inside * -np.expm1(-self._variation(window, k)), k)
                for k in range(share.ndim)
            ]
            pieces = [np.ones(len(axis.mass), dtype=int) for axis in self.axes]
            totals = np.array([waste.sum() for waste in wastes])
            if totals.mean() > slack or totals.max() > 1.4 * slack:
                for k in np.flatnonzero(totals > slack).tolist():
                    pieces[k][window[k]] = _pieces(wastes[k], slack)
            else:
                # Mass that no draw can reach must be shown to be negligible.
                for k, axis in enumerate(self.axes):
                    stranded = axis.out_of_reach * margin(share, k)
                    if stranded.sum() > 0.5:
                        raise out_of_reach(axis.name)
                    if stranded.sum() > TOLERANCE / 100:
                        pieces[k][stranded.argmax()] = 3
                if all(piece.max() == 1 for piece in pieces):
                    return
            self._split(pieces)
        raise _too_rough()

    def _focus(self) -> tuple[list[slice], np.ndarray]:
        """A box of freshly measured cells that holds nearly all of the shares."""
        log_share = self._log_shares()
        wanted = log_share >= log_share.max() - DEPTH
        while True:
            window = [slice(at.min(), at.max() + 1) for at in np.nonzero(wanted)]
            self._measure(window)
            log_share = self._log_shares()
            share = softmax(log_share)
            if share[tuple(window)].sum() > 0.95:
                return window, share
            # Lowering these ceilings has left others standing out.
            wanted[tuple(window)] = True
            highest = min(log_share[wanted].max(), log_share[~wanted].max())
            wanted |= log_share >= highest - DEPTH

    def _measure(self, window: list[slice]) -> None:
        """Set the ceilings in a window. Cells outside keep those they inherited."""
        padded = [slice(max(where.start - 1, 0), where.stop + 2) for where in window]
        values = self._values[tuple(padded)]
        missing = np.nonzero(np.isnan(values))
        points = [
            axis.nodes[where][index]
            for axis, where, index in zip(self.axes, padded, missing, strict=True)
        ]
        if len(points[0]):
            values[missing] = self.log_likelihood(np.column_stack(points))
        for axis, where, pad in zip(self.axes, window, padded, strict=True):
            values = axis.peak(np.moveaxis(values, 0, -1), pad)
            values = values[..., where.start - pad.start : where.stop - pad.start]
        self._ceiling[tuple(window)] = values + HEADROOM

    def _variation(self, window: list[slice], k: int) -> np.ndarray:
        """How far the log likelihood may vary along axis `k`, in each cell."""
        where = window[k]
        pad = slice(max(where.start - 1, 0), where.stop + 2)
        corners = [slice(other.start, other.stop + 1) for other in window]
        corners[k] = pad
        values = self._values[tuple(corners)].swapaxes(k, -1)
        for other in range(values.ndim - 1):
            values = values.swapaxes(0, other)
            values = np.maximum(values[:-1], values[1:]).swapaxes(0, other)
        lowest = np.minimum(values[..., :-1], values[..., 1:])
        span = self.axes[k].peak(values, pad) - lowest
        return span[..., where.start - pad.start : where.stop - pad.start].swapaxes(
            k, -1
        )

    def _split(self, pieces: list[np.ndarray]) -> None:
        if np.prod([piece.sum() + 1 for piece in pieces]) > MAX_NODES:
            raise _too_rough()
        for k, piece in enumerate(pieces):
            if piece.max() > 1:
                self.axes[k] = self.axes[k].split(piece)
                self._ceiling = self._ceiling.repeat(piece, axis=k)
                new = np.repeat(np.arange(len(piece)) + 1, piece - 1)
                self._values = np.insert(self._values, new, np.nan, axis=k)


def _pieces(waste: np.ndarray, slack: float) -> np.ndarray:
    """How finely to cut each cell. Waste falls with the square of a cell's width."""
    pieces = np.ceil(np.sqrt(3 * waste) / slack).clip(1, 3)
    return pieces if pieces.max() > 1 else 1 + (waste > waste.max() / 2)


def _too_rough() -> AccuracyError:
    return AccuracyError(
        "The posterior of the scales is too narrow or too rough for the grid. Centre "
        "the predictor, check that the priors are in the data's units, or use Bambi."
    )
