"""Posterior draws for a study: from the solver where it can, or else from Bambi."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from pooling import exact
from pooling.analysis.engines import solver
from pooling.analysis.engines.anchors import at_zero
from pooling.analysis.engines.sampling import Sampling
from pooling.analysis.study import Study
from pooling.design import Draws


def fit(
    study: Study, rng: np.random.Generator, announce: Callable[[str], None]
) -> tuple[Draws, Sampling]:
    if solver.suits(study):
        announce("Fitting the model")
        with suppress(exact.OutOfScope, exact.AccuracyError):
            draws, sampling = solver.fit(study, rng)
            return at_zero(study, draws), sampling
    announce("Loading Bambi")
    from pooling.analysis.engines import nuts

    return nuts.fit(study, rng, announce)
