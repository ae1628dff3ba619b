"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import python_calamine as calamine

from pooling.reading.cells import Cell, as_cell, folded
from pooling.reading.errors import InputError, listed, quoted
from pooling.reading.header import SEARCHED_ROWS, likeliest_header
from pooling.reading.layout import extract_table
from pooling.reading.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_size
from pooling.reading.table import Row, Table

type Ranges = Sequence[tuple[tuple[int, int], tuple[int, int]]]


def read_workbook(path: Path, wanted: Sequence[str], sheet: str | int | None) -> Table:
    """Read the sheet that was named, or else the only one with the wanted columns."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist()) / 1e6
            check_size(path.name, size, MAX_UNPACKED_BYTES / 1e6, "MB unpacked")
        # Given a stream, calamine goes by the contents and not the extension.
        with path.open("rb") as stream, calamine.load_workbook(stream) as book:
            return _read_best(book, _candidates(book, sheet), wanted, path.name)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} cannot be opened as a workbook ({quoted(error)}). If it has "
            "a password, remove it. Or copy the table to a new workbook or a CSV file."
        ) from error


def _candidates(book: calamine.CalamineWorkbook, sheet: str | int | None) -> list[str]:
    shown = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
    visible = [s.name for s in book.sheets_metadata if (s.typ, s.visible) == shown]
    if sheet is None:
        return visible or book.sheet_names
    known = {str(number): name for number, name in enumerate(visible, start=1)}
    known |= {folded(name): name for name in book.sheet_names}
    if name := known.get(folded(str(sheet))):
        return [name]
    raise InputError(f"There is no sheet {quoted(sheet)}, only {listed(visible, 30)}.")


def _read_best(
    book: calamine.CalamineWorkbook, names: list[str], wanted: Sequence[str], file: str
) -> Table:
    sheets, headers, faults = {}, {}, []
    for name in names:
        try:
            sheets[name] = _load(book, name)
        except calamine.CalamineError as error:  # The table may be on another sheet.
            cause = f"{quoted(error)}. A far-off stray cell can cause this."
            faults.append(f"Sheet {quoted(name)} of {file} cannot be read: {cause}")
        else:
            top = list(islice(_rows(*sheets[name]), SEARCHED_ROWS))
            headers[name] = likeliest_header(top, wanted)
    suitable = [name for name in headers if headers[name].merit[0] == len(wanted)]
    if len(suitable) > 1:
        raise InputError(
            f"Several sheets of {file} have these columns: {listed(suitable)}. "
            "Name the sheet to read (--sheet)."
        )
    if not suitable and (faults or not sheets):
        raise InputError(" ".join(faults) or f"{file} has no sheets.")
    name = max(headers, key=lambda each: headers[each].merit)
    (sheet, merged), source = sheets[name], f"{file}, sheet {quoted(name)}"
    check_size(source, sheet.height * sheet.width, MAX_SHEET_CELLS, "cells")
    rows = _rows(sheet, merged)
    table = extract_table(rows, headers[name], wanted, source, sheet.height)
    table.notes += faults
    return table


def _load(
    book: calamine.CalamineWorkbook, name: str
) -> tuple[calamine.CalamineSheet, Ranges]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False), []


def _rows(sheet: calamine.CalamineSheet, merged: Ranges) -> Iterator[Row]:
    """Rows numbered as on screen. A cell merged downwards counts for each row."""
    if sheet.start is None:
        return
    starts = {start: bottom for start, (bottom, _) in merged}
    carried: dict[int, tuple[int, Cell]] = {}  # by column: the last row, and the cell
    columns = {column for _, column in starts if column < sheet.start[1] + sheet.width}
    grid: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(grid):
        cells: list[Cell] = [""] * sheet.start[1]
        cells += [v if type(v) is float else _as_cell(v) for v in values]
        for column in columns:
            if (row, column) in starts:
                carried[column] = starts[row, column], cells[column]
            elif column in carried and row <= carried[column][0]:
                cells[column] = carried[column][1]
        yield row + 1, cells


def _as_cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    return value.value if isinstance(value, calamine.CellError) else as_cell(value)
