"""One cell: as text, and as a number such as 1,234.5 or 1.234,5 or (12) or 45%."""

import re
import unicodedata
from math import isnan, nan

# A float is a number that the file itself typed as one. An empty cell is "".
type Cell = str | float

UNIT_SIGN = re.compile(r" ?([%$£€¥₹]) ?")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff]")
_PLAIN_SIGNS = str.maketrans(
    "\u2212\u2013\uff0d\uff0b\uff0e\uff0c\uff05\u2019", "---+.,%'"
)
_PLAIN_DECIMAL = re.compile(r"-?\d+\.(?:\d{4,}|\d\d?)")
# A minus follows amounts in accounts, but "5-" is a school grade and "5.-" a price.
_NEGATIVE = re.compile(r"\(([^-+]+)\)|([^-+]+[.,]\d+)-")


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"(?!0)\d{{1,3}}(?:[{thousands} ']\d{{3}})+"
    if thousands == ",":
        grouped += r"|(?!0)\d{1,2}(?:,\d\d)+,\d{3}"  # Indian grouping: 12,34,567
    return re.compile(
        rf"[-+]? ?(?:(?:{grouped})(?:[{decimal}]\d*)?"
        rf"|(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?)"
    )


_POINT, _COMMA = _grammar(".", ","), _grammar(",", ".")
_FROM_POINT = str.maketrans("", "", ", '")
_FROM_COMMA = str.maketrans(",", ".", ". '")


def as_text(cell: Cell) -> str:
    """A cell as it looks on screen: 7.0 is "7", and stray spaces are gone."""
    if not isinstance(cell, str):
        return str(cell).removesuffix(".0")
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    return " ".join(cell.split())


def as_cell(value: object) -> Cell:
    # An id of more than 15 digits would not survive as a float.
    if isinstance(value, float) or (type(value) is int and abs(value) < 2**53):
        return float(value)
    return str(value)


def folded(cell: Cell) -> str:
    """A key that also ignores letter case and full-width forms."""
    return unicodedata.normalize("NFKC", as_text(cell)).casefold()


def spelling(cell: Cell) -> str:
    """A key under which two cells are the same name."""
    return folded(cell).removesuffix(".")


def readings(cell: Cell) -> tuple[float, float]:
    """A cell's value under a decimal point and under a decimal comma, or NaN."""
    if not isinstance(cell, str):
        return cell, cell
    if _PLAIN_DECIMAL.fullmatch(cell):  # Most cells: spare them the rest.
        return float(cell), nan
    text = cell if cell.isascii() else cell.translate(_PLAIN_SIGNS)
    if sign := UNIT_SIGN.search(text):
        before, after = text[: sign.start()], text[sign.end() :]
        if not (before.strip("(-+") and after.strip(")-")):
            text = before + after
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    return (
        float(text.translate(_FROM_POINT)) if _POINT.fullmatch(text) else nan,
        float(text.translate(_FROM_COMMA)) if _COMMA.fullmatch(text) else nan,
    )


def is_number(cell: Cell) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return not all(map(isnan, readings(as_text(cell))))
