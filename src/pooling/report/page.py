"""report.html."""

from pathlib import Path

from pooling.analysis import Analysis
from pooling.report.summary import as_html


def page(analysis: Analysis, folder: Path) -> str:
    return f'<!DOCTYPE html><meta charset="utf-8">{as_html(analysis)}'
