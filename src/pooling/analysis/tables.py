"""The population's estimates, and all the draws, in the file's names and units."""

import numpy as np
import pandas as pd
import xarray as xr

from pooling.analysis.fitted import summarise
from pooling.analysis.study import Study
from pooling.design import Draws


def posterior(study: Study, draws: Draws) -> xr.Dataset:
    named = draws.to_dataset(study.design)
    return named.drop_vars("Intercept") if "threshold" in named else named


def estimate_table(study: Study, draws: Draws) -> pd.DataFrame:
    """A row for every parameter but the groups' own effects."""
    design = study.design
    columns = dict(zip(design.names, draws.common.T, strict=True))
    if "threshold" in draws.further:
        del columns["Intercept"]
    for grouping, found in zip(design.groupings, draws.groupings, strict=True):
        columns |= zip(grouping.sd_names, found.sds.T, strict=True)
        if found.correlations is not None:
            above = np.triu_indices(found.sds.shape[1], 1)
            pairs = found.correlations[:, *above].T
            columns |= zip(grouping.correlation_names, pairs, strict=True)
    for name, values in draws.further.items():
        rows = study.model.parameters[name]
        columns |= zip(rows, values.reshape(len(values), -1).T, strict=True)
    table = summarise(np.column_stack(list(columns.values())))
    return pd.DataFrame(table, pd.Index(list(columns), name="parameter"))
