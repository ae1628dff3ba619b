"""`pooling.analyse` on normal outcomes: its model, tables, predictions and refusals."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pooling
from pooling.analysis import Request, prepare
from pooling.reading import InputError

TESTS = Path(__file__).parent
FILE = TESTS.parent / "data/london_schools.csv"
SCHOOLS = pd.read_csv(FILE)
COLUMNS = {"outcome": "Y", "predictors": ["LRT"], "groups": ["school"]}
LME4 = pd.read_csv(TESTS / "reference/lme4.csv", index_col=["formula", "parameter"])


def growth(seed=0, people=40, times=5):
    rng = np.random.default_rng(seed)
    person, week = np.repeat(np.arange(people), times), np.tile(range(times), people)
    own = rng.multivariate_normal([10, 1], [[4, 0.5], [0.5, 0.25]], people)[person]
    y = own[:, 0] + own[:, 1] * week + rng.normal(size=len(week))
    arm = np.array(["drug", "placebo"])[person % 2]
    dose = rng.normal(size=len(week))
    return pd.DataFrame({"y": y, "week": week, "arm": arm, "dose": dose, "id": person})


def chosen(data, **options):
    options = {k: tuple(v) if isinstance(v, list) else v for k, v in options.items()}
    return prepare(Request(**options), data)


@pytest.fixture(scope="module")
def schools():
    return pooling.analyse(FILE, **COLUMNS, seed=0)


def test_uncorrelated_gives_the_first_releases_tables():
    result = pooling.analyse(FILE, **COLUMNS, uncorrelated=True, seed=0)
    old = pd.read_csv(TESTS / "released/estimates.csv", index_col="parameter")
    assert set(result.estimates.index) == set(old.index)
    gaps = (result.estimates - old).div(old["sd"], axis=0).abs()
    assert gaps[["mean", "sd"]].max(axis=None) < 0.2

    old = pd.read_csv(TESTS / "released/groups.csv", dtype={"group": str})
    old, new = old.set_index("group"), result.groups
    assert list(new.index) == list(old.index)
    assert list(new.columns[: len(old.columns)]) == list(old.columns)
    for part in ("intercept", "slope"):
        gap = (new[f"{part}_mean"] - old[f"{part}_mean"]) / old[f"{part}_sd"]
        assert gap.abs().max() < 0.2
    exact = ["rows", "outcome_mean", *old.filter(like="unpooled").columns]
    np.testing.assert_allclose(new[exact], old[exact], rtol=1e-5)


def test_a_formula_can_be_laid_beside_lme4():
    found = pooling.analyse(SCHOOLS, formula="Y ~ LRT + (LRT|school)").estimates
    names = {
        "sd(Intercept|school)": "1|school_sigma",
        "sd(LRT|school)": "LRT|school_sigma",
    }
    for name, row in LME4.loc["Y ~ LRT + (LRT | school)"].iterrows():
        ours = found.loc[names.get(name, name)]
        if np.isnan(row["se"]):
            assert ours["lower"] < row["estimate"] < ours["upper"]
        else:
            assert abs(ours["mean"] - row["estimate"]) < row["se"] / 2


def test_a_time_far_from_zero_changes_no_slope():
    formula, data = "y ~ week*arm + (week|id)", growth()
    near = pooling.analyse(data, formula=formula, seed=0)
    far = pooling.analyse(
        data.assign(week=data["week"] + 2000), formula=formula, seed=0
    )
    for name in ("week", "week:arm[placebo]", "week|id_sigma"):
        one, other = near.estimates.loc[name], far.estimates.loc[name]
        np.testing.assert_allclose(other, one, atol=0.3 * one["sd"])
    assert far.estimates.loc["cor(Intercept,week|id)", "upper"] < -0.999
    gap = (far.groups["expected_mean"] - near.groups["expected_mean"]).abs()
    assert (gap < 0.25 * near.groups["expected_sd"]).all()
    reml = smf.mixedlm("y ~ week*arm", data, groups="id", re_formula="~week").fit()
    assert near.estimates.loc["week", "sd"] == pytest.approx(reml.bse["week"], rel=0.15)


@settings(max_examples=5)
@given(st.permutations(["week", "arm", "dose"]))
def test_the_order_of_the_options_changes_nothing(predictors):
    found, usual = (
        pooling.analyse(growth(), outcome="y", predictors=each, groups="id", seed=0)
        for each in (predictors, ["arm", "dose", "week"])
    )
    assert found.formula == "y ~ arm + dose + week + (dose + week|id)"
    pd.testing.assert_frame_equal(found.estimates, usual.estimates)
    if predictors[0] != "arm":
        first = found.groups[f"slope({predictors[0]})_mean"]
        np.testing.assert_array_equal(found.groups["slope_mean"], first)


def test_two_rows_a_person_get_no_varying_slope():
    study = chosen(growth(times=2), outcome="y", predictors=["week"], groups=["id"])
    assert str(study.model.formula) == "y ~ week + (1|id)"


def test_where_slopes_are_too_many_the_needed_one_stays():
    data = growth(people=60, times=3)
    study = chosen(data, outcome="y", predictors=["dose", "week"], groups=["id"])
    assert str(study.model.formula) == "y ~ dose + week + (week|id)"


def test_every_named_grouping_is_fitted():
    data = pd.read_csv(TESTS.parent / "data/scottish_schools.csv")
    result = pooling.analyse(data, outcome="attain", groups=["secondary", "primary"])
    assert result.formula == "attain ~ 1 + (1|primary) + (1|secondary)"
    assert result.groups["grouping"].value_counts().to_dict() == {
        "primary": 148,
        "secondary": 19,
    }


@pytest.mark.parametrize(
    "name",
    ["my score", "sigma", "Intercept", "a|b", "a:b", "a/b", "exit()", "分数", "1"],
)
def test_any_column_name_gives_the_same_estimates(name):
    data = growth().rename(columns={"week": name})
    result = pooling.analyse(data, formula=f"y ~ `{name}` + (`{name}`|id)", seed=0)
    plain = pooling.analyse(growth(), formula="y ~ week + (week|id)", seed=0)
    np.testing.assert_allclose(result.estimates, plain.estimates)
    assert result.estimates.index.is_unique
    assert len(result.fit["posterior"].data_vars) == len(
        plain.fit["posterior"].data_vars
    )


def test_names_match_whatever_their_case():
    study = chosen(growth(), formula="Y ~ I(WEEK**2) + (1|ID)")
    assert str(study.model.formula) == "y ~ I(week**2) + (1|id)"


def test_a_chosen_reference_reverses_the_contrast():
    options = {"outcome": "y", "predictors": "arm", "groups": "id", "seed": 0}
    usual = pooling.analyse(growth(), **options).estimates.loc["arm[placebo]"]
    other = pooling.analyse(growth(), **options, reference={"arm": "Placebo"})
    found = other.estimates.loc["arm[drug]", "mean"]
    assert found == pytest.approx(-usual["mean"], abs=0.15 * usual["sd"])


def test_a_chosen_event_is_coded_one():
    study = chosen(growth(), outcome="arm", groups=["week"], event="drug")
    np.testing.assert_array_equal(study.y, growth()["arm"] == "drug")
    assert study.model.scale == "the log-odds that arm is drug"


def test_a_users_prior_is_fitted_and_described():
    priors = {"LRT": stats.norm(1, 1e-4), "sigma": stats.expon(scale=4)}
    result = pooling.analyse(SCHOOLS, **COLUMNS, priors=priors)
    assert result.estimates.loc["LRT", "mean"] == pytest.approx(1, abs=1e-3)
    table = result.model.prior_table()["prior"]
    assert (table["LRT"], table["sigma"]) == ("Normal(1, 0.0001)", "Exponential(0.25)")
    assert "prior" in [each.kind for each in result.findings if each.level == "stop"]


def test_bambis_priors_are_read_by_their_arguments_names():
    import bambi as bmb

    priors = {
        "LRT": bmb.Prior("Normal", sigma=2.5, mu=0),
        "1|school": bmb.Prior("Normal", mu=0, sigma=bmb.Prior("HalfCauchy", beta=2)),
    }
    table = chosen(SCHOOLS, **COLUMNS, priors=priors).model.prior_table()["prior"]
    assert (table["LRT"], table["1|school_sigma"]) == (
        "Normal(0, 2.5)",
        "HalfCauchy(2)",
    )
    with pytest.raises(InputError, match="must be one of"):
        chosen(SCHOOLS, **COLUMNS, priors={"LRT": bmb.Prior("Normal", mu=0, sd=100)})


def test_a_groups_expected_outcome_is_for_its_own_rows(schools):
    draws = schools.fit["posterior"].to_dataset()
    at = (SCHOOLS["LRT"] - SCHOOLS["LRT"].mean()).groupby(SCHOOLS["school"]).mean()
    at = at.rename_axis("school__factor_dim").rename(str).to_xarray()
    departure = draws["1|school"] + draws["LRT|school"] * at
    expected = draws["Intercept"] + draws["LRT"] * at + departure
    groups = schools.groups
    for name, values in {"expected": expected, "departure": departure}.items():
        gap = groups[f"{name}_mean"] - values.mean(("chain", "draw")).to_series()
        assert (gap.abs() < 0.15 * groups[f"{name}_sd"]).all()
    assert groups["rank_mean"].idxmin() == groups["departure_mean"].idxmax()
    assert groups["rank_mean"].sum() == pytest.approx(38 * 39 / 2)


def test_a_group_without_a_slope_of_its_own_keeps_its_intercept():
    data = growth()
    data["arm"] = np.where((data["id"] == 0) | (data["week"] < 2), "a", "b")
    groups = pooling.analyse(data, outcome="y", predictors="arm", groups="id").groups
    own = groups.loc["0"]
    assert own["intercept_unpooled"] == pytest.approx(data["y"][:5].mean())
    assert np.isnan(own["slope[b]_unpooled"])


def test_predictions_for_known_and_new_groups(schools):
    at = SCHOOLS["LRT"].mean()
    rows = pd.DataFrame({"school": ["10", "new"], "LRT": at}, index=["a", "b"])
    found, draws = schools.predict(rows), schools.fit["posterior"]
    assert found["new_group"].to_dict() == {"a": False, "b": True}
    known = schools.groups.loc["10", "intercept_mean"]
    assert found.loc["a", "expected_mean"] == pytest.approx(known)
    variance = float(draws["Intercept"].var() + (draws["1|school_sigma"] ** 2).mean())
    assert found.loc["b", "expected_sd"] == pytest.approx(variance**0.5, rel=0.08)
    width = 3.92 * float(variance + (draws["sigma"] ** 2).mean()) ** 0.5
    assert found.eval("outcome_upper - outcome_lower")["b"] == pytest.approx(
        width, rel=0.1
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"school": [1], "LRT": [np.nan]}, "no value"),
        ({"school": [1], "LRT": ["high"]}, "needs numbers"),
        ({"school": [1]}, "LRT"),
    ],
)
def test_rows_that_cannot_be_predicted_are_refused(schools, rows, cause):
    with pytest.raises(InputError, match=cause):
        schools.predict(pd.DataFrame(rows))


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("one_group", COLUMNS, "only one group"),
        ("all_singletons", COLUMNS, "has one row"),
        ("dogs", {"outcome": "correct", "groups": "dog"}, "--se.*--trials"),
        ("likert_words", {"outcome": "rating", "groups": "id"}, "cumulative.*--order"),
        ("clean", COLUMNS | {"predictors": ["LRT", "lrt"]}, "named twice"),
        ("clean", COLUMNS | {"formula": "Y ~ LRT + (1|school)"}, "either a formula"),
        ("clean", {"outcome": "Y"}, "at least one group"),
        ("clean", {"formula": "Y ~ LRT + Y + (1|school)"}, "also be a predictor"),
        ("clean", {"formula": "Y ~ LRT + school + (1|school)"}, "level for each group"),
        ("clean", {"formula": "Y ~ LRT + I(2*LRT) + (1|school)"}, "repeats"),
        ("clean", {"formula": "Y ~ open(LRT) + (1|school)"}, "cannot call"),
        ("clean", COLUMNS | {"family": "gamma"}, "no family"),
        ("clean", COLUMNS | {"family": "poisson"}, "a count"),
        ("clean", COLUMNS | {"family": "lognormal"}, "above zero"),
        ("clean", COLUMNS | {"family": "binomial"}, "needs --trials"),
        ("clean", COLUMNS | {"family": "t", "event": "a"}, "does not go with"),
        ("clean", COLUMNS | {"event": "a"}, "has two values"),
        ("clean", COLUMNS | {"reference": "LRT=1"}, "--categorical"),
        ("clean", COLUMNS | {"categorical": "age"}, "does not use"),
        ("clean", COLUMNS | {"priors": {"age": stats.norm()}}, "No prior can be set"),
        ("clean", COLUMNS | {"priors": {"sigma": stats.halfnorm(1)}}, "must be one of"),
        ("clean", COLUMNS | {"prior_scale": 0}, "positive"),
    ],
)
def test_refusals_name_the_cause(name, options, cause):
    with pytest.raises(InputError, match=cause):
        pooling.analyse(TESTS / "inputs" / f"{name}.csv", **options)


def test_too_many_groups_are_refused():
    data = pd.DataFrame({"y": np.arange(50_002.0), "g": np.arange(50_002) // 2})
    with pytest.raises(InputError, match="25,001 groups, past the limit"):
        pooling.analyse(data, outcome="y", groups="g")


def test_the_readers_doubts_reach_the_verdict():
    data = growth().astype({"id": str})
    data["id"] = data["id"].replace({"0": "St Mary's", "1": "St Marys"})
    result = pooling.analyse(data, outcome="y", predictors="week", groups="id")
    assert result.verdict == "caution"
    assert [each.columns for each in result.findings if each.kind == "reading"] == [
        ("id",)
    ]


def test_a_normal_analysis_loads_no_sampler():
    code = (
        f"import sys, pooling; pooling.analyse({str(FILE)!r}, **{COLUMNS}).groups; "
        "print({'pymc', 'bambi', 'arviz_stats', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
