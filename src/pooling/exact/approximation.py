"""`approximate`: a model's estimates at the mode of its scales, with no draws."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pooling.design import Design
from pooling.exact.coordinates import Coordinates
from pooling.exact.distributions import Prior
from pooling.exact.errors import check_rounding
from pooling.exact.problem import Problem


@dataclass(frozen=True, eq=False)
class Approximation:
    """The posterior with the scales held at their mode.

    Attributes
    ----------
    mean, covariance
        Of the common coefficients. The scales' own uncertainty is left out.
    fitted
        Each row's mean, with the offset and its groups' expected effects.
    sigma
        1 if the standard errors are known.
    sds, correlations, effects
        For each grouping: by column, by pair of columns, and by column and group.
    log_likelihood
        With every coefficient integrated out.
    """

    mean: np.ndarray
    covariance: np.ndarray
    fitted: np.ndarray
    sigma: float
    sds: tuple[np.ndarray, ...]
    correlations: tuple[np.ndarray, ...]
    effects: tuple[np.ndarray, ...]
    log_likelihood: float


def approximate(
    design: Design,
    y: np.ndarray,
    priors: Mapping[str, Prior],
    *,
    correlated: bool,
    weights: np.ndarray | None = None,
    se: np.ndarray | None = None,
) -> Approximation:
    """A quick and repeatable stand-in for `solve`, which describes the arguments.

    The mode is taken in coordinates that keep it off an SD of zero and a correlation
    of 1. A search that is slow to settle returns the best point that it reached.
    """
    problem = Problem(design, y, priors, correlated, weights, se)
    marginal, layout = problem.marginal, problem.layout
    space = Coordinates(problem, marginal.log_likelihood)
    scales = space.scales(space.modes()[0].point[None])
    check_rounding(marginal.rounding(scales))
    effects = problem.empty_effects(1)
    mean = marginal.draw(scales, np.zeros, effects)[0]
    fitted = design.offset + design.common @ mean
    for grouping, values in zip(design.groupings, effects, strict=True):
        fitted += (grouping.columns.T * values[:, 0, grouping.index]).sum(axis=0)
    populations = [layout.population(scales, k) for k in range(len(effects))]
    return Approximation(
        mean,
        marginal.common_covariance(scales[0]),
        fitted,
        layout.sigma(scales).item(),
        tuple(population.sds[0] for population in populations),
        tuple(population.correlations()[0] for population in populations),
        tuple(values[:, 0] for values in effects),
        marginal.log_likelihood(scales).item() + problem.log_jacobian,
    )
