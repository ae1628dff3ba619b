"""Some groups' own lines, beside what a typical group would do with the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pooling.analysis.effects.estimate import Curve
from pooling.analysis.effects.variables import Variable, as_stored, column_variable
from pooling.analysis.fitted import Fitted
from pooling.analysis.study import Study
from pooling.design import Grouping, groups_varying

_MOST_ROWS = 30
_MOST_DRAWS = 400
_MOST_LEVELS = 4


@dataclass(frozen=True, eq=False)
class GroupLine:
    """`rows` are the group's places in the study. The curves go no further."""

    label: str
    variable: Variable
    rows: np.ndarray
    own: Curve
    typical: Curve


def group_lines(fitted: Fitted, k: int, groups: Sequence[int]) -> list[GroupLine]:
    """For some groups of grouping `k`, unless no predictor changes within them."""
    study = fitted.study
    grouping = study.design.groupings[k]
    if (variable := _along(study, grouping)) is None:
        return []
    members = [np.flatnonzero(grouping.index == group) for group in groups]
    grids = [_reach(variable, rows) for rows in members]
    size = len(grids[0])
    # A large group is stood for by rows spread evenly through it.
    some = [rows[:: -(-len(rows) // _MOST_ROWS)] for rows in members]
    stacked = study.design.data.iloc[np.concatenate(some).repeat(size)]
    stacked[variable.column] = np.concatenate(
        [
            np.tile([as_stored(study, variable, x) for x in grid], len(rows))
            for grid, rows in zip(grids, some, strict=True)
        ]
    )
    design, draws = study.design.on(stacked), next(fitted.blocks(_MOST_DRAWS, 1))
    exposure = study.known.get("exposure", np.ones(len(study.y)))
    exposure = exposure[np.concatenate(some)][:, None]
    starts = np.cumsum([len(rows) for rows in some])[:-1]

    def curves(*, all_new: bool) -> list[Curve]:
        eta = fitted.lines(design, all_new=all_new).at(draws)
        means = study.model.family.expected(eta, fitted.given(draws, {}))
        rates = means.reshape(len(draws), -1, size) / exposure
        found = []
        for grid, part in zip(grids, np.split(rates, starts, axis=1), strict=True):
            x, places = np.unique(grid, return_index=True)
            found.append(Curve.of(x, part.mean(axis=1)[:, places]))
        return found

    both = zip(curves(all_new=False), curves(all_new=True), strict=True)
    return [
        GroupLine(grouping.labels[group], variable, rows, *pair)
        for group, rows, pair in zip(groups, members, both, strict=True)
    ]


def _reach(variable: Variable, rows: np.ndarray) -> np.ndarray:
    """Where to draw a group. Every group gets as many values, so some may repeat."""
    values = variable.values[rows]
    if variable.has_levels:
        return np.resize(np.unique(values), len(variable.grid))
    return np.linspace(values.min(), values.max(), len(variable.grid[::2]))


def _along(study: Study, grouping: Grouping) -> Variable | None:
    """Of the predictors that change within groups: a number with a slope, if any."""
    sloped = {column for term in grouping.terms for column in term.columns}
    used = {column for term in study.design.terms for column in term.columns} | sloped
    columns = study.request.predictors or study.model.formula.predictors
    variables = [
        column_variable(study, column)
        for column in columns
        if column in used and groups_varying(grouping.index, study.values(column))
    ]
    return min(
        (v for v in variables if len(v.labels) <= _MOST_LEVELS),
        key=lambda v: (v.has_levels, v.column not in sloped),
        default=None,
    )
