"""Helpers for the course Partial Pooling."""

from pooling.correlation import correlate
from pooling.exercises import check
from pooling.session import SEED, setup

__all__ = ["SEED", "check", "correlate", "setup"]
