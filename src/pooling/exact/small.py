"""Linear algebra on very many very small matrices.

A matrix is held entry by entry: ``matrix[a, b]``, for ``a >= b``, is an array over
draws and groups. LAPACK would spend its time on one call for each matrix.
"""

import numpy as np

type Entries = dict[tuple[int, int], np.ndarray]


def pairs(size: int) -> list[tuple[int, int]]:
    """The positions in a lower triangle, row by row."""
    return [(a, b) for a in range(size) for b in range(a + 1)]


def negate_inverse(matrix: Entries, size: int) -> list[np.ndarray]:
    """Overwrite a matrix with minus its inverse, by the sweep operator.

    Returns the pivots, whose product is the determinant.
    """
    pivots = []
    for k in range(size):
        pivots.append(matrix[k, k])
        matrix[k, k] = -1 / matrix[k, k]
        others = [(a, (max(a, k), min(a, k))) for a in range(size) if a != k]
        swept = {at: matrix[at] * matrix[k, k] for _, at in others}
        for count, (a, at) in enumerate(others):
            for b, other in others[: count + 1]:
                matrix[a, b] += swept[at] * matrix[other]
        matrix.update(swept)
    return pivots


def cholesky(matrix: Entries, size: int, jitter: float = 0) -> None:
    """Overwrite a matrix with its lower Cholesky factor.

    With `jitter`, each pivot is kept from falling below zero, and then gains that
    fraction of its diagonal entry.
    """
    for a, b in pairs(size):
        entry = matrix[a, b]
        lift = jitter * np.abs(entry) if jitter and a == b else None
        for k in range(b):
            entry -= matrix[a, k] * matrix[b, k]
        if lift is not None:
            entry[:] = np.maximum(entry, 0) + lift
        if a == b:
            np.sqrt(entry, out=entry)
        else:
            entry /= matrix[b, b]


def solve_lower(factor: Entries, vector: np.ndarray) -> None:
    """Overwrite `vector`, whose first dimension runs over entries, with L⁻¹ vector."""
    for a, entry in enumerate(vector):
        for k in range(a):
            entry -= factor[a, k] * vector[k]
        entry /= factor[a, a]


def solve_upper(factor: Entries, vector: np.ndarray) -> None:
    """Overwrite `vector` with L⁻ᵀ vector."""
    for a in reversed(range(len(vector))):
        entry = vector[a]
        for k in range(a + 1, len(vector)):
            entry -= factor[k, a] * vector[k]
        entry /= factor[a, a]
