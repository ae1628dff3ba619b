"""The first step of the algebra, and the last: the inner groups, one by one.

In the notation of `algebra`, their effects are integrated out by::

    V = I + R S Rᵀ        F = within + Σⱼ Cⱼᵀ Vⱼ⁻¹ Cⱼ

Given every other coefficient, a group's residual r = C (-coefficients, 1) is known,
and its effects are normal, with precision M = Rᵀ R + S⁻¹ and mean M⁻¹ Rᵀ r.
"""

from functools import reduce

import numpy as np

from pooling.exact import small, sums
from pooling.exact.limits import MANY_GROUPS, blocks
from pooling.exact.noise import Noise
from pooling.exact.summary import Summary

# Raising a diagonal by this fraction outweighs rounding, and keeps pivots positive.
JITTER = 1e-14
RUN = 16  # The determinants that share one log.
LEAST_DRAWS = 16  # In a block. With fewer, reading the tables is most of the work.
REMEMBERED_NUMBERS = 4_000_000

type Removed = tuple[np.ndarray, np.ndarray, np.ndarray]


class InnerGroups:
    """Tables that make each formula a few operations over all draws and groups."""

    def __init__(self, summary: Summary) -> None:
        triangle, along = summary.triangle, summary.along
        self._count, self._width, _ = triangle.shape
        self._within, self._within_parent = (
            summary.within_dense(),
            summary.within_parent,
        )
        self._spread, self._spread_jitter = _covariance_tables(triangle)
        self._gram = np.moveaxis(triangle.mT @ triangle, 0, -1).copy()
        self._evidence = np.moveaxis(triangle.mT @ along, 0, -1).copy()
        self._parents = summary.roles.parents()
        self._sum_dense = sums.over_all_groups(along[..., -len(self._within) :])
        if rows := summary.roles.parent.width:
            self._sum_parents = sums.by_parent(along, self._parents, rows)
        self.numbers = self._within.size + self._within_parent.size
        # The scales that get drawn have all been through `remove` once already.
        self._memory: dict[bytes, tuple[np.ndarray, ...]] = {}
        is_dear = self._count >= MANY_GROUPS
        self._room = is_dear * REMEMBERED_NUMBERS // (self.numbers + 200)

    def remove(self, covariance: np.ndarray, jitter: float = 1) -> Removed:
        """For each S: Σⱼ log det Vⱼ, the dense part of F, and each parent's rows of F."""
        if jitter != 1 or not self._room:
            return self._remove(covariance, jitter)
        keys = [matrix.tobytes() for matrix in covariance]
        if all(key in self._memory for key in keys):
            parts = zip(*(self._memory[key] for key in keys), strict=True)
            log_det, dense, by_parent = map(np.array, parts)
            return log_det, dense, by_parent
        found = self._remove(covariance, jitter)
        if len(self._memory) < self._room:
            copies = zip(*map(np.copy, found), strict=True)
            self._memory.update(zip(keys, copies, strict=True))
        return found

    def log_pivots(self, precision: np.ndarray, jitter: float) -> np.ndarray:
        """Half of log det M, by draw and group, for each S⁻¹."""
        factor = self._factor(precision, jitter)
        return np.log([factor[a, a] for a in range(self._width)]).sum(axis=0)

    def draw(
        self,
        precision: np.ndarray,
        sigma: np.ndarray,
        weights: np.ndarray,
        parents: np.ndarray,
        noise: Noise,
        out: np.ndarray,
    ) -> None:
        """Fill `out` with effects, by column, draw and group.

        `weights` is (-coefficients, 1) for the dense columns, and `parents` holds the
        parents' effects; both are in units of `sigma`.
        """
        for block in blocks(len(weights), 2 * self._count, LEAST_DRAWS):
            values = weights[block] @ self._evidence[:, len(parents) :]
            for a, inherited in enumerate(parents):
                values -= self._evidence[:, a, None] * inherited[block, self._parents]
            factor = self._factor(precision[block])
            small.solve_lower(factor, values)
            values += noise(values.shape)
            small.solve_upper(factor, values)
            np.multiply(values, sigma[block, None], out=out[:, block])

    def _remove(self, covariance: np.ndarray, jitter: float) -> Removed:
        count, places = len(covariance), small.pairs(self._width)
        entries = np.ones((count, 1 + self._width**2))
        entries[:, 1:] = covariance.reshape(count, -1)
        spread = self._spread
        if jitter != 1:
            spread = spread + (jitter - 1) * self._spread_jitter
        log_det, dense = np.empty(count), np.empty((count, *self._within.shape))
        by_parent = np.empty((count, *self._within_parent.shape))
        for block in blocks(count, 2 * self._count, LEAST_DRAWS):
            matrix = dict(zip(places, entries[block] @ spread, strict=True))
            log_det[block] = _log_product(small.negate_inverse(matrix, self._width))
            np.subtract(self._within, self._sum_dense(matrix), out=dense[block])
            if by_parent.size:
                by_parent[block] = self._within_parent - self._sum_parents(matrix)
        return log_det, dense, by_parent

    def _factor(self, precision: np.ndarray, jitter: float = 1) -> small.Entries:
        """The Cholesky factor of each M."""
        lift = 1 + jitter * JITTER * np.eye(self._width)
        gram, precision = lift[..., None] * self._gram, lift * precision
        factor = {
            (a, b): gram[a, b] + precision[:, a, b, None]
            for a, b in small.pairs(self._width)
        }
        small.cholesky(factor, self._width)
        return factor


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
