"""Helpers for the course Partial Pooling."""

from typing import TYPE_CHECKING, Any

from pooling.correlation import correlate
from pooling.exercises import check
from pooling.session import SEED, setup

if TYPE_CHECKING:
    from pooling.analysing import analyse

__all__ = ["SEED", "analyse", "check", "correlate", "setup"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name == "analyse":
        from pooling.analysing import analyse

        return analyse
    raise AttributeError(f"module 'pooling' has no attribute {name!r}")
