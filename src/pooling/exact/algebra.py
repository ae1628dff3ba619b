"""The Gaussian algebra: what follows in closed form once the scales are known.

Work in units of ``sigma**2``, and write S for a grouping's covariance matrix. The
coefficients are integrated out in three steps.

1. Inner groups. Group j's columns C (`Summary.along`) have covariance
   V = I + R S Rᵀ. So the columns' cross-products, with its effects gone, are::

       F = within + Σⱼ Cⱼᵀ Vⱼ⁻¹ Cⱼ

   Nothing is subtracted, and an SD of zero or a group of one row is no special case.

2. Parents. Adding the priors' precisions to F gives the posterior precision of the
   other coefficients, bordered by y. No two parents share an inner group, so the
   first steps of its Cholesky decomposition take one parent k at a time::

       Lₖ Lₖᵀ = Fₖₖ + S⁻¹        Eₖ = Lₖ⁻¹ Fₖ.        F ← F - Σₖ Eₖᵀ Eₖ

3. The rest: the crossed groupings and the common coefficients, in one dense
   Cholesky decomposition. Its last pivot is the length of y's residual.

The pivots of all three give the likelihood. Solving backwards through them, with
noise added, gives a draw of every coefficient.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from pooling.exact import small, sums
from pooling.exact.limits import blocks
from pooling.exact.scales import Layout, Population
from pooling.exact.summary import Summary

type Noise = Callable[[tuple[int, ...]], np.ndarray]  # From a shape to an array.

# Raising diagonals by these fractions outweighs rounding, and keeps pivots positive.
GROUP_JITTER = 1e-14
DENSE_JITTER = 1e-12
HUGE = 100.0  # An effect that moves a group by this many times its noise.
LARGEST_LOG = np.log(np.finfo(float).max)


@dataclass(frozen=True)
class Factors:
    """The three steps for some draws: L and E by parent, and the dense factor."""

    log_det: np.ndarray
    parent: small.Entries
    border: np.ndarray
    dense: np.ndarray


class Marginal:
    """The model with every coefficient integrated out."""

    def __init__(
        self,
        summary: Summary,
        layout: Layout,
        mean: np.ndarray,
        sd: np.ndarray,
        pilot: np.ndarray,
    ) -> None:
        """`mean` and `sd` give beta's prior. `pilot` is a rough guess at the scales."""
        self.layout, self.roles = layout, summary.roles
        self._freedom = summary.rows - len(mean)
        self.size = self.roles.crossed_size + len(mean) + 1
        self._common = common = slice(-len(mean) - 1, None)
        sigma = layout.sigma(pilot[None])
        ratios = self._inner(pilot[None]).sds[0] / sigma
        triangle, along = _widest_first(summary.triangle, summary.along, ratios)

        # Cross-products square a matrix's condition number. So first change [X, y]
        # to columns that are orthogonal at the pilot, with y replaced by its residual.
        prior = np.column_stack([np.diag(1 / sd), mean / sd])
        between = _whiten(triangle * ratios, along[..., common])
        stacked = np.vstack([between / sigma, summary.within / sigma, prior])
        self._basis = basis = _orthogonalise(stacked)
        self._constant = np.log(basis.diagonal()[:-1] / sd).sum()
        self._constant -= summary.rows / 2 * np.log(2 * np.pi)

        def rebased(array: np.ndarray) -> np.ndarray:
            array = array.copy()
            array[..., common] = array[..., common] @ basis
            return array

        along, self._within_parent = rebased(along), rebased(summary.within_parent)
        crossed, within = rebased(summary.within_crossed), summary.within @ basis
        self._within = np.empty((self.size, self.size))
        self._within[: len(crossed)], self._within[:, : len(crossed)] = (
            crossed,
            crossed.T,
        )
        self._within[common, common] = within.T @ within
        self._prior = (prior @ basis).T @ (prior @ basis)
        # This keeps the last pivot from zero, should y be fitted exactly.
        self._prior[-1, -1] += 1
        self._constant += 0.5

        self._spread, self._spread_jitter = _covariance_tables(triangle)
        self._gram = np.moveaxis(triangle.mT @ triangle, 0, -1).copy()
        self._evidence = np.moveaxis(triangle.mT @ along, 0, -1).copy()
        self._parents = self.roles.parents()
        self._sum_dense = sums.over_all_groups(along[..., -self.size :])
        if rows := self.roles.parent.width:
            self._sum_parents = sums.by_parent(along, self._parents, rows)
        self._numbers = self.size**2 + self._within_parent.size

    def blocks(self, count: int) -> Iterator[slice]:
        """Runs of draws whose dense matrices are worked on together."""
        return blocks(count, max(self._numbers // 10, 20))

    def log_likelihood(self, scales: np.ndarray, jitter: float = 1) -> np.ndarray:
        """log p(y | scales), for each row of scales."""
        result = np.empty(len(scales))
        for block in self.blocks(len(scales)):
            factors = self._factor(scales[block], jitter)
            sigma = self.layout.sigma(scales[block])
            pivots = factors.dense.diagonal(axis1=1, axis2=2)
            result[block] = -(factors.log_det + (pivots[:, -1] / sigma) ** 2) / 2
            result[block] -= np.log(pivots[:, :-1]).sum(axis=1)
            result[block] -= self._freedom * np.log(sigma)
        return result + self._constant

    def rounding(self, scales: np.ndarray) -> float:
        """How far the jitter, which outweighs rounding, moves the log densities."""

        def log_densities(jitter: float) -> np.ndarray:
            precision = self._inner(scales).precision(self.layout.sigma(scales))[0]
            factor = self._inner_factor(precision, jitter)
            logs = sum(np.log(factor[a, a]) for a in range(len(self._gram)))
            return np.column_stack([self.log_likelihood(scales, jitter), logs])

        return float(np.abs(log_densities(2) - log_densities(1)).max(axis=1).mean())

    def common_covariance(self, scales: np.ndarray) -> np.ndarray:
        """The covariance of the common coefficients, given one row of scales."""
        factor = self._factor(scales[None]).dense[0, self._common, self._common]
        root = np.linalg.solve(factor[:-1, :-1], self._basis[:-1, :-1].T)
        return self.layout.sigma(scales[None]) ** 2 * (root.T @ root)

    def draw(
        self,
        scales: np.ndarray,
        noise: Noise,
        effects: list[np.ndarray],
    ) -> np.ndarray:
        """Common coefficients for each row of scales; with no noise, their means.

        Fills each grouping's `effects`, which are shaped (column, draw, group).
        """
        beta = np.empty((len(scales), len(self._basis) - 1))
        for block in self.blocks(len(scales)):
            into = [each[:, block] for each in effects]
            beta[block] = self._draw_block(scales[block], noise, into)
        return beta

    def _inner(self, scales: np.ndarray) -> Population:
        if not self.layout.widths:
            return Population(np.zeros((len(scales), 1)), np.ones((len(scales), 1, 1)))
        return self.layout.population(scales, self.roles.inner.position)

    def _factor(self, scales: np.ndarray, jitter: float = 1) -> Factors:
        sigma = self.layout.sigma(scales)
        log_det, matrix, by_parent = self._remove_inner(scales, jitter)
        matrix[:, self._common, self._common] += sigma[:, None, None] ** 2 * self._prior
        start = 0
        for crossed in self.roles.crossed:
            population = self.layout.population(scales, crossed.position)
            precision, log_volume = population.precision(sigma)
            at = start + np.arange(crossed.size).reshape(crossed.count, -1)
            matrix[:, at[:, :, None], at[:, None]] += precision[:, None]
            log_det += crossed.count * log_volume
            start += crossed.size
        diagonal = np.einsum("...ii->...i", matrix)
        lift = jitter * DENSE_JITTER * diagonal

        parent, factor = self.roles.parent, {}
        border = np.moveaxis(by_parent[..., parent.width :], 2, 0)
        if parent.width:
            population = self.layout.population(scales, parent.position)
            precision, log_volume = population.precision(sigma)
            for a, b in small.pairs(parent.width):
                entry = by_parent[..., a, b, None] + precision[:, a, b, None, None]
                factor[a, b] = entry * (1 + jitter * DENSE_JITTER * (a == b))
            small.cholesky(factor, parent.width)
            border = border.copy()
            small.solve_lower(factor, border)
            for a, row in enumerate(border):
                matrix -= row.mT @ row
                log_det += 2 * np.log(factor[a, a]).sum(axis=(1, 2))
            log_det += parent.count * log_volume
        diagonal += lift
        return Factors(log_det, factor, border, _cholesky(matrix, lift))

    def _remove_inner(
        self, scales: np.ndarray, jitter: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Step 1: the sum of log det V, F's dense part, and each parent's rows of F."""
        count, (width, _, groups) = len(scales), self._gram.shape
        entries = np.ones((count, 1 + width**2))
        covariance = self._inner(scales).covariance(self.layout.sigma(scales))
        entries[:, 1:] = covariance.reshape(count, -1)
        spread = self._spread
        if jitter != 1:
            spread = spread + (jitter - 1) * self._spread_jitter
        log_det = np.zeros(count)
        dense = np.empty((count, self.size, self.size))
        by_parent = np.empty((count, *self._within_parent.shape))
        for block in blocks(count, 2 * groups):
            matrix = dict(zip(small.pairs(width), entries[block] @ spread, strict=True))
            for pivots in small.negate_inverse(matrix, width):
                log_det[block] += _sum_of_logs(pivots)
            np.subtract(self._within, self._sum_dense(matrix), out=dense[block])
            if self.roles.parent.width:
                by_parent[block] = self._within_parent - self._sum_parents(matrix)
        return log_det, dense, by_parent

    def _inner_factor(self, precision: np.ndarray, jitter: float = 1) -> small.Entries:
        """The Cholesky factor of each inner group's posterior precision, RᵀR + S⁻¹."""
        width = len(self._gram)
        lift = 1 + jitter * GROUP_JITTER * np.eye(width)
        factor = {
            (a, b): lift[a, b] * self._gram[a, b]
            + lift[a, b] * precision[:, a, b, None]
            for a, b in small.pairs(width)
        }
        small.cholesky(factor, width)
        return factor

    def _draw_block(
        self,
        scales: np.ndarray,
        noise: Noise,
        effects: list[np.ndarray],
    ) -> np.ndarray:
        factors, sigma = self._factor(scales), self.layout.sigma(scales)
        inner, parent = self.roles.inner, self.roles.parent

        # (-coefficients, 1), which turns the dense columns into the residual.
        weights = sigma[:, None] * noise((len(scales), self.size))
        weights[:, -1] = 1
        for k in reversed(range(self.size - 1)):
            later = np.vecdot(factors.dense[:, k + 1 :, k], weights[:, k + 1 :])
            weights[:, k] = (weights[:, k] - later) / factors.dense[:, k, k]
        start = 0
        for crossed in self.roles.crossed:
            values = -weights[:, start : start + crossed.size]
            values = values.reshape(len(scales), crossed.count, crossed.width)
            effects[crossed.position][:] = np.moveaxis(values, 2, 0)
            start += crossed.size

        if parent.width:
            values = factors.border @ weights[..., None]
            values += sigma[:, None, None] * noise(values.shape)
            small.solve_upper(factors.parent, values)
            effects[parent.position][:] = values[..., 0]

        precision = self._inner(scales).precision(sigma)[0]
        for block in blocks(len(scales) if effects else 0, 2 * inner.count):
            values = weights[block] @ self._evidence[:, parent.width :]
            for a in range(parent.width):
                inherited = effects[parent.position][a, block][:, self._parents]
                values -= self._evidence[:, a, None] * inherited
            factor = self._inner_factor(precision[block])
            small.solve_lower(factor, values)
            values += sigma[block, None] * noise(values.shape)
            small.solve_upper(factor, values)
            effects[inner.position][:, block] = values
        return -weights[:, self._common] @ self._basis[:-1].T


def _widest_first(
    triangle: np.ndarray, along: np.ndarray, ratios: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn each group's directions, so that its widest effect moves only the first.

    A huge SD then fills one entry of V, and does not swamp the others' digits.
    """
    sizes = ratios * np.linalg.norm(triangle, axis=(0, 1)) / np.sqrt(len(triangle))
    if (sizes[1:] < HUGE).all():
        return triangle, along
    order = np.argsort(-sizes)
    turn, turned = np.linalg.qr(triangle[..., order])
    return turned[..., np.argsort(order)], turn.mT @ along


def _whiten(root: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Rows with the cross-products Σⱼ Cⱼᵀ Vⱼ⁻¹ Cⱼ, where V = I + root rootᵀ."""
    width = root.shape[1]
    variance = (np.eye(width) + root @ root.mT) * (1 + DENSE_JITTER * np.eye(width))
    factor = {(a, b): variance[:, a, b, None] for a, b in small.pairs(width)}
    small.cholesky(factor, width)
    rows = np.moveaxis(columns, 1, 0).copy()
    small.solve_lower(factor, rows)
    return rows.reshape(-1, columns.shape[-1])


def _orthogonalise(columns: np.ndarray) -> np.ndarray:
    """The triangle that makes X orthonormal, and replaces y by its residual."""
    size = columns.shape[1]
    triangle = np.linalg.qr(columns, mode="r")
    # QR picks its signs by row order, which must not reach the draws.
    triangle *= np.sign(triangle.diagonal())[:, None]
    triangle[-1, -1] = 1
    return linalg.solve_triangular(triangle, np.eye(size))


def _covariance_tables(triangle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What turns 1 and the entries of S into those of each V; and its jitter alone."""
    groups, width, _ = triangle.shape
    rows = np.moveaxis(triangle, 0, -1)
    table, jitter = np.zeros((2, len(small.pairs(width)), 1 + width**2, groups))
    for k, (a, b) in enumerate(small.pairs(width)):
        table[k, 1:] = (rows[a, :, None] * rows[b]).reshape(-1, groups)
        if a == b:
            table[k, 0] = 1
            jitter[k, 1 :: width + 1] = GROUP_JITTER * rows[a] ** 2
    return table + jitter, jitter


def _cholesky(matrix: np.ndarray, lift: np.ndarray) -> np.ndarray:
    """Far from the posterior, rounding can outgrow the jitter. There it is raised."""
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        if len(matrix) > 1:
            halves = zip(*(np.array_split(a, 2) for a in (matrix, lift)), strict=True)
            return np.concatenate([_cholesky(*half) for half in halves])
        if not np.isfinite(matrix).all():
            raise
        lift = 100 * np.maximum(np.abs(lift), np.finfo(float).tiny)
        return _cholesky(matrix + np.diag(lift[0]), lift)


def _sum_of_logs(values: np.ndarray) -> np.ndarray:
    """Each row's sum of logs, for values of 1 or more.

    A log costs several products, so take one for each run that cannot overflow.
    """
    run = max(1, int(LARGEST_LOG / (1 + np.log(values.max()))))
    starts = np.arange(0, values.shape[1], run)
    return np.log(np.multiply.reduceat(values, starts, axis=1)).sum(axis=1)
