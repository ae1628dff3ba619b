"""What reading a table gives back."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True, order=True)
class DroppedRow:
    """A row that was left out: its place, from 1, and why."""

    line: int
    reason: str


@dataclass(frozen=True)
class Doubt:
    """A choice that the reader is unsure of, and that could change the result."""

    columns: tuple[str, ...]
    text: str


@dataclass(frozen=True, eq=False)
class Records:
    """The columns asked for, complete and typed. All text is the user's, unescaped.

    Attributes:
        data: The complete rows, indexed from 0, under the file's own names. Each
            column is floats, or an ordered categorical of text.
        names: For each name as it was asked for, the file's spelling.
        lines: Where each row of `data` stands in the source, from 1.
        line_word: What those numbers count: "line", "row" or "observation".
        others: For the same rows, the unused columns that could be groupings, as
            categoricals of text with NaN where empty.
        dropped: The rows left out, each once, in the file's order.
        notes: Plain facts about how the file was read.
        doubts: What the user should check. A clean file has none.
        source: The file's name, with the sheet if it is a workbook.
    """

    data: pd.DataFrame
    names: Mapping[str, str]
    lines: NDArray[np.int64]
    line_word: str
    others: pd.DataFrame
    dropped: tuple[DroppedRow, ...]
    notes: tuple[str, ...]
    doubts: tuple[Doubt, ...]
    source: str
