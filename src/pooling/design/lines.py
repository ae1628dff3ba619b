"""The linear predictor of some rows in each draw, for known and new groups."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pooling.design.draws import Draws, GroupDraws
from pooling.design.matrices import Design, Grouping


@dataclass(frozen=True, eq=False)
class Matched:
    """One grouping of some rows: each group's `place` in the draws, unless `new`."""

    grouping: Grouping
    draws: GroupDraws
    place: np.ndarray
    new: np.ndarray

    @cached_property
    def root(self) -> np.ndarray:
        """By draw: times standard normal noise, it gives a new group's effects."""
        root = np.eye(self.draws.sds.shape[1])
        if self.draws.correlations is not None:
            # Unlike Cholesky's, this root exists at a correlation that rounds to 1.
            variances, axes = np.linalg.eigh(self.draws.correlations)
            root = axes * np.sqrt(variances.clip(0))[:, None]
        return self.draws.sds[..., None] * root


class Lines:
    """A design's rows, lined up with a fit's draws."""

    def __init__(
        self,
        design: Design,
        draws: Draws,
        fitted: Sequence[Sequence[str] | np.ndarray],
        all_new: Collection[str] = (),
    ) -> None:
        """`fitted` has each grouping's labels. Those named in `all_new` match none."""
        self.design, self.common = design, draws.common
        self.groupings = []
        for grouping, found, labels in zip(
            design.groupings, draws.groupings, fitted, strict=True
        ):
            place = pd.Index(labels).get_indexer(pd.Index(grouping.labels))
            new = (place < 0) | (grouping.name in all_new)
            self.groupings.append(Matched(grouping, found, place, new))

    def at(
        self,
        draws: slice | np.ndarray,
        rows: slice | np.ndarray = slice(None),
        rng: np.random.Generator | None = None,
    ) -> np.ndarray:
        """By draw and row. Without `rng`, the effects of new groups are left out."""
        design = self.design
        line = self.common[draws] @ design.common[rows].T + design.offset[rows]
        for each in self.groupings:
            index, columns = each.grouping.index[rows], each.grouping.columns[rows]
            effects = each.draws.effects[:, draws].take(each.place[index], axis=2)
            if (new := each.new[index]).any():
                effects[..., new] = 0
                if rng is not None:
                    root = each.root[draws]
                    drawn = root @ rng.standard_normal((*root.shape[:2], len(each.new)))
                    effects[..., new] = drawn.swapaxes(0, 1)[..., index[new]]
            line += np.einsum("kdr,rk->dr", effects, columns)
        return line
