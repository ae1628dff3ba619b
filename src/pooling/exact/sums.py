"""Σⱼ Cⱼᵀ Wⱼ Cⱼ over the groups j, where the C are fixed and the W change by draw.

The sum is linear in the W. So a table of the products of C's entries turns it, for
many draws at once, into one matrix product.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from pooling.exact.small import Entries, pairs

# From each W, entry by entry, to the sums by draw.
type Sums = Callable[[Entries], np.ndarray]

MAX_TABLE = 4_000_000  # Numbers. A larger table is slower than doing without.
SPARSE_SHARE = 0.06  # A table less full than this is quicker as a sparse matrix.


def over_all_groups(along: np.ndarray) -> Sums:
    """Sums shaped (draw, column, column). `along` holds each group's C."""
    groups, width, size = along.shape
    i, k = np.tril_indices(size)
    unpack = np.empty((size, size), dtype=int)
    unpack[i, k] = unpack[k, i] = np.arange(len(i))
    used = along.any(axis=1)
    counts = used.sum(axis=1)
    filled = int((counts * (counts + 1) // 2).sum())
    is_sparse = filled < SPARSE_SHARE * groups * len(i)
    if len(pairs(width)) * (filled if is_sparse else groups * len(i)) > MAX_TABLE:
        return _directly(along)
    if not is_sparse:
        return _tabulated(_products(along[..., i], along[..., k]), unpack)
    # Pair each column that a group uses with those before it in the same group.
    group, column = np.nonzero(used)
    first = (counts.cumsum() - counts)[group]
    repeats = np.arange(len(group)) - first + 1
    earlier = np.arange(filled) - (repeats.cumsum() - repeats - first).repeat(repeats)
    group, i, k = group.repeat(repeats), column.repeat(repeats), column[earlier]
    return _sparsely(along, group, i, k, unpack[i, k], unpack)


def by_parent(along: np.ndarray, parents: np.ndarray, shape: tuple[int, ...]) -> Sums:
    """The first rows of each parent's own sum, shaped (draw, parent, row, column)."""
    places = np.arange(np.prod(shape)).reshape(shape)
    used = along.any(axis=1)
    group, i, k = np.nonzero(used[:, : shape[1], None] & used[:, None])
    return _sparsely(along, group, i, k, places[parents[group], i, k], places)


def _products(left: np.ndarray, right: np.ndarray) -> dict:
    """What each entry of W multiplies. One off the diagonal counts twice."""
    return {
        (a, b): left[:, a] * right[:, b] + (left[:, b] * right[:, a] if a > b else 0)
        for a, b in pairs(left.shape[1])
    }


def _sparsely(
    along: np.ndarray,
    group: np.ndarray,
    i: np.ndarray,
    k: np.ndarray,
    place: np.ndarray,
    unpack: np.ndarray,
) -> Sums:
    shape = len(along), unpack.max() + 1
    tables = {
        at: sparse.csr_array((values, (group, place)), shape).T
        for at, values in _products(along[group, :, i], along[group, :, k]).items()
    }

    def sums(weights: Entries) -> np.ndarray:
        total = sum(table @ weights[at].T for at, table in tables.items())
        return np.transpose(total).take(unpack, axis=1)

    return sums


def _tabulated(tables: Entries, unpack: np.ndarray) -> Sums:
    def sums(weights: Entries) -> np.ndarray:
        total = sum(weights[at] @ table for at, table in tables.items())
        return np.take(total, unpack, axis=1)

    return sums


def _directly(along: np.ndarray) -> Sums:
    groups, width, size = along.shape

    def sums(weights: Entries) -> np.ndarray:
        matrices = np.empty((len(weights[0, 0]), groups, width, width))
        for (a, b), entry in weights.items():
            matrices[..., a, b] = matrices[..., b, a] = entry
        flat = along.reshape(-1, size)
        return np.stack([flat.T @ (w @ along).reshape(-1, size) for w in matrices])

    return sums
