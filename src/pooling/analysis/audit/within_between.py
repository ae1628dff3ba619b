"""A predictor's effect within groups, apart from that of its mean between them.

A time is never split. Where people leave a study because of their scores, their mean
time predicts strongly, and adjusting for it would bias a slope that was right.
"""

from collections.abc import Iterator

import numpy as np

from pooling.analysis.audit.rival import Rival, added_terms_test, as_asked, asking_for
from pooling.analysis.engines.screen import Screened
from pooling.analysis.roles import main_effects, only_factor, times
from pooling.design import Factor, groups_varying

KIND = "within"
LEVEL = 0.005
SPLIT = 0.1
_LEAST_BETWEEN = 1e-3  # Of the predictor's variance.


def rivals(base: Screened) -> Iterator[Rival]:
    study, timed = base.study, times(base.study)
    for factor, values in main_effects(study).items():
        column = factor.columns[0]
        coded = factor.function and not study.is_number(column)
        if values.shape[1] > 1 or coded or column in timed:
            continue
        if not only_factor(study, factor):
            continue
        [term] = [t for t in study.design.terms if t.factors == (factor,)]
        for grouping in study.design.groupings:
            index = grouping.index
            means = np.bincount(index, values[:, 0]) / np.bincount(index)
            balanced = means[index].var() < _LEAST_BETWEEN * values.var()
            if balanced or groups_varying(index, values) < 2:
                continue
            arguments = ", ".join(
                [factor.code, *(Factor.of(c).code for c in grouping.by)]
            )
            within, between = (
                Factor.parse(f"{part}({arguments})") for part in ("within", "between")
            )
            formula = study.model.formula.map(
                lambda each, old=factor, new=within: new if each == old else each  # type: ignore[misc]
            )
            request = asking_for(study, formula.with_terms((between,)))
            yield Rival(
                (column, *grouping.by),
                f"With {factor.name} within and between each {grouping.name}",
                f"The effect of {factor.name} within a {grouping.name} differs from "
                "that between them, and the model blends the two.",
                request,
                as_asked(study, request),
                added_terms_test(len(grouping.labels)),
                changes=("moves",),
                split=SPLIT,
                same={term.labelled(term.name)[0]: within.name},
            )
