"""Data frames: the user's own, and those of Stata and SPSS files."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyreadstat import PyreadstatError, ReadstatError, read_dta, read_sav

from pooling.reading.cells import as_cell, as_text
from pooling.reading.errors import InputError
from pooling.reading.header import choose_columns
from pooling.reading.limits import MAX_ROWS, check_size
from pooling.reading.table import Cells, Column, Table

# Stata's %ty is a plain year, and %tg has no unit.
_DATE_FORMAT = re.compile(r"%-?(?:d|t[^yg])|DATE|TIME|YR|YMD")


def read_frame(
    frame: pd.DataFrame, wanted: Sequence[str], source: str, line_word: str
) -> Table:
    check_size(source, len(frame), MAX_ROWS, "rows")
    names = [as_text(str(name)) for name in frame.columns]
    used, unused = choose_columns(names, wanted, source, len(frame))
    columns = [_column(names[i], frame.iloc[:, i]) for i in used]
    others = {names[i]: _cells(frame.iloc[:, i]) for i in unused}
    return Table(source, line_word, np.arange(len(frame)) + 1, columns, others)


def read_labelled(path: Path, wanted: Sequence[str], is_spss: bool) -> Table:
    """Read a Stata or SPSS file. Its user-missing values become empty cells."""
    read: Callable[..., Any] = read_sav if is_spss else read_dta
    try:
        with path.open("rb") as stream:
            _, about = read(stream, metadataonly=True)
            rows = about.number_rows or MAX_ROWS  # SPSS need not record it.
            check_size(path.name, rows, MAX_ROWS, "rows")
            known = [name or "" for name in about.column_names]  # None if damaged
            used, unused = choose_columns(known, wanted, path.name, rows)
            stream.seek(0)
            names = [known[i] for i in used + unused]
            frame, _ = read(stream, usecols=names, row_limit=MAX_ROWS + 1)
    except (ReadstatError, PyreadstatError, UnicodeDecodeError, OverflowError) as error:
        raise InputError(
            f"{path.name} cannot be opened as a file of Stata or SPSS ({error}). Save "
            "it again, or export it as CSV."
        ) from error
    table = read_frame(frame, wanted, path.name, "observation")
    measures = about.variable_measure
    for column in table.columns:
        labels = about.variable_value_labels.get(column.name, {})
        column.labels = {as_cell(code): as_text(text) for code, text in labels.items()}
        if _DATE_FORMAT.search(about.original_variable_types.get(column.name) or ""):
            column.kind = "dates"
        # Some writers call every column nominal, which then says nothing.
        elif measures.get(column.name) == "nominal" and len({*measures.values()}) > 1:
            column.kind = "nominal"
    return table


def _column(name: str, series: "pd.Series[Any]") -> Column:
    column = Column(name, _cells(series))
    if isinstance(series.dtype, pd.CategoricalDtype):
        column.kind = "category"
        if series.dtype.ordered:
            column.order = [as_text(as_cell(c)) for c in series.dtype.categories]
    elif series.dtype.kind in "mM" or isinstance(series.dtype, pd.PeriodDtype):
        column.kind = "dates"
    return column


def _cells(series: "pd.Series[Any]") -> Cells:
    if series.dtype == object:  # It may hold lists, which cannot be counted.
        series = series.map(as_cell, na_action="ignore")
    codes, distinct = series.factorize()
    return np.array([*map(as_cell, distinct.tolist()), ""], dtype=object)[codes]
