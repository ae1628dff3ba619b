"""A study with its draws: what every table, check and prediction starts from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pooling.analysis.study import Study
from pooling.design import Design, Draws, Lines

_BLOCK_NUMBERS = 200_000
INTERVAL = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Fitted:
    study: Study
    draws: Draws

    def lines(self, design: Design | None = None, *, all_new: bool = False) -> Lines:
        """For the fitted rows, or for the design of others."""
        fitted = self.study.design
        return Lines(
            design or fitted,
            self.draws,
            [each.labels for each in fitted.groupings],
            [each.name for each in fitted.groupings if all_new],
        )

    def given(self, draws: np.ndarray, known: Mapping[str, Any]) -> dict[str, Any]:
        """What the family needs beside the linear predictor, for some draws."""
        own = self.draws.further
        return {**known, **{name: own[name][draws][:, None] for name in own}}

    def typical(self) -> dict[str, Any]:
        """The posterior medians of the family's own parameters."""
        own = self.draws.further
        return {name: np.median(own[name], axis=0) for name in own}

    def blocks(self, most: int, rows: int) -> Iterator[np.ndarray]:
        """Up to `most` draws from all chains, a few at a time."""
        count = len(self.draws.common)
        chosen = np.linspace(0, count - 1, min(most, count)).astype(int)
        step = max(1, _BLOCK_NUMBERS // rows)
        return (chosen[start : start + step] for start in range(0, len(chosen), step))


def summarise(draws: np.ndarray) -> dict[str, np.ndarray]:
    """The mean, SD and 95% equal-tailed interval of each column of draws."""
    table = np.empty((4, draws.shape[1]))
    step = max(1, _BLOCK_NUMBERS // len(draws))
    for start in range(0, draws.shape[1], step):
        # Sorted rows are far quicker to take quantiles of than unsorted columns.
        part = np.ascontiguousarray(draws[:, start : start + step].T, dtype=float)
        part = np.sort(part, axis=1)
        places = np.array(INTERVAL) * (len(draws) - 1)
        below, share = places.astype(int), places % 1
        limits = part[:, below] * (1 - share) + part[:, below + 1] * share
        table[:, start : start + step] = part.mean(1), part.std(1, ddof=1), *limits.T
    return dict(zip(("mean", "sd", "lower", "upper"), table, strict=True))
