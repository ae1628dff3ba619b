"""Each fault stops the report, and the way on that it offers gives the truth."""

import re

import numpy as np
import pandas as pd
import pytest

import pooling
from pooling.analysis import Request, prepare
from pooling.analysis.roles import times

PEOPLE, ROWS = 60, 8
G, WEEK = np.repeat(np.arange(PEOPLE), ROWS), np.tile(np.arange(ROWS), PEOPLE)
ARM = np.array(["control", "drug"])[G % 2]
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]


def columns(*predictors):
    return {"outcome": "y", "predictors": predictors, "groups": "g"}


def table(rng, mean, **more):
    y = rng.normal(20 + mean + rng.normal(0, 0.7, PEOPLE)[G])
    return pd.DataFrame({"y": y, "g": G, **more})


def omitted_slope(rng):
    x = rng.normal(size=len(G))
    data = table(rng, rng.normal(0.5, 0.8, PEOPLE)[G] * x, x=x)
    return data, {"formula": "y ~ x + (1|g)"}, "slope", {"x": 0.5}


def unused_schools(rng):
    school = G // 3
    data = table(rng, rng.normal(0, 2, 20)[school], x=school % 2, school=school)
    return data, columns("x"), "grouping", {"x": 0}


def unused_item_slopes(rng):
    x = (G + WEEK) % 2 - 0.5
    data = table(rng, np.linspace(-2, 2, ROWS)[WEEK] * x, x=x, item=WEEK)
    return data, columns("x"), "grouping", {"x": 0}


def repeated_ids(rng):
    cell = G // 2
    x = rng.normal(size=30)[cell]
    data = table(rng, rng.normal(0, 2, 30)[cell], x=x, room=cell % 3).assign(
        g=cell // 3
    )
    return data, {"formula": "y ~ x + (1|g)"}, "grouping", {"x": 0}


def within_between(rng):
    level, own = rng.normal(size=PEOPLE)[G], rng.normal(size=len(G))
    own -= pd.Series(own).groupby(G).transform("mean")
    data = table(rng, level - 0.5 * own, x=level + own)
    return data, columns("x"), "within", {"within(x, g)": -0.5, "between(x, g)": 1}


def time_by_arm(rng):
    data = table(rng, -0.5 * WEEK * (ARM == "drug"), week=WEEK, arm=ARM)
    return data, columns("week", "arm"), "interaction", {"week:arm[drug]": -0.5}


def codes(rng):
    diet = 1 + G % 3
    data = table(rng, np.array([0, 0, 3, 1])[diet], diet=diet)
    return data, columns("diet"), "codes", {"diet[2]": 3, "diet[3]": 1}


def curve(rng):
    x = rng.uniform(0, 4, len(G))
    return table(rng, (x - 2) ** 2, x=x), columns("x"), "curve", {"I(x ** 2)": 1}


def wild(*values):
    def design(rng):
        age = rng.uniform(30, 70, len(G)).round()
        data = table(rng, 0.2 * age, age=age)
        data.loc[[5, 90, 300], "age"] = np.resize(values, 3)
        return data, columns("age"), "extremes", {"age": 0.2}

    design.__name__ = f"ages of {values}"
    return design


def slipped_point(rng):
    x = rng.normal(size=len(G))
    data = table(rng, x, x=x)
    data.loc[78, "y"] *= 10
    return data, columns("x"), "extremes", {"x": 1}


FAULTS = [
    *(omitted_slope, unused_schools, unused_item_slopes, repeated_ids, within_between),
    *(
        time_by_arm,
        codes,
        curve,
        wild(999),
        wild(99, 998, 9999),
        wild(-1),
        slipped_point,
    ),
]


def stops(result, kind):
    return [f for f in result.findings if f.level == "stop" and f.kind == kind]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_and_both_ways_on_work(fault, seed):
    data, options, kind, truth = fault(np.random.default_rng(seed))
    finding, *_ = stops(pooling.analyse(data, **options), kind)
    kept, mended = (
        pooling.analyse(data, **choice.request.options()) for choice in finding.choices
    )
    assert [f.level for f in kept.findings if f.key == finding.key] == ["caution"]
    assert "chose to keep" in next(f.text for f in kept.findings if f.accepted)
    assert finding.key not in [f.key for f in mended.findings]
    for name, value in truth.items():
        row = mended.estimates.loc[name]
        assert abs(row["mean"] - value) < 4 * row["sd"]


def test_wild_values_are_named_by_their_line(tmp_path):
    data, options, *_ = wild(999)(np.random.default_rng(0))
    data.to_csv(tmp_path / "ages.csv", index=False)
    [finding] = stops(pooling.analyse(tmp_path / "ages.csv", **options), "extremes")
    assert "999 in line 7, 999 in line 92 and 999 in line 302" in finding.summary
    assert "--missing age=999 --out report-extremes" in finding.text


