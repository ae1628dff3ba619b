"""How much the groups differ: shares of the variance, and what a new group may do."""

from dataclasses import dataclass

import numpy as np

from pooling.analysis.effects.estimate import Estimate
from pooling.analysis.effects.scenarios import Scenarios
from pooling.design import Design

# New groups for each draw, so that chance hardly moves the ends of their range.
_NEW_GROUPS = 5


@dataclass(frozen=True)
class Spread:
    """One grouping.

    Attributes:
        share: Of the variance that the predictors leave, averaged over the rows.
        new_group: Its mean outcome, had it the file's rows.
        new_slopes: Its coefficient on each varying column that `whole_slopes` names.
        new_offsets: For any other slope, what it adds to that of a typical group.
    """

    grouping: str
    share: Estimate
    new_group: Estimate
    new_slopes: dict[str, Estimate]
    new_offsets: dict[str, Estimate]


@dataclass(frozen=True)
class Variation:
    """The mean outcome over the file's rows, and the variance at each level."""

    typical: Estimate
    population: Estimate | None
    groupings: list[Spread]
    rows_share: Estimate


def whole_slopes(design: Design) -> list[str]:
    """The coefficients that are all of a slope, with no interaction or curve to add."""
    terms = [t for t in design.terms if {f.function for f in t.factors} - {"between"}]
    return [
        name
        for term in terms
        if sum(bool(term.columns & other.columns) for other in terms) == 1
        for name in term.labelled(term.name)
    ]


def variation(scenarios: Scenarios, rng: np.random.Generator) -> Variation:
    fitted, rows, draws = scenarios.fitted, scenarios.as_observed(), scenarios.draws()
    design, family = fitted.study.design, fitted.study.model.family
    has_link = scenarios.has_link
    between = [each @ rows.share for each in rows.variances(draws)]
    # The noise of a count, or of an estimate, is that of a row of middling size.
    eta = fitted.draws.common @ design.common.mean(axis=0) + design.offset.mean()
    known = {name: np.median(values) for name, values in fitted.study.known.items()}
    noise = (family.latent_variance or family.variance)(
        eta[:, None], fitted.given(draws, known)
    )
    total = np.sum(between, axis=0) + np.ravel(noise)

    spreads, repeated = [], np.tile(draws, _NEW_GROUPS)
    for k, each in enumerate(fitted.lines().groupings):
        root = each.root[repeated]
        own = np.matvec(root, rng.standard_normal(root.shape[:2]))
        slopes, offsets = {}, {}
        for name, added in zip(each.grouping.names, own.T, strict=True):
            if name in whole_slopes(design):
                common = fitted.draws.common[repeated, design.names.index(name)]
                slopes[name] = Estimate.of(common + added)
            elif name != "Intercept":
                offsets[name] = Estimate.of(added)
        means = rows.expected(repeated, own @ rows.columns[k].T)
        share = Estimate.of(between[k] / total, skewed=True)
        mean = Estimate.of(means, skewed=True)
        spreads.append(Spread(each.grouping.name, share, mean, slopes, offsets))
    return Variation(
        Estimate.of(rows.expected(draws), skewed=has_link),
        Estimate.of(rows.population(scenarios.draws(1000)), skewed=True)
        if has_link
        else None,
        spreads,
        Estimate.of(np.ravel(noise) / total, skewed=True),
    )
