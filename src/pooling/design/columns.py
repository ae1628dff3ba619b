"""One column of a data frame, checked, as numbers or as levels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_complex_dtype, is_numeric_dtype

from pooling.design.errors import DesignError


def column(data: pd.DataFrame, name: str) -> pd.Series:
    """A column that exists once, and is complete."""
    if name not in data.columns:
        raise DesignError(f"There is no column {name!r} among {list(data.columns)}.")
    values = data[name]
    if values.ndim > 1:
        raise DesignError(f"More than one column is called {name!r}.")
    if values.empty:
        raise DesignError("The data have no rows.")
    if (missing := values.isna()).any():
        raise DesignError(
            f"Column {name!r} is missing in {missing.sum()} of {len(values)} rows, "
            f"first at index {missing.idxmax()}. Drop or fill those rows."
        )
    return values


def numbers(data: pd.DataFrame, name: str) -> np.ndarray:
    """A column as finite floats."""
    values = column(data, name)
    if not is_numeric_dtype(values) or is_complex_dtype(values):
        raise DesignError(f"Column {name!r} must hold numbers, not {values.dtype}.")
    floats = values.to_numpy(dtype=float)
    if not np.isfinite(floats).all():
        raise DesignError(f"Column {name!r} has infinite values.")
    return floats


def levels(data: pd.DataFrame, name: str) -> tuple[np.ndarray, list[str]]:
    """Codes and labels of the levels in use: sorted, unless declared ordered."""
    values = column(data, name)
    if isinstance(values.dtype, pd.CategoricalDtype) and not values.dtype.ordered:
        values = values.astype(values.dtype.categories.dtype)
    codes, distinct = pd.factorize(values, sort=True)
    labels = [str(level) for level in distinct.tolist()]
    if len(set(labels)) < len(labels):
        raise DesignError(f"Column {name!r} holds one label as both number and text.")
    return codes, labels


def groups(data: pd.DataFrame, by: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Codes and labels of the combinations of some columns that occur."""
    index, labels = levels(data, by[0])
    for name in by[1:]:
        codes, inner = levels(data, name)
        pairs, index = np.unique(index * len(inner) + codes, return_inverse=True)
        labels = [f"{labels[k // len(inner)]}:{inner[k % len(inner)]}" for k in pairs]
    return index, labels
