"""Predictions with intervals for new rows, in known or new groups."""

from dataclasses import replace
from os import PathLike

import numpy as np
import pandas as pd

from pooling.analysis.fitted import INTERVAL, Fitted, summarise
from pooling.analysis.outcome import known_by_row
from pooling.analysis.study import Study
from pooling.design import DesignError
from pooling.reading import InputError, Records, quoted, read_columns

MAX_ROWS = 50_000
MOST_DRAWS = 2000
_ROWS_AT_A_TIME = 2000


def read_rows(study: Study, rows: pd.DataFrame | str | PathLike[str]) -> Records:
    """New rows, typed as the fitted ones. A row that lacks a value is refused."""
    formula, request, table = study.model.formula, study.request, study.records
    known = [table.names[name] for name in (request.trials, request.se) if name]
    is_category = table.data.dtypes == "category"
    records = read_columns(
        rows,
        ids=formula.groups,
        values=[*formula.predictors, *known],
        categorical=[name for name in formula.predictors if is_category[name]],
    )
    if records.dropped:
        first = records.dropped[0]
        raise InputError(
            f"Cannot predict {records.line_word} {first.line} of {records.source}: "
            f"{first.reason}. Fill it in, or remove it. A new group may have any name."
        )
    if len(records.data) > MAX_ROWS:
        raise InputError(f"Predict at most {MAX_ROWS:,} rows at a time.")
    data = records.data.rename(columns={new: old for old, new in records.names.items()})
    for name in data.columns:
        if is_category[name]:
            data[name] = _spelled_as(data[name], table.data[name])
        elif data[name].dtype == "category":
            raise InputError(
                f"Column {quoted(name)} of {records.source} needs numbers."
            )
    records = replace(records, data=data, names=table.names)
    try:
        study.design_on(data)
    except DesignError as error:
        raise InputError(f"Cannot predict {records.source}. {error}") from error
    return records


def predict(fitted: Fitted, rows: Records, rng: np.random.Generator) -> pd.DataFrame:
    study, family = fitted.study, fitted.study.model.family
    known = known_by_row(rows, study.request)
    lines = fitted.lines(study.design_on(rows.data))
    draws = np.concatenate([*fitted.blocks(MOST_DRAWS, 1)])
    parts = []
    for start in range(0, len(rows.data), _ROWS_AT_A_TIME):
        at = slice(start, start + _ROWS_AT_A_TIME)
        eta = lines.at(draws, at, rng)
        given = fitted.given(draws, {name: known[name][at] for name in known})
        mean = summarise(family.expected(eta, given))
        part = pd.DataFrame(mean).add_prefix("expected_")
        one = family.inverse(family.simulate(rng, eta, given))
        limits = np.quantile(one, INTERVAL, axis=0, method="inverted_cdf")
        if study.model.levels:
            limits = np.array(study.model.levels)[limits]
        parts.append(part.assign(outcome_lower=limits[0], outcome_upper=limits[1]))
    new = np.any([each.new[each.grouping.index] for each in lines.groupings], axis=0)
    found = pd.concat(parts, ignore_index=True).assign(new_group=new)
    return pd.concat([rows.data, found], axis=1)


def _spelled_as(new: pd.Series, fitted: pd.Series) -> pd.Series:
    """Levels in the fit's letter case, where that leaves no doubt."""
    levels = list(fitted.cat.categories)
    loose = {level.casefold(): level for level in levels}
    if len(loose) < len(levels):
        return new.astype(str)
    return new.astype(str).map(lambda level: loose.get(level.casefold(), level))
