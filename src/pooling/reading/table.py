"""The columns that were asked for, as every file format hands them over."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from pooling.reading.errors import quoted
from pooling.reading.records import DroppedRow

# A float is a number that the file itself typed as one. An empty cell is "".
type Cell = str | float

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff]")


def as_text(cell: Cell) -> str:
    """A cell as it looks on screen: 7.0 is "7", and stray spaces are gone."""
    if not isinstance(cell, str):
        return repr(cell).removesuffix(".0")
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    return " ".join(cell.split())


def tidied(cell: Cell) -> Cell:
    """Tidy text, and leave a number as it is."""
    return as_text(cell) if isinstance(cell, str) else cell


def folded(text: str) -> str:
    """A key that ignores letter case and full-width forms."""
    return unicodedata.normalize("NFKC", text).casefold()


@dataclass(frozen=True)
class Column:
    """Tidied cells, with the line of each and any Stata or SPSS value labels."""

    name: str
    cells: Sequence[Cell]
    lines: Sequence[int]
    line_word: str
    labels: Mapping[Cell, str] = field(default_factory=dict)

    def distinct(self) -> list[Cell]:
        """The different cells, in order of first appearance."""
        return list(dict.fromkeys(self.cells))

    def locate(self, cell: Cell) -> str:
        """Quote a cell and say where it first appears."""
        line = self.lines[self.cells.index(cell)]
        return f"{quoted(as_text(cell))} in {self.line_word} {line}"

    def where(self, keep: Sequence[bool]) -> "Column":
        """The same column with only some of its rows."""
        return replace(
            self,
            cells=list(compress(self.cells, keep)),
            lines=list(compress(self.lines, keep)),
        )


@dataclass(frozen=True)
class Table:
    """The group, the outcome and the predictors, in that order.

    `separator` and `sample` (cells from the first rows of every column but the
    group's) are the evidence for what "1,234" means.
    """

    source: str
    columns: Sequence[Column]
    dropped: Sequence[DroppedRow] = ()
    notes: Sequence[str] = ()
    separator: str = ""
    sample: Sequence[Cell] = ()
