"""Simulated studies with a known answer, for benchmarks/audit.py and the tests.

Each design draws its sizes, effects and idle columns at random. It gives the linear
predictor, so that the same designs serve a normal and a yes-or-no outcome. Effects are
in units of the noise; the normal outcome is then put in arbitrary units.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

type Random = np.random.Generator


@dataclass
class Study:
    """`truth` is what the coefficient called `parameter` would be taken to mean."""

    data: pd.DataFrame
    options: dict[str, Any]
    parameter: str
    truth: float


@dataclass
class Plan:
    """A study before its noise. `spoil` changes the finished table in place."""

    columns: dict[str, Any]
    mean: np.ndarray
    options: dict[str, Any]
    parameter: str
    truth: float
    keep: Callable[[np.ndarray], np.ndarray] | None = None
    spoil: Callable[[pd.DataFrame], None] | None = None
    widen: np.ndarray | float = 1.0


@dataclass(frozen=True)
class Design:
    """If `settled`, the data settle the model. If `clean`, nothing at all is amiss."""

    plan: Callable[[Random], Plan]
    settled: bool = False
    clean: bool = False
    binary: bool = field(default=False, kw_only=True)


def effect(rng: Random, low: float, high: float) -> float:
    return rng.choice([-1, 1]) * rng.uniform(low, high)


def uneven(rng: Random, groups: tuple[int, int], rows: tuple[int, int]) -> np.ndarray:
    count, typical = rng.integers(*groups), rng.integers(*rows)
    return np.repeat(
        np.arange(count), 1 + rng.poisson(typical * rng.gamma(4, 0.25, count))
    )


def offsets(rng: Random, g: np.ndarray, low: float, high: float) -> np.ndarray:
    return rng.normal(0, rng.uniform(low, high), g.max() + 1)[g]


def lines(rng: Random, g: np.ndarray, x: np.ndarray, slopes: float) -> np.ndarray:
    """Each group's own line, with intercept and slope correlated."""
    first, second = rng.normal(size=(2, g.max() + 1))
    rho = rng.uniform(-0.7, 0.7)
    slope = slopes * (rho * first + np.sqrt(1 - rho**2) * second)
    return rng.uniform(0.3, 1.2) * first[g] + slope[g] * x


def arms(rng: Random, g: np.ndarray) -> np.ndarray:
    return rng.permutation(np.arange(g.max() + 1) % 2)[g]


def words(treated: np.ndarray) -> np.ndarray:
    return np.array(["control", "drug"])[treated]


def named(*predictors: str, groups: tuple[str, ...] = ("g",)) -> dict[str, Any]:
    return {"outcome": "y", "predictors": list(predictors), "groups": list(groups)}


def visits(rng: Random) -> tuple[np.ndarray, np.ndarray]:
    people, weeks = rng.integers(40, 140), rng.integers(4, 8)
    return np.repeat(np.arange(people), weeks), np.tile(np.arange(weeks), people)


def common_slope(rng: Random) -> Plan:
    g, b = uneven(rng, (12, 60), (6, 25)), effect(rng, 0, 0.8)
    x = rng.normal(size=len(g))
    mean = b * x + offsets(rng, g, 0.2, 1.2)
    return Plan({"g": g, "x": 50 + 10 * x}, mean, named("x"), "x", b / 10)


def varying_slopes(rng: Random) -> Plan:
    g, b = uneven(rng, (12, 50), (10, 30)), effect(rng, 0, 0.8)
    age, treated = rng.uniform(-1.7, 1.7, len(g)), rng.integers(2, size=len(g))
    mean = b * treated + 0.3 * age + lines(rng, g, treated, rng.uniform(0.2, 0.9))
    columns = {"g": g, "age": 40 + 12 * age, "arm": words(treated)}
    return Plan(columns, mean, named("age", "arm"), "arm[drug]", b)


def cluster_trial(rng: Random) -> Plan:
    g, b = uneven(rng, (14, 50), (8, 25)), effect(rng, 0, 0.8)
    treated, x = arms(rng, g), rng.normal(size=len(g))
    mean = b * treated + 0.5 * x + lines(rng, g, x, rng.uniform(0, 0.3))
    columns = {"g": g, "arm": words(treated), "x": x}
    return Plan(columns, mean, named("arm", "x"), "arm[drug]", b)


def two_rows(rng: Random) -> Plan:
    people, b = rng.integers(25, 150), effect(rng, 0, 1)
    g, after = np.repeat(np.arange(people), 2), np.tile([0, 1], people)
    mean = b * after + offsets(rng, g, 0.5, 2)
    return Plan({"g": g, "time": after}, mean, named("time"), "time", b)


