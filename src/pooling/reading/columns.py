"""From a source and the names of its columns to `Records`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pooling.reading.categories import read_groups, read_levels
from pooling.reading.formats import read_table
from pooling.reading.header import find_columns
from pooling.reading.labelled import _as_cell
from pooling.reading.missing import drop_incomplete
from pooling.reading.records import Records
from pooling.reading.table import Column, Table, as_text, folded
from pooling.reading.variables import read_predictor


def read_columns(
    source: str | PathLike[str] | pd.DataFrame,
    *,
    ids: Sequence[str] = (),
    values: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Sequence[str] = (),
    sheet: str | int | None = None,
) -> Records:
    """Read the named columns of a file or a data frame."""
    key = {name: folded(as_text(name)) for name in (*ids, *values)}
    wanted = list({key[name]: as_text(name) for name in key}.values())
    if isinstance(source, pd.DataFrame):
        spelt = [as_text(str(name)) for name in source.columns]
        lines = range(1, len(source) + 1)
        found = find_columns(spelt, wanted, "the data frame")
        cells = [
            [str(v) if type(v) is bool else _as_cell(v) for v in source.iloc[:, i]]
            for i in found
        ]
        columns = [
            Column(spelt[i], c, lines, "row") for i, c in zip(found, cells, strict=True)
        ]
        table = Table("the data frame", columns)
    else:
        table = read_table(Path(source).expanduser(), wanted, sheet or None)
    columns = list(table.columns)
    for each in missing:
        name, _, code = each.rpartition("=")
        for i, c in enumerate(columns):
            if folded(c.name) == folded(name) or (not name and c.name not in ids):
                blanked = ["" if as_text(v) == code else v for v in c.cells]
                columns[i] = replace(c, cells=blanked)
    table = drop_incomplete(replace(table, columns=columns))
    notes = list(table.notes)
    data: dict[str, Any] = {}
    for c in table.columns:
        is_id, is_value, is_category = (
            folded(c.name) in map(folded, map(as_text, names))
            for names in (ids, values, categorical)
        )
        if not is_value:
            data[c.name] = read_groups(c, notes)
        elif is_id or is_category:
            data[c.name] = read_levels(c, notes)
        else:
            data[c.name] = read_predictor(c, table, notes)
    spelling = {folded(name): name for name in data}
    first = table.columns[0]
    others = pd.DataFrame(index=range(len(first.lines)))
    if isinstance(source, pd.DataFrame):
        rest = source.iloc[np.array(first.lines) - 1].reset_index(drop=True)
        for name in rest:
            if name not in data and 2 <= rest[name].nunique() <= len(rest) / 2:
                others[name] = rest[name].astype("str").astype("category")
    return Records(
        pd.DataFrame(data),
        {name: spelling[key[name]] for name in key},
        np.array(first.lines),
        first.line_word,
        others,
        tuple(table.dropped),
        tuple(notes),
        (),
        table.source,
    )
