"""Quick, approximate fits, good enough to compare one model with another.

Any outcome is first made normal, by a step of Fisher scoring from its fitted values.
The solver then fits it with the scales held at their mode. Nothing is random, so a
verdict does not depend on the seed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from pooling import exact
from pooling.analysis.engines.solver import solver_priors
from pooling.analysis.study import Study

_MOST_STEPS = 8
_LONGEST_STEP = 3.0
_SETTLED = 0.1  # Posterior SDs.
_Z = 1.959964


@dataclass(frozen=True, eq=False)
class Working:
    """A normal outcome, with its standard errors if those are known.

    `own` holds the values taken for the family's parameters.
    """

    y: np.ndarray
    se: np.ndarray | None
    own: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, own: Mapping[str, Any] | None = None) -> "Working":
        """Linearise about the study's own fit, found by repeated steps."""
        family = study.model.family
        if family.score is None:
            return cls(study.y, study.known.get("se"))
        if own is None:
            names = {*family.own, "threshold"} & set(study.model.priors)
            own = {name: study.model.priors[name].frozen().median() for name in names}
        offset = study.design.offset
        centre, spread = family.location(study.y, offset, study.known)
        eta, before = centre + offset, np.full(len(study.design.names), np.inf)
        for _ in range(_MOST_STEPS):
            score, information = family.score(study.y, eta, {**study.known, **own})
            information = np.maximum(information, 1e-8 / spread**2)
            working = cls(eta + score / information, information**-0.5, own)
            found = screen(study, working)
            # A full step from a poor start can overshoot, as for a very large count.
            longest = _LONGEST_STEP * spread
            eta = eta + np.clip(found.fitted - eta, -longest, longest)
            if (np.abs(found.mean - before) < _SETTLED * found.sd).all():
                break
            before = found.mean
        return working


@dataclass(frozen=True, eq=False)
class Screened:
    """A study's common coefficients, and the fit of its working outcome."""

    study: Study
    working: Working
    approximation: exact.Approximation

    @property
    def mean(self) -> np.ndarray:
        return self.approximation.mean

    @property
    def covariance(self) -> np.ndarray:
        return self.approximation.covariance

    @property
    def fitted(self) -> np.ndarray:
        return self.approximation.fitted

    @property
    def log_likelihood(self) -> float:
        return self.approximation.log_likelihood

    @property
    def sd(self) -> np.ndarray:
        return np.sqrt(self.covariance.diagonal())

    def estimates(self) -> pd.DataFrame:
        mean, sd = self.mean, self.sd
        table = {
            "mean": mean,
            "sd": sd,
            "lower": mean - _Z * sd,
            "upper": mean + _Z * sd,
        }
        return pd.DataFrame(table, pd.Index(self.study.design.names, name="parameter"))


def screen(study: Study, working: Working, *, loose: bool = False) -> Screened:
    """If `loose`, the standard errors are known only up to a common factor."""
    priors = solver_priors(study)
    noise: dict[str, Any] = {"se": working.se}
    if working.se is not None:
        priors.pop("sigma", None)
    if loose and working.se is not None:
        noise, priors["sigma"] = {"weights": working.se**-2}, stats.halfnorm(scale=10)
    if "threshold" in study.model.priors:
        priors["Intercept"] = stats.norm(0, 1e3)
    found = exact.approximate(
        study.anchored, working.y, priors, correlated=study.model.correlated, **noise
    )
    return Screened(study, working, found)
