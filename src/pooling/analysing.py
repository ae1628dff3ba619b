"""`pooling.analyse`: the whole analysis of a user's data, in one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from pooling.analysis import Analysis, Request, prepare, run
from pooling.analysis.request import ALL
from pooling.report import summary
from pooling.report.bambi_code import bambi_code
from pooling.report.saving import save

type Names = str | Sequence[str]


@dataclass(frozen=True, eq=False, repr=False)
class Result(Analysis):
    """An analysis that shows itself in a notebook, and saves its report."""

    def save(
        self,
        folder: str | PathLike[str],
        *,
        overwrite: bool = False,
        predict: pd.DataFrame | str | PathLike[str] | None = None,
    ) -> None:
        """Write the files of `pooling report` in `folder`: all of them, or none.

        `predict` holds new rows, as for `predict`, and adds predictions.csv. An earlier
        report in the folder raises `FileExistsError`, unless `overwrite` is true.
        """
        if isinstance(predict, str | PathLike):
            predict = Path(predict).expanduser()
        save(self, Path(folder).expanduser(), overwrite=overwrite, predict=predict)

    def bambi_code(self) -> str:
        """The same model and priors as plain Bambi code, in the file's own names."""
        return bambi_code(self)

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)


def analyse(
    data: pd.DataFrame | str | PathLike[str],
    *,
    outcome: str | None = None,
    predictors: Names = (),
    groups: Names = (),
    formula: str | None = None,
    family: str | None = None,
    trials: str | None = None,
    exposure: str | None = None,
    se: str | None = None,
    order: Names = (),
    event: str | None = None,
    categorical: Names = (),
    reference: Names | Mapping[str, Any] = (),
    missing: Any = (),
    sheet: str | int | None = None,
    uncorrelated: bool = False,
    priors: Mapping[str, Any] | None = None,
    prior_scale: float = 1.0,
    accept: bool | Names = (),
    seed: int | None = None,
) -> Result:
    """Fit a hierarchical model, check it, and see whether a rival changes the answer.

    Parameters
    ----------
    data
        A data frame, or the path of a CSV, TSV, Excel, Stata or SPSS file.
    outcome, predictors, groups
        Columns. Each predictor gets a slope in every grouping within which it changes,
        if the rows can identify one. The intercept is at the predictors' means.
    formula
        In place of the columns, as in ``"Y ~ LRT*gender + (LRT|school)"``. Its
        estimates are those of the formula as written.
    family
        ``"gaussian"``, ``"lognormal"``, ``"t"``, ``"bernoulli"``, ``"binomial"``,
        ``"betabinomial"``, ``"poisson"``, ``"negativebinomial"`` or ``"cumulative"``.
        Unless given, it follows from the outcome and the next five arguments.
    trials, exposure, se
        The column with each row's number of trials, exposure or known standard error.
    order
        Ratings, from lowest to highest.
    event
        Which of two values is the event.
    categorical
        Predictors whose numbers are codes.
    reference
        The levels to compare with, as in ``{"arm": "placebo"}``.
    missing
        Values that mean no answer: ``999`` in any column, or ``{"age": 999}``.
    sheet
        A workbook's sheet, if several have the columns.
    uncorrelated
        Make each grouping's varying terms independent.
    priors
        `bmb.Prior` or frozen SciPy distributions in the file's units, under the names
        of the estimates, as in ``{"LRT": bmb.Prior("Normal", mu=0, sigma=0.1)}``.
    prior_scale
        Multiplies the widths of the default priors on coefficients and groups' SDs.
    accept
        The `key` of each stop that you have weighed and set aside, or True for all.
    seed
        Unless given, `pooling.SEED`.

    Returns
    -------
    Result
        Read its `verdict` and `findings` before its `estimates`.

    Raises
    ------
    pooling.reading.InputError
        If the data or the request cannot be used. The message names the cause.
    """
    is_frame = isinstance(data, pd.DataFrame)
    request = Request(
        file=None if isinstance(data, pd.DataFrame) else Path(data).expanduser(),
        outcome=outcome,
        predictors=_texts(predictors),
        groups=_texts(groups),
        formula=formula,
        family=family,
        trials=trials,
        exposure=exposure,
        se=se,
        order=_texts(order),
        event=None if event is None else _texts(event)[0],
        categorical=_texts(categorical),
        reference=_texts(reference),
        missing=_texts(missing),
        sheet=sheet,
        uncorrelated=uncorrelated,
        prior_scale=prior_scale,
        accept=(ALL,) if accept is True else _texts(accept or ()),
        priors=dict(priors or {}),
        seed=seed,
    )
    study = prepare(request, data if is_frame else None)  # type: ignore[arg-type]
    return Result(**vars(run(study)))


def _texts(given: Any) -> tuple[str, ...]:
    """One value, several, or some for each column, as the command line has them."""
    if given is None:
        return ()
    if isinstance(given, Mapping):
        return tuple(f"{k}={v}" for k, values in given.items() for v in _texts(values))
    values = given if pd.api.types.is_list_like(given) else [given]
    return tuple(
        str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values
    )
