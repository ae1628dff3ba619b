"""`fit`: from a data frame to posterior draws, under Bambi's names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pooling.design import variable
from pooling.design.draws import CHAINS
from pooling.exact import record
from pooling.exact.distributions import Prior
from pooling.exact.priors import choose
from pooling.exact.problem import ETA
from pooling.exact.request import Names, Request, formula_from
from pooling.exact.solving import solve


def fit(
    data: pd.DataFrame,
    *,
    formula: str | None = None,
    outcome: str | None = None,
    predictor: Names = None,
    group: Names = None,
    common: Names = (),
    common_intercept: bool = True,
    common_slope: bool = True,
    correlated: bool = False,
    weights: str | None = None,
    se: str | None = None,
    priors: Mapping[str, Prior] | None = None,
    eta: float = ETA,
    draws: int = 2000,
    seed: int | np.random.Generator | None = None,
    moments: bool = False,
    progress: bool = True,
) -> xr.DataTree:
    """Draw from the posterior of a normal hierarchical model.

    Give a `formula`, or name the columns of
    ``outcome ~ predictor + common + (predictor|group)``.

    Parameters
    ----------
    data
        One row an observation. A missing value in a column in use is an error.
    formula
        In Bambi's notation, such as ``"Y ~ LRT*gender + (LRT|school) + (1|lea)"``.
        Text and categorical columns are compared with their first level: the first
        in sorted order, unless the column is an ordered categorical.
    outcome, group
        Column names. Each group gets its own intercept. `group` may list several.
    predictor
        A column, or several, whose slope varies by group. Leave it out for
        ``outcome ~ 1 + (1|group)``.
    common
        Further columns, each with one slope for all groups.
    common_intercept, common_slope
        Whether the groups' intercepts, and their slopes, vary about an estimated
        mean rather than zero. Both false gives ``y ~ 0 + (1 + x|group)``.
    correlated
        Estimate the correlations among each grouping's varying terms, as lme4 does.
        Otherwise they are zero, as in Bambi.
    weights
        A column of positive numbers. A row's variance is ``sigma**2 / weight``.
    se
        A column of known standard errors, as in a meta-analysis. There is then no
        ``sigma``, and one row a group is enough.
    priors
        Frozen SciPy distributions under Bambi's names, such as
        ``{"LRT": stats.norm(0, 1), "1|school_sigma": stats.uniform(0, 100)}``.
        Common terms take a normal. SDs take any continuous distribution, cut
        off at zero. `default_priors` shows what the rest get. No column is
        centred, so the prior on ``Intercept`` applies where the predictors are
        zero, as with Bambi's ``center_predictors=False``.
    eta
        The shape of the LKJ prior on each correlation matrix. With 1 all are equally
        likely, and larger values favour weaker correlations.
    draws
        How many in all: a multiple of 4. They are laid out as 4 chains only to suit
        ArviZ.
    seed
        An integer or a NumPy generator, to make the draws repeatable.
    moments
        Also find the mean and SD of each scale by quadrature, with no Monte Carlo
        error. This needs one grouping, with at most two varying columns and no
        correlation, and takes longer than the draws.
    progress
        Show progress once a step has run for two seconds.

    Returns
    -------
    xarray.DataTree
        ``posterior`` has Bambi's variables: ``Intercept``, ``LRT``, ``sigma``,
        ``1|school``, ``LRT|school``, ``1|school_sigma``, ``LRT|school_sigma``; and
        correlations such as ``cor(Intercept,LRT|school)``.
        As in Bambi, a group's own slope is ``LRT`` plus ``LRT|school``.
        ``observed_data`` has the outcome, and ``constant_data`` what `predict` needs.
        With `moments`, the table ``fit["moments"].to_dataset().to_pandas()`` has a
        row for each scale, and columns ``mean`` and ``sd``.

        ``attrs["formula"]`` is the model in Bambi's notation.
        ``attrs["effective_size"]`` is how many independent draws of the scales these
        are worth: it is `draws` if they are strictly independent.
        ``attrs["numerical_error"]`` estimates the largest error in any posterior
        probability, Monte Carlo error aside. It is at most 0.001.

    Raises
    ------
    OutOfScope
        A `ValueError` for a model past the limits, with the formula for Bambi.
    ValueError
        For unusable data or priors.
    AccuracyError
        If the numerical error cannot be brought down to 0.001.
    """
    if not isinstance(draws, int | np.integer) or draws < 1 or draws % CHAINS:
        raise ValueError(f"`draws` must be a positive multiple of 4, not {draws!r}.")
    model = formula_from(
        formula, outcome, predictor, group, common, common_intercept, common_slope
    )
    rows = Request.of(data, model, weights, se)
    solution = solve(
        rows.design,
        rows.y,
        choose(rows.design, rows.y, priors or {}, rows.weights, rows.se),
        correlated=correlated,
        weights=rows.weights,
        se=rows.se,
        draws=draws,
        seed=seed,
        progress=progress,
        eta=eta,
        moments=moments,
    )
    attrs: dict[str, Any] = {
        "formula": str(model),
        "effective_size": solution.effective_size,
        "numerical_error": solution.numerical_error,
        "inference_library": "pooling.exact",
    }
    observed = {variable(model.outcome.name): ("__obs__", rows.y.copy())}
    parts = {
        "/": xr.Dataset(attrs=attrs),
        "posterior": solution.draws.to_dataset(rows.design).assign_attrs(attrs),
        "observed_data": xr.Dataset(observed, {"__obs__": np.arange(len(rows.y))}),
        "constant_data": record.write(rows.design, weights, se),
    }
    if solution.moments:
        parts["moments"] = _moments_table(*solution.moments)
    return xr.DataTree.from_dict(parts)


def default_priors(
    data: pd.DataFrame,
    *,
    formula: str | None = None,
    outcome: str | None = None,
    predictor: Names = None,
    group: Names = None,
    common: Names = (),
    common_intercept: bool = True,
    common_slope: bool = True,
    weights: str | None = None,
    se: str | None = None,
) -> dict[str, Prior]:
    """The priors that `fit` would choose, given the same arguments.

    Returns a dictionary from Bambi's names to frozen SciPy distributions, which
    can be edited and passed back as `priors`. Each one's ``.dist.name`` and
    ``.kwds`` say what it is. With ``s`` 2.5 times the outcome's SD:

    - a common slope is Normal(0, s / SD of its column), and wider in an interaction;
    - ``Intercept`` is normal about the outcome's mean, with SD ``s`` widened by
      what the slopes could add between the predictors' means and zero;
    - ``sigma`` is HalfNormal(s), times the root of the mean weight, and the SD of a
      varying term is half-normal and as wide as the prior of the matching common term.

    This is Bambi's recipe with ``center_predictors=False``, except that Bambi's
    ``sigma`` is half-t, and that without a common intercept the terms that
    stand in for it are widened to reach the outcome's mean. With `se`, the median
    standard error replaces the outcome's SD if it is larger.
    """
    model = formula_from(
        formula, outcome, predictor, group, common, common_intercept, common_slope
    )
    rows = Request.of(data, model, weights, se)
    defaults = choose(rows.design, rows.y, {}, rows.weights, rows.se)
    return {name: prior.frozen() for name, prior in defaults.items()}


def _moments_table(moments: dict[str, np.ndarray], change: float) -> xr.Dataset:
    mean, sd = np.transpose(list(moments.values()))
    columns = {"mean": ("scale", mean), "sd": ("scale", sd)}
    return xr.Dataset(columns, {"scale": list(moments)}, {"numerical_error": change})
