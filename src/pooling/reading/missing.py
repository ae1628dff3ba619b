"""What counts as a missing value, and dropping the rows that have one."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pooling.reading.cells import as_text, folded, readings
from pooling.reading.errors import as_missing, listed, quoted
from pooling.reading.table import Column, Mask, Table

# Each pattern extends the last: "NA" can name a group, and "missing" a level.
NO_ID = re.compile(r"(?i)|\.|#(?:n/a|nv|name\?|[a-z/0]+!)")
NO_LEVEL = re.compile(rf"{NO_ID.pattern}|na|n/a|n\.a\.?|<na>|nan|null|\\n|\.[a-z]|\?")
_DASH = re.compile(r"[-\u2013\u2014]+")
_NO_NUMBER = re.compile(rf"{NO_LEVEL.pattern}|missing|\.\.+|{_DASH.pattern}")


def drop_declared(table: Table, codes: Sequence[str]) -> None:
    """Drop the rows that hold a code given as "999" or "age=999"."""
    for given in map(as_text, codes):
        before = len(table.lines)
        name, _, code = given.partition("=")
        named = [c for c in table.columns if folded(c.name) == folded(name)]
        for column in named or [c for c in table.columns if c.is_value]:
            if named and not code:
                column.is_literal = True
            else:
                _drop_code(table, column, code.strip() if named else given)
        if len(table.lines) == before and not given.endswith("="):
            table.notes.append(f"No value matches --missing {quoted(given)}.")


def _drop_code(table: Table, column: Column, code: str) -> None:
    texts = {word: word for word in column.words()} | dict(column.labels)
    rows = column.holds([cell for cell in texts if folded(texts[cell]) == folded(code)])
    rows |= (column.readings == readings(code)).any(axis=1)
    reason = f"{quoted(code)} in {quoted(column.name)} was declared missing"
    table.drop(dict.fromkeys(table.lines[rows], reason))


def carry_down(table: Table, group: Column) -> None:
    """Fill columns that stand on each group's first row only, as databases export."""
    firsts: dict[str, np.int64] = {}
    rows = np.arange(len(group.cells))
    first = np.fromiter(map(firsts.setdefault, group.cells, rows), int)
    first = np.where(group.matching(NO_ID), rows, first)
    later = first != rows
    for column in table.columns:
        empty = column.matching(NO_LEVEL)
        if empty[later].all() and len(set(first[later & ~empty[first]])) > 1:
            column.take(first)
            # A number may have been measured once, and have changed since.
            remark = table.doubt if column.is_number.any() else table.note
            where = f"stand only on the first row of each {quoted(group.name)}"
            remark(column, f"values {where}. They were carried down to its other rows.")


def drop_incomplete(table: Table) -> None:
    """Drop each row that lacks any wanted value, once, and record why."""
    lacking = defaultdict(list)
    for column in table.columns:
        gaps = _gaps(table, column) if column.is_value else _unnamed(table, column)
        if gaps.size and gaps.all():
            raise column.refusal(
                f"of {table.source} has no values. If it holds formulas, open the "
                "file in a spreadsheet program and save it."
            )
        for line in table.lines[gaps]:
            lacking[line].append(column.name)
    table.drop({line: f"no value for {listed(n)}" for line, n in lacking.items()})


def _unnamed(table: Table, group: Column) -> Mask:
    gaps = group.matching(NO_ID)
    named = group.cells[~gaps]
    if 1 < len(set(named)) == len(named) <= gaps.sum():
        place = f"{table.line_word} {table.lines[gaps][0]}"
        raise group.refusal(f"names each group once, so not in {place}. Fill it down.")
    return gaps


def _gaps(table: Table, column: Column) -> Mask:
    words = column.words()
    if column.is_literal or column.order:
        return column.holds([""])
    if column.is_number.any():
        if any(map(_DASH.fullmatch, words)):
            table.doubt(column, "a dash was read as missing. If it is zero, write 0.")
        return column.matching(_NO_NUMBER)
    markers = [*filter(NO_LEVEL.fullmatch, words)]
    levels = set(words).difference(markers)
    for word in filter(str.isalpha, markers.copy()):
        among_codes = max(map(len, levels), default=0) == len(word)
        # Programs write NA or nan. With one capital, it is a name: Na, beside K and Ca.
        if word.istitle():
            markers.remove(word)
            if not among_codes:
                doubt_name(table, column, word)
        elif among_codes and all(level.isupper() == word.isupper() for level in levels):
            keep = f"Add {as_missing(column.name, '')} if it is a name."
            table.doubt(column, f"{quoted(word)} was read as missing. {keep}")
    return column.holds(markers)


def doubt_name(table: Table, column: Column, word: str) -> None:
    drop = f"Add {as_missing(column.name, word)} if it stands for no value."
    if not column.is_literal:
        table.doubt(column, f"{quoted(word)} was read as a name. {drop}")
