"""report.ipynb: the analysis again, and then its model in plain Bambi."""

import json
from dataclasses import replace
from typing import Any

from pooling.analysis import Analysis
from pooling.report.bambi_code import bambi_steps, source, user_priors

_OPENING = """\
# Your analysis, to run again and to change

Choose **Run All Cells** from the **Run** menu. The first part repeats the report."""
_FILE = "If the file has moved, change its path here and again below."
_FRAME = """\
The report was made from a data frame, which is not stored here. First load it under \
the name `data`, as you did then, in the next cell."""
_LOAD = """\
# import pandas as pd
# data = pd.read_csv("my_file.csv")"""
_BAMBI = """\
## The same model in Bambi

Start from here for anything that `pooling.analyse` does not offer. The family and the \
priors, in the data's own units, are those above, so the estimates should agree to \
within Monte Carlo error. Nothing below audits the model, and it is for you to read \
the diagnostics. If they fail, raise `target_accept` or `draws`."""
_ANCHORED = """\
The priors on the groups' intercepts and on their correlations apply where the varying \
predictors are at their means, so those are written `center(x)` inside the bar. Bambi \
therefore gives the intercepts' SD and correlations at the means, where the report \
gives them at zero. The other estimates are unaffected."""


def notebook(analysis: Analysis) -> bytes:
    """A short notebook, with no outputs."""
    study = analysis.study
    request = replace(study.request, seed=analysis.seed)
    opening = [_prose(_OPENING, _FILE)]
    if request.file is None:
        opening = [_prose(_OPENING, _FRAME), _code(_LOAD)]
    steps = bambi_steps(study, analysis.seed)
    anchored = any(anchor.any() for anchor in study.model.anchors.values())
    start = ["import pooling"]
    if request.priors:
        start = ["import bambi as bmb", *start, user_priors(study)]
    cells = [
        *opening,
        _code(*start, f"result = {request.call(source(study))}\nresult"),
        _prose(_BAMBI, *[_ANCHORED] * anchored),
        _code(steps["imports"], steps["rows"]),
        _code(steps["model"]),
        _code(steps["fit"]),
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    whole = {
        "cells": [cell | {"id": f"cell-{k}"} for k, cell in enumerate(cells)],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(whole, ensure_ascii=False, indent=1).encode() + b"\n"


def _prose(*paragraphs: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(paragraphs)}


def _code(*blocks: str) -> dict[str, Any]:
    unexecuted: dict[str, Any] = {"execution_count": None, "outputs": []}
    return _prose(*blocks) | {"cell_type": "code"} | unexecuted
