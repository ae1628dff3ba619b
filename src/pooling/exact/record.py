"""What a fit keeps of its design, in a form that survives being saved to a file.

Terms such as ``scale(x)`` depend on the fitted rows, so the columns are kept whole.
"""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pooling.design import Design, Formula


@dataclass(frozen=True, eq=False)
class Record:
    """A design that codes new rows as the fit's did, and the noise columns' names."""

    design: Design
    weights: str | None
    se: str | None


def write(design: Design, weights: str | None, se: str | None) -> xr.Dataset:
    values, levels = [], {}
    for name in design.formula.predictors:
        column = design.data[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels[name], column = list(column.cat.categories), column.cat.codes
        values.append(column.to_numpy(copy=True))
    # Numbered, since a data set does not accept every name that a column may have.
    variables = {f"column_{k}": ("__obs__", each) for k, each in enumerate(values)}
    model = {"levels": levels, "weights": weights, "se": se}
    return xr.Dataset(variables, attrs={"model": json.dumps(model)})


def read(fit: xr.DataTree) -> Record:
    if fit.attrs.get("inference_library") != "pooling.exact":
        raise ValueError("`fit` must be a result of exact.fit.")
    formula, kept = Formula.parse(fit.attrs["formula"]), fit["constant_data"]
    model = json.loads(kept.attrs["model"])
    rows = fit["observed_data"].sizes["__obs__"]
    # Groups are indexed afresh for new rows, so the fitted ones are not needed.
    table: dict[str, Any] = dict.fromkeys(formula.groups, np.zeros(rows, np.int8))
    for k, name in enumerate(formula.predictors):
        table[name] = kept[f"column_{k}"].to_numpy()
        if levels := model["levels"].get(name):
            table[name] = pd.Categorical.from_codes(table[name], levels, ordered=True)
    design = Design.of(formula, pd.DataFrame(table, copy=False))
    return Record(design, model["weights"], model["se"])
