"""How large a study may be."""

from pooling.reading.errors import InputError

MAX_ROWS = 250_000
MAX_GROUPS = 25_000
MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_LEVELS = 50
LARGEST = 1e100  # Sums of squares must not overflow.
MAX_OTHERS = 200
MAX_OTHER_CELLS = 5_000_000


def check_size(what: str, size: float, limit: float, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"{what} is past the limit of {limit:,.0f} {unit}. Keep only the cells you "
            "need, or take a sample of the groups. Chapter 15 (Large data) shows how "
            "to fit a model to all of it."
        )
