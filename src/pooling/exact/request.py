"""What `fit` is asked for: a formula or named columns, checked and made into arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from pooling.design import (
    Design,
    DesignError,
    Formula,
    check_identified,
    columns,
    outcome_values,
)
from pooling.design.formula import RESERVED
from pooling.exact.errors import out_of_scope
from pooling.exact.problem import root_precision

type Names = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Request:
    """The rows of a fit, as arrays."""

    design: Design
    y: np.ndarray
    weights: np.ndarray | None
    se: np.ndarray | None

    @classmethod
    def of(
        cls, data: pd.DataFrame, formula: Formula, weights: str | None, se: str | None
    ) -> "Request":
        """Refuses rows that cannot tell the model's parts apart."""
        _check_not_binary(data, formula)
        design, y = Design.of(formula, data), outcome_values(formula, data)
        check_identified(design, one_row_groups=se is not None)
        if se is None and y.min() == y.max():
            name = formula.outcome.name
            raise DesignError(f"Column {name!r} has the same value in every row.")
        noise = noise_columns(data, weights, se)
        root_precision(len(y), *noise)
        return cls(design, y, *noise)


def noise_columns(
    data: pd.DataFrame, weights: str | None, se: str | None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The columns of weights and of standard errors, of those that are named."""

    def read(argument: str, name: str | None) -> np.ndarray | None:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"`{argument}` must be the name of a column.")
        return None if name is None else columns.numbers(data, name)

    return read("weights", weights), read("se", se)


def formula_from(
    formula: str | None,
    outcome: str | None,
    predictor: Names,
    group: Names,
    common: Names,
    common_intercept: bool,
    common_slope: bool,
) -> Formula:
    """The model, from whichever of the two ways it was described in."""
    slopes, groups, others = _listed(predictor), _listed(group), _listed(common)
    if formula is not None:
        if outcome or slopes or groups or others or not common_intercept & common_slope:
            raise ValueError("Give `formula`, or the columns' parts, and not both.")
        return Formula.parse(formula)
    if not isinstance(outcome, str) or not groups:
        raise ValueError("Give a `formula`, or name the `outcome` and `group` columns.")
    used = [outcome, *slopes, *others, *groups]
    for name in used:
        if used.count(name) > 1:
            raise ValueError(f"Column {name!r} is named twice; it can play one part.")
        if name in RESERVED - {"alpha", "nu", "threshold"} and name not in groups:
            raise ValueError(f"The result needs the name {name!r}. Rename that column.")
    fixed = slopes + others if common_slope else others
    return Formula.of(outcome, fixed, groups, slopes, intercept=common_intercept)


def _listed(names: Names) -> list[str]:
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(names)


def _check_not_binary(data: pd.DataFrame, formula: Formula) -> None:
    if formula.outcome.function:
        return
    y = columns.column(data, formula.outcome.columns[0])
    if _is_zero_one(y.to_numpy()) if is_numeric_dtype(y) else y.nunique() == 2:
        reason = f"needs a normal outcome, and {y.name!r} is yes-or-no"
        raise out_of_scope(formula, reason, ", family='bernoulli'")


def _is_zero_one(values: np.ndarray) -> bool:
    zeros, ones = values == 0, values == 1
    return bool(zeros.any() and ones.any() and (zeros | ones).all())