def crossed(rng: Random, groups: tuple[str, ...] = ("g", "item")) -> Plan:
    people, items, b = rng.integers(15, 35), rng.integers(12, 28), effect(rng, 0, 0.6)
    g, item = np.repeat(np.arange(people), items), np.tile(np.arange(items), people)
    treated = arms(rng, item)
    mean = b * treated + offsets(rng, item, 0.2, 0.8)
    mean += lines(rng, g, treated, rng.uniform(0, 0.3))
    columns = {"g": g, "item": item, "arm": words(treated)}
    return Plan(columns, mean, named("arm", groups=groups), "arm[drug]", b)


def dropout(rng: Random) -> Plan:
    (g, week), b = visits(rng), effect(rng, 0, 0.4)
    mean = b * week + lines(rng, g, week, rng.uniform(0.15, 0.5))
    steepness, weeks = rng.uniform(1, 2.5), week.max() + 1

    def keep(y: np.ndarray) -> np.ndarray:
        """People leave after a high score, which was recorded."""
        high = ((y - y.mean()) / y.std()).reshape(-1, weeks)
        leaves = rng.logistic(size=high.shape) < steepness * high - 2
        return (leaves.cumsum(axis=1) - leaves == 0).ravel()

    return Plan({"g": g, "week": week}, mean, named("week"), "week", b, keep=keep)


def skewed(rng: Random) -> Plan:
    """A skewed predictor, and a spread that differs by group: misfits, but harmless."""
    g, b = uneven(rng, (20, 60), (10, 30)), effect(rng, 0, 0.5)
    x = rng.lognormal(0, rng.uniform(0.3, 0.8), len(g))
    mean = b * x + offsets(rng, g, 0.3, 1)
    widen = np.exp(offsets(rng, g, 0.1, 0.3))
    return Plan({"g": g, "x": x}, mean, named("x"), "x", b, widen=widen)


def omitted_slope(rng: Random) -> Plan:
    plan = varying_slopes(rng)
    plan.options = {"formula": "y ~ age + arm + (1|g)"}
    return plan


def unused_grouping(rng: Random) -> Plan:
    school, b = uneven(rng, (10, 30), (2, 6)), effect(rng, 0, 0.8)
    g = np.repeat(np.arange(len(school)), rng.integers(4, 12, len(school)))
    school = school[g]
    treated = arms(rng, school)
    mean = b * treated + offsets(rng, school, 0.2, 0.9) + offsets(rng, g, 0.1, 0.5)
    columns = {"g": g, "school": school, "arm": words(treated)}
    return Plan(columns, mean, named("arm"), "arm[drug]", b)


def repeated_ids(rng: Random) -> Plan:
    """Classes are numbered afresh in each school, and treated by class."""
    schools, classes, b = rng.integers(10, 25), rng.integers(3, 6), effect(rng, 0, 0.8)
    cell = np.repeat(np.arange(schools * classes), rng.integers(5, 14))
    g, x = cell // classes, offsets(rng, cell, 1, 1)
    mean = b * x + offsets(rng, g, 0.2, 0.8) + offsets(rng, cell, 0.3, 0.9)
    columns = {"g": g, "class": cell % classes + 1, "x": x}
    return Plan(columns, mean, {"formula": "y ~ x + (1|g)"}, "x", b)


def within_between(rng: Random) -> Plan:
    g, within = uneven(rng, (25, 90), (4, 14)), effect(rng, 0, 0.7)
    level, own = offsets(rng, g, 0.6, 1.5), rng.normal(size=len(g))
    mean = within * own + (within + effect(rng, 0.2, 1.5)) * level
    mean += offsets(rng, g, 0.3, 1)
    return Plan({"g": g, "x": level + own}, mean, named("x"), "x", within)


def time_by_arm(rng: Random, low: float = 0.1, high: float = 0.6) -> Plan:
    """The slope on time is taken for the controls', as it is said to hold in both."""
    (g, week), b = visits(rng), effect(rng, 0, 0.3)
    treated = arms(rng, g)
    mean = (b + effect(rng, low, high) * treated) * week
    mean += lines(rng, g, week, rng.uniform(0.05, 0.3))
    columns = {"g": g, "week": week, "arm": words(treated)}
    return Plan(columns, mean, named("week", "arm"), "week", b)


def codes(rng: Random) -> Plan:
    """The slope is taken for the step from code 1 to code 2."""
    g, steps = uneven(rng, (15, 50), (8, 25)), rng.normal(0, 0.8, rng.integers(3, 7))
    code = rng.integers(len(steps), size=len(g))
    mean = steps[code] + offsets(rng, g, 0.2, 1)
    truth = steps[1] - steps[0]
    return Plan({"g": g, "kind": code + 1}, mean, named("kind"), "kind", truth)


