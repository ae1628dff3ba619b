"""Σⱼ Cⱼᵀ Wⱼ Cⱼ over the groups j, where the C are fixed and the W change by draw.

The sum is linear in the W. So a table of the products of C's entries turns it, for
many draws at once, into one matrix product.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import iadd
from typing import Any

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
    places, shape = (group, unpack[i, k]), (groups, unpack.max() + 1)
    products = _products(along[group, :, i], along[group, :, k])
    tables = {at: sparse.csr_array((v, places), shape) for at, v in products.items()}
    return _tabulated(tables, unpack)


def by_parent(along: np.ndarray, parents: np.ndarray, rows: int) -> Sums:
    """The first rows of each parent's own sum, shaped (draw, parent, row, column).

    Each parent's groups are dealt into hands of one size, so that one stack of matrix
    products serves them all. The gaps hold a group of zeros.
    """
    groups, width, size = along.shape
    counts = np.bincount(parents)
    hand = -(-groups // len(counts))
    hands = -(-counts // hand)
    first_hand, order = hands.cumsum() - hands, np.argsort(parents, kind="stable")
    gaps_before = hand * first_hand - (counts.cumsum() - counts)
    dealt = np.full((hands.sum(), hand), -1)
    dealt.flat[np.arange(groups) + gaps_before[parents[order]]] = order
    padded = np.concatenate([along, np.zeros((1, width, size))])
    products = _products(padded[..., :rows, None], padded[..., None, :])
    table = np.stack([each[dealt] for each in products.values()], axis=2)
    table = table.reshape(len(dealt), -1, rows * size)

    def sums(weights: Entries) -> np.ndarray:
        stacked = np.stack([weights[at].T for at in products], axis=1)
        total = stacked[dealt].reshape(*table.shape[:2], -1).mT @ table
        if len(total) > len(counts):
            total = np.add.reduceat(total, first_hand)
        return total.swapaxes(0, 1).reshape(-1, len(counts), rows, size)

    return sums


def _products(left: np.ndarray, right: np.ndarray) -> Entries:
    """What each entry of W multiplies. One off the diagonal counts twice."""
    return {
        (a, b): left[:, a] * right[:, b] + (left[:, b] * right[:, a] if a > b else 0)
        for a, b in pairs(left.shape[1])
    }


def _tabulated(tables: Mapping[tuple[int, int], Any], unpack: np.ndarray) -> Sums:
    def sums(weights: Entries) -> np.ndarray:
        total = reduce(iadd, (weights[at] @ table for at, table in tables.items()))
        return total.take(unpack, axis=1)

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
