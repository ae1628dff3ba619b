"""A column of numbers: its unit, and its decimal mark."""

import numpy as np

from pooling.reading.cells import UNIT_SIGN, as_text, readings
from pooling.reading.errors import quoted
from pooling.reading.limits import LARGEST
from pooling.reading.table import Column, Floats, Mask, Table


def read_numbers(table: Table, column: Column) -> Floats:
    _check_units(table, column)
    point, comma = column.readings.T
    values: Floats = np.where(np.isnan(point), comma, point)
    ambiguous = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
    if ambiguous.any():
        values[ambiguous] = _settle_mark(table, column, ambiguous)[ambiguous]
    elif len(_proven_marks(column.readings)) > 1:
        table.note(column, "both decimal points and decimal commas were read as such.")
    if (huge := np.abs(values) > LARGEST).any():
        place = table.locate(column, huge)
        raise column.refusal(f"has {place}, which is too large to compute with.")
    return values


def _proven_marks(pairs: Floats) -> set[str]:
    """The decimal marks of the cells that have only one reading."""
    point, comma = ~np.isnan(pairs.T)
    proofs = {".": point & ~comma, ",": comma & ~point}
    return {mark for mark, rows in proofs.items() if rows.any()}


def _settle_mark(table: Table, column: Column, ambiguous: Mask) -> Floats:
    """Read 1,234 as its column shows, or the other columns, or else the separator."""
    place = table.locate(column, ambiguous)
    written = "," if "," in column.cells[ambiguous][0] else "."
    unused = [as_text(cell) for cells in table.others.values() for cell in cells[:100]]
    used = [other.readings for other in table.columns if other.is_value]
    own = _proven_marks(column.readings)
    shown = own or _proven_marks(np.vstack([*used, *map(readings, unused)]))
    # Spreadsheets use semicolons where the comma is the decimal mark.
    usual = {",": {"."}, ";": {written} - {"."}}.get(table.separator, {written} - {","})
    marks = shown or usual
    is_decimal = marks == {written}
    suspect = is_decimal and not own and _like_thousands(column, ambiguous)
    if len(marks) != 1 or suspect:
        raise column.refusal(
            f"has {place}, and the file does not settle whether {quoted(written)} "
            "marks decimals or thousands. Remove the thousands separators or, for "
            "decimals, use one mark throughout and add a 0 to the end of one of them."
        )
    values: Floats = column.readings[:, int(marks == {","})]
    if not (is_decimal and (own or written + table.separator == ".,")):
        remark = table.note if shown or is_decimal else table.doubt
        remark(column, f"{place} was read as {values[ambiguous][0]:g}.")
    return values


def _like_thousands(column: Column, ambiguous: Mask) -> bool:
    """Whether the whole numbers in the column suggest it, as 950 does for 1.200."""
    sizes = np.abs(column.readings).min(axis=1)
    whole = sizes[~ambiguous & (sizes > 0)]
    # Whoever pads 1.2 to 1.200 also writes 950.000.
    padded = any(cell.endswith("0") for cell in column.cells[ambiguous])
    halfway = 1000**0.5 * np.median(sizes[ambiguous])
    return bool(whole.size and (padded or np.median(whole) > halfway))


def _check_units(table: Table, column: Column) -> None:
    characters = set("".join(cell for cell in column.cells if isinstance(cell, str)))
    signs = sorted(filter(UNIT_SIGN.match, characters))
    if not signs:
        return
    signed = np.array([signs[0] in as_text(cell) for cell in column.cells])
    # A bare 0.5 among percentages may be 50%; a bare 5 among prices is a price.
    if len(signs) > 1 or (signs == ["%"] and not signed.all()):
        places = f"{table.locate(column, signed)} and {table.locate(column, ~signed)}"
        raise column.refusal(f"mixes units: {places}. Use one unit throughout.")
    table.note(column, f"the numbers were read without their {signs[0]} signs.")
