"""Posterior draws for a study: from the solver where it can, or else from Bambi."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from pooling import exact
from pooling.analysis.engines import solver
from pooling.analysis.engines.anchors import at_zero
from pooling.analysis.engines.sampling import Sampling
from pooling.analysis.study import Study
from pooling.design import Draws
from pooling.session import quieten_libraries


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

    with _quietly():
        return nuts.fit(study, rng, announce)


@contextmanager
def _quietly() -> Iterator[None]:
    """Bambi would announce the model in our own names. Settings are then restored."""
    levels = {log: log.level for log in map(logging.getLogger, ("pymc", "bambi"))}
    try:
        with warnings.catch_warnings():
            quieten_libraries()
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
