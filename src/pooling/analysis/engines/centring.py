"""Sample each group's effect about what its own rows say, where they say much.

In the non-centred form an effect is its SD times a standard normal. If a group's rows
fix that product closely, the sampler must follow a thin curved ridge. So with `w` the
share of a group's information that comes from its rows, and Normal(mean, sd) the
effect's prior given the group's earlier effects, we sample `v` in::

    effect = (where the rows pull it, given the common terms) + (1 - w) * mean
             + unit * sd ** (1 - w) * v

and give `v` the prior that this implies. The model is unchanged, whatever `w` is.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pymc as pm
from scipy import sparse

from pooling import exact
from pooling.analysis.engines.screen import Working, screen
from pooling.analysis.study import Study
from pooling.correlation import CorrelatedNormal

# Below this typical share, an SD may be near zero, where the non-centred form is best.
WELL_INFORMED = 0.7


@dataclass(frozen=True, eq=False)
class Evidence:
    """By group: its rows pull an effect to ``level - tilt @ beta``, by a share `w`."""

    w: np.ndarray
    level: np.ndarray
    tilt: np.ndarray
    unit: np.ndarray


def evidence(
    study: Study, own: Mapping[str, Any] | None
) -> dict[tuple[int, int], Evidence]:
    """For each well-informed varying column, by its grouping's place and its own.

    `own` has values for the family's parameters, if an earlier fit has given some.
    """
    try:
        return dict(_evidence(study, Working.of(study, own)))
    except (exact.OutOfScope, exact.AccuracyError):
        return {}


def _evidence(
    study: Study, working: Working
) -> Iterator[tuple[tuple[int, int], Evidence]]:
    design = study.anchored
    found = screen(study, working).approximation
    noise = found.sigma if working.se is None else working.se
    weights = np.broadcast_to(noise**-2.0, len(study.y))
    left = working.y - found.fitted + design.common @ found.mean
    for g, grouping in enumerate(design.groupings):
        rows, sds = np.arange(len(study.y)), found.sds[g]
        sums = [
            sparse.csr_array((weights * column, (grouping.index, rows)))
            for column in grouping.columns.T
        ]
        information, level, tilt = (
            np.stack([summed @ values for summed in sums], axis=1)
            for values in (grouping.columns, left, design.common)
        )
        precision = information + np.diag(sds**-2.0)
        shares = 1 - np.linalg.inv(precision).diagonal(axis1=1, axis2=2) / sds**2
        [chosen] = np.nonzero(np.median(shares, axis=0) > WELL_INFORMED)
        # The chosen columns answer together for a change in the common terms.
        inverse = np.linalg.inv(precision[:, chosen][..., chosen])
        level += np.matvec(information[..., chosen], found.effects[g][chosen].T)
        level, tilt = np.matvec(inverse, level[:, chosen]), inverse @ tilt[:, chosen]
        for place, k in enumerate(chosen.tolist()):
            w = shares[:, k]
            unit = np.sqrt(1 - w) * sds[k] ** w
            yield (g, k), Evidence(w, level[:, place], tilt[:, place], unit)


@dataclass(frozen=True)
class PartlyCentred(CorrelatedNormal):
    """One varying column. `common` gives the model's common coefficients."""

    evidence: Evidence | None = field(default=None, compare=False)
    common: Callable[[], Any] | None = field(default=None, compare=False)

    def noise(self, name: str, mean: Any, sd: Any, dims: list[str]) -> Any:
        if self.evidence is None or self.common is None:
            return super().noise(name, mean, sd, dims)
        rows, w = self.evidence, self.evidence.w
        pull = rows.level - pm.math.dot(rows.tilt, self.common()) - w * mean
        unit = rows.unit * sd ** (1 - w)
        v = pm.Normal(f"v{name}", -pull / unit, sd / unit, dims=dims, initval=0 * w)
        return pm.Deterministic(name, (pull + unit * v) / sd, dims=dims)
