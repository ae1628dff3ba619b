"""What a reader would ask about: each predictor, however it is transformed."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pooling.analysis.study import Study
from pooling.design import Design, Factor, Formula, Varying

_SPLITS = ("within", "between")
_STRAIGHT = ("", "center", "scale", "standardize")
_FEW_VALUES = 12
_GRID = 25


@dataclass(frozen=True, eq=False)
class Variable:
    """A column, or its part within or between groups.

    Attributes:
        column: Its name among the rows that a design reads.
        source: The file's column.
        values: For each row, its number in the file's units, or its level's code.
        labels: The levels, if it is a category.
        is_straight: Whether the linear predictor is a straight line in it.
        part: "within" or "between" the groups of `grouping`, or "" for all of it.
    """

    column: str
    source: str
    values: np.ndarray
    labels: tuple[str, ...] = ()
    is_straight: bool = True
    part: str = ""
    grouping: str = ""

    @property
    def name(self) -> str:
        if self.part == "within":
            return f"{self.source} within {self.grouping}"
        return f"mean {self.source} by {self.grouping}" if self.part else self.source

    @cached_property
    def distinct(self) -> np.ndarray:
        return np.unique(self.values)

    @property
    def has_levels(self) -> bool:
        """Two numbers, such as 0 and 1, are better compared than joined by a line."""
        return bool(self.labels) or (len(self.distinct) == 2 and not self.part)

    @property
    def has_slope(self) -> bool:
        return self.is_straight and not self.has_levels

    @cached_property
    def points(self) -> np.ndarray:
        """Where to compare: every level, or a low and a high value, with the middle
        one too for a curve. They are values of the file, or round ones among them."""
        distinct = self.distinct
        if self.has_levels:
            return distinct
        shares = [0.1, 0.9] if self.is_straight else [0.1, 0.5, 0.9]
        points = np.quantile(self.values, shares, method="nearest")
        if len(distinct) <= _FEW_VALUES or len(set(points)) < len(shares):
            places = np.linspace(0, 1, len(shares))
            return np.unique(np.quantile(distinct, places, method="nearest"))
        decimals = -int(np.floor(np.log10(np.diff(points).min() / 6)))
        rounded = points.round(decimals)
        inside = (distinct[0] <= rounded) & (rounded <= distinct[-1])
        return np.where(inside, rounded, points)

    @property
    def point_labels(self) -> list[str]:
        return [self.label(point) for point in self.points]

    @property
    def grid(self) -> np.ndarray:
        """Where to draw it."""
        low, high = self.distinct[[0, -1]]
        return self.distinct if self.has_levels else np.linspace(low, high, _GRID)

    @property
    def step(self) -> float:
        """The change that a slope is told for: 1, unless that is out of proportion."""
        span = np.ptp(self.distinct)
        return 1.0 if 1 <= span < 1000 else 10 ** np.floor(np.log10(span / 5))

    def label(self, value: float) -> str:
        if self.labels:
            return self.labels[int(value)]
        return np.format_float_positional(value + 0.0, 8, fractional=False, trim="-")


def column_variable(study: Study, column: str) -> Variable:
    values = study.records.data[column]
    readers = [f for f in study.model.formula.factors if column in f.columns]
    if isinstance(values.dtype, pd.CategoricalDtype):
        labels = tuple(values.cat.categories)
        return Variable(column, column, study.values(column), labels)
    whole = Variable(column, column, values.to_numpy(float))
    if not study.is_number(column):
        labels = tuple(map(whole.label, whole.distinct))
        return Variable(column, column, whole.distinct.searchsorted(values), labels)
    straight = all(f.function in (*_STRAIGHT, *_SPLITS) for f in readers)
    # x:center(x) is a square, although neither factor bends.
    squared = any(
        sum(column in f.columns for f in term if f.function != "between") > 1
        for term in study.model.formula.common
    )
    return replace(whole, is_straight=straight and not squared)


def as_stored(study: Study, variable: Variable, value: float) -> float | str:
    """One of a variable's values, as the rows of the fitted design hold it."""
    if variable.part:
        return value
    if isinstance(study.records.data[variable.column].dtype, pd.CategoricalDtype):
        return variable.label(value)
    if variable.labels:
        return np.unique(study.design.data[variable.column])[int(value)]
    return value - study.model.centres.get(variable.column, 0)


def observed(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Each row's outcome in the units of the effects, and its weight in a mean."""
    exposure = study.known.get("exposure", np.ones(len(study.y)))
    return study.observed / exposure, exposure * study.known.get("trials", 1)


def free_design(study: Study) -> tuple[Design, list[Variable]]:
    """The fitted design's columns, from variables that can each be set at will.

    The parts within and between groups become columns of their own, an exposure is
    one unit, and the rows belong to no particular group.
    """
    formula, data = study.model.formula, study.design.data.copy(deep=False)
    parts = {
        factor: _part(study, factor, f"(part {k})")
        for k, factor in enumerate(formula.factors)
        if factor.function in _SPLITS
    }

    def freed(factor: Factor) -> Factor:
        code = factor.code
        for split, part in parts.items():
            code = code.replace(split.code, f"`{part.column}`")
        return Factor.parse(code)

    formula = formula.map(freed)
    exposure = ("offset", (study.records.names.get(study.request.exposure or ""),))
    common = tuple(
        t for t in formula.common if not t or (t[0].function, t[0].columns) != exposure
    )
    varying = tuple(
        Varying((f"(grouping {k})",), each.terms)
        for k, each in enumerate(formula.varying)
    )
    for each in varying:
        data[each.name] = 0
    known = {part.column: part for part in parts.values()}
    for column, part in known.items():
        data[column] = part.values

    factors = [f for term in common for f in term if f.function != "offset"]
    variables = []
    for column in dict.fromkeys(c for f in factors for c in f.columns):
        readers = [f for f in factors if column in f.columns]
        if column in known:
            straight = all(f.function in _STRAIGHT for f in readers)
            variables.append(replace(known[column], is_straight=straight))
        elif column not in study.model.formula.groups or any(
            len(f.columns) == 1 for f in readers
        ):
            variables.append(column_variable(study, column))
    return Design.of(Formula(formula.outcome, common, varying), data), variables


def _part(study: Study, factor: Factor, column: str) -> Variable:
    alone = Formula(factor, ((factor,),), ())
    values = Design.of(alone, study.design.data).common[:, 0]
    inside = factor.code.partition("(")[2][:-1]
    source, *by = (name.strip(" `") for name in re.findall(r"(?:`.*?`|[^,])+", inside))
    if source in study.records.data:
        # Of a category, it is the share of the second level that rises.
        labels = column_variable(study, source).labels
        source += f"[{labels[1]}]" if len(labels) == 2 else ""
    return Variable(column, source, values, part=factor.function, grouping=":".join(by))
