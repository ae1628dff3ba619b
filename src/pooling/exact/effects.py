"""The last step of a draw: the inner groups' effects, given every other coefficient.

In the notation of `algebra`, a group's residual r = C (-coefficients, 1) is then known,
and its effects are normal, with precision M = Rᵀ R + S⁻¹ and mean M⁻¹ Rᵀ r.
"""

import numpy as np

from pooling.exact import small
from pooling.exact.limits import MANY_GROUPS, blocks, group_blocks
from pooling.exact.noise import Noise
from pooling.exact.scales import Population
from pooling.exact.summary import Summary

# Forming M squares its condition number. Past this, too few digits would be left.
ILL_CONDITIONED = 1e5
# Below this, single precision puts an effect within a thousandth of its posterior SD.
WELL_CONDITIONED = 25


class InnerEffects:
    def __init__(self, summary: Summary) -> None:
        self._triangle, self._parents = summary.triangle, summary.roles.parents()
        self._along = summary.along.transpose(1, 2, 0)
        self._gram = (self._triangle.mT @ self._triangle).transpose(1, 2, 0).copy()
        self._evidence = (self._triangle.mT @ summary.along).transpose(1, 2, 0).copy()
        self._levers = np.linalg.norm(self._triangle, axis=1).max(axis=0)

    def _condition(self, population: Population, sigma: np.ndarray) -> np.ndarray:
        sizes = population.sds / sigma[:, None] * self._levers
        ties = 1 / population.root.diagonal(axis1=1, axis2=2)
        return np.maximum(sizes, ties).max(axis=1)

    def dtype(self, population: Population, sigma: np.ndarray) -> type:
        """Many groups' effects take half the time and memory in single precision."""
        scales = np.hstack([population.sds, sigma[:, None], 1 / sigma[:, None]])
        is_safe = (
            self._condition(population, sigma).max() < WELL_CONDITIONED
            # Their squares must lie far within its range.
            and np.all((scales > 1e-8) & (scales < 1e8))
        )
        return np.float32 if is_safe and len(self._triangle) >= MANY_GROUPS else float

    def draw(
        self,
        population: Population,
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
        width, root = len(out), population.precision_root(sigma)
        is_delicate = (self._condition(population, sigma) > ILL_CONDITIONED) & (
            width > 1
        )
        gram, sigma = self._gram.astype(out.dtype), sigma.astype(out.dtype)

        def at_residuals(table: np.ndarray, block: slice) -> np.ndarray:
            values = weights[block] @ table[:, len(parents) :]
            for a, inherited in enumerate(parents):
                values -= table[:, a, None] * inherited[block, self._parents]
            return values.astype(out.dtype, copy=False)

        for block in group_blocks(
            len(weights), len(self._triangle) * out.itemsize // 8
        ):
            # Either way, L Lᵀ = M, and `values` becomes L⁻¹ Rᵀ r.
            if is_delicate[block].any():
                factor, values = self._by_qr(
                    root[block], at_residuals(self._along, block)
                )
            else:
                precision = (root[block].mT @ root[block]).astype(out.dtype)
                factor = {
                    (a, b): gram[a, b] + precision[:, a, b, None]
                    for a, b in small.pairs(width)
                }
                small.cholesky(factor, width)
                small.solve_lower(factor, values := at_residuals(self._evidence, block))
            values += noise(values.shape)
            small.solve_upper(factor, values)
            np.multiply(values, sigma[block, None], out=out[:, block])

    def _by_qr(
        self, root: np.ndarray, residuals: np.ndarray
    ) -> tuple[small.Entries, np.ndarray]:
        """From the QR decomposition of [[R, r], [root, 0]], which is much slower."""
        width, count, groups = residuals.shape
        upper = np.empty((width, width + 1, count, groups))
        for block in blocks(count, groups * width**2):
            stacked = np.zeros((len(root[block]), groups, 2 * width, width + 1))
            stacked[..., :width, :width] = self._triangle
            stacked[..., :width, width] = residuals[:, block].transpose(1, 2, 0)
            stacked[..., width:, :width] = root[block, None]
            found = np.linalg.qr(stacked, mode="r")[..., :width, :]
            found *= np.sign(found.diagonal(axis1=2, axis2=3))[..., None]
            upper[:, :, block] = found.transpose(2, 3, 0, 1)
        return {(a, b): upper[b, a] for a, b in small.pairs(width)}, upper[:, width]
