"""The order in which the groupings are integrated out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Varying:
    """A grouping as arrays: each row's group, and the columns that vary by group.

    `position` is its place among the model's groupings.
    """

    index: np.ndarray
    count: int
    columns: np.ndarray
    position: int = -1

    @property
    def width(self) -> int:
        return self.columns.shape[1]

    @property
    def size(self) -> int:
        return self.count * self.width


@dataclass(frozen=True)
class Roles:
    """The `inner` groups go first, one by one, then each `parent` that holds some.

    The `crossed` groupings, which are all the others, join the common coefficients
    in one dense matrix. A role that no grouping fills has no columns.
    """

    inner: Varying
    parent: Varying
    crossed: list[Varying]

    @classmethod
    def of(cls, groupings: Sequence[Varying], rows: int) -> "Roles":
        """The roles that leave the dense matrix smallest."""
        nobody = Varying(np.zeros(rows, dtype=int), 1, np.empty((rows, 0)))
        options = [
            (inner, parent)
            for inner in groupings
            for parent in [nobody, *groupings]
            if parent is nobody or (parent is not inner and _holds(parent, inner))
        ]
        if not options:
            return cls(Varying(nobody.index, 1, np.zeros((rows, 1))), nobody, [])
        inner, parent = max(options, key=lambda pair: pair[0].size + pair[1].size)
        others = [each for each in groupings if each is not inner]
        return cls(inner, parent, [each for each in others if each is not parent])

    @property
    def crossed_size(self) -> int:
        return sum(varying.size for varying in self.crossed)

    def crossed_places(self) -> Iterator[tuple[Varying, np.ndarray]]:
        """Each crossed grouping, and its places in that matrix by group and column."""
        start = 0
        for each in self.crossed:
            yield each, start + np.arange(each.size).reshape(each.count, each.width)
            start += each.size

    def parents(self) -> np.ndarray:
        """The parent of each inner group."""
        return _parents(self.parent, self.inner)


def _parents(outer: Varying, inner: Varying) -> np.ndarray:
    parents = np.zeros(inner.count, dtype=int)
    parents[inner.index] = outer.index
    return parents


def _holds(outer: Varying, inner: Varying) -> bool:
    return bool((_parents(outer, inner)[inner.index] == outer.index).all())
