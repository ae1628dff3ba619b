"""Open a file with the reader for its format."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from pooling.reading.delimited import read_delimited
from pooling.reading.errors import InputError, listed
from pooling.reading.frames import read_labelled
from pooling.reading.limits import MAX_BYTES, check_size
from pooling.reading.table import Table
from pooling.reading.workbook import read_workbook

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS = (b"$FL2", b"$FL3")
_STATA = b"<stata_dta>"


def read_file(path: Path, wanted: Sequence[str], sheet: str | int | None) -> Table:
    """Go by the first bytes, since many a ".xls" is text and many a ".csv" is not."""
    try:
        _check_file(path)
        with path.open("rb") as stream:
            start = stream.read(len(_STATA))
        if start.startswith(_WORKBOOK):
            return read_workbook(path, wanted, sheet)
        if sheet is not None:
            raise InputError(f"{path.name} is not a workbook. Name no sheet.")
        # Files from before Stata 13 have no signature.
        if start.startswith((_STATA, *_SPSS)) or path.suffix.lower() == ".dta":
            return read_labelled(path, wanted, start.startswith(_SPSS))
        return read_delimited(path, wanted)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror or error}. If it is open in "
            "another program, close it there."
        ) from error


def _check_file(path: Path) -> None:
    if not path.exists():
        near = get_close_matches(path.name, [p.name for p in path.parent.glob("*")])
        hint = f" Did you mean {listed(near)}?" if near else ""
        raise InputError(f"There is no file {path.absolute()}.{hint}")
    if not path.is_file():
        raise InputError(f"{path} is a folder or a stream. Name a saved file.")
    check_size(path.name, path.stat().st_size / 1e6, MAX_BYTES / 1e6, "MB")
