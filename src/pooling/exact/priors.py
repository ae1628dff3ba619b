"""Priors under Bambi's names: the defaults, and checks on those that are given."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pooling.design import Design, coefficient_priors, spans
from pooling.exact.distributions import HalfNormal, Normal, Prior, as_normal
from pooling.exact.errors import out_of_scope

WIDTH = 2.5  # Default priors span this many standard deviations of the outcome.


def gamma_on_precision(shape: float, rate: float) -> Prior:
    """The prior on a scale implied by Gamma(shape, rate) on ``1 / scale**2``."""
    from scipy import stats

    if not (shape > 0 and rate > 0):
        raise ValueError("`shape` and `rate` must be positive.")
    return stats.gengamma(shape, -2, scale=np.sqrt(rate))


def choose(
    design: Design,
    y: np.ndarray,
    given: Mapping[str, Prior],
    weights: np.ndarray | None = None,
    se: np.ndarray | None = None,
) -> dict[str, Prior]:
    """Check the priors that were given, and fill in the rest."""
    common = {term.name: term.width for term in design.terms}
    widths = common | _scale_widths(design, has_sigma=se is None)
    if unknown := [name for name in given if name not in widths]:
        raise ValueError(f"Unknown priors {unknown}. This model has {list(widths)}.")
    for name, prior in given.items():
        _check(name, prior, widths[name], is_scale=name not in common)
    if len(given) == len(widths):
        return {name: given[name] for name in widths}

    y = y - design.offset
    # Estimates can agree far better than their standard errors would let them.
    centre, spread = y.mean(), y.std() if se is None else max(y.std(), np.median(se))
    mean, sd = coefficient_priors(design, centre, spread, WIDTH)
    defaults: dict[str, Prior] = {
        term.name: Normal(0.0, sd[term.where])
        if term.levels
        else Normal(mean[term.where].item(), sd[term.where].item())
        for term in design.terms
    }
    typical_weight = 1 if weights is None else weights.mean()
    defaults["sigma"] = HalfNormal(float(WIDTH * spread * np.sqrt(typical_weight)))
    for name, width in _sd_widths(design, sd, centre, spread).items():
        defaults[name] = HalfNormal(width)
    return {name: given.get(name, defaults[name]) for name in widths}


def _scale_widths(design: Design, has_sigma: bool) -> dict[str, int]:
    """How many parameters each prior on a scale covers."""
    widths = {"sigma": 1} if has_sigma else {}
    for grouping in design.groupings:
        widths |= {grouping.sd_name(term): term.width for term in grouping.terms}
    return widths


def normal_parameters(design: Design, priors: Mapping[str, Prior]) -> np.ndarray:
    """Two rows: the prior mean and the prior SD of each common coefficient."""
    table = np.empty((2, design.common.shape[1]))
    for term in design.terms:
        if (prior := as_normal(priors[term.name])) is None:
            reason = f"needs a normal prior on {term.name!r}"
            raise out_of_scope(design.formula, reason, ", priors=...")
        table[0, term.where], table[1, term.where] = prior.loc, prior.scale
    return table


def _sd_widths(
    design: Design, sd: np.ndarray, centre: float, spread: float
) -> dict[str, Any]:
    """As wide as the matching common term's prior is, or would be."""
    common = {(term.name, term.levels): sd[term.where] for term in design.terms}
    widths = {}
    for grouping in design.groupings:
        for term in grouping.terms:
            if (term.name, term.levels) in common:
                width = common[term.name, term.levels]
            elif term.factors:
                values = grouping.columns[:, term.where]
                width = WIDTH * spread / values.std(axis=0)
            else:
                width = WIDTH * np.hypot([spread * spans(design).at_zero], centre)
            widths[grouping.sd_name(term)] = width if term.levels else width.item()
    return widths


def _check(name: str, prior: Prior, width: int, is_scale: bool) -> None:
    from scipy import stats

    if not isinstance(getattr(prior, "dist", None), stats.rv_continuous):
        raise TypeError(
            f"The prior on {name!r} must be a frozen continuous SciPy distribution, "
            "such as stats.norm(0, 10) or stats.halfnorm(scale=1)."
        )
    with np.errstate(invalid="ignore"):
        upper = np.asarray(prior.support()[1])
    if np.isnan(upper).any():
        raise ValueError(f"The prior on {name!r} has invalid parameters.")
    if upper.shape not in {(), (width,)}:
        raise ValueError(
            f"The prior on {name!r} has shape {upper.shape}, for {width} parameter(s)."
        )
    if is_scale and (upper <= 0).any():
        raise ValueError(f"The prior on {name!r} allows no positive value.")
