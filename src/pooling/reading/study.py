"""What reading a file gives back."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from pooling.reading.records import DroppedRow

OUTCOME = "y"
GROUP = "group"


@dataclass(frozen=True)
class Predictor:
    """One predictor: a number, or a category with its levels.

    Attributes:
        column: Its column in `Study.data`: "x1", "x2" and so on.
        name: Its name as the file spells it.
        levels: A category's levels, the reference first. Empty for a number.
    """

    column: str
    name: str
    levels: tuple[str, ...] = ()

    @property
    def is_category(self) -> bool:
        """Whether this is a category rather than a number."""
        return bool(self.levels)

    @property
    def reference(self) -> str | None:
        """The level that the others are compared with; None for a number."""
        return self.levels[0] if self.levels else None


@dataclass(frozen=True, eq=False)
class Study:
    """A user's data, complete, typed and ready for a formula. Nothing is centred.

    Names, ids, levels, reasons and notes hold the user's own text, unescaped.

    Attributes:
        data: One row an observation, in the file's order, with no missing value
            and a fresh index from 0. Its columns are safe in any formula:

            - "y" (`OUTCOME`): floats, or the integers 0 and 1 if two-valued.
            - "group" (`GROUP`): text ids, as an ordered categorical in order of
              first appearance, with no unused level.
            - "x1", "x2", ...: the predictors, in the order asked for. Numbers
              are floats. Categories are ordered categoricals of text with the
              reference first, which Bambi and statsmodels both respect.
        names: For each column of `data`, its name as the file spells it.
        predictors: The predictors, in the order asked for.
        outcome_levels: For a two-valued outcome, the file's values that are
            coded 0 and 1, in that order. Otherwise None.
        slope_can_vary: Whether the first predictor takes more than one value
            within at least two groups. False if there is no predictor.
        dropped: The rows left out, each once, in the file's order. Empty rows
            and anything above the header are not listed.
        notes: Sentences on choices made in reading, for the user to check.
        source: The file's name, with the sheet if it is a workbook.
    """

    data: pd.DataFrame
    names: Mapping[str, str]
    predictors: tuple[Predictor, ...]
    outcome_levels: tuple[str, str] | None
    slope_can_vary: bool
    dropped: tuple[DroppedRow, ...]
    notes: tuple[str, ...]
    source: str

    @property
    def is_binary(self) -> bool:
        """Whether the outcome is two-valued, and so needs a logistic model."""
        return self.outcome_levels is not None

    @property
    def groups(self) -> tuple[str, ...]:
        """The group ids, in order of first appearance."""
        return tuple(self.data[GROUP].cat.categories)
