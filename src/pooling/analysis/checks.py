"""Predictive checks: features of the residuals, beside those of simulated data.

Each draw of the parameters gives residuals for the data, and for one data set simulated
from that draw. A tail probability is the share of draws in which the simulation is the
more extreme, doubled.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pooling.analysis.fitted import Fitted
from pooling.analysis.roles import times
from pooling.analysis.study import Study

REPLICATES = 1000
MOST_ROWS = 3000  # Of a larger file, whole groups are taken, evenly through it.
RARE = 0.005
_SHAPE = "This matters little for averages, and more for predictions of single rows."


@dataclass(frozen=True)
class Simulation:
    """By draw and row: an outcome, its residuals in SDs, and its expected values."""

    y: np.ndarray
    residuals: np.ndarray
    eta: np.ndarray


@dataclass(frozen=True)
class Feature:
    """`higher` and `lower` say what it means for the data to lie on that side."""

    name: str
    measure: Callable[[Simulation], np.ndarray]
    higher: str
    lower: str
    advice: str
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Checks:
    """`table` has a row a feature. `simulated` holds a few data sets, for `rows`."""

    table: pd.DataFrame
    features: tuple[Feature, ...]
    rows: np.ndarray
    simulated: np.ndarray
    replicates: int


def run_checks(fitted: Fitted, rng: np.random.Generator) -> Checks:
    study, family = fitted.study, fitted.study.model.family
    rows = _some_rows(study)
    y, known = study.y[rows], {name: v[rows] for name, v in study.known.items()}
    features = tuple(f for name in family.checks for f in _FEATURES[name](study, rows))
    lines, measured, simulated = fitted.lines(), [], []
    for draws in fitted.blocks(REPLICATES, len(rows)):
        eta, given = lines.at(draws, rows), fitted.given(draws, known)
        mean = family.mean(eta, given)
        sd = np.sqrt(np.maximum(family.variance(eta, given), 1e-300))
        replica = family.simulate(rng, eta, given)
        simulated.append(replica[:: max(1, REPLICATES // 50)])
        both = [
            Simulation(each, (each - mean) / sd, eta) for each in (y[None], replica)
        ]
        measured.append(
            [[np.broadcast_to(f.measure(s), len(eta)) for f in features] for s in both]
        )
    data, model = np.concatenate(measured, axis=2)
    tail = 2 * np.minimum((model >= data).mean(axis=1), (model <= data).mean(axis=1))
    columns = {
        "data": np.median(data, axis=1),
        "simulated_lower": np.quantile(model, 0.025, axis=1),
        "simulated_upper": np.quantile(model, 0.975, axis=1),
        "tail_probability": np.minimum(tail, 1),
        "detected": tail < RARE,
    }
    table = pd.DataFrame(columns, pd.Index([f.name for f in features], name="feature"))
    outcomes = family.inverse(np.vstack(simulated))
    return Checks(table, features, rows, outcomes, data.shape[1])


def _some_rows(study: Study) -> np.ndarray:
    index = max(study.design.groupings, key=lambda each: len(each.labels)).index
    step = -(-len(index) // MOST_ROWS)
    rows = np.flatnonzero(index % min(step, max(1, index.max() // 10)) == 0)
    return rows[:: -(-len(rows) // (2 * MOST_ROWS))]


def _standard(values: np.ndarray) -> np.ndarray:
    values = values - values.mean(axis=-1, keepdims=True)
    size = np.sqrt(np.vecdot(values, values) / values.shape[-1])[..., None]
    return values / np.where(size > 0, size, 1)


def _correlation(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.vecdot(_standard(one), _standard(other)) / one.shape[-1]


def _skewness(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    yield Feature(
        "skewness",
        lambda s: np.vecdot((z := _standard(s.residuals)) * z, z) / len(rows),
        "The residuals are skewed to the right.",
        "The residuals are skewed to the left.",
        _SHAPE,
    )


def _tails(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    yield Feature(
        "weight of the tails",
        lambda s: np.vecdot(z := _standard(s.residuals) ** 2, z) / len(rows),
        "More rows lie far from the model than it expects.",
        "Fewer rows lie far from the model than it expects, as at a floor or ceiling.",
        _SHAPE,
    )


def _variation(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    yield Feature(
        "variation about the model",
        lambda s: (s.residuals**2).mean(axis=-1),
        "The rows vary more than this family allows.",
        "The rows vary less than this family expects.",
        "Intervals for single rows have the wrong width.",
    )


def _zeros(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    yield Feature(
        "share of zeros",
        lambda s: (s.y == 0).mean(axis=-1),
        "There are more zeros than the model expects.",
        "There are fewer zeros than the model expects.",
        "Zeros may arise in a way of their own, which needs a hurdle model in Bambi.",
    )


def _calibration(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    yield Feature(
        "bend in the residuals",
        lambda s: _correlation(s.residuals, _standard(s.eta) ** 2),
        "The outcome is higher than the model expects at its extremes.",
        "The outcome is lower than the model expects at its extremes.",
        "A curve or an interaction may be missing.",
    )


def _spread(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    advice = (
        "The model gives all rows one spread, so an interval may be too narrow or too "
        "wide. A formula for sigma, in Bambi, can let it change."
    )

    def along(
        name: str, values: np.ndarray | None, columns: tuple[str, ...]
    ) -> Feature:
        return Feature(
            f"spread against {name}",
            lambda s: _correlation(
                abs(s.residuals), s.eta if values is None else values
            ),
            f"The residual spread grows with {name}.",
            f"The residual spread shrinks with {name}.",
            advice,
            columns,
        )

    yield along("the expected outcome", None, ())
    for term in study.design.terms:
        if len(term.factors) == 1:
            values = study.design.common[rows, term.where]
            for name, column in zip(
                term.labelled(term.name)[:4], values.T, strict=False
            ):
                yield along(name, column, tuple(term.columns))


def _group_spreads(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    for grouping in study.design.groupings:
        index = np.unique(grouping.index[rows], return_inverse=True)[1]
        shares = np.bincount(index)[index] ** -0.5
        summed = sparse.csc_array((shares, (np.arange(len(rows)), index)))

        def unevenness(s: Simulation, summed: sparse.csc_array = summed) -> np.ndarray:
            return ((_standard(abs(s.residuals)) @ summed) ** 2).mean(axis=-1)

        if index.max() + 1 < len(rows):
            yield Feature(
                f"differences in spread by {grouping.name}",
                unevenness,
                f"The residual spread differs from one {grouping.name} to another.",
                f"The residual spread is oddly alike in every {grouping.name}.",
                "A single group's intervals may be too narrow or too wide.",
                grouping.by,
            )


def _time(study: Study, rows: np.ndarray) -> Iterator[Feature]:
    for name, grouping in times(study).items():
        index, when = grouping.index[rows], study.values(name)[rows]
        order = np.lexsort((when, index))
        follows = (np.diff(index[order]) == 0) & (np.diff(when[order]) > 0)
        before, after = order[:-1][follows], order[1:][follows]

        def lagged(
            s: Simulation, before: np.ndarray = before, after: np.ndarray = after
        ) -> np.ndarray:
            return _correlation(s.residuals[:, before], s.residuals[:, after])

        if len(before) > 2:
            yield Feature(
                f"correlation along {name}",
                lagged,
                f"Within a group, neighbouring residuals in {name} are alike.",
                f"Within a group, neighbouring residuals in {name} alternate.",
                "A group's course is not a straight line plus independent noise, so "
                "its own intervals and its forecasts are too sure.",
                (name,),
            )


_FEATURES = {
    "skewness": _skewness,
    "tails": _tails,
    "variation": _variation,
    "zeros": _zeros,
    "calibration": _calibration,
    "spread": _spread,
    "group spreads": _group_spreads,
    "time": _time,
}
