"""The scales: `sigma`, and each grouping's SDs and correlations.

A sampler sees them as one row of numbers: `sigma` unless the errors are known, then
each grouping's SDs followed by its angles. An angle is the inverse hyperbolic tangent
of a partial correlation, so that any angles give a valid correlation matrix.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pooling.exact.small import pairs

# An SD is never further below sigma than this, so that its precision is finite.
SMALLEST_RATIO = 1e-120


@dataclass(frozen=True)
class Sample:
    """Rows of scales, their effective number, and the sampler's numerical error."""

    scales: np.ndarray
    effective_size: float
    error: float


@dataclass(frozen=True)
class Population:
    """One grouping's SDs, and the Cholesky factor of its correlations, by draw."""

    sds: np.ndarray
    root: np.ndarray

    def correlations(self) -> np.ndarray:
        return self.root @ self.root.mT

    def covariance(self, sigma: np.ndarray) -> np.ndarray:
        """In units of ``sigma**2``."""
        root = (self.sds / sigma[:, None])[..., None] * self.root
        return root @ root.mT

    def precision_root(self, sigma: np.ndarray) -> np.ndarray:
        """The inverse of the Cholesky factor of `covariance`."""
        ratios = np.maximum(self.sds / sigma[:, None], SMALLEST_RATIO)
        inverse = np.eye(ratios.shape[1]) / ratios[..., None]
        for a in range(1, ratios.shape[1]):
            inverse[:, a] -= (self.root[:, a, :a, None] * inverse[:, :a]).sum(axis=1)
            inverse[:, a] /= self.root[:, a, a, None]
        return inverse

    def precision(self, sigma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inverse of `covariance`, and the log of that one's determinant."""
        root = self.precision_root(sigma)
        return root.mT @ root, -2 * np.log(root.diagonal(axis1=1, axis2=2)).sum(axis=1)


@dataclass(frozen=True)
class Layout:
    """Where each scale lies in a row. `widths` counts each grouping's columns."""

    has_sigma: bool
    widths: tuple[int, ...]
    correlated: bool

    @cached_property
    def _edges(self) -> list[int]:
        edges = [int(self.has_sigma)]
        for width in self.widths:
            angles = self.correlated * width * (width - 1) // 2
            edges += [edges[-1] + width, edges[-1] + width + angles]
        return edges

    @property
    def size(self) -> int:
        return self._edges[-1]

    def sds(self, grouping: int) -> slice:
        return slice(*self._edges[2 * grouping : 2 * grouping + 2])

    def angles(self, grouping: int) -> slice:
        return slice(*self._edges[2 * grouping + 1 : 2 * grouping + 3])

    @cached_property
    def is_angle(self) -> np.ndarray:
        flags = np.zeros(self.size, dtype=bool)
        for grouping in range(len(self.widths)):
            flags[self.angles(grouping)] = True
        return flags

    def lkj_shapes(self, eta: float) -> np.ndarray:
        """LKJ(eta) gives the partial correlations independent Beta(b, b) priors.

        These are the b, one for each angle (Lewandowski, Kurowicka and Joe, 2009).
        """
        widths = self.widths if self.correlated else ()
        return np.array(
            [eta + (q - 2 - b) / 2 for q in widths for _, b in pairs(q - 1)]
        )

    def sigma(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, 0] if self.has_sigma else np.ones(len(rows))

    def population(self, rows: np.ndarray, grouping: int) -> Population:
        width, angles = self.widths[grouping], rows[:, self.angles(grouping)]
        root = np.zeros((len(rows), width, width))
        root[:, range(width), range(width)] = 1
        # Each partial correlation takes its share of what is left of a unit row.
        for (above, b), angle in zip(pairs(width - 1), angles.T, strict=False):
            a = above + 1
            root[:, a, b] = root[:, a, a] * np.tanh(angle)
            root[:, a, a] /= np.cosh(angle)
        return Population(rows[:, self.sds(grouping)], root)
