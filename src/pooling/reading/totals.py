"""Find totals by arithmetic, whatever they are called.

One row may equal a sum by chance. A total also has a label that sets it apart: every
row with that label is a sum, and the last of them closes the table.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pooling.reading.cells import as_text, is_number
from pooling.reading.limits import LARGEST
from pooling.reading.table import Cells, Floats, Mask, Table

_FOOT = 4  # A grand total and a mean may stand below the last subtotal.
_ROUNDING = 1e-3


def drop_totals(table: Table) -> None:
    while reasons := next(_totals(table), None):
        table.drop(reasons)


def _totals(table: Table) -> Iterator[dict[int, str]]:
    # The decimal mark is not settled yet, so either may be the one that adds up.
    for reading in (r for c in table.columns if c.is_value for r in c.readings.T):
        numbers = np.where(np.abs(reading) < LARGEST, reading, 0)
        above = np.cumsum(numbers) - numbers
        for last in range(len(numbers))[2:][-_FOOT:]:
            sums = above[last] - above[:last]
            if not (numbers[last] and _equal(numbers[last], sums).any()):
                continue
            for cells in (c for c in table.all_cells() if not is_number(c[last])):
                rows = np.flatnonzero(_labelled_like(cells, last))
                if _are_sums(numbers, above, rows):
                    yield dict.fromkeys(table.lines[rows], "the sum of rows above it")


def _labelled_like(cells: Cells, row: int) -> Mask:
    """The rows with this row's label. Below "B", "B Summe" is like "A Summe"."""
    start, group, end = f" {cells[row]} ".partition(f" {as_text(cells[row - 1])} ")
    if not (group and start + end):
        return np.asarray(cells == cells[row])
    shape = re.compile(f"(?s){re.escape(start)} .+ {re.escape(end)}")
    return np.array([bool(shape.fullmatch(f" {cell} ")) for cell in cells])


def _are_sums(numbers: Floats, above: Floats, rows: NDArray[np.intp]) -> bool:
    totals = numbers[rows]
    starts = np.r_[0, rows[:-1] + 1]
    subtotal = above[rows] - above[starts]
    grand_total = above[rows] - (np.cumsum(totals) - totals)
    if not (_equal(totals, subtotal) | _equal(totals, grand_total)).all():
        return False
    if len(rows) == 1:  # It must stand out, and end more than a count of 1, 2, 3.
        sizes = np.abs(np.delete(numbers, rows))
        return bool(abs(totals[0]) > sizes.max() and np.count_nonzero(sizes) > 3)
    # A sum of one term proves nothing, and nor do visits 1, 2, 3 over and over.
    terms = np.cumsum(numbers != 0) - (numbers != 0)
    telling = rows[terms[rows] - terms[starts] > 1]
    different = {(numbers[row - 1], numbers[row]) for row in telling}
    return len(different) > min(len(rows) / 2, 5)


def _equal(total: Floats, sums: Floats) -> Mask:
    return np.abs(sums - total) <= _ROUNDING * np.abs(total) + 1e-9
