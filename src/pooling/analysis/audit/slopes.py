"""A slope that varies by group. Leaving it out makes its interval too narrow."""

from collections.abc import Iterator
from functools import partial

from pooling.analysis.audit.rival import Rival, asking_for, more_varying
from pooling.analysis.default_model import can_vary
from pooling.analysis.engines.screen import Screened
from pooling.analysis.study import Study
from pooling.design import Grouping, Varying, groups_varying

KIND = "slope"
LEVEL = 0.02
_MOST_COLUMNS = 4  # A wider term is tried as a grouping within the groups.


def rivals(base: Screened) -> Iterator[Rival]:
    study = base.study
    for grouping in study.design.groupings:
        varying = [term.columns for term in grouping.terms]
        for term in study.design.terms:
            if term.columns in varying or term.width > _MOST_COLUMNS:
                continue
            # A product needs no slope if all that changes in it has one already.
            changing = {c for c in term.columns if _changes(study, grouping, c)}
            if changing in varying or not can_vary(study, grouping, term):
                continue
            formula, test = more_varying(study, Varying(grouping.by, (term.factors,)))
            yield Rival(
                (*sorted(term.columns - set(grouping.by)), *grouping.by),
                f"With a slope on {term.name} for each {grouping.name}",
                f"The effect of {term.name} differs from one {grouping.name} to "
                "another, and the model gives all the same.",
                asking_for(study, formula),
                partial(Study.of, study.records, study.request, formula),
                test,
            )


def _changes(study: Study, grouping: Grouping, column: str) -> bool:
    return groups_varying(grouping.index, study.values(column)) > 0
