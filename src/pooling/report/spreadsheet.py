"""A table as a CSV file that a spreadsheet opens safely, and in the right alphabet."""

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

# Where a cell can start: some spreadsheets split a line at semicolons or tabs.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@])")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?")


def as_csv(table: pd.DataFrame) -> bytes:
    """Without its index. Excel takes a file for UTF-8 only after a byte-order mark."""
    columns = [
        column if is_numeric_dtype(column) else column.astype(str).map(as_cell)
        for _, column in table.items()
    ]
    safe = pd.concat(columns, axis=1).rename(columns=as_cell)
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def as_cell(text: str) -> str:
    """`text`, with an apostrophe wherever a spreadsheet would see a formula begin."""
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)
