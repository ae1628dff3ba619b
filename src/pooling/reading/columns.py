"""From a source and the names of its columns to `Records`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from pooling.reading.categories import read_groups, read_levels
from pooling.reading.cells import as_text
from pooling.reading.errors import InputError
from pooling.reading.formats import read_file
from pooling.reading.frames import read_frame
from pooling.reading.header import find_column
from pooling.reading.layout import drop_furniture
from pooling.reading.limits import MAX_GROUPS, MAX_ROWS, check_size
from pooling.reading.missing import NO_ID, carry_down, drop_declared, drop_incomplete
from pooling.reading.records import Records
from pooling.reading.table import Column, Table
from pooling.reading.totals import drop_totals
from pooling.reading.variables import read_values


def read_columns(
    source: str | PathLike[str] | pd.DataFrame,
    *,
    ids: Sequence[str] = (),
    values: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Sequence[str] = (),
    sheet: str | int | None = None,
) -> Records:
    """Read the named columns of a file or a data frame, or raise `InputError`.

    `ids` say which rows belong together. `values` are numbers or categories, as their
    cells show, unless in `categorical`. `missing` holds codes: "999" for all `values`,
    "age=999" for one column, or "age=" to say that all of its values are real.
    """
    wanted = [as_text(str(name)) for name in (*ids, *values)]
    if not (wanted and all(wanted)):
        raise InputError("A column name is empty. Name each column to be used.")
    if isinstance(source, pd.DataFrame):
        table = read_frame(source, wanted, "the data frame", "row")
    else:
        path = Path(source).expanduser()
        table = read_file(path, wanted, None if sheet == "" else sheet)
    spellings = [column.name for column in table.columns]

    def find(name: str) -> Column:
        place = f"what is used of {table.source}"
        return table.columns[find_column(spellings, as_text(str(name)), place)]

    groups, categories = [*map(find, ids)], [*map(find, categorical)]
    for name in values:
        find(name).is_value = True
    _keep_observations(table, groups, missing)
    data = {}
    for column in table.columns:
        if column not in groups:
            data[column.name] = read_values(table, column, column in categories)
        else:
            read = read_levels if column.is_value else read_groups
            data[column.name] = read(table, column)
    coded = [c for c in table.columns if c.labels and c.is_number.all()]
    return Records(
        data=pd.DataFrame(data),
        names={name: find(name).name for name in (*ids, *values, *categorical)},
        lines=table.lines,
        line_word=table.line_word,
        others=_possible_groupings(table),
        dropped=tuple(sorted(table.dropped)),
        notes=tuple(table.notes),
        doubts=tuple(table.doubts),
        source=table.source,
        codes={c.name: c.readings[:, 0] for c in coded},
    )


def _keep_observations(table: Table, ids: list[Column], missing: Sequence[str]) -> None:
    if not table.lines.size:
        raise InputError(f"{table.source} has column names but no rows of data.")
    if table.foot:
        drop_furniture(table, ids)
    check_size(table.source, len(table.lines), MAX_ROWS, "rows")
    drop_totals(table)
    for group in ids:
        carry_down(table, group)
    drop_declared(table, missing)
    drop_incomplete(table)
    if not table.lines.size:
        raise InputError(f"No row of {table.source} has a value in every column named.")


def _possible_groupings(table: Table) -> pd.DataFrame:
    most = min(len(table.lines) / 2, MAX_GROUPS)
    groupings = {}
    for name, cells in table.others.items():
        codes, distinct = pd.factorize(cells)
        if len(distinct) > most + 10:  # A few may yet prove to be empty.
            continue
        texts = [None if NO_ID.fullmatch(t) else t for t in map(as_text, distinct)]
        merged, levels = pd.factorize(np.array(texts, object))
        if 2 <= len(levels) <= most:
            groupings[name] = pd.Categorical.from_codes(merged[codes], pd.Index(levels))
    return pd.DataFrame(groupings, index=range(len(table.lines)))
