"""The first step of the algebra: integrating out the inner groups, one by one.

In the notation of `algebra`::

    V = I + R S Rᵀ        F = within + Σⱼ Cⱼᵀ Vⱼ⁻¹ Cⱼ
"""

from functools import reduce

import numpy as np

from pooling.exact import small, sums
from pooling.exact.conditioning import turned
from pooling.exact.limits import MANY_GROUPS, group_blocks
from pooling.exact.summary import Summary

# Raising a diagonal by this fraction outweighs rounding, and keeps pivots positive.
JITTER = 1e-14
HUGE = 1e3  # An effect that moves a group by this many times its noise.
RUN = 16  # The determinants that share one log.
REMEMBERED_NUMBERS = 4_000_000

# For each S: Σⱼ log det Vⱼ, the dense part of F, and each parent's rows of F.
type Removed = tuple[np.ndarray, ...]


class InnerGroups:
    """Step 1, for many covariance matrices S at a time."""

    def __init__(self, summary: Summary) -> None:
        self._summary, self._tables = summary, {0: _Tables(summary)}
        self._squared_levers = (summary.triangle**2).sum(axis=1).mean(axis=0)
        self.numbers = summary.within_dense().size + summary.within_parent.size
        # The scales that get drawn have all been through `remove` once already.
        self._memory: dict[bytes, Removed] = {}
        is_dear = len(summary.triangle) >= MANY_GROUPS
        self._room = is_dear * REMEMBERED_NUMBERS // (self.numbers + 200)

    def remove(self, covariance: np.ndarray, jitter: float = 1) -> Removed:
        """The arrays are the caller's to overwrite."""
        if jitter != 1 or not self._room:
            return self._widest_first(covariance, jitter)
        keys = [matrix.tobytes() for matrix in covariance]
        if all(key in self._memory for key in keys):
            parts = zip(*(self._memory[key] for key in keys), strict=True)
            return tuple(map(np.array, parts))
        found = self._widest_first(covariance, jitter)
        if len(self._memory) < self._room:
            copies = zip(*map(np.copy, found), strict=True)
            self._memory.update(zip(keys, copies, strict=True))
        return found

    def _widest_first(self, covariance: np.ndarray, jitter: float) -> Removed:
        """A huge effect must fill one entry of V, and not swamp the others' digits.

        So each draw uses directions of which its widest effect moves only the first.
        """
        sizes = covariance.diagonal(axis1=1, axis2=2) * self._squared_levers
        widest = np.where(sizes.max(axis=1) > HUGE**2, sizes.argmax(axis=1), 0)
        if not widest.any():
            return self._tables[0].remove(covariance, jitter)
        parts = []
        for column in np.unique(widest).tolist():
            if column not in self._tables:
                self._tables[column] = _Tables(turned(self._summary, column))
            parts.append(
                self._tables[column].remove(covariance[widest == column], jitter)
            )
        order = widest.argsort(kind="stable").argsort()
        return tuple(np.concatenate(each)[order] for each in zip(*parts, strict=True))


class _Tables:
    """What makes each formula a few operations over all draws and groups."""

    def __init__(self, summary: Summary) -> None:
        along, roles = summary.along, summary.roles
        self._count, self._width, _ = along.shape
        self._within, self._within_parent = (
            summary.within_dense(),
            summary.within_parent,
        )
        self._spread, self._spread_jitter = _covariance_tables(summary.triangle)
        self._sum_dense = sums.over_all_groups(along[..., -len(self._within) :])
        if rows := roles.parent.width:
            self._sum_parents = sums.by_parent(along, roles.parents(), rows)

    def remove(self, covariance: np.ndarray, jitter: float) -> Removed:
        count, places = len(covariance), small.pairs(self._width)
        entries = np.ones((count, 1 + self._width**2))
        entries[:, 1:] = covariance.reshape(count, -1)
        spread = self._spread
        if jitter != 1:
            spread = spread + (jitter - 1) * self._spread_jitter
        log_det, dense = np.empty(count), np.empty((count, *self._within.shape))
        by_parent = np.empty((count, *self._within_parent.shape))
        for block in group_blocks(count, self._count):
            matrix = dict(zip(places, entries[block] @ spread, strict=True))
            log_det[block] = _log_product(small.negate_inverse(matrix, self._width))
            np.subtract(self._within, self._sum_dense(matrix), out=dense[block])
            if by_parent.size:
                by_parent[block] = self._within_parent - self._sum_parents(matrix)
        return log_det, dense, by_parent


def _covariance_tables(triangle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What turns 1 and the entries of S into those of each V; and its jitter alone."""
    groups, width, _ = triangle.shape
    rows = np.moveaxis(triangle, 0, -1)
    table, jitter = np.zeros((2, len(small.pairs(width)), 1 + width**2, groups))
    for k, (a, b) in enumerate(small.pairs(width)):
        table[k, 1:] = (rows[a, :, None] * rows[b]).reshape(-1, groups)
        if a == b:
            table[k, 0] = 1
            jitter[k, 1 :: width + 1] = JITTER * rows[a] ** 2
    return table + jitter, jitter


def _log_product(factors: list[np.ndarray]) -> np.ndarray:
    """The log of the product of all the factors' columns, for each row."""
    rows, columns = factors[0].shape
    # A log costs several products, so take one for each run, unless that overflows.
    with np.errstate(over="ignore"):
        product, edge = reduce(np.multiply, factors), columns // RUN * RUN
        total = np.log(product[:, edge:].prod(axis=1))
        total += np.log(product[:, :edge].reshape(rows, RUN, -1).prod(axis=1)).sum(
            axis=1
        )
    if (large := total == np.inf).any():
        total[large] = sum(np.log(each[large]).sum(axis=1) for each in factors)
    return total
