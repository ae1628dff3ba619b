"""Decide whether the outcome and each predictor are numbers or categories."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pooling.reading.categories import read_levels
from pooling.reading.errors import InputError, listed, quoted
from pooling.reading.limits import MAX_LEVELS
from pooling.reading.numbers import Readings, read_numbers, readings
from pooling.reading.table import Cell, Column, Table, as_text

_DATE_OR_TIME = re.compile(
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[- ][^\W\d]{3,9}[- ]\d{2,4}"
    r"|[^\W\d]{3,9} \d{1,2}, \d{4})(?:[ T]\d.*)?|\d+:\d\d(?::[\d.]+)?"
)
_BAND = re.compile(
    r"[<>≤≥]=? ?\d+|\d+ ?\+|\d+ ?(?:-|\u2013|to) ?\d+|\d+ (?:or|and) \w+"
    r"|(?:over|under|more than|less than) \d+",
    re.IGNORECASE,
)
_MOST_BANDS = 12
_MEANS_NO = re.compile(
    r"n|no|non|nein|nee|false|fail|failed|failure|absent|negative|none|never|wrong"
    r"|incorrect|unsuccessful|(?:no|not|non|did not)[- ].+",
    re.IGNORECASE,
)
_MISSING_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
_LARGEST = 1e100  # Sums of squares must not overflow.


def read_outcome(
    column: Column, table: Table, notes: list[str]
) -> tuple[NDArray[np.float64] | NDArray[np.int64], tuple[str, str] | None]:
    """The outcome as numbers; and, if it is two-valued, the values coded 0 and 1."""
    numbers, words = _sort_cells(column)
    if words and numbers:
        raise _word_among_numbers(column, words)
    if words or (column.labels and len(numbers) == 2):
        return _two_words(column, read_levels(column, notes))
    values = _numbers(column, numbers, table, notes)
    distinct = np.unique(values).tolist()
    if len(distinct) == 2:
        low, high = distinct
        return (values == high).astype(np.int64), (as_text(low), as_text(high))
    return values, None


def read_predictor(
    column: Column, table: Table, notes: list[str]
) -> "NDArray[np.float64] | pd.Categorical[str]":
    """A predictor as numbers or as a category."""
    numbers, words = _sort_cells(column)
    if not words and not all(cell in column.labels for cell in numbers):
        return _numbers(column, numbers, table, notes)
    if words and numbers and not _are_levels(column, numbers, words):
        raise _word_among_numbers(column, words)
    if words and all(_DATE_OR_TIME.fullmatch(as_text(word)) for word in words):
        raise InputError(
            f"Column {quoted(column.name)} holds dates or times, such as "
            f"{column.locate(words[0])}. Turn them into a number in the unit you want "
            "the slope in, such as days since the start."
        )
    levels = read_levels(column, notes)
    if len(levels.categories) > MAX_LEVELS:
        raise InputError(
            f"Column {quoted(column.name)} is a category with "
            f"{len(levels.categories):,} levels ({listed(levels.categories, most=3)}), "
            f"and the limit is {MAX_LEVELS}. If these are numbers, remove the text "
            "around them. If not, combine levels, or treat them as groups: see "
            "chapter 14 (Crossed and nested groups) and chapter 15 (Large data)."
        )
    if words and all(re.match(r"-?\d+[.,]\d", as_text(word)) for word in words):
        notes.append(
            f"Column {quoted(column.name)} was read as a category. If values such as "
            f"{column.locate(words[0])} are numbers, remove the text around them."
        )
    return levels


def no_then_yes(levels: Iterable[str]) -> tuple[str, str]:
    """Which of two values is coded 0 and which 1: a "no" first, or else as given."""
    no, yes = sorted(levels, key=lambda level: not _MEANS_NO.fullmatch(level))
    return no, yes


def _sort_cells(column: Column) -> tuple[dict[Cell, Readings], list[Cell]]:
    """The distinct cells that are numbers, and those that are not."""
    numbers, words = {}, []
    for cell in column.distinct():
        if parsed := readings(cell):
            numbers[cell] = parsed
        else:
            words.append(cell)
    return numbers, words


def _are_levels(
    column: Column, numbers: dict[Cell, Readings], words: list[Cell]
) -> bool:
    """Tell a category such as 0, 1, 2, 3+ from numbers with a slip among them."""
    if all(_BAND.fullmatch(as_text(word)) for word in words):
        return len(numbers) + len(words) <= _MOST_BANDS
    numeric_rows = sum(cell in numbers for cell in column.cells)
    return len(numbers) < len(words) and numeric_rows < len(column.cells) / 2


def _word_among_numbers(column: Column, words: list[Cell]) -> InputError:
    others = f" Nor are {listed(map(as_text, words[1:]), most=4)}." if words[1:] else ""
    return InputError(
        f"Column {quoted(column.name)} holds numbers, but {column.locate(words[0])} "
        f"is not one.{others} Correct it or, if the value is missing, empty the cell."
    )


def _two_words(
    column: Column, levels: "pd.Categorical[str]"
) -> tuple[NDArray[np.int64], tuple[str, str] | None]:
    names = list(levels.categories)
    if len(names) > 2:
        rarest, _ = Counter(column.cells).most_common()[-1]
        raise InputError(
            f"The outcome must be numbers or have two values, but column "
            f"{quoted(column.name)} has {len(names):,}: {listed(names)}. The rarest is "
            f"{column.locate(rarest)}. Recode it, or choose another column."
        )
    names.sort(key=lambda name: not _MEANS_NO.fullmatch(name))
    return np.asarray(levels == names[-1], dtype=np.int64), (names[0], names[-1])


def _numbers(
    column: Column, numbers: dict[Cell, Readings], table: Table, notes: list[str]
) -> NDArray[np.float64]:
    values = np.array(read_numbers(column, numbers, table, notes))
    if np.abs(values).max() > _LARGEST:
        cell = column.cells[int(np.abs(values).argmax())]
        raise InputError(
            f"Column {quoted(column.name)} has {column.locate(cell)}, which is too "
            "large to compute with. Correct it, or change the unit."
        )
    labelled = [f"{as_text(c)} = {t}" for c, t in column.labels.items() if c in numbers]
    if labelled:
        notes.append(
            f"Column {quoted(column.name)} was read as numbers, though some have "
            f"labels: {listed(labelled)}. If one means no answer, declare it missing."
        )
    for code in _missing_codes(values):
        cell = column.cells[int(np.argmax(values == code))]
        notes.append(
            f"Column {quoted(column.name)} has {column.locate(cell)}, far from its "
            "other values. It was kept. If it stands for a missing value, empty "
            "those cells."
        )
    return values


def _missing_codes(values: NDArray[np.float64]) -> list[int]:
    """Codes such as -99 that lie further from the other values than those span."""
    others = values[~np.isin(values, _MISSING_CODES)]
    if others.size == 0:
        return []
    low, high = others.min() - np.ptp(others), others.max() + np.ptp(others)
    return [c for c in _MISSING_CODES if c in values and not low <= c <= high]
