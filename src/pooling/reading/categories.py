"""Group ids and the levels of categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd

from pooling.reading.cells import Cell, as_text, folded, spelling
from pooling.reading.errors import listed, quoted
from pooling.reading.missing import NO_LEVEL, doubt_name
from pooling.reading.table import Column, Table

_HAS_WORD = re.compile(r"\b[^\W\d_]{4,}\b")
_MEANS_NO = re.compile(
    r"(?i)n|no|non|nein|nee|false|fail|failed|failure|absent|negative|none|never|wrong"
    r"|incorrect|unsuccessful|(?:no|not|non|did not)[- ].+"
)
# Accents, leading zeros and marks beside a letter; not those of "1-11" or "A-".
_MARKS = r"[-\s.,_'`\u2018\u2019\u2013]+"
_SLIGHT = re.compile(
    rf"[\u0300-\u036f]|(?<![\d.,])0+(?=\d)|(?<=\D){_MARKS}(?=\w)|{_MARKS}(?=[^\W\d])"
)


def no_then_yes(levels: Iterable[str]) -> tuple[str, str]:
    """Which of two values is coded 0 and which 1: a "no" first, or else as given."""
    no, yes = sorted(levels, key=lambda level: not _MEANS_NO.fullmatch(level))
    return no, yes


def read_groups(table: Table, column: Column) -> "pd.Categorical[str]":
    """Ids as text, in order of first appearance."""
    # "leeds" is surely "Leeds", but the codes "aB" and "Ab" may well differ.
    texts = _names(table, column, merges=_HAS_WORD.search)
    _doubt_lookalikes(table, column, texts.values())
    for name in filter(NO_LEVEL.fullmatch, dict.fromkeys(texts.values())):
        doubt_name(table, column, name)
    return _categorical(column, texts, texts)


def read_levels(table: Table, column: Column) -> "pd.Categorical[str]":
    """Levels in their declared order, or that of their numbers, or the alphabet's."""
    # If case is all that varies, it is the meaning: genotypes AA, Aa and aa.
    varied = len({spelling(cell) for cell in set(column.cells)}) > 1
    texts = _names(table, column, merges=lambda _: varied and not column.order)
    if varied:
        _doubt_lookalikes(table, column, texts.values())
    if column.order:
        order = sorted(texts, key=lambda cell: column.order.index(as_text(cell)))
    elif column.is_number.all():
        order = column.cells[np.argsort(np.fmin(*column.readings.T))].tolist()
    else:
        order = sorted(texts, key=lambda cell: _natural_order(texts[cell]))
    return _categorical(column, texts, order)


def _names(
    table: Table, column: Column, merges: Callable[[str], object]
) -> dict[Cell, str]:
    """What each distinct cell is called, once its spellings have been merged."""
    counts = Counter(column.cells)
    texts = {cell: column.labels.get(cell) or as_text(cell) for cell in counts}
    keys = {cell: spelling(texts[cell]) for cell, _ in counts.most_common()}
    merged = []
    for cells in _sharing(keys):
        usual, *others = dict.fromkeys(texts[cell] for cell in cells)
        if column.labels:  # Codes that share a label stay apart.
            texts |= {cell: f"{texts[cell]} ({as_text(cell)})" for cell in cells}
        elif others and merges(usual):
            texts |= dict.fromkeys(cells, usual)
            merged.append(f"{listed(others)} was read as {quoted(usual)}")
    if merged:
        table.note(column, f"{_some(merged)}.")
    return texts


def _doubt_lookalikes(table: Table, column: Column, names: Collection[str]) -> None:
    # Joining files of two encodings leaves both a name and its garbled twin.
    twins = {n.encode(errors="replace").decode("cp1252", "replace"): n for n in names}
    plain = {n: normalize("NFD", spelling(twins.get(n, n))) for n in names}
    if alike := _sharing({name: _SLIGHT.sub("", plain[name]) for name in plain}):
        found = f"some names nearly coincide: {_some([*map(listed, alike)])}"
        table.doubt(column, f"{found}. If they are the same, spell them alike.")


def _some(cases: list[str]) -> str:
    more = [f"and {len(cases) - 5:,} more"] if len(cases) > 5 else []
    return "; ".join(cases[:5] + more)


def _sharing[T](keys: dict[T, str]) -> list[list[T]]:
    sets = defaultdict(list)
    for item, key in keys.items():
        sets[key].append(item)
    return [each for each in sets.values() if len(each) > 1]


def _natural_order(text: str) -> list[str]:
    """Sort "band 2" before "band 10"."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded(text)), text]


def _categorical(
    column: Column, texts: dict[Cell, str], order: Iterable[Cell]
) -> "pd.Categorical[str]":
    # Bambi keeps the order of the levels only if the categorical is ordered.
    levels = list(dict.fromkeys(texts[cell] for cell in order))
    return pd.Categorical([texts[c] for c in column.cells], levels, ordered=True)