def curve(rng: Random) -> Plan:
    """The slope is taken for the average slope. The predictor may be skewed."""
    g, b = uneven(rng, (15, 50), (8, 25)), effect(rng, 0, 0.8)
    shape = rng.uniform(3, 30)
    x = (rng.gamma(shape, size=len(g)) - shape) / np.sqrt(shape)
    mean = b * x + effect(rng, 0.1, 0.6) * x**2 + offsets(rng, g, 0.2, 1)
    return Plan({"g": g, "x": 20 + 4 * x}, mean, named("x"), "x", b / 4)


def wild_values(rng: Random) -> Plan:
    """A few ages are codes, or a few outcomes have a slipped decimal point."""
    g, b = uneven(rng, (12, 50), (6, 20)), effect(rng, 0.1, 0.8)
    x = rng.uniform(-1.7, 1.7, len(g))
    mean = b * x + offsets(rng, g, 0.2, 1.2)
    rows, code = rng.choice(len(g), rng.integers(1, 6)), rng.choice([999, -1, -99, 0])

    def spoil(data: pd.DataFrame) -> None:
        if code or data["y"].dtype != float:
            data.loc[rows, "age"] = code or 999
        else:
            data.loc[rows, "y"] *= 10

    columns = {"g": g, "age": 50 + 12 * x}
    return Plan(columns, mean, named("age"), "age", b / 12, spoil=spoil)


def strong_prior(rng: Random) -> Plan:
    """The user's prior is far too narrow."""
    from scipy import stats

    plan = cluster_trial(rng)
    plan.options["priors"] = {"arm": stats.norm(0, rng.uniform(0.02, 0.2))}
    return plan


def separation(rng: Random) -> Plan:
    """So steep that a yes-or-no outcome is all but separated."""
    g, b = uneven(rng, (10, 25), (5, 12)), effect(rng, 8, 40)
    x = rng.normal(size=len(g))
    return Plan({"g": g, "x": x}, b * x + offsets(rng, g, 0.2, 1), named("x"), "x", b)


DESIGNS = {
    "common slope": Design(common_slope, True, True),
    "varying slopes": Design(varying_slopes, True, True, binary=True),
    "cluster trial": Design(cluster_trial, True, True, binary=True),
    "two rows a person": Design(two_rows, True, True),
    "crossed items": Design(crossed, True, True),
    "parallel arms": Design(lambda rng: time_by_arm(rng, 0, 0), True, True),
    "informative dropout": Design(dropout, True),
    "harmless misfits": Design(skewed, True),
    "omitted slope": Design(omitted_slope),
    "unused schools": Design(unused_grouping, binary=True),
    "unused items": Design(lambda rng: crossed(rng, ("g",))),
    "repeated ids": Design(repeated_ids),
    "within and between": Design(within_between, binary=True),
    "time by treatment": Design(time_by_arm),
    "codes": Design(codes),
    "curve": Design(curve),
    "wild values": Design(wild_values, binary=True),
    "narrow prior": Design(strong_prior),
    "separation": Design(separation, binary=True),
}


def simulate(name: str, rng: Random, *, binary: bool = False) -> Study:
    plan = DESIGNS[name].plan(rng)
    rows, g = len(plan.mean), plan.columns["g"]
    if binary:
        unit, y = 1.0, np.where(rng.logistic(size=rows) < plan.mean, "yes", "no")
    else:
        unit = 10 ** rng.uniform(-1, 2)
        y = unit * (rng.uniform(5, 20) + rng.normal(plan.mean, plan.widen))
    data = pd.DataFrame({"y": y, **plan.columns})
    idle = {
        "region": rng.integers(rng.integers(3, 12), size=g.max() + 1)[g],
        "batch": rng.integers(rng.integers(2, 30), size=rows),
        "sex": rng.choice(["f", "m"], rows),
        "noise": rng.normal(size=rows),
        "row": np.arange(rows),
        "band": y if binary else pd.qcut(y, 6, labels=list("ABCDEF")).astype(str),
    }
    for column in rng.permutation(list(idle))[: rng.integers(0, 5)]:
        data[str(column)] = idle[column]
    if plan.spoil:
        plan.spoil(data)
    if plan.keep:
        data = data[plan.keep(plan.mean if binary else y)]
    if "priors" in plan.options:
        [(term, prior)] = plan.options["priors"].items()
        plan.options["priors"] = {term: prior.dist(0, unit * prior.std())}
    data = data.sample(frac=1, random_state=rng).reset_index(drop=True)
    return Study(data, plan.options, plan.parameter, unit * plan.truth)
