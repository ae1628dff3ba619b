"""Take columns from a grid of cells, and drop its rows that are not data."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from pooling.reading.cells import Cell, as_text, is_number
from pooling.reading.errors import quoted
from pooling.reading.header import SEARCHED_ROWS, Header, choose_columns
from pooling.reading.limits import MAX_ROWS, check_size
from pooling.reading.missing import NO_LEVEL
from pooling.reading.table import Column, Row, Table

FOOTNOTE = re.compile(
    r"(?i)(?:sources?|notes?|quelle) ?:|(?:exported|generated|downloaded) |[*#©] "
)
# Means, and totals of a filtered table, are not sums of the rows above: go by name.
_SUMMARY = (
    r"(?:grand |sub-?|overall )?(?:totals?|totale|totaal|sum|summe|gesamt|mean|average)"
)
_TOTAL = re.compile(rf"(?i)(?:{_SUMMARY}|overall|median)(?: ?[:(].*)?")
_SUBTOTAL = re.compile(rf"(?i)(.+) {_SUMMARY}|{_SUMMARY} (.+)")
_STATISTIC = re.compile(
    r"(?i)(?:n|count|s\.?[de]\.?|st(?:d|andard)?\.? ?(?:dev\w*|err\w*)?\.?|variance"
    r"|min(?:imum)?|max(?:imum)?|range):?"
)
# Survey tools put the question and an import code under each name.
_MOST_SUBHEADERS = 3


def extract_table(
    rows: Iterable[Row], header: Header, wanted: Sequence[str], source: str, height: int
) -> Table:
    """Read the rows below the header, keeping only the chosen cells of each."""
    names = header.names
    used, unused = choose_columns(names, wanted, source, height)
    chosen = used + unused
    lines: list[int] = []
    kept: list[Cell] = []
    foot: deque[Row] = deque(maxlen=SEARCHED_ROWS)
    body = (row for row in rows if row[0] > header.line and any(map(as_text, row[1])))
    # Leave room for footers, which are not yet told from data.
    for line, cells in islice(body, MAX_ROWS + SEARCHED_ROWS + 1):
        lines.append(line)
        kept += [cells[i] if i < len(cells) else "" for i in chosen]
        foot.append((line, cells))
    check_size(source, len(lines) - SEARCHED_ROWS, MAX_ROWS, "rows")
    grid = {i: np.array(kept[k :: len(chosen)], object) for k, i in enumerate(chosen)}
    columns = [Column(names[i], grid[i]) for i in used]
    others = {names[i]: grid[i] for i in unused}
    return Table(source, "row", np.array(lines), columns, others, list(foot))


def drop_furniture(table: Table, ids: Sequence[Column]) -> None:
    """Drop headings, summaries and notes. A firm called Total recurs, and is data."""
    # Words alone may be data: a column "correct" holds "correct" and "incorrect".
    if ids or any(column.is_number.any() for column in table.columns):
        same = [c.matching(re.compile(re.escape(c.name), re.I)) for c in table.columns]
        again = table.lines[np.all(same, axis=0)]
        table.drop(dict.fromkeys(again, "the column names again"))
    in_a_group: set[int] = set()
    for column in ids:
        sizes = Counter(column.cells)
        lone = column.holds([cell for cell in sizes if sizes[cell] == 1 or cell == ""])
        in_a_group.update(table.lines[~lone].tolist())
        groups = set(map(as_text, sizes))
        rows = zip(table.lines[lone], map(as_text, column.cells[lone]), strict=True)
        table.drop({at: "a summary row" for at, id_ in rows if _is_total(id_, groups)})
    table.drop(dict(_subheaders(table, in_a_group)))
    table.drop(dict(_footers(table, in_a_group)))


def _is_total(label: str, groups: set[str]) -> bool:
    """Whether this is "Total", or "Leeds Total" beside a group "Leeds"."""
    part = _SUBTOTAL.fullmatch(label)
    return bool(_TOTAL.fullmatch(label) or (part and (part[1] or part[2]) in groups))


def _subheaders(table: Table, in_a_group: set[int]) -> Iterator[tuple[int, str]]:
    """Rows that describe columns of numbers. One bare word, "absent", does not."""
    columns = table.all_cells()
    for row, line in enumerate(table.lines[:_MOST_SUBHEADERS]):
        if line in in_a_group or any(is_number(cells[row]) for cells in columns):
            return
        numeric = [cells for cells in columns if any(map(is_number, cells[:10]))]
        texts = (as_text(cells[row]) for cells in numeric)
        words = {text for text in texts if not NO_LEVEL.fullmatch(text)}
        if len(words) > 1 or any(word[0] in "([" or word == "-" for word in words):
            yield line, "units or descriptions under the column names"


def _footers(table: Table, in_a_group: set[int]) -> Iterator[tuple[int, str]]:
    """Work up from the bottom until a row could be data."""
    filled = {line: [*filter(None, map(as_text, cells))] for line, cells in table.foot}
    openings = [texts[0] for texts in filled.values()]
    # "SD" may be a state and "Max" a person, but not beside "Mean".
    summarised = any(map(_TOTAL.fullmatch, openings[-10:]))
    for line in table.lines[np.isin(table.lines, list(filled))][::-1]:
        opening, *rest = filled[line]
        if line in in_a_group or openings.count(opening) > 1 or is_number(opening):
            return
        if _TOTAL.fullmatch(opening) or (summarised and _STATISTIC.fullmatch(opening)):
            yield line, "a summary row"
        elif (not rest and len(table.all_cells()) > 1) or FOOTNOTE.match(opening):
            yield line, f"a note below the table ({quoted(opening)})"
        else:
            return
