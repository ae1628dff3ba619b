"""Changes of basis that leave the algebra's answer alone, and save its digits."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from pooling.exact import small
from pooling.exact.summary import Summary


def turned(summary: Summary, column: int) -> Summary:
    """With new directions in each group, of which one column moves only the first."""
    order = [column, *np.delete(range(summary.triangle.shape[1]), column)]
    turn, triangle = np.linalg.qr(summary.triangle[..., order])
    triangle = triangle[..., np.argsort(order)]
    return replace(summary, triangle=triangle, along=turn.mT @ summary.along)


def pilot_basis(
    summary: Summary, ratios: np.ndarray, sigma: float, prior: np.ndarray
) -> np.ndarray:
    """The triangle that makes X orthonormal at a guess, and replaces y by its residual.

    Cross-products square a matrix's condition number, so this comes before them.
    `prior` holds beta's prior, as further rows of ``[X, y]``.
    """
    width, size = len(ratios), prior.shape[1]
    sizes = np.linalg.norm(summary.triangle * ratios, axis=(0, 1))
    if widest := int(sizes.argmax()):
        summary = turned(summary, widest)
    root = summary.triangle * ratios
    variance = np.eye(width) + root @ root.mT
    factor = {(a, b): variance[:, a, b, None] for a, b in small.pairs(width)}
    small.cholesky(factor, width, jitter=1e-12)
    between = np.moveaxis(summary.along_common, 1, 0).copy()
    small.solve_lower(factor, between)
    rows = np.vstack([between.reshape(-1, size) / sigma, summary.within / sigma, prior])
    triangle = np.linalg.qr(rows, mode="r")
    # QR picks its signs by row order, which must not reach the draws.
    triangle *= np.sign(triangle.diagonal())[:, None]
    triangle[-1, -1] = 1
    return linalg.solve_triangular(triangle, np.eye(size))
