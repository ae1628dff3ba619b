"""Normal models go to the exact solver."""

from typing import Any

import numpy as np
from scipy import stats

from pooling import exact
from pooling.analysis.engines.sampling import Sampling
from pooling.analysis.study import Study
from pooling.design import Draws

DRAWS = 2000
FEWEST_DRAWS = 600
# A very large study takes fewer draws, to hold its groups' effects to 400 MB.
MOST_NUMBERS = 50_000_000


def suits(study: Study) -> bool:
    priors = study.model.priors
    return study.model.family.is_normal and all(
        priors[term.name].name == "Normal" for term in study.design.terms
    )


def solver_priors(study: Study) -> dict[str, Any]:
    """The priors as SciPy's, with any other on a coefficient made normal."""
    coefficients = {term.name for term in study.design.terms}
    priors = {}
    for name, prior in study.model.priors.items():
        if name in coefficients and prior.name != "Normal":
            low, middle, high = (prior.frozen().ppf(p) for p in (0.16, 0.5, 0.84))
            priors[name] = stats.norm(middle, (high - low) / 2)
        elif name in coefficients or name.endswith("sigma"):
            priors[name] = prior.frozen()
    return priors


def fit(study: Study, rng: np.random.Generator) -> tuple[Draws, Sampling]:
    design = study.anchored
    effects = sum(len(g.labels) * g.columns.shape[1] for g in design.groupings)
    draws = max(FEWEST_DRAWS, min(DRAWS, MOST_NUMBERS // effects // 4 * 4))
    found = exact.solve(
        design,
        study.y,
        solver_priors(study),
        correlated=study.model.correlated,
        se=study.known.get("se"),
        draws=draws,
        seed=rng,
    )
    return found.draws, Sampling("solver", draws, found.effective_size)
