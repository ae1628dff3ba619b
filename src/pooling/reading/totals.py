"""Find totals by arithmetic, whatever they are called.

One row may equal a sum by chance. Totals are also set apart, by a label or by ending
each group: every such row is a sum, and the last of them closes the table.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pooling.reading.cells import is_number, spelling
from pooling.reading.limits import LARGEST
from pooling.reading.table import Floats, Mask, Table

_FOOT = 4  # A grand total and a mean may stand below the last subtotal.
_ROUNDING = 1e-3


def drop_totals(table: Table) -> None:
    while reasons := next(_totals(table), None):
        table.drop(reasons)


def _totals(table: Table) -> Iterator[dict[int, str]]:
    # The decimal mark is not settled yet, so either may be the one that adds up.
    columns = [r for c in table.columns if c.is_value for r in c.readings.T]
    series = [np.where(np.abs(each) < LARGEST, each, np.nan) for each in columns]
    for last in range(len(table.lines))[2:][-_FOOT:]:
        if summed := [each for each in series if _ends_in_a_sum(each[: last + 1])]:
            for rows in map(np.flatnonzero, _set_apart_like(table, last)):
                if any(_are_sums(each, rows) for each in summed):
                    yield dict.fromkeys(table.lines[rows], "the sum of rows above it")


def _ends_in_a_sum(values: Floats) -> bool:
    return bool(values[-1] and _equal(values[-1], np.nancumsum(values[-2::-1])).any())


def _set_apart_like(table: Table, row: int) -> Iterator[Mask]:
    for cells in (each for each in table.all_cells() if not is_number(each[row])):
        label, previous = (f" {spelling(cells[i])} " for i in (row, row - 1))
        # Below "B", the label "B Summe" is like "A Summe".
        shape = re.escape(label)
        if label != previous:
            shape = shape.replace(re.escape(previous), " .+ ", 1)
        fits = re.compile(shape).fullmatch
        alike = {cell for cell in set(cells) if fits(f" {spelling(cell)} ")}
        yield np.array([cell in alike for cell in cells])
    for group in (column for column in table.columns if not column.is_value):
        yield np.r_[group.cells[:-1] != group.cells[1:], True]


def _are_sums(values: Floats, rows: NDArray[np.intp]) -> bool:
    numbers, starts = np.nan_to_num(values), np.r_[0, rows[:-1] + 1]
    totals = numbers[rows]

    def by_block(terms: Floats | Mask) -> Floats:
        above: Floats = np.r_[0, np.cumsum(terms)]
        return above[rows] - above[starts]

    sums = by_block(numbers)
    adds_up = _equal(totals, sums) | _equal(totals, np.cumsum(sums))
    if not (adds_up | (by_block(np.isnan(values)) > 0)).all() or adds_up.mean() <= 0.5:
        return False
    # A sum of one term proves nothing, and nor do visits 1, 2, 3 over and over.
    terms = by_block(numbers != 0)
    proofs = len({(numbers[i - 1], numbers[i]) for i in rows[adds_up & (terms > 1)]})
    others = np.delete(numbers[: rows[-1] + 1], rows)
    stands_out = bool(np.abs(totals).max() > np.abs(others).max(initial=0))
    return proofs > 5 or (
        stands_out and proofs > len(rows) / 2 and int(terms.sum()) > 3
    )


def _equal(total: Floats, sums: Floats) -> Mask:
    return np.abs(sums - total) <= _ROUNDING * np.abs(total) + 1e-9
