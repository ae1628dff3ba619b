"""A row for each group: its expected outcome, its departure and its own line."""

import numpy as np
import pandas as pd
from scipy import sparse

from pooling.analysis.fitted import Fitted, summarise
from pooling.analysis.study import Study
from pooling.analysis.unpooled import unpooled
from pooling.design import GroupDraws, Grouping

MOST_DRAWS = 1000
# Draws times rows, for the groups' expected outcomes, unless that leaves too few draws.
_MOST_NUMBERS = 100_000_000
_FEWEST_DRAWS = 400


def group_table(fitted: Fitted) -> pd.DataFrame:
    """docs/report.md describes the columns."""
    study, parts = fitted.study, []
    averagers = [_averager(each) for each in study.design.groupings]
    expected = _expected(fitted, averagers)
    # With an exposure, the outcome is a rate: all the events over all the exposure.
    exposure = study.known.get("exposure", np.ones(len(study.y)))
    for k, grouping in enumerate(study.design.groupings):
        average, found = averagers[k], fitted.draws.groupings[k]
        weight = exposure * study.known.get("trials", 1)
        counted = study.observed * study.known.get("trials", 1)
        columns = {
            "rows": np.bincount(grouping.index),
            "outcome_mean": (average @ counted) / (average @ weight),
            **_lines(fitted, k),
            **_prefixed("expected", summarise(expected.pop(0) / (average @ weight))),
            **_departures(found, average @ grouping.columns),
            "grouping": grouping.name,
        }
        parts.append(pd.DataFrame(columns, pd.Index(grouping.labels, name="group")))
    return pd.concat(parts)


def line_labels(study: Study, grouping: Grouping) -> list[list[str]]:
    """For each varying column, what its columns in the table start with.

    The slope on the first predictor named is plain `slope`. Where several terms vary,
    each also stands under its own name.
    """
    slopes = [term for term in grouping.terms if term.factors]
    first = set(study.request.predictors[:1])
    labels = []
    for term in grouping.terms:
        if not term.factors:
            labels.append(["intercept"])
            continue
        own = [f"slope({name})" for name in term.labelled(term.name)]
        plain = term.labelled("slope")
        alone = len(slopes) == 1 and (not first or term.columns == first)
        for named, short in zip(own, plain, strict=True):
            both = [named, short] if term.columns == first else [named]
            labels.append([short] if alone else both)
    return labels


def _averager(grouping: Grouping) -> sparse.csr_array:
    index = grouping.index
    shares = 1 / np.bincount(index)[index]
    return sparse.csr_array((shares, (index, np.arange(len(index)))))


def _prefixed(prefix: str, table: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}_{name}": values for name, values in table.items()}


def _expected(fitted: Fitted, averagers: list[sparse.csr_array]) -> list[np.ndarray]:
    """For each grouping, by draw and group: the mean of its rows' expected outcomes."""
    study, lines, rows = fitted.study, fitted.lines(), len(fitted.study.y)
    most = int(np.clip(_MOST_NUMBERS // rows, _FEWEST_DRAWS, MOST_DRAWS))
    parts: list[list[np.ndarray]] = [[] for _ in averagers]
    for draws in fitted.blocks(most, rows):
        given = fitted.given(draws, study.known)
        means = study.model.family.expected(lines.at(draws), given)
        means *= study.known.get("trials", 1)
        for part, average in zip(parts, averagers, strict=True):
            part.append((average @ means.T).T)
    return [np.vstack(part) for part in parts]


def _lines(fitted: Fitted, k: int) -> dict[str, np.ndarray]:
    """Each varying coefficient: the common term, if any, plus the group's offset."""
    design, draws = fitted.study.design, fitted.draws
    grouping = design.groupings[k]
    columns: dict[str, np.ndarray] = {}
    alone, errors = unpooled(fitted, k)
    labels = line_labels(fitted.study, grouping)
    for j, name in enumerate(grouping.names):
        own = draws.groupings[k].effects[j]
        if name in design.names:
            own = own + draws.common[:, [design.names.index(name)]]
        table = summarise(own) | {"unpooled": alone[:, j], "unpooled_se": errors[:, j]}
        for label in labels[j]:
            columns |= _prefixed(label, table)
    return columns


def _departures(found: GroupDraws, means: np.ndarray) -> dict[str, np.ndarray]:
    """What a group's effects add over its rows, and its rank by that: 1 is highest."""
    step = -(-len(found.sds) // MOST_DRAWS)
    added = np.einsum("kdg,gk->dg", found.effects[:, ::step], means)
    ranks = np.empty(added.shape, np.int32)
    for draw, values in zip(ranks, added, strict=True):
        draw[values.argsort()] = np.arange(len(values), 0, -1)
    rank = summarise(ranks)
    return _prefixed("departure", summarise(added)) | {
        "rank_mean": rank["mean"],
        "rank_lower": np.floor(rank["lower"]).astype(int),
        "rank_upper": np.ceil(rank["upper"]).astype(int),
    }
