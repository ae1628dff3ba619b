"""Wider priors, to see whether the priors do work that the data cannot."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pooling.analysis.audit.rival import Rival
from pooling.analysis.engines.screen import Screened
from pooling.analysis.study import Study

KIND = "prior"
LEVEL = 1.0  # The data cannot speak for or against it.
WIDER = 4


def rivals(base: Screened) -> Iterator[Rival]:
    study = base.study
    request = replace(
        study.request, prior_scale=WIDER * study.request.prior_scale, priors={}
    )
    label = f"With priors {WIDER} times as wide"
    if study.request.priors:
        label = f"With the default priors, {WIDER} times as wide"
    yield Rival(
        (),
        label,
        "The data do not settle every coefficient, as when a predictor separates the "
        "outcomes or the groups are very few, so the rival tries wider priors.",
        # Where the data set no limit, the wider priors will do the work in their turn.
        request.adding("accept", KIND),
        partial(Study.of, study.records, request, study.model.formula),
        lambda base, found: 0.0,
        refit=True,
        is_misfit=False,
    )
