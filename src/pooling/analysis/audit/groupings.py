"""A grouping that the model lacks: an unused column, or one within another.

An unused column may be no grouping at all, but a predictor or something derived from
the outcome. So it is never adopted unasked, and counts only if it widens an interval.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from pooling.analysis.audit.rival import Rival, asking_for, more_varying
from pooling.analysis.default_model import has_spare_rows
from pooling.analysis.engines.screen import Screened
from pooling.analysis.study import Study
from pooling.analysis.table import with_group
from pooling.design import INTERCEPT, Product, Varying, groups_varying, is_nested

KIND = "grouping"
LEVEL = 0.03
FEWEST_GROUPS = 5
MOST_RIVALS = 8
MOST_SLOPES = 2
_WORTH_FITTING = 0.05
_PLAINLY = 0.005


def rivals(base: Screened) -> Iterator[Rival]:
    study, found = base.study, []
    for by, index in _candidates(study):
        chance, terms = _clustering(base, index)
        if chance < _WORTH_FITTING and not _is_a_predictor(base, by, index):
            found.append((chance, Varying(by, terms)))
    for _, varying in sorted(found, key=lambda each: each[0])[:MOST_RIVALS]:
        formula, test = more_varying(study, varying)
        request = asking_for(study, formula)
        name, *inner = varying.by
        if study.request.formula is None and not inner:
            request = study.request.adding("groups", name)
        which = f"each {inner[0]} within a {name}" if inner else name
        yield Rival(
            varying.by,
            f"With {which} as a further grouping",
            f"Rows that share {' and '.join(varying.by)} are alike, and the model "
            "takes them to be independent.",
            request,
            partial(
                Study.of, with_group(study.records, *varying.by), study.request, formula
            ),
            test,
            changes=("widens",),
            is_misfit=False,
        )


def _candidates(study: Study) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """Each way of grouping the rows that the file offers and the model lacks."""
    used = {each.by: each.index for each in study.design.groupings}
    unused = {
        (str(name),): _codes(column.cat.codes.to_numpy())
        for name, column in sorted(study.records.others.items(), key=_names_first)
        if "`" not in str(name)
    }
    unused = {by: i for by, i in unused.items() if not _is_band_of(study.y, i)}
    # A category within a group, as for a variety sown on one plot of each block.
    varying = {c for g in study.design.groupings for t in g.terms for c in t.columns}
    categories = {
        (name,): _codes(study.values(name))
        for name in study.model.formula.predictors
        if not study.is_number(name) and name not in varying
        if study.values(name).max() >= FEWEST_GROUPS
    }
    pairs = [
        *combinations(used.items(), 2),
        *((a, b) for a in used.items() for b in (unused | categories).items()),
    ]
    # Ids may be repeated from one parent to the next, as classes 1 to 4 in each school.
    combined = (
        (tuple(dict.fromkeys(a + b)), cells)
        for (a, i), (b, j) in pairs
        if _divides(cells := _codes(i * (j.max() + 1) + j), i)
    )
    seen = list(used.values())
    for by, index in (*unused.items(), *combined):
        size = index.max() + 1
        repeats = any(
            each.max() + 1 == size and is_nested(index, each) for each in seen
        )
        if FEWEST_GROUPS <= size <= 0.75 * len(index) and not repeats:
            seen.append(index)
            yield by, index


def _divides(cells: np.ndarray, index: np.ndarray) -> bool:
    """Whether the cells really divide the groups, and do not just shed a few rows."""
    largest = np.zeros(index.max() + 1, int)
    np.maximum.at(largest, index, np.bincount(cells)[cells])
    return bool(largest.sum() < 0.85 * len(index))


def _names_first(item: tuple[object, pd.Series]) -> tuple[bool, str]:
    """Of two columns with the same groups, an id is a better name than a measure."""
    levels = item[1].cat.categories[:20]
    return any("." in level for level in levels), str(item[0])


def _codes(values: np.ndarray) -> np.ndarray:
    return pd.factorize(values)[0]


def _is_band_of(y: np.ndarray, index: np.ndarray) -> bool:
    """Whether the groups cut the outcome into ranges that do not overlap."""
    ranges = pd.Series(y).groupby(index).agg(["min", "max"]).sort_values(["min", "max"])
    return bool((ranges["max"].to_numpy()[:-1] <= ranges["min"].to_numpy()[1:]).all())


def _is_a_predictor(base: Screened, by: tuple[str, ...], index: np.ndarray) -> bool:
    """Whether an unused inner column acts alike in every group. Mere ids would not."""
    others = base.study.records.others
    if len(by) == 1 or by[-1] not in others:
        return False
    means = np.bincount(index, base.working.y - base.fitted) / np.bincount(index)
    values = np.empty(len(means), int)
    values[index] = _codes(others[by[-1]].cat.codes.to_numpy())
    return _anova(means, values) < _PLAINLY


def _clustering(base: Screened, index: np.ndarray) -> tuple[float, tuple[Product, ...]]:
    """A rough chance that the residuals ignore these groups, and the terms to try.

    It spares the audit most fits. Residuals about the groups' own lines show a crossed
    grouping best, and those about the common line show one that holds the others.
    """
    study, working = base.study, base.working
    design = study.design
    about = np.stack([base.fitted, design.offset + design.common @ base.mean])
    residuals = (working.y - about) / (1 if working.se is None else working.se)
    chances: dict[Product, float] = {
        INTERCEPT: min(_anova(r, index) for r in residuals)
    }
    for term in design.terms:
        values = design.common[:, term.where]
        if len(term.factors) == term.width == 1 and groups_varying(index, values) > 1:
            means = np.bincount(index, values[:, 0]) / np.bincount(index)
            scores = residuals * (values[:, 0] - means[index])
            chances[term.factors] = min(_anova(score, index) for score in scores)
    slopes = sorted(filter(None, chances), key=chances.__getitem__)[:MOST_SLOPES]
    slopes = [term for term in slopes if chances[term] < _WORTH_FITTING / 5]
    while slopes and not has_spare_rows(index, 1 + len(slopes)):
        slopes.pop()
    terms = (INTERCEPT, *slopes)
    return min(chances[term] for term in terms), terms


def _anova(values: np.ndarray, index: np.ndarray) -> float:
    sizes, values = np.bincount(index), values - values.mean()
    between = (np.bincount(index, values) ** 2 / sizes).sum()
    within = max(values @ values - between, 1e-300)
    top, bottom = len(sizes) - 1, len(index) - len(sizes)
    return float(special.fdtrc(top, bottom, between / top / (within / bottom)))
