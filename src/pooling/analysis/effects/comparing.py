"""Each predictor's means, contrasts and curve, alone and at the values of others."""

from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from pooling.analysis.effects.estimate import Curve, Estimate
from pooling.analysis.effects.scenarios import Scenarios, Setting
from pooling.analysis.effects.variables import Variable

MOST_CURVES = 6
_DRAWS = 1000  # For what is costly: a band, or the population.
_DRAWS_FOR_A_LINE = 50
_LEAST_CHANCE = 1e-300


@dataclass(frozen=True)
class Comparison:
    """From one of a variable's points to another, named by their places.

    Attributes:
        difference: In the outcome's units.
        population: The same for the population of groups, if that differs.
        link: On the scale of the coefficients, and for one step if it is a slope.
        gap: `link` less that of the effect's first series.
        chances: For two values, the logarithm of the ratio of the chances.
    """

    start: int
    end: int
    difference: Estimate
    population: Estimate | None
    link: Estimate
    gap: Estimate | None = None
    chances: Estimate | None = None


@dataclass(frozen=True, eq=False)
class Series:
    """A variable's effect, `where` the variables that it interacts with are set.

    For ratings, where none is set, `ratings` has each one's chance at each point.
    """

    where: Setting
    means: list[Estimate]
    population: list[Estimate] | None
    comparisons: list[Comparison]
    curve: Curve | None = None
    population_curve: Curve | None = None
    ratings: list[list[Estimate]] | None = None


@dataclass(frozen=True, eq=False)
class Effect:
    """A variable's effect, with a series for each setting of those in `by`.

    Attributes:
        is_clear: Whether an interval excludes zero, among the contrasts that involve
            all its variables: the differences, or else the differences of those.
        reverse: The same interaction of two variables, seen from the other.
    """

    variable: Variable
    by: tuple[Variable, ...]
    series: list[Series]
    is_clear: bool
    reverse: "Effect | None" = None


def effects(scenarios: Scenarios) -> list[Effect]:
    """The clear interactions, each variable alone, and then the other interactions."""
    named = scenarios.fitted.study.request.predictors
    variables = sorted(
        scenarios.variables, key=lambda v: named.index(v.source) if named else 0
    )
    together = dict.fromkeys(
        tuple(v for v in variables if v.column in term.columns)
        for term in scenarios.design.terms
    )
    interactions = []
    for members in sorted((m for m in together if m[1:]), key=len, reverse=True):
        # A number goes along the axis, and categories get a line each.
        first, *by = sorted(members, key=lambda v: v.has_levels)
        reverse = None if by[1:] else _effect(scenarios, by[0], [first], curves=0)
        interactions.append(replace(_effect(scenarios, first, by), reverse=reverse))
    return [
        *(each for each in interactions if each.is_clear),
        *(_effect(scenarios, variable, []) for variable in variables),
        *(each for each in interactions if not each.is_clear),
    ]


def _effect(
    scenarios: Scenarios,
    variable: Variable,
    by: list[Variable],
    curves: int = MOST_CURVES,
) -> Effect:
    found: list[Series] = []
    links: list[np.ndarray] = []
    for values in product(*(each.points for each in by)):
        series, link = _series(scenarios, variable, dict(zip(by, values, strict=True)))
        if len(found) < curves and not variable.has_levels:
            series = _with_curves(series, scenarios, variable)
        if links:
            gaps = zip(series.comparisons, link - links[0], strict=True)
            compared = [replace(each, gap=Estimate.of(gap)) for each, gap in gaps]
            series = replace(series, comparisons=compared)
        found.append(series)
        links.append(link)
    contrasts = np.reshape(links, [*(len(each.points) for each in by), *links[0].shape])
    for axis in range(len(by)):
        contrasts = np.delete(contrasts - contrasts.take([0], axis), 0, axis)
    each_contrast = contrasts.reshape(-1, contrasts.shape[-1])
    is_clear = any(Estimate.of(draws).sign for draws in each_contrast)
    return Effect(variable, tuple(by), found, is_clear)


def _series(
    scenarios: Scenarios, variable: Variable, where: Setting
) -> tuple[Series, np.ndarray]:
    """With the draws of each comparison on the scale of the coefficients."""
    points, places = variable.points, range(len(variable.points))
    pairs = [(0, k) for k in places[1:]] if variable.has_levels else [*pairwise(places)]
    steps = np.ptp(points) / variable.step if variable.has_slope else 1
    cases = scenarios.under([{**where, variable: x} for x in points])
    means = [case.expected(scenarios.draws()) for case in cases]
    wide = [c.population(scenarios.draws(_DRAWS)) for c in cases if scenarios.has_link]
    links = np.array([cases[b].link() - cases[a].link() for a, b in pairs]) / steps

    def brief(draws: np.ndarray) -> Estimate:
        return Estimate.of(draws, skewed=scenarios.has_link)

    kind = scenarios.fitted.study.model.family.kind
    logs = np.log(np.maximum(means, _LEAST_CHANCE)) if kind == "two values" else None
    comparisons = [
        Comparison(
            *(a, b, brief(means[b] - means[a])),
            brief(wide[b] - wide[a]) if wide else None,
            Estimate.of(link),
            chances=None if logs is None else brief(logs[b] - logs[a]),
        )
        for (a, b), link in zip(pairs, links, strict=True)
    ]
    summaries = [*map(brief, means)], [*map(brief, wide)] or None
    ratings = None
    if kind == "ordered" and not where:
        ratings = [[*map(brief, c.ratings(scenarios.draws(_DRAWS)))] for c in cases]
    return Series(where, *summaries, comparisons, ratings=ratings), links


def _with_curves(series: Series, scenarios: Scenarios, variable: Variable) -> Series:
    grid = variable.grid
    cases = scenarios.under([{**series.where, variable: x} for x in grid])
    typical = [case.expected(scenarios.draws(_DRAWS)) for case in cases]
    series = replace(series, curve=Curve.of(grid, np.column_stack(typical)))
    if series.where or not scenarios.has_link:
        return series
    wide = [case.population(scenarios.draws(_DRAWS_FOR_A_LINE)) for case in cases]
    return replace(series, population_curve=Curve.of(grid, np.column_stack(wide)))
