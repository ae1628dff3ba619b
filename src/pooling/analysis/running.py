"""From a request to an analysis: read, choose the model, fit, check and audit."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pooling.analysis import engines, table
from pooling.analysis.audit import audit
from pooling.analysis.checks import run_checks
from pooling.analysis.default_model import default_study
from pooling.analysis.dropout import dropout
from pooling.analysis.fitted import Fitted
from pooling.analysis.judging import judge
from pooling.analysis.request import Request
from pooling.analysis.result import Analysis
from pooling.analysis.study import Study
from pooling.design import DesignError
from pooling.reading import InputError
from pooling.session import SEED


def prepare(request: Request, data: pd.DataFrame | None = None) -> Study:
    """Read the data and choose the model. All bad input is refused here."""
    if not 0 < request.prior_scale < np.inf:
        raise InputError("The scale of the priors must be a positive number.")
    try:
        records, request = table.read(data, request)
        if request.formula is None:
            return default_study(records, request)
        return Study.of(records, request, request.asked())
    except DesignError as error:
        raise InputError(str(error)) from error


def run(study: Study, announce: Callable[[str], None] = lambda step: None) -> Analysis:
    seed = SEED if study.request.seed is None else study.request.seed
    rng = np.random.default_rng(seed)
    draws, sampling = engines.fit(study, rng, announce)
    fitted = Fitted(study, draws)
    announce("Checking the fit")
    checks = run_checks(fitted, rng)
    announce("Trying rival models")
    found, rivals = audit(fitted)
    # A rival that leaves the answer alone comes last: it matters least.
    findings = sorted(
        [*dropout(fitted), *judge(study, sampling, checks), *found],
        key=lambda each: (each.level != "stop", not each.accepted),
    )
    return Analysis(fitted, tuple(findings), rivals, checks, sampling, seed)
