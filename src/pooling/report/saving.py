"""Make each of the report's files, and save them together."""

import json
from pathlib import Path

import pandas as pd

from pooling.analysis import Analysis
from pooling.report import folder as names
from pooling.report.folder import check_folder, write_files
from pooling.report.notebook import notebook
from pooling.report.page import page
from pooling.report.spreadsheet import as_csv


def save(
    analysis: Analysis,
    folder: Path,
    *,
    overwrite: bool,
    predict: pd.DataFrame | Path | None = None,
) -> None:
    """`predict` holds new rows, for predictions.csv."""
    files = {
        names.PAGE: page(analysis, folder).encode(),
        names.NOTEBOOK: notebook(analysis),
        names.ESTIMATES: as_csv(analysis.estimates.reset_index()),
        names.GROUPS: as_csv(analysis.groups.reset_index()),
        names.VERDICT: _verdict(analysis, folder),
    }
    if predict is not None:
        files[names.PREDICTIONS] = as_csv(analysis.predict(predict))
    sources = [
        analysis.study.request.file,
        predict if isinstance(predict, Path) else None,
    ]
    check_folder(folder, sources, overwrite=overwrite, predicting=predict is not None)
    write_files(folder, files)


def _verdict(analysis: Analysis, folder: Path) -> bytes:
    findings = [
        {
            "level": finding.level,
            "key": finding.key,
            "columns": finding.columns,
            "text": finding.written(folder),
            "commands": finding.commands(folder),
        }
        for finding in analysis.findings
    ]
    found = {"verdict": analysis.verdict, "formula": analysis.formula}
    # In ASCII, so that a script reads it rightly whatever its default encoding.
    return (json.dumps(found | {"findings": findings}, indent=2) + "\n").encode()
