"""Decide whether a column of values is numbers or a category."""

import calendar
import re
from collections import Counter

import pandas as pd

from pooling.reading.categories import read_levels
from pooling.reading.errors import as_categorical, as_missing, listed
from pooling.reading.labels import labels_make_a_category
from pooling.reading.limits import MAX_LEVELS
from pooling.reading.numbers import read_numbers
from pooling.reading.table import Column, Floats, Table

_DATE_OR_TIME = re.compile(
    r"(?i)(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?\.?[- ][^\W\d]{3,9}\.?[- ]\d{2,4}"
    r"|[^\W\d]{3,9} \d\d?, \d{4})(?:[ T]\d.*)?|\d+:\d\d(?::[\d.]+)?(?: ?[ap]m)?"
    r"|(?:19|20)\d\d(?:[-/]|[- ]?[qmw])\d\d?|q?\d\d?[-/ ](?:19|20)\d\d"
)
_WORD_AND_YEAR = re.compile(r"(?:\d{1,4}\W+)?([^\W\d]{3,9})(?:\W*\d{2,4})?")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?(\D+[23]?)|(\D+ )[-+]?\d+[.,]\d+")
_BAND = re.compile(
    r"(?i)[<>≤≥]=? ?[\d.,]+|\d+ ?\+|\d+ ?(?:-|\u2013|to) ?\d+|\d+ (?:or|and) \w+"
    r"|(?:over|under|more than|less than) \d+"
)


def read_values(
    table: Table, column: Column, categorical: bool
) -> "Floats | pd.Categorical[str]":
    categorical = categorical or column.kind == "category"
    words = column.words()
    if not categorical and (words or column.kind == "dates"):
        _refuse_disguised_numbers(table, column, words)
    elif not (words or column.order):
        numbers = read_numbers(table, column)
        if not (categorical or labels_make_a_category(table, column, numbers)):
            return numbers
        if not column.labels:
            column.cells = numbers.astype(object)
    levels = read_levels(table, column)
    if len(levels.categories) > MAX_LEVELS:
        raise column.refusal(
            f"is a category with the levels {listed(levels.categories, most=3)}, and "
            f"the limit is {MAX_LEVELS}. If these are numbers, remove the text around "
            "them. If not, combine levels, or treat them as groups (--group)."
        )
    return levels


def _refuse_disguised_numbers(table: Table, column: Column, words: list[str]) -> None:
    name, numeric = column.name, column.is_number
    numbers = set(column.readings[numeric, 0])
    place = table.locate(column, ~numeric if words else numeric)
    bands = all(map(_BAND.fullmatch, words))
    mostly_words = len(numbers) < len(words) and numeric.mean() < 0.5
    if column.kind == "dates" or (not numbers and _are_dates(words)):
        cause = f"dates or times, such as {place}. Count days or years from the start."
    elif bands and not _count_in_bands(numbers, words):
        cause = f"numbers, but {place} is a limit or a range. Put a number for it."
    elif not bands and _share_a_unit(words):
        cause = f"numbers with a unit or a sign, such as {place}. Remove that text."
    elif not (bands or mostly_words):
        fix = f"Correct it, or add {as_missing(name, *words[:5])} if it is missing."
        cause = f"numbers, but {place} is not one. {fix}"
    else:
        return
    fix = f"Or add {as_categorical(name)} to read the column as a category."
    raise column.refusal(f"holds {cause} {fix}")


def _are_dates(words: list[str]) -> bool:
    """Whether all are shaped like dates. "Jan-24" needs a month, as "Lab-24" shows."""
    if all(map(_DATE_OR_TIME.fullmatch, words)):
        return True
    parts = [_WORD_AND_YEAR.fullmatch(word) for word in words]
    stems = tuple(part[1].title() for part in parts if part and not part[0].isalpha())
    has_month = any(month.startswith(stems) for month in calendar.month_name)
    return has_month and len(stems) == len(words)


def _count_in_bands(numbers: set[float], bands: list[str]) -> bool:
    """Tell 0, 1, 2, 3+, which leave no gaps, from measurements with a limit, <5."""
    edges = numbers | {float(n) for band in bands for n in re.findall(r"\d+", band)}
    if numbers and (len(numbers) > 11 or any(band[0] in "<≤" for band in bands)):
        return False
    return all(n - 1 in edges or n + 1 in edges for n in numbers)


def _share_a_unit(words: list[str]) -> bool:
    """Whether most are numbers with the same text, unlike classes 1A, 1B, 2A, 2B."""
    units = Counter(m[1] or m[2] for m in map(_WITH_UNIT.fullmatch, words) if m)
    return max(units.values(), default=0) > max(1, len(words) / 2)
