"""How large a model the solver takes, and how much it holds in memory at a time."""

from collections.abc import Iterator

from pooling.design import Design
from pooling.design.matrices import MAX_COEFFICIENTS as MAX_COMMON_COEFFICIENTS
from pooling.design.matrices import MAX_NUMBERS
from pooling.exact.errors import out_of_scope
from pooling.exact.roles import Roles

MAX_CORRELATED_COLUMNS = 6
MAX_VARYING_COLUMNS = 10
MAX_CROSSED_COEFFICIENTS = 600
MANY_GROUPS = 250  # From here on, the passes over the groups are most of the cost.
BLOCK_NUMBERS = 32_000  # Small enough for a few blocks to stay in the CPU's cache.


def check_scope(design: Design, roles: Roles, correlated: bool) -> None:
    """Refuse a model past the limits, before any of the work."""
    most = MAX_CORRELATED_COLUMNS if correlated else MAX_VARYING_COLUMNS
    common = design.common.shape[1]
    dense = roles.parent.width + roles.crossed_size + common + 1
    width = roles.inner.width
    sums = roles.inner.size * (dense * (1 + width * roles.parent.width) + width**3 // 2)
    limits = [
        (common, MAX_COMMON_COEFFICIENTS, "common coefficients"),
        *(
            (each.columns.shape[1], most, f"columns that vary by {each.name!r}")
            for each in design.groupings
        ),
        (roles.crossed_size, MAX_CROSSED_COEFFICIENTS, "crossed coefficients"),
        (sums, MAX_NUMBERS // 4, "numbers in the groups' sums"),
    ]
    for count, limit, what in limits:
        if count > limit:
            reason = f"would need {count:,} {what}, past the limit of {limit:,}"
            raise out_of_scope(design.formula, reason)


def too_large(numbers: int, what: str, advice: str) -> str:
    """Why an array may not be made, or nothing if it may."""
    if numbers <= MAX_NUMBERS:
        return ""
    return (
        f"would need {numbers:,} numbers for {what}, past the limit of "
        f"{MAX_NUMBERS:,} ({8 * MAX_NUMBERS // 10**6} MB). {advice}"
    )


def blocks(count: int, width: int, least: int = 4) -> Iterator[slice]:
    """Cut `count` items of `width` numbers each into cache-sized runs."""
    step = max(least, BLOCK_NUMBERS // max(width, 1))
    return (slice(start, start + step) for start in range(0, count, step))


def group_blocks(draws: int, groups: int) -> Iterator[slice]:
    """Runs of draws for a pass over the groups, long enough to repay reading them."""
    return blocks(draws, 2 * groups, least=16)