def test_an_interaction_and_a_curve_are_told_as_slopes():
    rng = np.random.default_rng(0)
    data = table(rng, 50 * WEEK * (1 + G % 2), week=2000 + WEEK, arm=ARM)
    [finding] = stops(pooling.analyse(data, **columns("week", "arm")), "interaction")
    slopes = re.findall(r"([\d.]+) where arm is (\w+)", finding.summary)
    found = {arm: float(slope) for slope, arm in slopes}
    assert found == pytest.approx({"control": 50, "drug": 100}, abs=0.3)

    data = table(rng, 5 * WEEK**2, week=WEEK)
    [finding] = stops(pooling.analyse(data, **columns("week")), "curve")
    ends = re.search(r"from (\S+) at 0 to (\S+) at 7", finding.summary).groups()
    assert list(map(float, ends)) == pytest.approx([0, 70], abs=0.5)


def test_accepting_one_finding_leaves_another():
    data, options, *_ = time_by_arm(np.random.default_rng(0))
    assert pooling.analyse(data, **options, accept="curve").verdict == "stop"
    assert pooling.analyse(data, **options, accept=True).verdict == "caution"


@pytest.mark.parametrize("seed", SEEDS)
def test_time_is_not_split_when_people_leave_for_their_scores(seed):
    rng = np.random.default_rng(seed)
    data = table(rng, rng.normal(0.2, 0.5, PEOPLE)[G] * WEEK, week=WEEK)
    left = (data["y"] > 22).groupby(G).transform(lambda high: high.cumsum() - high) > 0
    result = pooling.analyse(
        data[~left].sample(frac=1, random_state=0), **columns("week")
    )
    assert left.mean() > 0.2
    assert "end early after high values of y" in result.findings[0].summary
    assert "within" not in set(result.rivals["kind"])
    week = result.estimates.loc["week"]
    assert abs(week["mean"] - 0.2) < 4 * week["sd"]


def test_a_measurement_with_a_level_for_each_group_is_no_time():
    data = within_between(np.random.default_rng(0))[0].assign(week=WEEK)
    study = prepare(Request(None, "y", ("week", "x"), ("g",)), data)
    assert list(times(study)) == ["week"]


def test_a_band_of_the_outcome_is_never_a_grouping():
    data = table(np.random.default_rng(0), 2 * (G % 2), arm=ARM)
    data["grade"] = pd.qcut(data["y"], 6, labels=list("ABCDEF"))
    assert "grouping" not in set(pooling.analyse(data, **columns("arm")).rivals["kind"])


def test_an_unused_predictor_is_not_taken_for_ids_within_groups():
    rng = np.random.default_rng(0)
    band = rng.integers(3, size=len(G))
    data = table(rng, 2.0 * band, x=band + rng.normal(0, 0.5, len(G)), band=band)
    assert not stops(pooling.analyse(data, **columns("x")), "grouping")


def test_clean_studies_seldom_stop():
    verdicts = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x, idle = rng.normal(size=len(G)), rng.integers(8, size=PEOPLE)[G]
        data = table(rng, 0.3 * x + (G % 2), x=x, arm=ARM, region=idle)
        verdicts.append(pooling.analyse(data, **columns("x", "arm")).verdict)
    # At the targets of 5% and 80%, each of these fails about once in 400 sets of seeds.
    assert verdicts.count("stop") <= 4
    assert verdicts.count("ok") >= 11


def misfit(noise):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, len(G))
    y = 50 + x + rng.normal(size=PEOPLE)[G] + noise(rng, x)
    data = pd.DataFrame({"y": y, "x": x, "week": WEEK, "g": G})
    return pooling.analyse(data, **columns("x", "week"))


@pytest.mark.parametrize(
    ("noise", "feature", "words"),
    [
        (lambda rng, x: rng.normal(0, x), "spread against x", "spread grows with x"),
        (lambda rng, x: rng.gamma(2, size=len(x)), "skewness", "skewed to the right"),
        (
            lambda rng, x: np.sin(WEEK * 1.2 + rng.uniform(0, 7, PEOPLE)[G]),
            "correlation along week",
            "residuals in week are alike",
        ),
    ],
)
def test_a_misfit_that_leaves_the_answer_alone_is_a_caution(noise, feature, words):
    result = misfit(noise)
    assert result.checks.replicates == 1000
    assert result.checks.table.loc[feature, "tail_probability"] < 0.005
    assert result.verdict == "caution"
    assert any(words in each.summary for each in result.findings)


def test_counts_stop_but_salaries_do_not():
    rng = np.random.default_rng(0)
    level = rng.normal(0, 0.5, PEOPLE)[G]
    counts = pd.DataFrame({"y": rng.poisson(np.exp(level)), "g": G})
    [finding] = stops(pooling.analyse(counts, **columns()), "family")
    assert finding.choices[-1].request.family == "negativebinomial"

    salaries = counts.assign(y=rng.lognormal(10 + level, 0.6).round())
    result = pooling.analyse(salaries, **columns())
    assert not stops(result, "family")
    [finding] = [each for each in result.findings if each.kind == "family"]
    assert finding.choices[-1].request.family == "lognormal"
