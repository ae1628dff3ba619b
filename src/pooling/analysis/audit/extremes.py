"""The file without a few values that stand apart: 999, -1, a slipped decimal point."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from pooling.analysis.audit.rival import Rival, Test
from pooling.analysis.engines.screen import Screened
from pooling.analysis.study import Study
from pooling.analysis.table import without
from pooling.analysis.words import joined

KIND = "extremes"
LEVEL = 0.002
FEW = 0.05  # Of the rows, unless they share one or two values, as codes do.
FEW_IF_CODES = 0.25
MOST_VALUES = 10
GAP = 1.5  # Between them and the rest, in SDs of the rest.
PLAIN_GAP = 10  # So far that it is worth a word, whatever the fit.
_MOST_NAMED = 6


def rivals(base: Screened) -> Iterator[Rival]:
    study, formula = base.study, base.study.model.formula
    for column in formula.predictors:
        if study.is_number(column) and not _is_transformed(study, column):
            odd, gap = _apart(study.values(column))
            if odd.any():
                yield _without(study, column, odd, partial(_moves, column), gap)
    if not formula.outcome.function and study.model.family.kind != "ordered":
        yield from _outcome(base)


def _outcome(base: Screened) -> Iterator[Rival]:
    """Values that stand apart from the others, or from what the model expects."""
    study, family = base.study, base.study.model.family
    column = study.model.formula.outcome.columns[0]
    if family.kind == "two values" or family.column:
        return
    odd, gap = _apart(study.y)
    if family.kind == "counts" or not family.is_normal:
        # Such tails are long by design, so only a value far beyond them is suspect.
        odd &= gap > 2 * PLAIN_GAP
        chance = 0.0
    else:
        residuals = study.y - base.fitted
        if gap < PLAIN_GAP:
            odd = _apart(residuals)[0]
        if odd.any():
            rest = residuals[~odd]
            size = np.abs(residuals[odd] - rest.mean()).max() / rest.std()
            chance = 2 * len(odd) * special.stdtr(len(rest) / 2, -size)
    if odd.any():
        yield _without(study, column, odd, lambda base, found: chance, gap)


def _is_transformed(study: Study, column: str) -> bool:
    """A logarithm or a root may draw in what looks far out in the file."""
    factors = [f for f in study.model.formula.factors if column in f.columns]
    return all("log" in factor.code or "sqrt" in factor.code for factor in factors)


def _apart(values: np.ndarray) -> tuple[np.ndarray, float]:
    """Which values lie beyond a wide gap at either end, and the widest such gap."""
    distinct, counts = np.unique(values, return_counts=True)
    odd, widest = np.zeros(len(values), bool), 0.0
    for side in (1, -1):
        ends, many = (side * distinct)[::side], counts[::side]
        best, edge = GAP, np.inf
        for taken in range(1, min(MOST_VALUES, len(distinct) - 3) + 1):
            rows = many[-taken:].sum()
            share = FEW_IF_CODES if taken <= 2 and rows > 2 * taken else FEW
            if rows > max(1, share * len(values)):
                break
            rest = side * values[~odd & (side * values < ends[-taken])]
            gap = (ends[-taken] - ends[-taken - 1]) / _spread(rest)
            # Take the innermost gap that is plain, so that 99 goes along with 999.
            if gap > min(best, PLAIN_GAP):
                best, edge = gap, ends[-taken]
                widest = max(widest, gap)
        odd |= side * values >= edge
    return odd, widest


def _spread(values: np.ndarray) -> float:
    """An SD that wild values at the other end do not inflate.

    Where the values come in wide steps, as doses do, a gap must outdo those too.
    """
    low, high = np.quantile(values, [0.05, 0.95])
    steps = np.diff(np.unique(values[(low <= values) & (values <= high)]))
    sd = (high - low) / 3.29 or values.std() or np.inf
    return float(max(sd, 2 * steps.max(initial=0)))


def _moves(column: str, base: Screened, found: Screened) -> float:
    """Hausman's test: without those rows, a slope moves more than chance allows."""
    ours, theirs = base.estimates(), found.estimates()
    names = [
        name
        for term in base.study.design.terms
        if column in term.columns
        for name in term.labelled(term.name)
        if name in theirs.index
    ]
    ours, theirs = ours.loc[names], theirs.loc[names]
    # The two fits estimate the noise apart, so their variances are not exactly nested.
    variance = np.maximum(theirs["sd"] ** 2 - ours["sd"] ** 2, theirs["sd"] ** 2 / 10)
    size = ((theirs["mean"] - ours["mean"]).abs() / np.sqrt(variance)).max()
    return float(2 * len(names) * special.ndtr(-size))


def _without(
    study: Study, column: str, odd: np.ndarray, test: Test, gap: float
) -> Rival:
    records, values = study.records, study.values(column)
    # The option leaves rows out by their value, so the rival does too.
    texts = [repr(float(v)).removesuffix(".0") for v in np.unique(values[odd])]
    odd = np.isin(values, values[odd])
    places = [
        f"{value:g} in {records.line_word} {line}"
        for value, line in zip(
            values[odd][:_MOST_NAMED], records.lines[odd], strict=False
        )
    ]
    places += [f"{odd.sum() - _MOST_NAMED:,} more"] * int(odd.sum() > _MOST_NAMED)
    doubt = (
        f"{column} has {joined(places)}, far from the rest. Such a value may be a "
        "slip, or a code for no answer."
    )
    lone_negatives = values[odd].max() < 0 < values[~odd].min()
    rest = without(records, pd.Series(odd))
    return Rival(
        (column,),
        f"Without {joined(texts)} in {column}",
        doubt,
        study.request.adding("missing", *(f"{column}={text}" for text in texts)),
        partial(Study.of, rest, study.request, study.model.formula),
        # An implausible value needs no test: only the user can vouch for it.
        (lambda base, found: 0.0) if gap > 2 * PLAIN_GAP or lone_negatives else test,
        changes=("moves", "widens", "narrows"),
        refit=True,
    )
