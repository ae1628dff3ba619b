"""Predictions and predictive densities from a fit, for known and new groups."""

from collections.abc import Mapping
from typing import Literal, get_args

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import logsumexp

from pooling.design import Draws, Lines, outcome_values, variable
from pooling.exact import record
from pooling.exact.limits import blocks, too_large
from pooling.exact.problem import root_precision
from pooling.exact.request import noise_columns

type Which = Literal["known", "new", "either"]


def predict(
    fit: xr.DataTree,
    data: pd.DataFrame,
    *,
    kind: Literal["mean", "observation"] = "mean",
    groups: Which | Mapping[str, Which] = "known",
    seed: int | np.random.Generator | None = None,
) -> xr.DataArray:
    """Posterior draws of a prediction for each row of `data`.

    Parameters
    ----------
    fit
        A result of `exact.fit`, which is left unchanged.
    data
        The predictors and the group columns. The outcome is not needed. An
        observation also needs the column of `weights` or `se`, if the fit had one.
    kind
        ``"mean"`` for the group's line at that row, or ``"observation"`` to add
        the noise of one new observation.
    groups
        ``"known"``: every label must be in the fit. ``"new"``: every label stands
        for a new group, even if the fit has one of that name. ``"either"``: labels
        in the fit are known and the rest are new, as cross-validation needs.
        Labels are compared as text. Each new group gets its own draw from the
        population, which all its rows share. A dictionary sets each grouping apart,
        as in ``{"school": "new"}``; those that it leaves out are known.
    seed
        An integer or a NumPy generator, to make the draws repeatable.

    Returns
    -------
    xarray.DataArray
        With dimensions ``chain``, ``draw`` and ``__obs__``, in the rows' order.
    """
    _check_choice("kind", kind, ("mean", "observation"))
    rows = _Rows(fit, data, groups)
    if reason := too_large(
        rows.count * len(data), "the predictions", "Pass fewer rows"
    ):
        raise ValueError(f"The exact solver {reason}.")
    # A stream of its own, lest the fit's seed replay the numbers behind its draws.
    rng = np.random.default_rng(seed).spawn(1)[0]
    noise = rows.noise(data) if kind == "observation" else None
    values = np.empty((rows.count, len(data)))
    for block in blocks(*values.shape):
        values[block] = rows.lines.at(block, rng=rng)
        if noise is not None:
            sd = rows.sigma[block, None] * noise
            values[block] += sd * rng.standard_normal(sd.shape)
    coords = {name: fit["posterior"][name].to_numpy() for name in ("chain", "draw")}
    return xr.DataArray(
        values.reshape(len(coords["chain"]), -1, len(data)),
        coords=coords | {"__obs__": np.arange(len(data))},
        dims=("chain", "draw", "__obs__"),
        name="mu" if kind == "mean" else variable(rows.design.formula.outcome.name),
    )


def log_predictive_density(
    fit: xr.DataTree,
    data: pd.DataFrame,
    *,
    by: str = "row",
    groups: Which | Mapping[str, Which] = "known",
) -> pd.Series:
    """The log of the posterior predictive density at the outcomes in `data`.

    Densities are averaged over the fit's draws. A new group's effects
    are integrated out in closed form, so the result needs no seed.

    Parameters
    ----------
    fit
        A result of `exact.fit`. For an honest score, fit it without these rows.
    data
        The outcome, the predictors and the group columns; and the column of
        `weights` or `se`, if the fit had one.
    by
        ``"row"`` scores each row alone. ``"group"`` scores each group's rows
        jointly, which is not the sum of their scores: they share the group's line.
        If the model has several groupings, give the name of one instead.
    groups
        ``"known"``, ``"new"`` or ``"either"``, as in `predict`.

    Returns
    -------
    pandas.Series
        With the index of `data`, or with the groups' labels as text.
    """
    rows = _Rows(fit, data, groups)
    y, noise = outcome_values(rows.design.formula, data), rows.noise(data)
    if by == "row":
        return pd.Series(_by_row(rows, y, noise), data.index, name="log_density")
    groupings = {grouping.name: grouping for grouping in rows.design.groupings}
    if len(groupings) == 1:
        groupings["group"] = rows.design.groupings[0]
    _check_choice("by", by, ("row", *groupings))
    units = groupings[by]
    order = np.argsort(units.index, kind="stable")
    members = np.split(order, np.bincount(units.index).cumsum()[:-1])
    scores = [_jointly(rows, at, y[at], noise[at]) for at in members]
    return pd.Series(
        scores, pd.Index(units.labels, name=units.name), name="log_density"
    )


