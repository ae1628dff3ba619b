"""One pass over the rows, which leaves all that the algebra needs of them.

Within group j of the innermost grouping, a QR decomposition of its varying columns,
Z = Q R, splits any other column c into two parts. The group's effects move Qᵀc, which
lies `along` them, and cannot move the rest, which is left `within` the group.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pooling.exact.roles import Roles, Varying

NEGLIGIBLE = 1e-13  # A column that shrinks to this fraction is only rounding error.


class Groups:
    """Each group's QR decomposition, by Gram-Schmidt on all groups at once."""

    def __init__(self, varying: Varying) -> None:
        self.index, self.count = varying.index, varying.count
        self.directions: list[np.ndarray] = []
        self.triangle = np.zeros((self.count, varying.width, varying.width))
        for a, column in enumerate(varying.columns.T):
            left = column.copy()
            self.triangle[:, :a, a] = self.remove(left)
            length = np.sqrt(self.total(left**2))
            length[length <= NEGLIGIBLE * np.sqrt(self.total(column**2))] = 0
            self.triangle[:, a, a] = length
            self.directions.append(left / np.where(length, length, np.inf)[self.index])

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.index, values, self.count)

    def remove(self, column: np.ndarray) -> np.ndarray:
        """Take Qᵀc out of a column, in place, and return it by group."""
        along = np.zeros((self.count, len(self.directions)))
        # The second round removes what rounding left of a column far from zero.
        for _ in range(2):
            for a, direction in enumerate(self.directions):
                part = self.total(direction * column)
                column -= direction * part[self.index]
                along[:, a] += part
        return along


@dataclass(frozen=True)
class Summary:
    """Sufficient statistics of the columns ``[parent, crossed, X, y]``.

    Attributes
    ----------
    triangle
        Each group's R.
    along
        Qᵀc, by group, direction and column.
    within
        A triangle with the cross-products of what is left of ``[X, y]``.
    within_crossed, within_parent
        The products of what is left of the crossed columns with ``[crossed, X, y]``,
        and of the parent's columns with all columns, for each parent.
    """

    roles: Roles
    rows: int
    triangle: np.ndarray
    along: np.ndarray
    within: np.ndarray
    within_crossed: np.ndarray
    within_parent: np.ndarray

    @classmethod
    def of(cls, roles: Roles, columns: np.ndarray) -> "Summary":
        """`columns` is ``[X, y]``."""
        groups, parent, rows = Groups(roles.inner), roles.parent, len(columns)
        left = np.empty((parent.width + columns.shape[1], rows))
        left[: parent.width], left[parent.width :] = parent.columns.T, columns.T
        along = np.stack([groups.remove(column) for column in left], axis=-1)
        left_of_parent, left = left[: parent.width].T, left[parent.width :].T
        by_parent = _indicators(Varying(parent.index, parent.count, left_of_parent))
        parent_parts = [by_parent.T @ left_of_parent, by_parent.T @ left]
        within_crossed = np.empty((0, left.shape[1]))
        if roles.crossed:
            # These columns are many and sparse, so what is left is never formed.
            crossed = sparse.hstack([*map(_indicators, roles.crossed)], format="csr")
            directions = np.column_stack(groups.directions)
            basis = _indicators(Varying(groups.index, groups.count, directions))
            seen = basis.T @ crossed
            unseen = (crossed.T @ crossed - seen.T @ seen).toarray()
            within_crossed = np.hstack([unseen, crossed.T @ left])
            parent_parts.insert(1, (by_parent.T @ crossed).toarray())
            seen = seen.toarray().reshape(*along.shape[:2], -1)
            before, after = np.split(along, [parent.width], axis=-1)
            along = np.concatenate([before, seen, after], axis=-1)
        shape = parent.count, parent.width, along.shape[-1]
        return cls(
            roles,
            rows,
            groups.triangle,
            along,
            np.linalg.qr(left, mode="r"),
            within_crossed,
            np.hstack(parent_parts).reshape(shape),
        )

    @property
    def along_common(self) -> np.ndarray:
        """`along`, for ``[X, y]`` alone."""
        return self.along[..., -self.within.shape[1] :]

    def in_basis(self, basis: np.ndarray) -> "Summary":
        """With ``[X, y] @ basis`` in place of ``[X, y]``."""

        def changed(array: np.ndarray) -> np.ndarray:
            others, common = array[..., : -len(basis)], array[..., -len(basis) :]
            return np.concatenate([others, common @ basis], axis=-1)

        names = "along", "within", "within_crossed", "within_parent"
        changes: dict = {name: changed(getattr(self, name)) for name in names}
        return replace(self, **changes)

    def within_dense(self) -> np.ndarray:
        """The cross-products of what is left of ``[crossed, X, y]``."""
        mixed = self.within_crossed[:, len(self.within_crossed) :]
        common = np.hstack([mixed.T, self.within.T @ self.within])
        return np.vstack([self.within_crossed, common])


def _indicators(varying: Varying) -> sparse.csr_array:
    """A grouping's full design matrix: each group's columns in turn."""
    rows, width = varying.columns.shape
    positions = varying.index[:, None] * width + np.arange(width)
    return sparse.csr_array(
        (varying.columns.ravel(), positions.ravel(), np.arange(rows + 1) * width),
        shape=(rows, varying.count * width),
    )
