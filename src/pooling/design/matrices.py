"""Design matrices, coded by `formulae` and named as Bambi names them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from formulae import design_matrices
from pandas.api.types import is_numeric_dtype

from pooling.design import columns
from pooling.design.errors import DesignError
from pooling.design.formula import RESERVED, Factor, Formula, Product, written
from pooling.design.functions import CODINGS, NAMESPACE

MAX_COEFFICIENTS = 100
MAX_NUMBERS = 100_000_000


@dataclass(frozen=True)
class Term:
    """A term, and `where` its columns lie. Several columns, or a category, have levels.

    `name` is Bambi's: ``Intercept``, ``x`` or ``x:arm``, with no grouping.
    """

    name: str
    levels: tuple[str, ...] | None
    where: slice
    factors: Product

    @property
    def width(self) -> int:
        return self.where.stop - self.where.start

    @property
    def columns(self) -> frozenset[str]:
        """The data's columns that it reads."""
        return frozenset(name for factor in self.factors for name in factor.columns)

    def labelled(self, name: str) -> list[str]:
        """`name` once for each column, with its level as ArviZ writes it."""
        return [f"{name}[{level}]" for level in self.levels] if self.levels else [name]


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's group (`index` into `labels`), and the `columns` that vary by it."""

    by: tuple[str, ...]
    index: np.ndarray
    labels: list[str]
    columns: np.ndarray
    terms: tuple[Term, ...]

    @property
    def name(self) -> str:
        return ":".join(self.by)

    @property
    def names(self) -> list[str]:
        """A name for each column, the same as its common coefficient's."""
        return [name for term in self.terms for name in term.labelled(term.name)]

    def effect_name(self, term: Term) -> str:
        return f"{term.name if term.factors else 1}|{self.name}"

    def sd_name(self, term: Term) -> str:
        return f"{self.effect_name(term)}_sigma"

    @property
    def sd_names(self) -> list[str]:
        """A name for each column's SD, such as ``1|g_sigma`` or ``arm|g_sigma[b]``."""
        return [name for t in self.terms for name in t.labelled(self.sd_name(t))]

    @property
    def correlation_names(self) -> list[str]:
        """A name for each pair of columns, in the order of ``np.triu_indices``."""
        return [f"cor({a},{b}|{self.name})" for a, b in combinations(self.names, 2)]


@dataclass(frozen=True, eq=False)
class Design:
    """The right side of a formula, on some rows.

    A row's mean is ``offset + common @ beta``, plus ``columns @ effect`` for its group
    in each grouping. `data` holds the columns that were read, from which `of` builds
    the same design again.
    """

    formula: Formula
    common: np.ndarray
    terms: tuple[Term, ...]
    groupings: tuple[Grouping, ...]
    offset: np.ndarray
    data: pd.DataFrame = field(repr=False)
    _coding: Any = field(repr=False)

    @property
    def names(self) -> list[str]:
        """A name for each common coefficient, such as ``x`` or ``x:arm[drug]``."""
        return [name for term in self.terms for name in term.labelled(term.name)]

    @classmethod
    def of(cls, formula: Formula, data: pd.DataFrame) -> "Design":
        table = {name: _typed(formula, data, name) for name in formula.predictors}
        frame = pd.DataFrame(table, index=pd.RangeIndex(len(data)), copy=False)
        _check_size(formula, frame)
        # formulae would make a column for each group. Give it one group of all rows,
        # whose columns are then those of the varying terms.
        safe = formula.map(_safe)
        varying = [
            f"({written(each.terms)}|`{_one_group(k)}`)"
            for k, each in enumerate(safe.varying)
        ]
        text = " + ".join([written(safe.common), *varying])
        with _evaluating(formula):
            coding = design_matrices(
                text, _with_stand_ins(formula, frame), "pass", 0, NAMESPACE
            )
        return cls._assemble(formula, data, frame, coding, coding.common, coding.group)

    def on(self, rows: pd.DataFrame) -> "Design":
        """The same columns for other rows. Their groups are indexed afresh."""
        table = {name: _like(self.data[name], rows) for name in self.formula.predictors}
        frame = pd.DataFrame(table, index=pd.RangeIndex(len(rows)), copy=False)
        given = _with_stand_ins(self.formula, frame)
        with _evaluating(self.formula):
            common, group = (
                None if part is None else part.evaluate_new_data(given)
                for part in (self._coding.common, self._coding.group)
            )
        return self._assemble(self.formula, rows, frame, self._coding, common, group)

    @classmethod
    def _assemble(
        cls,
        formula: Formula,
        data: pd.DataFrame,
        frame: pd.DataFrame,
        coding: Any,
        common: Any,
        group: Any,
    ) -> "Design":
        rows = len(frame)
        parts, offset = [], np.zeros(rows)
        for name, term in common.terms.items() if common is not None else ():
            if term.kind == "offset":
                offset += _finite(name, common[name])[:, 0]
            else:
                parts.append((term, common[name]))
        matrix, terms = _side_by_side(formula, parts, rows)
        groupings, kept = [], frame.copy(deep=False)
        for k, each in enumerate(formula.varying):
            index, labels = columns.groups(data, each.by)
            whole = group.design_matrix.toarray()
            parts = [
                (term.expr, whole[:, group.slices[name]])
                for name, term in group.terms.items()
                if term.factor.name == _one_group(k)
            ]
            varying = _side_by_side(formula, parts, rows)
            groupings.append(Grouping(each.by, index, labels, *varying))
        for name in set(formula.groups) - set(kept):
            kept[name] = data[name].array
        return cls(formula, matrix, terms, tuple(groupings), offset, kept, coding)


