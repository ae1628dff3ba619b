"""The model for named columns: every slope that the rows can identify varies."""

from dataclasses import replace

import numpy as np

from pooling import exact
from pooling.analysis.engines.screen import Working, screen
from pooling.analysis.request import Request
from pooling.analysis.study import Study
from pooling.design import Formula, Grouping, Term, Varying, groups_varying
from pooling.reading import Records

# Past these, the rows say little about the correlations, and a fit is slow.
MOST_COLUMNS = 6
MOST_COLUMNS_TO_SAMPLE = 4
MOST_SCALES = 21


def default_study(records: Records, request: Request) -> Study:
    """The columns are taken in alphabetical order, so the order given has no effect."""
    assert request.outcome is not None
    plain = Formula.of(
        request.outcome,
        sorted(request.predictors, key=_alphabetical),
        sorted(request.groups, key=_alphabetical),
    )
    # The user's priors may name slopes that are yet to be added.
    base = Study.of(records, replace(request, priors={}), plain)
    slopes = [
        (grouping, term)
        for grouping in base.design.groupings
        for term in base.design.terms
        if can_vary(base, grouping, term)
    ]
    if not _is_practical(base, slopes):
        working = Working.of(base)
        needed = sorted(slopes, key=lambda slope: -_need(base, slope, working))
        kept: list[tuple[Grouping, Term]] = []
        for slope in needed:
            if _is_practical(base, [*kept, slope]):
                kept.append(slope)
        slopes = [slope for slope in slopes if slope in kept]
    return Study.of(records, request, _with_slopes(plain, slopes))


def can_vary(study: Study, grouping: Grouping, term: Term) -> bool:
    """Whether a common term could be given a slope in each group, beside the rest."""
    values = study.design.common[:, term.where]
    return (
        bool(term.factors)
        and groups_varying(grouping.index, values) > 1
        and has_spare_rows(grouping.index, grouping.columns.shape[1] + term.width)
    )


def has_spare_rows(index: np.ndarray, columns: int) -> bool:
    """Whether a line in each group leaves rows to show the noise. Two rows do not."""
    sizes = np.bincount(index)
    return bool(np.maximum(sizes - columns, 0).sum() >= max(3, len(sizes) / 10))


def _alphabetical(name: str) -> tuple[str, str]:
    return name.casefold(), name


def _with_slopes(formula: Formula, slopes: list[tuple[Grouping, Term]]) -> Formula:
    for grouping, term in slopes:
        formula = formula.with_varying(Varying(grouping.by, (term.factors,)))
    return formula


def _is_practical(base: Study, slopes: list[tuple[Grouping, Term]]) -> bool:
    normal = base.model.family.is_normal
    scales = 0
    for grouping in base.design.groupings:
        columns = 1 + sum(term.width for each, term in slopes if each is grouping)
        scales += columns if base.request.uncorrelated else columns * (columns + 1) // 2
        if columns > (MOST_COLUMNS if normal else MOST_COLUMNS_TO_SAMPLE):
            return False
        if columns > 1 and not has_spare_rows(grouping.index, columns):
            return False
    return scales <= MOST_SCALES


def _need(base: Study, slope: tuple[Grouping, Term], working: Working) -> float:
    """How well the data fit with this slope alone, less a price for its columns."""
    formula = _with_slopes(base.model.formula, [slope])
    try:
        found = screen(Study.of(base.records, base.request, formula), working)
    except exact.OutOfScope:
        return -np.inf
    return found.log_likelihood - slope[1].width
