"""The two default families, without `scipy.stats`.

Importing that takes longer than a large fit, and its checks would be most of a small
one. `HalfNormal` has the methods of a frozen distribution that the samplers call.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import erf, erfc, erfcinv, erfinv

type Prior = Any  # SciPy has no public type for a frozen distribution.

ROOT_TWO = np.sqrt(2)


@dataclass(frozen=True)
class Normal:
    loc: Any = 0.0
    scale: Any = 1.0

    def frozen(self) -> Prior:
        from scipy import stats

        return stats.norm(loc=self.loc, scale=self.scale)


@dataclass(frozen=True)
class HalfNormal:
    scale: Any

    def frozen(self) -> Prior:
        from scipy import stats

        return stats.halfnorm(scale=self.scale)

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return erf(x / (ROOT_TWO * self.scale))

    def sf(self, x: np.ndarray) -> np.ndarray:
        return erfc(x / (ROOT_TWO * self.scale))

    def ppf(self, below: np.ndarray) -> np.ndarray:
        return ROOT_TWO * self.scale * erfinv(below)

    def isf(self, above: np.ndarray) -> np.ndarray:
        return ROOT_TWO * self.scale * erfcinv(above)

    def logpdf(self, x: np.ndarray) -> np.ndarray:
        return np.log(np.sqrt(2 / np.pi) / self.scale) - (x / self.scale) ** 2 / 2


def as_normal(prior: Prior) -> Normal | None:
    """A prior's mean and SD, if it is normal."""
    if isinstance(prior, Normal):
        return prior
    return Normal(*prior.args, **prior.kwds) if prior.dist.name == "norm" else None


def one_by_one(prior: Prior, width: int) -> list[Prior]:
    """A prior for the SD of each level of a term, whose own prior may hold arrays."""
    if not isinstance(prior, HalfNormal) and prior.dist.name == "halfnorm":
        given = Normal(*prior.args, **prior.kwds)
        prior = prior if np.any(given.loc) else HalfNormal(given.scale)
    if isinstance(prior, HalfNormal):
        return [HalfNormal(scale) for scale in np.broadcast_to(prior.scale, width)]
    if not any(map(np.ndim, [*prior.args, *prior.kwds.values()])):
        return [prior] * width
    return [
        prior.dist(
            *(np.broadcast_to(value, width)[k] for value in prior.args),
            **{key: np.broadcast_to(v, width)[k] for key, v in prior.kwds.items()},
        )
        for k in range(width)
    ]
