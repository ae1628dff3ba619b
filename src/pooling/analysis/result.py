"""What `analyse` returns: draws, tables and a verdict."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike

import numpy as np
import pandas as pd
import xarray as xr

from pooling.analysis import prediction
from pooling.analysis.checks import Checks
from pooling.analysis.engines.sampling import Sampling
from pooling.analysis.findings import Finding, Verdict, verdict
from pooling.analysis.fitted import Fitted
from pooling.analysis.groups import group_table
from pooling.analysis.model import Model
from pooling.analysis.study import Study
from pooling.analysis.tables import estimate_table, posterior
from pooling.design import variable


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A fitted and audited model, as data.

    Attributes:
        findings: What the audit and the checks found, the gravest first.
        rivals: A row for each rival model that was tried, and what came of it.
        checks: The predictive checks; `checks.table` has a row for each.
        sampling: How the draws were made, and their diagnostics.
    """

    fitted: Fitted
    findings: tuple[Finding, ...]
    rivals: pd.DataFrame
    checks: Checks
    sampling: Sampling
    seed: int

    @property
    def study(self) -> Study:
        return self.fitted.study

    @property
    def model(self) -> Model:
        return self.study.model

    @property
    def formula(self) -> str:
        return str(self.model.formula)

    @property
    def verdict(self) -> Verdict:
        """``"ok"``, ``"caution"`` or ``"stop"``: the level of the gravest finding."""
        return verdict(self.findings)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """The mean, SD and 95% interval of every parameter but the groups' own."""
        return estimate_table(self.study, self.fitted.draws)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row for each group of each grouping."""
        return group_table(self.fitted)

    @cached_property
    def fit(self) -> xr.DataTree:
        """The draws for ArviZ, in the file's names and units."""
        study = self.study
        observed = {
            variable(study.model.formula.outcome.name): ("__obs__", study.observed)
        }
        return xr.DataTree.from_dict(
            {
                "/": xr.Dataset(attrs={"formula": self.formula}),
                "posterior": posterior(study, self.fitted.draws),
                "observed_data": xr.Dataset(observed),
            }
        )

    def predict(self, rows: pd.DataFrame | str | PathLike[str]) -> pd.DataFrame:
        """For each row, its expected outcome and the range of one new observation.

        `rows` is a data frame or a file with the predictors and the groups. A group
        that was not fitted is drawn from the population, and marked `new_group`.
        """
        records = prediction.read_rows(self.study, rows)
        rng = np.random.default_rng([self.seed, 1])
        found = prediction.predict(self.fitted, records, rng)
        if isinstance(rows, pd.DataFrame):
            found.index = rows.index[records.lines - 1]
        return found
