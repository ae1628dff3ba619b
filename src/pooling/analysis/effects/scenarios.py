"""What the model expects of the file's rows, with some predictors set for them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from pooling.analysis.effects.variables import Variable, as_stored, free_design
from pooling.analysis.fitted import Fitted
from pooling.design import Design

type Setting = Mapping[Variable, float]

MOST_ROWS = 2000
# Rows of nearly the same linear predictor are averaged before the link, for speed.
_BINS = 40
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(25)


@dataclass(frozen=True, eq=False)
class Scenario:
    """The rows under one setting, in bins that each hold a `share` of them.

    For each grouping, `columns` has a bin's mean of the varying columns, and `products`
    that of their outer products.
    """

    fitted: Fitted
    share: np.ndarray
    common: np.ndarray
    offset: np.ndarray
    columns: list[np.ndarray]
    products: list[np.ndarray]

    def link(self) -> np.ndarray:
        """By draw: the mean linear predictor in a typical group."""
        common = self.fitted.draws.common
        return common @ (self.share @ self.common) + self.share @ self.offset

    def expected(self, draws: np.ndarray, added: np.ndarray | float = 0) -> np.ndarray:
        """By draw: the mean outcome in a typical group, or one that adds so much."""
        eta = self.fitted.draws.common[draws] @ self.common.T + self.offset + added
        family = self.fitted.study.model.family
        return family.expected(eta, self.fitted.given(draws, {})) @ self.share

    def ratings(self, draws: np.ndarray) -> np.ndarray:
        """By rating and draw: its chance in a typical group."""
        eta = self.fitted.draws.common[draws] @ self.common.T + self.offset
        thresholds = self.fitted.draws.further["threshold"][draws].T
        below = special.expit(thresholds[..., None] - eta) @ self.share
        return np.diff(below, axis=0, prepend=0, append=1)

    def variances(self, draws: np.ndarray) -> list[np.ndarray]:
        """For each grouping, by draw and bin: the variance of what a new group adds."""
        return [
            np.tensordot(found.covariance()[draws], products, ((1, 2), (1, 2))).clip(0)
            for found, products in zip(
                self.fitted.draws.groupings, self.products, strict=True
            )
        ]

    def population(self, draws: np.ndarray) -> np.ndarray:
        """By draw: the mean outcome over all the groups that there could be."""
        sd = np.sqrt(np.sum(self.variances(draws), axis=0))
        means = [self.expected(draws, node * sd) for node in _NODES]
        return np.average(means, axis=0, weights=_NODE_WEIGHTS)


class Scenarios:
    """A fit's `variables`, and its rows under any setting of them."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.design, self.variables = free_design(fitted.study)
        self.has_link = fitted.study.model.family.ratio is not None
        self._beta = fitted.draws.common.mean(axis=0)

    def draws(self, most: int | None = None) -> np.ndarray:
        """The numbers of some draws from all chains, or of all."""
        return np.concatenate(
            [*self.fitted.blocks(most or len(self.fitted.draws.common), 1)]
        )

    def as_observed(self) -> Scenario:
        rows = len(self.design.offset)
        return self._binned(self.design, slice(None), np.full(rows, 1 / rows))

    def under(self, settings: Sequence[Setting]) -> list[Scenario]:
        """The settings are all of the same variables. The rest keep their values."""
        rows, weights = self._rows({variable.column for variable in settings[0]})
        size = len(rows)
        stacked = rows.iloc[np.tile(np.arange(size), len(settings))]
        for variable in settings[0]:
            values = [
                as_stored(self.fitted.study, variable, s[variable]) for s in settings
            ]
            stacked[variable.column] = np.repeat(values, size)
        design = self.design.on(stacked)
        return [
            self._binned(design, slice(k * size, (k + 1) * size), weights)
            for k in range(len(settings))
        ]

    def _rows(self, chosen: set[str]) -> tuple[pd.DataFrame, np.ndarray]:
        """The rows that differ in the other columns, or a spread of them if many."""
        design, data = self.design, self.design.data
        others = [column for column in data if column not in chosen]
        kinds = data.groupby(others, observed=True, sort=False).ngroup()
        _, rows, counts = np.unique(kinds, return_index=True, return_counts=True)
        if len(rows) > MOST_ROWS:
            beta = self._beta.copy()
            for term in design.terms:
                beta[term.where] *= chosen.isdisjoint(term.columns)
            order = np.argsort(design.common @ beta + design.offset, kind="stable")
            places = (np.arange(MOST_ROWS) + 0.5) * len(order) / MOST_ROWS
            rows, counts = order[places.astype(int)], np.ones(MOST_ROWS, int)
        return data.iloc[rows], counts / counts.sum()

    def _binned(self, design: Design, rows: slice, weights: np.ndarray) -> Scenario:
        common, offset = design.common[rows], design.offset[rows]
        eta = common @ self._beta + offset
        edges = np.linspace(eta.min(), eta.max(), _BINS + 1)[1:-1]
        bins = np.unique(edges.searchsorted(eta), return_inverse=True)[1]
        share = np.bincount(bins, weights)
        mean = sparse.csr_array((weights / share[bins], (bins, np.arange(len(eta)))))
        columns = [grouping.columns[rows] for grouping in design.groupings]
        products = [
            np.stack([mean @ (z * one[:, None]) for one in z.T], axis=1)
            for z in columns
        ]
        means = [mean @ z for z in columns]
        return Scenario(
            self.fitted, share, mean @ common, mean @ offset, means, products
        )
