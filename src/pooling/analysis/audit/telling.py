"""A rival's answer in words, since its coefficients are measured at zero."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pooling.analysis.engines.screen import Screened
from pooling.analysis.study import Study
from pooling.analysis.words import joined, number

_MOST_ROWS = 200
_MOST_LEVELS = 4


def slopes_along(column: str, found: Screened) -> str:
    """A curve's slope near each end of its predictor."""
    low, high = _ends(found.study, column)
    step = (high - low) / 1000
    first, last = (_effect(found, column, at, at + step, {}) for at in (low, high))
    return f"Its slope goes from {first} at {low:g} to {last} at {high:g}."


def effects_by(inner: str, outer: str, found: Screened) -> str:
    """One predictor's effect at a few values of another."""
    study = found.study
    low, *_, high = _ends(study, inner)
    places = [
        f"{_effect(found, inner, low, high, {outer: at})} where {outer} is "
        + (f"{at:g}" if isinstance(at, float) else at)
        for at in _ends(study, outer)
    ]
    if study.is_number(inner):
        return f"Its slope is {joined(places)}."
    return f"The difference from {low} to {high} is {joined(places)}."


def _ends(study: Study, column: str) -> list[Any]:
    """A number's 10th and 90th percentiles, or the first few levels."""
    values = study.records.data[column]
    if values.dtype == "category":
        return list(values.cat.categories[:_MOST_LEVELS])
    low, high = values.quantile([0.1, 0.9], interpolation="nearest")
    return [low, high] if low < high else [values.min(), values.max()]


def _effect(
    found: Screened, column: str, low: Any, high: Any, held: Mapping[str, Any]
) -> str:
    study = found.study
    rows = study.records.data[:: 1 + len(study.y) // _MOST_ROWS]
    before, after = (
        study.design_on(rows.assign(**{**held, column: at})).common.mean(axis=0)
        for at in (low, high)
    )
    contrast = (after - before) / (high - low if study.is_number(column) else 1)
    return number(
        contrast @ found.mean, 3 * np.sqrt(contrast @ found.covariance @ contrast)
    )
