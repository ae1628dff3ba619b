"""Take the wanted columns from a grid, without the rows that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pooling.reading.errors import quoted
from pooling.reading.header import SEARCHED_ROWS, Header, Row, find_columns
from pooling.reading.limits import MAX_ROWS, check_row_count
from pooling.reading.missing import looks_missing
from pooling.reading.numbers import is_number
from pooling.reading.records import DroppedRow
from pooling.reading.table import Cell, Column, Table, as_text, folded, tidied

_SUMMARY = (
    r"(?:grand |sub-?|overall )?(?:totals?|totale|totaal|sum|summe|gesamt|mean|average)"
)
_TOTAL = re.compile(rf"(?:{_SUMMARY}|overall|median)(?: ?[:(].*)?", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(?:n|count|s\.?[de]\.?|st(?:d|andard)?\.? ?(?:dev\w*|err\w*)?\.?|variance"
    r"|min(?:imum)?|max(?:imum)?|range):?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(rf"(.+) {_SUMMARY}|{_SUMMARY} (.+)", re.IGNORECASE)
_FOOTNOTE = re.compile(
    r"(?:sources?|notes?|quelle) ?:|(?:exported|generated|downloaded) |[*#©] ",
    re.IGNORECASE,
)
# Survey tools put the question and an import code under each name.
_MOST_SUBHEADERS = 3


class _Record(NamedTuple):
    line: int
    cells: tuple[Cell, ...]  # the wanted ones, the group first
    opening: Cell  # the first cell that is not empty, wanted or not
    is_lone: bool  # whether that is the only one


def extract_table(
    rows: Iterable[Row],
    header: Header,
    wanted: Sequence[str],
    *,
    source: str,
    line_word: str,
    separator: str = "",
) -> Table:
    """Read the rows below the header, keeping only the wanted cells of each."""
    positions = find_columns(header.names, wanted, source)
    records: list[_Record] = []
    sample: list[Cell] = []
    for line, cells in rows:
        filled = [cell for cell in cells if not isinstance(cell, str) or cell.strip()]
        if line <= header.line or not filled:
            continue
        picked = tuple(tidied(cells[i]) if i < len(cells) else "" for i in positions)
        records.append(_Record(line, picked, tidied(filled[0]), len(filled) == 1))
        if len(records) <= SEARCHED_ROWS:
            sample += (tidied(c) for i, c in enumerate(cells) if i != positions[0])
        elif len(records) > MAX_ROWS:
            # Leave room for footers, which are not yet told from data.
            check_row_count(len(records) - SEARCHED_ROWS)

    names = [header.names[i] for i in positions]
    reasons = _rows_that_are_not_data(records, names)
    records = [record for record in records if record.line not in reasons]
    check_row_count(len(records))
    lines = [record.line for record in records]
    columns = [
        Column(name, [record.cells[i] for record in records], lines, line_word)
        for i, name in enumerate(names)
    ]
    dropped = [DroppedRow(line, reason) for line, reason in reasons.items()]
    return Table(source, columns, dropped, separator=separator, sample=sample)


def _rows_that_are_not_data(
    records: Sequence[_Record], names: Sequence[str]
) -> dict[int, str]:
    """Find them by line. A label that recurs is data: a firm may be called Total."""
    sizes = Counter(as_text(record.cells[0]) for record in records)
    reasons = dict(_interruptions(records, names, sizes))
    reasons.update(_footers(records, sizes, known=set(reasons)))
    reasons.update(_subheaders(records, sizes))
    return reasons


def _interruptions(
    records: Sequence[_Record], names: Sequence[str], sizes: Counter[str]
) -> Iterator[tuple[int, str]]:
    """Totals, and the headers of files that were joined end to end."""
    keys = [folded(name) for name in names]
    totals = {group for group in sizes if _names_a_total(group, sizes)}
    headings = {group for group in sizes if folded(group) == keys[0]}
    for line, cells, _, _ in records:
        if cells[0] in totals:
            yield line, f"a summary row ({quoted(cells[0])})"
        elif cells[0] in headings and [folded(as_text(c)) for c in cells] == keys:
            yield line, "the column names again"


def _footers(
    records: Sequence[_Record], sizes: Counter[str], known: set[int]
) -> Iterator[tuple[int, str]]:
    """Work up from the bottom until a row could be data."""
    openings = Counter(record.opening for record in records)
    # "SD" may be a state and "Max" a person, but not beside "Mean".
    summarised = any(_TOTAL.fullmatch(as_text(r.opening)) for r in records[-10:])
    for record in reversed(records):
        if record.line in known:
            continue
        opening, group = as_text(record.opening), as_text(record.cells[0])
        recurs = openings[record.opening] > 1 or (group and sizes[group] > 1)
        if recurs or is_number(opening):
            return
        if _TOTAL.fullmatch(opening) or (summarised and _STATISTIC.fullmatch(opening)):
            yield record.line, f"a summary row ({quoted(opening)})"
        elif record.is_lone or is_footnote(opening):
            yield record.line, f"a note below the table ({quoted(opening)})"
        else:
            return


def _subheaders(
    records: Sequence[_Record], sizes: Counter[str]
) -> Iterator[tuple[int, str]]:
    """Rows under the header that have only words where the rest have numbers."""
    below = records[_MOST_SUBHEADERS:SEARCHED_ROWS]
    numeric = [
        i
        for i, cells in enumerate(zip(*(r.cells for r in below), strict=True))
        if i > 0 and sum(map(is_number, cells)) > len(below) / 2
    ]
    for line, cells, _, _ in records[:_MOST_SUBHEADERS]:
        group = as_text(cells[0])
        if (group and sizes[group] > 1) or any(map(is_number, cells)):
            return
        if not all(looks_missing(as_text(cells[i])) for i in numeric):
            yield line, "units or descriptions under the column names"


def _names_a_total(group: str, sizes: Counter[str]) -> bool:
    """Whether this is a lone "Total", or a "Leeds Total" beside a group "Leeds"."""
    if sizes[group] > 1:
        return False
    subtotal = _SUBTOTAL.fullmatch(group)
    if subtotal and (subtotal[1] or subtotal[2]) in sizes:
        return True
    return bool(_TOTAL.fullmatch(group))


def is_footnote(opening: str) -> bool:
    """Whether a row that opens with this text is a remark, such as "Source: ..."."""
    return bool(_FOOTNOTE.match(opening))