def outcome_values(formula: Formula, data: pd.DataFrame) -> np.ndarray:
    """The left side of a formula, as finite numbers."""
    outcome = formula.outcome
    if not outcome.function:
        return columns.numbers(data, outcome.columns[0])
    design = Design.of(Formula(outcome, ((outcome,),), ()), data)
    if design.names != [outcome.name]:
        raise DesignError(f"The outcome {outcome.code} must be one column of numbers.")
    return design.common[:, 0]


def _typed(formula: Formula, data: pd.DataFrame, name: str) -> Any:
    """Floats, or text levels in order. Codes stay whole, so that their labels do."""
    values = columns.column(data, name)
    if is_numeric_dtype(values):
        floats = columns.numbers(data, name)
        return values.to_numpy() if name in formula.coded else floats
    codes, labels = columns.levels(data, name)
    if len(labels) < 2:
        raise DesignError(f"Column {name!r} has one level only. Leave it out.")
    return pd.Categorical.from_codes(codes, pd.Index(labels), ordered=True)


def _like(fitted: pd.Series, rows: pd.DataFrame) -> Any:
    """A column of new rows, typed as the fitted one."""
    name = str(fitted.name)
    if not isinstance(fitted.dtype, pd.CategoricalDtype):
        return columns.numbers(rows, name)
    codes, labels = columns.levels(rows, name)
    places = fitted.dtype.categories.get_indexer(pd.Index(labels))
    if (places < 0).any():
        unseen = np.array(labels)[places < 0][:5].tolist()
        raise DesignError(f"Column {name!r} has levels not in the fit: {unseen}.")
    # Unordered, or C() would insist that the new rows hold every level.
    return pd.Categorical.from_codes(places[codes], fitted.dtype.categories)


def _check_size(formula: Formula, frame: pd.DataFrame) -> None:
    """Refuse a matrix that is too large, before it is made."""

    def width(factor: Factor) -> int:
        values = frame[factor.columns[0]] if factor.columns else pd.Series([0.0])
        plain_category = not factor.function and not is_numeric_dtype(values)
        is_category = plain_category or factor.function in CODINGS
        return max(1, values.nunique() - 1) if is_category else 1

    for terms in (formula.common, *(each.terms for each in formula.varying)):
        widths = {term: prod(map(width, term)) for term in terms}
        if (total := sum(widths.values())) > MAX_COEFFICIENTS:
            widest = max(widths, key=widths.__getitem__)
            raise DesignError(
                f"The model has {total} coefficients ({widths[widest]} for "
                f"{_name(widest)!r}), past the limit of {MAX_COEFFICIENTS}. Check that "
                f"numbers are not stored as text, or use bmb.Model({str(formula)!r}, "
                "data)."
            )
        if total * len(frame) > MAX_NUMBERS:
            raise DesignError(
                f"The design would take {total * len(frame):,} numbers, past the limit "
                f"of {MAX_NUMBERS:,}. Use fewer rows or predictors."
            )


def _one_group(number: int) -> str:
    return f"(all rows {number})"


def _safe(factor: Factor) -> Factor:
    """formulae would take a column called Intercept, or 1, for the intercept."""
    is_reserved = not factor.function and factor.columns[0] in RESERVED
    return Factor.of(f"(column {factor.code.strip('`')})") if is_reserved else factor


def _with_stand_ins(formula: Formula, frame: pd.DataFrame) -> pd.DataFrame:
    one = pd.Categorical.from_codes(
        np.zeros(len(frame), np.int8), pd.Index(["all"]), ordered=True
    )
    more: dict[str, Any] = {_one_group(k): one for k in range(len(formula.varying))}
    for factor in formula.factors:
        if _safe(factor) != factor:
            more[_safe(factor).name] = frame[factor.columns[0]]
    return frame.assign(**more)


@contextmanager
def _evaluating(formula: Formula) -> Iterator[None]:
    """Say which formula failed. Values that are not finite are refused afterwards."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (TypeError, ValueError) as error:
        raise DesignError(f"Cannot work out {formula}: {error}") from error


def _finite(name: str, values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        bad = (~np.isfinite(values).all(axis=1)).sum()
        raise DesignError(f"{name} is infinite or undefined in {bad:,} of the rows.")
    return values


def _name(factors: Product) -> str:
    return ":".join(factor.name for factor in factors) or "Intercept"


def _side_by_side(
    formula: Formula, parts: Sequence[tuple[Any, np.ndarray]], rows: int
) -> tuple[np.ndarray, tuple[Term, ...]]:
    """One matrix from formulae's terms and their columns."""
    known = {_safe(factor).name: factor for factor in formula.factors}
    matrix = np.empty((rows, sum(values.shape[1] for _, values in parts)), order="F")
    terms, start = [], 0
    for term, values in parts:
        factors: Product = ()
        levels, width = None, values.shape[1]
        if term.kind != "intercept":
            factors = tuple(known[part.name] for part in term.components)
            levels = term.levels or (range(width) if width > 1 else None)
        where = slice(start, start := start + width)
        matrix[:, where] = _finite(_name(factors), values)
        labels = None if levels is None else tuple(map(str, levels))
        terms.append(Term(_name(factors), labels, where, factors))
    return matrix, tuple(terms)
