"""The Gaussian algebra: what follows in closed form once the scales are known.

Work in units of ``sigma**2``, and write S for a grouping's covariance matrix. The
coefficients are integrated out in three steps.

1. Inner groups (`inner`). Group j's columns C (`Summary.along`) have covariance
   V = I + R S Rᵀ. So the columns' cross-products, with these effects gone, are::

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

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pooling.exact import small
from pooling.exact.conditioning import pilot_basis
from pooling.exact.effects import InnerEffects
from pooling.exact.inner import InnerGroups
from pooling.exact.limits import blocks
from pooling.exact.noise import Noise
from pooling.exact.scales import Layout, Population
from pooling.exact.summary import Summary

# Raising a diagonal by this fraction for each column, and ten more, outweighs rounding.
JITTER = 1e-15


@dataclass(frozen=True)
class Factors:
    """For some draws: each parent's L and E, and the dense factor.

    `log_det` adds up the log determinants of steps 1 and 2, and of the priors' S.
    """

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
        self._common = slice(-len(mean) - 1, None)
        sigma = layout.sigma(pilot[None]).item()
        ratios = self._inner_population(pilot[None]).sds[0] / sigma
        prior = np.column_stack([np.diag(1 / sd), mean / sd])
        self._basis = basis = pilot_basis(summary, ratios, sigma, prior)
        summary = summary.in_basis(basis)
        self._inner, self._effects = InnerGroups(summary), InnerEffects(summary)
        self._prior = (prior @ basis).T @ (prior @ basis)
        # This keeps the last pivot from zero. The constant takes it out again.
        self._prior[-1, -1] += 1
        self._constant = 0.5 + np.log(basis.diagonal()[:-1] / sd).sum()
        self._constant -= summary.rows / 2 * np.log(2 * np.pi)

    def blocks(self, count: int) -> Iterator[slice]:
        """Runs of draws to pass at a time, for the sake of memory and progress bars."""
        numbers = max(self._inner.numbers // 20, self.roles.inner.size // 150)
        return blocks(count, 8 + numbers)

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
        """How far the jitter, which outweighs rounding, moves the log likelihood."""
        once, twice = (self.log_likelihood(scales, jitter) for jitter in (1, 2))
        return float(np.abs(twice - once).mean())

    def common_covariance(self, scales: np.ndarray) -> np.ndarray:
        """The covariance of the common coefficients, given one row of scales."""
        factor = self._factor(scales[None]).dense[0, self._common, self._common]
        root = np.linalg.solve(factor[:-1, :-1], self._basis[:-1, :-1].T)
        return self.layout.sigma(scales[None]) ** 2 * (root.T @ root)

    def inner_dtype(self, scales: np.ndarray) -> type:
        """The least precision that the inner groups' effects need, for these scales."""
        sigma = self.layout.sigma(scales)
        return self._effects.dtype(self._inner_population(scales), sigma)

    def draw(
        self, scales: np.ndarray, noise: Noise, effects: list[np.ndarray]
    ) -> np.ndarray:
        """Common coefficients for each row of scales; with no noise, their means.

        Fills each grouping's `effects`, which are shaped (column, draw, group).
        """
        factors, sigma = self._factor(scales), self.layout.sigma(scales)
        # (-coefficients, 1) / sigma, which turns the dense columns into the residual.
        weights = noise(factors.dense.shape[:2]).astype(float)
        weights[:, -1] = 1 / sigma
        for k in reversed(range(weights.shape[1] - 1)):
            later = np.vecdot(factors.dense[:, k + 1 :, k], weights[:, k + 1 :])
            weights[:, k] = (weights[:, k] - later) / factors.dense[:, k, k]
        coefficients = -sigma[:, None] * weights
        for crossed, at in self.roles.crossed_places():
            effects[crossed.position][:] = np.moveaxis(coefficients[:, at], 2, 0)

        parents = factors.border @ weights[..., None]
        if self.roles.parent.width:
            parents += noise(parents.shape)
            small.solve_upper(factors.parent, parents)
            effects[self.roles.parent.position][:] = sigma[:, None] * parents[..., 0]
        if effects:
            inner, out = (
                self._inner_population(scales),
                effects[self.roles.inner.position],
            )
            self._effects.draw(inner, sigma, weights, parents[..., 0], noise, out)
        return coefficients[:, self._common] @ self._basis[:-1].T

    def _inner_population(self, scales: np.ndarray) -> Population:
        if not self.layout.widths:
            return Population(np.zeros((len(scales), 1)), np.ones((len(scales), 1, 1)))
        return self.layout.population(scales, self.roles.inner.position)

    def _factor(self, scales: np.ndarray, jitter: float = 1) -> Factors:
        sigma = self.layout.sigma(scales)
        covariance = self._inner_population(scales).covariance(sigma)
        log_det, matrix, by_parent = self._inner.remove(covariance, jitter)

        matrix[:, self._common, self._common] += sigma[:, None, None] ** 2 * self._prior
        for crossed, at in self.roles.crossed_places():
            population = self.layout.population(scales, crossed.position)
            precision, log_volume = population.precision(sigma)
            matrix[:, at[:, :, None], at[:, None]] += precision[:, None]
            log_det += crossed.count * log_volume
        diagonal = np.einsum("...ii->...i", matrix)
        fraction = jitter * JITTER * (10 + diagonal.shape[1])
        lift = fraction * diagonal
        diagonal += lift

        parent, factor = self.roles.parent, {}
        border = by_parent[..., parent.width :].transpose(2, 0, 1, 3).copy()
        if parent.width:
            population = self.layout.population(scales, parent.position)
            precision, log_volume = population.precision(sigma)
            for a, b in small.pairs(parent.width):
                factor[a, b] = (
                    by_parent[..., a, b, None] + precision[:, a, b, None, None]
                )
            small.cholesky(factor, parent.width, fraction)
            small.solve_lower(factor, border)
            for a, row in enumerate(border):
                matrix -= row.mT @ row
                log_det += 2 * np.log(factor[a, a]).sum(axis=(1, 2))
            log_det += parent.count * log_volume
        return Factors(log_det, factor, border, _cholesky(matrix, lift))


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
