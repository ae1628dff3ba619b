"""A table and a model together, as the arrays that an engine fits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pooling.analysis import default_priors as defaults
from pooling.analysis.model import Model
from pooling.analysis.outcome import Outcome, known_by_row, read_outcome
from pooling.analysis.request import Request
from pooling.design import (
    INTERCEPT,
    Design,
    Factor,
    Formula,
    check_identified,
    check_not_collinear,
    groups_varying,
    is_nested,
)
from pooling.reading import InputError, Records, quoted

MAX_GROUPS = 25_000


@dataclass(frozen=True, eq=False)
class Study:
    """`design` has the columns of the estimates, and `known` any trials or errors."""

    request: Request
    records: Records
    model: Model
    design: Design
    y: np.ndarray
    known: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, records: Records, request: Request, formula: Formula) -> "Study":
        """Numeric predictors are centred, unless the request has its own formula."""
        outcome = read_outcome(records, formula, request)
        known = known_by_row(records, request)
        centres: dict[str, float] = {}
        if request.formula is None:
            numbers = records.data[list(request.predictors)].select_dtypes("number")
            centres = {name: numbers[name].mean() for name in sorted(numbers.columns)}
        if request.exposure:
            exposure = Factor.of(records.names[request.exposure]).code
            formula = formula.with_terms((Factor.parse(f"offset(log({exposure}))"),))
        if outcome.family.kind == "ordered":
            # The thresholds stand in for it, and categories are coded against it.
            formula = formula.with_terms(INTERCEPT)
        design = Design.of(formula, _prepared(records.data, formula, centres))
        _check(design, outcome)

        rows = defaults.parameters(design, outcome)
        given = defaults.read_priors(request.priors, design, rows)
        correlated = not request.uncorrelated
        anchors = {
            each.name: defaults.anchor(each)
            * (correlated and f"1|{each.name}_sigma" not in given)
            for each in design.groupings
        }
        priors = defaults.default_priors(
            design, outcome, known, anchors, request.prior_scale
        )
        model = Model(
            formula=formula,
            family=outcome.family,
            levels=outcome.levels,
            correlated=correlated,
            centres=centres,
            spreads={name: records.data[name].std() for name in centres},
            anchors=anchors,
            priors=priors | given,
            parameters=rows,
        )
        return cls(request, records, model, design, outcome.y, known)

    def design_on(self, rows: pd.DataFrame) -> Design:
        """The design of other rows, given in the file's units."""
        return self.design.on(_prepared(rows, self.model.formula, self.model.centres))

    @cached_property
    def anchored(self) -> Design:
        """The design to fit, with the varying columns measured from their anchors."""
        groupings = (
            replace(each, columns=each.columns - self.model.anchors[each.name])
            for each in self.design.groupings
        )
        return replace(self.design, groupings=tuple(groupings))

    @property
    def observed(self) -> np.ndarray:
        """The outcome in the units of `Family.expected`."""
        family = self.model.family
        if family.kind == "ordered":
            return self.y + 1
        return family.inverse(self.y) / self.known.get("trials", 1)

    def values(self, column: str) -> np.ndarray:
        """A column's numbers, or the codes of its levels."""
        values = self.records.data[column]
        is_category = isinstance(values.dtype, pd.CategoricalDtype)
        return (values.cat.codes if is_category else values).to_numpy()

    def is_number(self, column: str) -> bool:
        """Whether a predictor enters as a quantity."""
        dtype = self.records.data[column].dtype
        coded = column in self.model.formula.coded
        return not coded and not isinstance(dtype, pd.CategoricalDtype)


def _prepared(
    rows: pd.DataFrame, formula: Formula, centres: Mapping[str, float]
) -> pd.DataFrame:
    rows = rows.copy(deep=False)
    for name, mean in centres.items():
        rows[name] = rows[name] - mean
    for name in formula.coded:
        # So that a level is called 2, and not 2.0.
        if rows[name].dtype == float and (rows[name] % 1 == 0).all():
            rows[name] = rows[name].astype(int)
    return rows


def _check(design: Design, outcome: Outcome) -> None:
    family, name = outcome.family, design.formula.outcome.name
    if set(design.formula.outcome.columns) <= set(design.formula.predictors):
        raise InputError(f"The outcome {quoted(name)} cannot also be a predictor.")
    check_identified(design, one_row_groups=family.one_row_groups)
    for k, grouping in enumerate(design.groupings):
        size, by = len(grouping.labels), quoted(grouping.name)
        if size > MAX_GROUPS:
            raise InputError(
                f"Column {by} has {size:,} groups, past the limit of {MAX_GROUPS:,}. "
                "Take a sample of the groups, or see chapter 15 (Large data)."
            )
        if not family.one_row_groups and not groups_varying(grouping.index, outcome.y):
            raise InputError(
                f"The outcome {quoted(name)} never varies within a group of {by}, so "
                "there is nothing to pool. For an outcome measured once a group, use "
                "ordinary regression with a row for each group."
            )
        for other in design.groupings[:k]:
            if len(other.labels) == size and is_nested(grouping.index, other.index):
                raise InputError(
                    f"{by} and {quoted(other.name)} make the same groups. Name one."
                )
        for term in design.terms:
            values = design.common[:, term.where]
            one_each = term.levels is not None and term.width >= size - 1
            if one_each and not groups_varying(grouping.index, values):
                raise InputError(
                    f"Predictor {quoted(term.name)} has a level for each group of "
                    f"{by}, so their effects cannot be told apart. Leave it out."
                )
    check_not_collinear(design)
