"""A few whole numbers as categories, for they may be codes and not amounts."""

from collections.abc import Iterator

import numpy as np

from pooling.analysis.audit.rival import Rival, added_terms_test, as_asked, asking_for
from pooling.analysis.engines.screen import Screened
from pooling.analysis.roles import fewest_units, main_effects, only_factor, times
from pooling.analysis.study import Study
from pooling.analysis.words import joined
from pooling.design import Factor, Formula

KIND = "codes"
LEVEL = 0.005
SPLIT = 0.1
MOST_CODES = 10
# Numbered from 1, so few values are more often names than amounts.
_LIKELY_CODES = ([1, 2, 3], [1, 2, 3, 4])


def candidates(study: Study) -> Iterator[Factor]:
    timed = times(study)
    for factor in main_effects(study):
        column = factor.columns[0]
        if factor.function or not study.is_number(column) or column in timed:
            continue
        values = np.unique(study.values(column))
        few = 2 < len(values) <= MOST_CODES
        if few and (values % 1 == 0).all() and only_factor(study, factor):
            yield factor


def rivals(base: Screened) -> Iterator[Rival]:
    study = base.study
    for factor in candidates(study):
        column = factor.columns[0]
        values = np.unique(study.values(column)).astype(int).tolist()
        listed = joined(map(str, values))
        held = f"{column} holds only {listed}, and was fitted as an amount."
        yield Rival(
            (column,),
            f"With {column} as a category",
            f"{held} Its steps are not equal, so these may be codes.",
            study.request.adding("categorical", column),
            as_asked(study, asking_for(study, _coded(study.model.formula, factor))),
            added_terms_test(fewest_units(study, factor)),
            split=SPLIT,
            otherwise=f"{held} That fits, but means nothing if these are codes."
            if values in _LIKELY_CODES
            else None,
        )


def _coded(formula: Formula, factor: Factor) -> Formula:
    """With the common terms coded. A varying slope stays one column, for speed."""
    category = Factor.parse(f"C({factor.code})")
    coded = formula.map(lambda each: category if each == factor else each)
    return Formula(formula.outcome, coded.common, formula.varying)
