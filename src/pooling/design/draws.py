"""Posterior draws as plain arrays, and as a data set under Bambi's names."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import xarray as xr

from pooling.design.matrices import Design, Grouping, Term

CHAINS = 4


def variable(name: str) -> str:
    """A name that a `DataTree` accepts: it reads a slash as a path."""
    return name.replace("/", "÷")


@dataclass(frozen=True, eq=False)
class GroupDraws:
    """One grouping's `sds` (draw, column) and `effects` (column, draw, group).

    `correlations` (draw, column, column) is None if the model has none.
    """

    sds: np.ndarray
    correlations: np.ndarray | None
    effects: np.ndarray

    def covariance(self) -> np.ndarray:
        """Of a group's effects, by draw."""
        ties = self.correlations
        ties = np.eye(self.sds.shape[1]) if ties is None else ties
        return self.sds[:, :, None] * ties * self.sds[:, None, :]


@dataclass(frozen=True, eq=False)
class Draws:
    """`common` is (draw, coefficient), with the chains end to end.

    `groupings` follow the design's. `further` holds the family's own, such as sigma.
    """

    common: np.ndarray
    groupings: tuple[GroupDraws, ...]
    further: Mapping[str, np.ndarray]

    def to_dataset(self, design: Design) -> xr.Dataset:
        """Laid out as four chains. The large arrays are shared, and not copied."""
        coords: dict[str, np.ndarray] = {
            "chain": np.arange(CHAINS),
            "draw": np.arange(len(self.common) // CHAINS),
        }
        variables = {}

        def add(name: str, values: np.ndarray, dims: Mapping[str, object]) -> None:
            coords.update({variable(dim): np.array(at) for dim, at in dims.items()})
            shape = [len(coords[variable(dim)]) for dim in dims]
            variables[variable(name)] = (
                ("chain", "draw", *map(variable, dims)),
                values.reshape(CHAINS, len(coords["draw"]), *shape),
            )

        for name, values in self.further.items():
            dims = {f"{name}_dim": range(values.shape[1])} if values.ndim > 1 else {}
            add(name, values, dims)
        for term in design.terms:
            add(term.name, self.common[:, term.where], _levels(term, "_dim"))
        for grouping, found in zip(design.groupings, self.groupings, strict=True):
            for term in grouping.terms:
                levels = _levels(term, "__expr_dim")
                add(grouping.sd_name(term), found.sds[:, term.where], levels)
            if found.correlations is not None:
                for name, (i, j) in _pairs(grouping).items():
                    add(name, found.correlations[:, i, j], {})
        # Effects come last. `az.summary` mislabels a variable's rows unless its
        # dimensions are in the order in which the data set first met them.
        for grouping, found in zip(design.groupings, self.groupings, strict=True):
            groups = {f"{grouping.name}__factor_dim": grouping.labels}
            for term in grouping.terms:
                levels = _levels(term, "__expr_dim")
                effects = np.moveaxis(found.effects[term.where], 0, 1)
                add(grouping.effect_name(term), effects, levels | groups)
        return xr.Dataset(variables, coords)

    @classmethod
    def from_dataset(
        cls,
        posterior: xr.Dataset,
        design: Design,
        further: tuple[str, ...] = ("sigma",),
    ) -> "Draws":
        """The reverse of `to_dataset`. Of `further`, those that exist are kept."""
        count = posterior.sizes["chain"] * posterior.sizes["draw"]

        def flat(name: str) -> np.ndarray:
            values = posterior[variable(name)].transpose("chain", "draw", ...)
            return values.to_numpy().reshape(count, *values.shape[2:])

        def side_by_side(names: list[str]) -> np.ndarray:
            parts = [flat(name).reshape(count, -1) for name in names]
            return np.hstack([np.empty((count, 0)), *parts])

        groupings = []
        for grouping in design.groupings:
            sds = side_by_side([grouping.sd_name(term) for term in grouping.terms])
            effects = [
                flat(grouping.effect_name(term))
                .reshape(count, term.width, -1)
                .swapaxes(0, 1)
                for term in grouping.terms
            ]
            correlations, pairs = None, _pairs(grouping)
            if pairs and all(variable(name) in posterior for name in pairs):
                correlations = np.tile(np.eye(sds.shape[1]), (count, 1, 1))
                for name, (i, j) in pairs.items():
                    correlations[:, i, j] = correlations[:, j, i] = flat(name)
            groupings.append(GroupDraws(sds, correlations, np.concatenate(effects)))
        return cls(
            side_by_side([term.name for term in design.terms]),
            tuple(groupings),
            {name: flat(name) for name in further if name in posterior.data_vars},
        )


def _levels(term: Term, suffix: str) -> dict[str, object]:
    return {term.name + suffix: term.levels} if term.levels else {}


def _pairs(grouping: Grouping) -> dict[str, tuple[int, int]]:
    places = combinations(range(grouping.columns.shape[1]), 2)
    return dict(zip(grouping.correlation_names, places, strict=True))
