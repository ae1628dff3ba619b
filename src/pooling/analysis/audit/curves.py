"""A predictor's square, for an effect that bends."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pooling.analysis.audit import codes
from pooling.analysis.audit.rival import Rival, added_terms_test, as_asked, asking_for
from pooling.analysis.audit.telling import slopes_along
from pooling.analysis.engines.screen import Screened
from pooling.analysis.roles import fewest_units, main_effects, only_factor
from pooling.design import Factor

KIND = "curve"
LEVEL = 0.003
# A line still gives the average slope of a gentle bend, so this asks more than others.
SPLIT = 0.25


def rivals(base: Screened) -> Iterator[Rival]:
    study, coded = base.study, list(codes.candidates(base.study))
    for factor, values in main_effects(study).items():
        column = factor.columns[0]
        if factor in coded or not study.is_number(column) or values.shape[1] > 1:
            continue
        if len(np.unique(values)) < 3 or not only_factor(study, factor):
            continue
        square = Factor.parse(f"I({factor.code}**2)")
        request = asking_for(study, study.model.formula.with_terms((square,)))
        yield Rival(
            (column,),
            f"With a curve in {factor.name}",
            f"The effect of {factor.name} bends, and the model makes it straight.",
            request,
            as_asked(study, request),
            added_terms_test(fewest_units(study, factor)),
            split=SPLIT,
            tell=partial(slopes_along, column),
        )
