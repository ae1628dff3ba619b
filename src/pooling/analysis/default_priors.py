"""Weak priors in the file's units, and the user's in their place."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import logit

from pooling.analysis.outcome import Outcome
from pooling.analysis.priors import Prior
from pooling.design import Design, Grouping, coefficient_priors
from pooling.reading import InputError, listed

WIDTH = 2.5  # In spreads of the outcome, for each SD of a predictor.


def parameters(design: Design, outcome: Outcome) -> dict[str, list[str]]:
    """Each name that takes a prior, with its rows in the table of estimates."""
    names = {term.name: term.labelled(term.name) for term in design.terms}
    if outcome.family.kind == "ordered":
        names.pop("Intercept", None)
        names["threshold"] = [f"threshold[{k}]" for k in range(len(outcome.levels) - 1)]
    for grouping in design.groupings:
        for term in grouping.terms:
            names[grouping.sd_name(term)] = term.labelled(grouping.sd_name(term))
    return names | {name: [name] for name in outcome.family.own}


def anchor(grouping: Grouping) -> np.ndarray:
    """The means of its numeric columns, if it has an intercept to absorb them.

    Far from zero, a line's intercept and slope must correlate almost perfectly. A prior
    set there would forbid that, and so hold the slopes together.
    """
    means = np.zeros(grouping.columns.shape[1])
    if not grouping.terms[0].factors:
        for term in grouping.terms[1:]:
            if term.levels is None:
                values = grouping.columns[:, term.where]
                far = abs(values.mean()) > 1e-9 * values.std()
                means[term.where] = values.mean() * far
    return means


def default_priors(
    design: Design,
    outcome: Outcome,
    known: Mapping[str, np.ndarray],
    anchors: Mapping[str, np.ndarray],
    scale: float,
) -> dict[str, Prior]:
    family = outcome.family
    centre, spread = family.location(outcome.y, design.offset, known)
    # Rounded to two digits of the spread, so that the prior is easy to read.
    centre = round(centre, 1 - int(np.floor(np.log10(spread))))
    mean, sd = coefficient_priors(design, centre, spread, WIDTH * scale)
    priors = {}
    for term in design.terms:
        at = term.where if term.levels else term.where.start
        priors[term.name] = Prior("Normal", {"mu": mean[at], "sigma": sd[at]})
    if family.kind == "ordered":
        priors.pop("Intercept", None)
        shares = np.bincount(outcome.y.astype(int)).cumsum()[:-1] / len(outcome.y)
        priors["threshold"] = Prior(
            "Normal", {"mu": logit(shares), "sigma": 2 * WIDTH * scale}
        )
    for grouping in design.groupings:
        columns = grouping.columns - anchors[grouping.name]
        sds = columns.std(axis=0)
        widths = 1 / np.where(sds > 0, sds, 1)
        if not grouping.terms[0].factors:
            # It must cover what the slopes add between their columns' means and zero.
            widths[0] = np.linalg.norm(widths * columns.mean(axis=0))
            if not any(not term.factors for term in design.terms):
                widths[0] = np.hypot(widths[0], centre / spread)
        for term in grouping.terms:
            if term.levels and set(np.unique(columns[:, term.where])) <= {-1, 0, 1}:
                widths[term.where] = 1  # A category's unit is the step between levels.
        widths *= scale * spread * family.between_groups
        for term in grouping.terms:
            width = widths[term.where if term.levels else term.where.start]
            priors[grouping.sd_name(term)] = Prior("HalfNormal", {"sigma": width})
    return priors | {name: prior(spread) for name, prior in family.own.items()}


def read_priors(
    given: Mapping[str, Any], design: Design, rows: Mapping[str, list[str]]
) -> dict[str, Prior]:
    """The user's priors. As in Bambi, ``1|g`` may hold the prior on its SD."""
    coefficients = {term.name for term in design.terms}
    priors = {}
    for name, prior in given.items():
        if f"{name}_sigma" in rows and _holds_a_hyperprior(prior):
            name, prior = f"{name}_sigma", prior.args["sigma"]
        if name not in rows or name == "threshold":
            raise InputError(
                f"No prior can be set on {listed([name])}. This model has "
                f"{listed((row for row in rows if row != 'threshold'), most=30)}."
            )
        priors[name] = Prior.read(
            prior, name, len(rows[name]), scale=name not in coefficients
        )
    return priors


def _holds_a_hyperprior(prior: Any) -> bool:
    return (
        getattr(prior, "name", None) == "Normal"
        and "sigma" in prior.args
        and prior.args.keys() <= {"mu", "sigma"}
        and bool(np.all(prior.args.get("mu", 0) == 0))
    )
