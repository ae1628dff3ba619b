"""Find the row of column names, and the wanted columns in it."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from statistics import mode
from typing import NamedTuple

from pooling.reading.cells import as_text, folded, is_number
from pooling.reading.errors import InputError, listed, quoted
from pooling.reading.limits import MAX_OTHER_CELLS, MAX_OTHERS
from pooling.reading.table import Row

SEARCHED_ROWS = 100


class Header(NamedTuple):
    """A row that may hold the column names."""

    line: int
    names: Sequence[str]
    # The wanted names in it, whether it is as wide as the table, and how wide that is.
    merit: tuple[int, bool, int]


def likeliest_header(rows: Sequence[Row], wanted: Sequence[str]) -> Header:
    """Choose among the first rows of a table, passing over any titles."""
    texts = {line: [as_text(cell) for cell in cells] for line, cells in rows}
    widths = {line: sum(map(bool, names)) for line, names in texts.items()}
    usual_width = mode([*filter(None, widths.values())] or [0])

    def assess(line: int) -> Header:
        keys = set(map(folded, texts[line]))
        found = sum(folded(name) in keys for name in wanted)
        wide = widths[line] >= max(2, usual_width - 1)
        return Header(line, texts[line], (found, wide, usual_width))

    headers = (assess(line) for line in texts if widths[line])
    return max(headers, key=lambda h: h.merit, default=Header(0, (), (0, False, 0)))


def choose_columns(
    names: Sequence[str], wanted: Sequence[str], source: str, rows: int
) -> tuple[list[int], list[int]]:
    """The positions of the wanted columns, and of as many others as are cheap."""
    used = list(dict.fromkeys(find_column(names, name, source) for name in wanted))
    uses = Counter(names)
    unused = [i for i, n in enumerate(names) if n and uses[n] == 1 and i not in used]
    return used, unused[: min(MAX_OTHERS, MAX_OTHER_CELLS // max(rows, 1))]


def find_column(names: Sequence[str], name: str, source: str) -> int:
    """An exact match beats one of another case."""
    matches = [i for i, other in enumerate(names) if other == name] or [
        i for i, other in enumerate(names) if folded(other) == folded(name)
    ]
    if not matches:
        raise _no_such_column(name, [other for other in names if other], source)
    if len(matches) > 1:
        numbers = " and ".join(str(i + 1) for i in matches[:5])
        place = f"Columns {numbers} of {source}"
        raise InputError(f"{place} share the name {quoted(name)}. Rename all but one.")
    return matches[0]


def _no_such_column(name: str, names: Sequence[str], source: str) -> InputError:
    if not names:
        return InputError(f"There is nothing in {source}: it is empty.")
    key = folded(name)
    by_key = {folded(other): other for other in names}
    near = get_close_matches(key, by_key) + [k for k in by_key if key in k]
    message = f"There is no column {quoted(name)} in {source}."
    if near:
        message += f" Did you mean {listed(by_key[k] for k in dict.fromkeys(near))}?"
    message += f" Its columns are {listed(names, most=30)}."
    if len(names) == 1 and key in folded(names[0]):
        message += " Each row seems to be in one cell: split it with Text to Columns."
    elif sum(map(is_number, names)) > len(names) / 2:
        message += " Those look like data: add a row of column names above them."
    elif not (near or name.isascii()):
        message += ' If those look garbled, save the file as "CSV UTF-8".'
    return InputError(message)
