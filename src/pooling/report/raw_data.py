"""The file's own rows, as a figure shows them behind what the model says."""

from dataclasses import dataclass

import numpy as np

from pooling.analysis.effects import Variable, observed
from pooling.analysis.study import Study
from pooling.report.chart import Axis
from pooling.report.units import Units

_MOST_BINS = 12
_ROWS_A_BIN = 15
_FAR_OUT = 0.005


@dataclass(frozen=True, eq=False)
class RawData:
    """Noughts and ones, or ratings, say little as dots: only their means are drawn."""

    y: np.ndarray
    weights: np.ndarray
    shows_rows: bool
    title: str

    @classmethod
    def of(cls, study: Study, units: Units) -> "RawData":
        y, weights = observed(study)
        return cls(y * units.scale, weights, not study.model.levels, units.axis)

    def some(self, rows: np.ndarray, most: int) -> np.ndarray:
        """The rows to draw, the same in every run."""
        return np.random.default_rng(0).permutation(rows)[: most * self.shows_rows]

    def means(
        self, variable: Variable, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean x and outcome at each value, or else in bins of equal numbers."""
        x, weights = variable.values[rows], self.weights[rows]
        if len(x) and not variable.has_levels and len(variable.distinct) > _MOST_BINS:
            count = np.clip(len(x) // _ROWS_A_BIN, 2, _MOST_BINS)
            kinds = np.quantile(x, np.arange(1, count) / count).searchsorted(x)
        else:
            kinds = x
        bins = np.unique(kinds, return_inverse=True)[1]
        totals = np.bincount(bins, weights * self.y[rows]) / np.bincount(bins, weights)
        return np.bincount(bins, x) / np.bincount(bins), totals

    def axis(self, rows: np.ndarray, *values: np.ndarray, most_ticks: int = 6) -> Axis:
        """Wide enough for the values, and for all rows but any that lie far out."""
        if self.shows_rows:
            y = self.y[rows]
            low, high = np.quantile(y, [_FAR_OUT, 1 - _FAR_OUT], method="nearest")
            reach = (high - low) / 4
            values += (y[(low - reach <= y) & (y <= high + reach)],)
        return Axis.covering(self.title, *values, most_ticks=most_ticks)
