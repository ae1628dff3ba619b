"""A quantity's draws, in brief."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pooling.analysis.fitted import INTERVAL


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% equal-tailed interval."""

    value: float
    lower: float
    upper: float

    @classmethod
    def of(cls, draws: np.ndarray, *, skewed: bool = False) -> "Estimate":
        """The mean, or the median where a few huge draws could carry the mean off."""
        value = np.median(draws) if skewed else draws.mean()
        return cls(float(value), *map(float, np.quantile(draws, INTERVAL)))

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies on that side of zero, and otherwise 0."""
        return (self.lower > 0) - (self.upper < 0)

    def map(self, rising: Callable[[float], float]) -> "Estimate":
        return Estimate(rising(self.value), rising(self.lower), rising(self.upper))


@dataclass(frozen=True, eq=False)
class Curve:
    """An expected outcome along `x`, with its 95% band."""

    x: np.ndarray
    value: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, draws: np.ndarray) -> "Curve":
        """`draws` is by draw and x."""
        return cls(x, *np.quantile(draws, (0.5, *INTERVAL), axis=0))