class _Rows:
    """Some rows, lined up with a fit's draws."""

    def __init__(
        self, fit: xr.DataTree, data: pd.DataFrame, groups: Which | Mapping[str, Which]
    ) -> None:
        self._record = record.read(fit)
        self.design = self._record.design.on(data)
        posterior = fit["posterior"].to_dataset()
        draws = Draws.from_dataset(posterior, self.design)
        self.count = len(draws.common)
        self.sigma = draws.further.get("sigma", np.ones(self.count))
        names = tuple(grouping.name for grouping in self.design.groupings)
        if not isinstance(groups, Mapping):
            groups = dict.fromkeys(names, groups)
        if unknown := [name for name in groups if name not in names]:
            raise ValueError(f"`groups` names {unknown}. The groupings are {names}.")
        for which in groups.values():
            _check_choice("groups", which, get_args(Which.__value__))
        fitted = [posterior[variable(f"{n}__factor_dim")].to_numpy() for n in names]
        all_new = [name for name, which in groups.items() if which == "new"]
        self.lines = Lines(self.design, draws, fitted, all_new)
        for matched in self.lines.groupings:
            grouping = matched.grouping
            if groups.get(grouping.name, "known") == "known" and matched.new.any():
                unseen = np.array(grouping.labels)[matched.new][:5].tolist()
                raise ValueError(
                    f"Column {grouping.name!r} has groups that are not in the fit: "
                    f"{unseen}. If they are new, pass groups='new' or groups='either'."
                )

    def noise(self, data: pd.DataFrame) -> np.ndarray:
        """The SD of each row's noise, in units of sigma."""
        given = noise_columns(data, self._record.weights, self._record.se)
        root = root_precision(len(data), *given)
        return np.ones(len(data)) if root is None else 1 / root


def _by_row(rows: _Rows, y: np.ndarray, noise: np.ndarray) -> np.ndarray:
    total = np.full(len(y), -np.inf)
    for block in blocks(rows.count, len(y)):
        variance = (rows.sigma[block, None] * noise) ** 2
        for matched in rows.lines.groupings:
            new = matched.new[matched.grouping.index]
            spread = matched.grouping.columns[new] @ matched.root[block]
            variance[:, new] += np.vecdot(spread, spread)
        misfit = (y - rows.lines.at(block)) ** 2 / variance
        log_density = -(np.log(2 * np.pi * variance) + misfit) / 2
        total = np.logaddexp(total, logsumexp(log_density, axis=0))
    return total - np.log(rows.count)


def _jointly(rows: _Rows, at: np.ndarray, y: np.ndarray, noise: np.ndarray) -> float:
    """The log density of some rows together.

    With A the new groups' columns times their roots, in units of the noise, the
    residuals r have covariance I + A Aᵀ. The QR decomposition of [[A, r], [I, 0]] has
    its determinant and quadratic form on the diagonal.
    """
    parts = [
        (matched.grouping.columns[at] * (index == group)[:, None], matched.root)
        for matched in rows.lines.groupings
        for index in [matched.grouping.index[at]]
        for group in np.unique(index[matched.new[index]])
    ]
    columns = np.hstack([np.empty((len(at), 0)), *(each for each, _ in parts)])
    directions, triangle = np.linalg.qr(columns / noise[:, None])
    rank, size = triangle.shape
    log_density = np.empty(rows.count)
    for block in blocks(rows.count, len(at) + size**2):
        sigma = rows.sigma[block, None]
        residuals = (y - rows.lines.at(block, at)) / (sigma * noise)
        stacked = np.zeros((len(sigma), rank + size + 1, size + 1))
        stacked[:, :rank, -1] = along = residuals @ directions
        stacked[:, rank:-1, :-1] = np.eye(size)
        stacked[:, -1, -1] = np.linalg.norm(residuals - along @ directions.T, axis=1)
        start = 0
        for _, root in parts:
            where = slice(start, start := start + root.shape[1])
            stacked[:, :rank, where] = (
                triangle[:, where] @ root[block] / sigma[..., None]
            )
        pivots = np.abs(np.linalg.qr(stacked, mode="r").diagonal(axis1=1, axis2=2))
        log_density[block] = -(pivots[:, -1] ** 2) / 2 - np.log(pivots[:, :-1]).sum(1)
    log_density -= len(at) * np.log(np.sqrt(2 * np.pi) * rows.sigma)
    return logsumexp(log_density) - np.log(rows.count) - np.log(noise).sum()


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {choices}, not {value!r}.")
