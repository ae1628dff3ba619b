"""The functions that a formula may call. Nothing else is ever evaluated."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from formulae.transforms import register_stateful_transform

_MATHEMATICS = {
    name: getattr(np, name)
    for name in (
        *("abs", "cos", "exp", "exp2", "log", "log10", "log1p", "log2"),
        *("maximum", "minimum", "sin", "sqrt"),
    )
}
NAMESPACE = _MATHEMATICS | {"np": SimpleNamespace(**_MATHEMATICS)}
CODINGS = ("C", "S", "T")
ALLOWED = {
    *CODINGS,
    *("I", "bs", "center", "offset", "poly", "scale", "standardize"),
    *("Sum", "Treatment", "between", "within"),
    *_MATHEMATICS,
    *(f"np.{name}" for name in _MATHEMATICS),
}


def as_numbers(column: pd.Series) -> pd.Series:
    """Numbers as they are, and a category as 0, 1 and so on."""
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    return (column.cat.codes if is_category else column).astype(float)


@register_stateful_transform
class Between:
    """``between(x, g)``: the mean of x in each row's group.

    A fitted group keeps its fitted mean. A new group takes that of its new rows.
    """

    __transform_name__ = "between"

    def __init__(self) -> None:
        self.fitted: pd.Series | None = None

    def __call__(self, x: pd.Series, *by: pd.Series) -> np.ndarray:
        labels = by[0].astype(str)
        for column in by[1:]:
            labels = labels + ":" + column.astype(str)
        means = as_numbers(x).groupby(labels).mean()
        if self.fitted is None:
            self.fitted = means
        return labels.map(self.fitted.combine_first(means)).to_numpy(float)


@register_stateful_transform
class Within(Between):
    """``within(x, g)``: how far x lies from its mean in the row's group."""

    __transform_name__ = "within"

    def __call__(self, x: pd.Series, *by: pd.Series) -> np.ndarray:
        return as_numbers(x).to_numpy() - super().__call__(x, *by)
