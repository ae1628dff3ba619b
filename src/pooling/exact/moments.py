"""Posterior means and SDs of the scales by quadrature, free of Monte Carlo error."""

from functools import reduce

import numpy as np
from scipy.special import expit, roots_legendre

from pooling.exact.axis import Axis
from pooling.exact.errors import AccuracyError
from pooling.exact.grid import MAX_NODES, Grid, margin

TOLERANCE = 1e-3  # In posterior SDs.
NEGLIGIBLE = 1e-7


def scale_moments(grid: Grid) -> tuple[np.ndarray, float]:
    """A row of mean and SD for each scale, and their last change in posterior SDs.

    Gauss-Legendre rules of rising order run in each cell until two agree.
    """
    share = grid.shares()
    cells = [_cells(axis, margin(share, k)) for k, axis in enumerate(grid.axes)]
    previous = np.full((len(cells), 2), np.inf)
    for order in (2, 3, 4, 6, 9, 14):
        if np.prod([order * len(kept) for _, kept in cells]) > 2 * MAX_NODES:
            break
        moments = _integrate(grid, cells, order)
        change = float(np.max(np.abs(moments - previous) / moments[:, 1:]))
        if change < TOLERANCE:
            return moments, change
        previous = moments
    raise _unsettled()


def _unsettled() -> AccuracyError:
    return AccuracyError(
        "The moments of the scales did not settle. With very few groups and a "
        "heavy-tailed prior they may not exist: use quantiles of the draws."
    )


def _cells(axis: Axis, share: np.ndarray) -> tuple[Axis, np.ndarray]:
    """A finer axis, and those of its cells that can matter to a second moment."""
    typical = np.exp(share @ np.log(axis.nodes[1:]))
    matters = share * (1 + (axis.nodes[1:] / typical) ** 2) > NEGLIGIBLE
    first, last = np.flatnonzero(matters)[[0, -1]]
    low, high = axis.nodes[first], axis.nodes[last + 1]
    # A rule spaced by prior probability needs cells that the prior crosses gently.
    with np.errstate(all="ignore"):
        quantiles = axis.prior.ppf(expit(np.arange(-12, 13, 3)))
    doublings = typical * 2.0 ** np.arange(-3, np.log2(high / typical))
    extra = np.append(quantiles[quantiles > typical / 100], doublings)
    nodes = np.union1d(axis.nodes, extra[(extra > low) & (extra < high)])
    finer = Axis(axis.name, axis.prior, nodes)
    kept = (nodes[:-1] >= low) & (nodes[1:] <= high) & (finer.mass > 0)
    return finer, np.flatnonzero(kept)


def _integrate(
    grid: Grid, cells: list[tuple[Axis, np.ndarray]], order: int
) -> np.ndarray:
    roots, weights = roots_legendre(order)
    points, log_weights = [], []
    for axis, kept in cells:
        fractions = np.tile((roots + 1) / 2, len(kept))
        points.append(axis.quantile(kept.repeat(order), fractions))
        log_weights.append(np.add.outer(axis.log_mass[kept], np.log(weights)).ravel())
    log_mass = reduce(np.add.outer, log_weights)
    mesh = np.meshgrid(*points, indexing="ij", copy=False)
    scales = np.stack(mesh, axis=-1).reshape(-1, len(points))
    log_mass += grid.log_likelihood(scales).reshape(log_mass.shape)
    mass = np.exp(log_mass - log_mass.max())
    moments = np.empty((len(points), 2))
    for k, values in enumerate(points):
        probability = margin(mass, k) / mass.sum()
        mean = probability @ values
        variance = probability * (values - mean) ** 2
        moments[k] = mean, np.sqrt(variance.sum())
        # A variance still growing where the grid ends would be cut short there.
        far = values > grid.axes[k].nodes[-1] / 1000
        if variance[far].sum() > TOLERANCE * variance.sum():
            raise _unsettled()
    return moments
