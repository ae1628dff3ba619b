"""What reading a table gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
    """The complete rows of the columns asked for. The user's text is unescaped."""

    data: pd.DataFrame  # floats or ordered categoricals, under the file's own names
    names: Mapping[str, str]  # from each name as asked for to the file's spelling
    lines: NDArray[np.int64]  # where each row stands in the source, from 1
    line_word: str  # what those count: "line", "row" or "observation"
    others: pd.DataFrame  # the unused columns that could be groupings
    dropped: tuple[DroppedRow, ...]
    notes: tuple[str, ...]  # plain facts about how the file was read
    doubts: tuple[Doubt, ...]
    source: str  # the file's name, with any sheet
    # For each column with Stata or SPSS value labels, the number behind each row.
    codes: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
