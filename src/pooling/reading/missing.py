"""What counts as a missing value, and dropping the rows that have one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pooling.reading.errors import InputError, listed, quoted
from pooling.reading.numbers import is_number
from pooling.reading.records import DroppedRow
from pooling.reading.table import Cell, Column, Table

# Each pattern extends the last: "NA" can name a group, and "missing" a level.
_NO_ID = r"|\.|#(?:n/a|nv|div/0!|value!|ref!|name\?|num!|null!|spill!|calc!)"
_NO_LEVEL = rf"{_NO_ID}|na|n/a|n\.a\.?|<na>|nan|null|\\n|\.[a-z]|\?"
_DASH = r"[-\u2013\u2014]+"
_NO_NUMBER = rf"{_NO_LEVEL}|missing|\.\.+|{_DASH}"


def looks_missing(text: str) -> bool:
    """Whether this text would be a missing value in a column of categories."""
    return bool(re.fullmatch(_NO_LEVEL, text, re.IGNORECASE))


def drop_incomplete(table: Table) -> Table:
    """Drop each row that lacks any wanted value, once, and record why."""
    group, *variables = table.columns
    if not group.cells:
        raise InputError(f"{table.source} has column names but no rows of data.")
    gaps = [_matching(_NO_ID, group.distinct()), *map(_gaps, variables)]
    lacking: dict[int, list[str]] = {}
    for column, markers in zip(table.columns, gaps, strict=True):
        if markers.issuperset(column.cells):
            raise InputError(
                f"Column {quoted(column.name)} of {table.source} has no values. If it "
                "holds formulas, open the file in a spreadsheet program and save it."
            )
        for line, cell in zip(column.lines, column.cells, strict=True):
            if cell in markers:
                lacking.setdefault(line, []).append(column.name)
    keep = [line not in lacking for line in group.lines]
    dropped = [
        DroppedRow(line, f"no value for {listed(names)}")
        for line, names in lacking.items()
    ]
    notes = [
        f"In column {quoted(column.name)}, a dash was read as a missing value. If it "
        "stands for zero, as in accounts, write 0."
        for column, markers in zip(table.columns, gaps, strict=True)
        if _matching(_DASH, list(markers))
    ]
    return replace(
        table,
        notes=[*table.notes, *notes],
        columns=[column.where(keep) for column in table.columns],
        dropped=sorted([*table.dropped, *dropped]),
    )


def _matching(pattern: str, cells: Sequence[Cell]) -> set[Cell]:
    matches = re.compile(pattern, re.IGNORECASE).fullmatch
    return {cell for cell in cells if isinstance(cell, str) and matches(cell)}


def _gaps(column: Column) -> set[Cell]:
    cells = column.distinct()
    gaps = _matching(_NO_NUMBER, cells)
    values = [cell for cell in cells if cell not in gaps]
    if any(map(is_number, values)):
        return gaps
    return _matching(_NO_LEVEL, list(gaps))
