"""The table on its way from a source to `Records`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pooling.reading.cells import Cell, as_text, readings
from pooling.reading.errors import InputError, quoted
from pooling.reading.records import Doubt, DroppedRow

type Cells = NDArray[np.object_]
type Mask = NDArray[np.bool_]
type Floats = NDArray[np.float64]
type Row = tuple[int, Sequence[Cell]]  # a line number, and the cells on that line


class Column:
    """A wanted column: tidied cells, their `readings`, and what the source declares."""

    def __init__(self, name: str, cells: Cells) -> None:
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        rows = np.fromiter(map(codes.__getitem__, cells), int, len(cells))
        tidy = [as_text(cell) if isinstance(cell, str) else cell for cell in codes]
        self.name = name
        self.cells: Cells = np.array(tidy, dtype=object)[rows]
        self.readings: Floats = np.reshape(list(map(readings, tidy)), (-1, 2))[rows]
        self.kind: Literal["", "category", "dates", "nominal"] = ""
        self.labels: Mapping[Cell, str] = {}
        self.order: Sequence[Cell] = ()
        self.is_value = False
        self.is_literal = False  # whether only an empty cell is a missing value

    @property
    def is_number(self) -> Mask:
        return ~np.isnan(np.fmax(*self.readings.T))

    def words(self) -> list[str]:
        """The different cells that are not numbers, in order of first appearance."""
        return list(dict.fromkeys(self.cells[~self.is_number]))

    def holds(self, cells: Collection[Cell]) -> Mask:
        if not cells:
            return np.zeros(len(self.cells), bool)
        return np.fromiter(map(set(cells).__contains__, self.cells), bool)

    def matching(self, pattern: re.Pattern[str]) -> Mask:
        return self.holds([*filter(pattern.fullmatch, self.words())])

    def refusal(self, text: str) -> InputError:
        return InputError(f"Column {quoted(self.name)} {text}")

    def take(self, rows: Mask | NDArray[np.int64]) -> None:
        self.cells, self.readings = self.cells[rows], self.readings[rows]


@dataclass
class Table:
    """The wanted columns, some unused ones, and what has been done to them."""

    source: str
    line_word: str
    lines: NDArray[np.int64]
    columns: list[Column]
    others: dict[str, Cells]
    foot: Sequence[Row] = ()  # the last rows of a text file or sheet, whole
    separator: str = ""
    dropped: list[DroppedRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def all_cells(self) -> list[Cells]:
        return [*(column.cells for column in self.columns), *self.others.values()]

    def locate(self, column: Column, rows: Mask) -> str:
        """Quote the first of these cells, and say where it is."""
        cell, line = column.cells[rows][0], self.lines[rows][0]
        return f"{quoted(as_text(cell))} in {self.line_word} {line}"

    def note(self, column: Column, text: str) -> None:
        self.notes.append(f"In column {quoted(column.name)}, {text}")

    def doubt(self, column: Column, text: str) -> None:
        sentence = f"In column {quoted(column.name)}, {text}"
        self.doubts.append(Doubt((column.name,), sentence))

    def drop(self, reasons: Mapping[int, str]) -> None:
        """Leave out rows, given by line, and record why."""
        if not reasons:
            return
        self.dropped += (DroppedRow(int(line), why) for line, why in reasons.items())
        keep = ~np.isin(self.lines, list(reasons))
        self.lines = self.lines[keep]
        self.others = {name: cells[keep] for name, cells in self.others.items()}
        for column in self.columns:
            column.take(keep)
