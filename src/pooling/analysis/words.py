"""Numbers and lists, as a sentence writes them."""

import math
from collections.abc import Iterable, Mapping

_MOST_DECIMALS = 8
_LARGEST_WRITTEN_OUT = 1e15


def number(value: float, doubt: float) -> str:
    """`value`, rounded at the second significant digit of `doubt`."""
    if math.isnan(value):
        return "none"
    if not doubt > 0:
        return f"{value:,.6g}"
    decimals = 1 - math.floor(math.log10(doubt))
    if decimals > _MOST_DECIMALS or abs(value) >= _LARGEST_WRITTEN_OUT:
        size = math.floor(math.log10(max(abs(value), doubt)))
        return f"{value:.{size + decimals}e}"
    return f"{round(value, decimals):z,.{max(decimals, 0)}f}"


def with_interval(row: Mapping[str, float]) -> str:
    """A row of estimates, as "0.18 (0.15 to 0.20)"."""
    mean, low, high = (number(row[k], row["sd"]) for k in ("mean", "lower", "upper"))
    return f"{mean} ({low} to {high})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: Iterable[str]) -> str:
    """The items as in a sentence: a, b and c."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
