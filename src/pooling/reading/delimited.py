"""CSV, TSV and their kin."""

import csv
import re
from _csv import Reader
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bs4 import UnicodeDammit

from pooling.reading.cells import as_text, is_number
from pooling.reading.errors import InputError
from pooling.reading.header import SEARCHED_ROWS, Header, likeliest_header
from pooling.reading.layout import FOOTNOTE, extract_table
from pooling.reading.limits import MAX_BYTES
from pooling.reading.records import Doubt
from pooling.reading.table import Row, Table

_SEPARATORS = ("\t", ";", ",", "|")
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r'\s*(<\?xml|<!doctype|<html|<table|[\[{]\s*[{"])', re.IGNORECASE)


def read_delimited(path: Path, wanted: Sequence[str]) -> Table:
    """Read a text table. Its separator is the one that reveals the wanted names."""
    csv.field_size_limit(MAX_BYTES)
    lines = _lines(path)
    declared = _DECLARED.match(lines[0])
    if declared:
        lines[0] = ""
    headers = {
        separator: likeliest_header(_first_rows(lines, separator), wanted)
        for separator in (declared[1] if declared else _SEPARATORS)
    }
    if not any(header.merit[0] or header.merit[1] for header in headers.values()):
        headers[" "] = likeliest_header(_first_rows(lines, " "), wanted)
    separator = max(headers, key=lambda each: headers[each].merit)
    header = headers[separator]
    if separator != "," and _has_row_names(_first_rows(lines, separator), header):
        header = header._replace(names=["", *header.names])

    short: list[int] = []
    rows = _aligned(_rows(lines, separator), header, short)
    table = extract_table(rows, header, wanted, path.name, len(lines))
    table.line_word, table.separator = "line", separator
    if short:
        text = (
            f"Some lines have fewer cells than the header ({len(short):,} in all, "
            f"first line {short[0]}). The cells they lack were taken to be the last."
        )
        table.doubts.append(Doubt(tuple(c.name for c in table.columns), text))
    return table


def _lines(path: Path) -> list[str]:
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    start = text[:2000]
    if _MARKUP.match(start) or len(_CONTROL.findall(start)) > len(start) / 25:
        raise InputError(
            f"{path.name} is not a table in a form that can be read: CSV, TSV, Excel, "
            'Stata (.dta) or SPSS (.sav). Save it as "CSV UTF-8".'
        )
    # Not splitlines(), which also breaks at characters that editors do not.
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Reader:
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _first_rows(lines: Sequence[str], separator: str) -> list[Row]:
    """The top of the file under a separator that may well be the wrong one."""
    reader = _split(lines[:SEARCHED_ROWS], separator)
    return [(reader.line_num, cells) for cells in reader]


def _rows(lines: Sequence[str], separator: str) -> Iterator[Row]:
    """Every record, refusing any in which a stray quote has swallowed other lines."""
    reader = _split(lines, separator)
    first = 1
    for cells in reader:
        last = reader.line_num
        if last > first and _runs_on(lines[first - 1 : last], separator, len(cells)):
            raise InputError(
                f'A cell in line {first} runs on, as it does when a quotation mark (") '
                "is opened and not closed. Remove the mark, or close it."
            )
        yield first, cells
        first = last + 1


def _runs_on(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether a record's quotes are unbalanced, or each of its lines is a row too."""
    try:
        list(_split(lines, separator, strict=True))
    except csv.Error:
        return True
    rows = [line.split(separator) for line in lines]
    numeric = (all(map(is_number, cells)) for cells in zip(*rows, strict=False))
    return set(map(len, rows)) == {width} and any(numeric)


def _has_row_names(rows: Sequence[Row], header: Header) -> bool:
    """Whether this is R's write.table, which gives its first column no name."""
    body = [cells for line, cells in rows if line > header.line and cells]
    numbers = {row[0] for row in body if str(row[0]).isdigit() and row[-1] != ""}
    widths = set(map(len, body))
    return widths == {len(header.names) + 1} and len(numbers) == len(body)


def _aligned(rows: Iterable[Row], header: Header, short: list[int]) -> Iterator[Row]:
    """Refuse rows that overflow the header, and record those that fall short."""
    width = len(header.names)
    named = max((i + 1 for i, name in enumerate(header.names) if name), default=0)
    for line, cells in rows:
        is_odd = len(cells) not in (0, 1, width) and line > header.line
        if is_odd and not FOOTNOTE.match(str(cells[0])):
            if len(cells) < named and any(cells[1:]):
                short.append(line)
            elif len(cells) > width and any(map(as_text, cells[named:])):
                raise InputError(
                    f"Line {line} has {len(cells)} cells, but the header in line "
                    f"{header.line} has {width}. If a value holds the separator, as a "
                    "name or a decimal comma can, put it in quotation marks. If the "
                    "line is a remark, delete it."
                )
        yield line, cells
