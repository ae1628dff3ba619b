"""`solve`: from a design and an outcome to posterior draws, as arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from pooling.design import Design, Draws, GroupDraws
from pooling.exact import importance
from pooling.exact.axis import Axis
from pooling.exact.coordinates import Coordinates
from pooling.exact.distributions import Prior
from pooling.exact.errors import check_rounding, out_of_scope
from pooling.exact.grid import Grid
from pooling.exact.limits import MANY_GROUPS, too_large
from pooling.exact.moments import scale_moments
from pooling.exact.noise import StandardNormal
from pooling.exact.problem import ETA, Problem
from pooling.exact.scales import Sample

QUIET_SECONDS = 2.0
ROUNDING_DRAWS = 16


@dataclass(frozen=True, eq=False)
class Solution:
    """Posterior draws, and how far to trust them.

    Attributes
    ----------
    effective_size
        How many independent draws of the scales these are worth.
    numerical_error
        An estimate of the largest error in any posterior probability, Monte Carlo
        error aside. It is at most 0.001.
    moments
        If asked for: a mean and an SD for each scale's name, and their last change.
    """

    draws: Draws
    effective_size: float
    numerical_error: float
    moments: tuple[dict[str, np.ndarray], float] | None = None


def solve(
    design: Design,
    y: np.ndarray,
    priors: Mapping[str, Prior],
    *,
    correlated: bool,
    weights: np.ndarray | None = None,
    se: np.ndarray | None = None,
    draws: int = 2000,
    seed: int | np.random.Generator | None = None,
    progress: bool = False,
    eta: float = ETA,
    moments: bool = False,
) -> Solution:
    """Draw from the posterior of a normal hierarchical model, given as arrays.

    `priors` must be complete, and `weights` and `se` hold a number for each row. The
    design's offset is taken from `y`. Otherwise the arguments are those of `fit`.
    """
    per_draw = design.common.shape[1] + 1
    per_draw += sum((len(g.labels) + 1) * g.columns.shape[1] for g in design.groupings)
    if reason := too_large(int(draws) * per_draw, "the draws", "Ask for fewer draws"):
        raise out_of_scope(design.formula, reason)
    problem = Problem(design, y, priors, correlated, weights, se, eta)
    if moments and not _suits_grid(problem):
        raise ValueError(
            "`moments` needs one grouping, with at most two varying columns and no "
            "correlation. For this model, summarise the draws."
        )
    rng, marginal = np.random.default_rng(seed), problem.marginal

    with _bar(progress, "Scales", " points") as bar:

        def log_likelihood(scales: np.ndarray) -> np.ndarray:
            values = np.empty(len(scales))
            for block in marginal.blocks(len(scales)):
                values[block] = marginal.log_likelihood(scales[block])
                bar.update(len(values[block]))
            return values

        table = None
        # The grid makes five times as many passes over the groups.
        if moments or (
            _suits_grid(problem) and marginal.roles.inner.count < MANY_GROUPS
        ):
            grid = _grid(problem, log_likelihood, len(y))
            scales, missed = grid.draw(draws, rng)
            found = Sample(scales, draws, missed)
            if moments:
                values, change = scale_moments(grid)
                table = dict(zip(problem.names, values, strict=True)), change
        else:
            found = importance.sample(Coordinates(problem, log_likelihood), draws, rng)
    some = found.scales[:: 1 + draws // ROUNDING_DRAWS]
    error = found.error + check_rounding(marginal.rounding(some))
    everything = _draw_coefficients(problem, found.scales, rng, progress)
    return Solution(everything, float(found.effective_size), float(error), table)


def _suits_grid(problem: Problem) -> bool:
    layout = problem.layout
    return layout.widths in {(1,), (2,)} and not layout.is_angle.any()


def _grid(
    problem: Problem, log_likelihood: Callable[[np.ndarray], np.ndarray], rows: int
) -> Grid:
    groups = problem.marginal.roles.inner.count
    ladders = problem.guesses.ladders(problem.layout, rows, groups)
    return Grid(log_likelihood, list(map(Axis, problem.names, problem.priors, ladders)))


def _draw_coefficients(
    problem: Problem, scales: np.ndarray, rng: np.random.Generator, progress: bool
) -> Draws:
    layout, count = problem.layout, len(scales)
    common = np.empty((count, problem.design.common.shape[1]))
    effects = problem.empty_effects(count, problem.marginal.inner_dtype(scales))
    noise = StandardNormal(rng)
    with _bar(progress, "Groups", " draws", count) as bar:
        for block in problem.marginal.blocks(count):
            into = [each[:, block] for each in effects]
            common[block] = problem.marginal.draw(scales[block], noise, into)
            bar.update(len(scales[block]))
    groupings = []
    for k, values in enumerate(effects):
        population = layout.population(scales, k)
        is_tied = layout.correlated and len(values) > 1
        ties = population.correlations() if is_tied else None
        groupings.append(GroupDraws(population.sds, ties, values))
    further = {"sigma": scales[:, 0]} if layout.has_sigma else {}
    return Draws(common, tuple(groupings), further)


def _bar(show: bool, step: str, unit: str, total: int | None = None) -> tqdm:
    # Passing `disable=False` would overrule the TQDM_DISABLE setting.
    off: dict[str, Any] = {} if show else {"disable": True}
    return tqdm(desc=step, unit=unit, total=total, delay=QUIET_SECONDS, **off)
