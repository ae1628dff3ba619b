"""What a user of the solver sees: names, predictions, refusals and progress."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pooling import exact
from pooling.exact import solving

ROOT = Path(__file__).parents[1]
COLUMNS = {"outcome": "Y", "predictor": "LRT", "group": "school"}
SCHOOLS = pd.read_csv(ROOT / "data/london_schools.csv")
SAMPLE = ("chain", "draw")


def read_input(name):
    return pd.read_csv(ROOT / "tests/inputs" / f"{name}.csv")


@pytest.fixture(scope="module")
def fit():
    return exact.fit(SCHOOLS, **COLUMNS, common=["VR"], seed=0)


def test_names_and_dimensions_are_bambis(fit):
    by_school = (*SAMPLE, "school__factor_dim")
    assert {name: v.dims for name, v in fit["posterior"].data_vars.items()} == {
        "Intercept": SAMPLE,
        "LRT": SAMPLE,
        "VR": (*SAMPLE, "VR_dim"),
        "sigma": SAMPLE,
        "1|school": by_school,
        "LRT|school": by_school,
        "1|school_sigma": SAMPLE,
        "LRT|school_sigma": SAMPLE,
    }
    assert fit["posterior"]["1|school"].shape == (4, 500, 38)
    labels = fit["posterior"]["school__factor_dim"]
    assert list(labels.data) == [str(school) for school in range(1, 39)]
    assert list(fit["posterior"]["VR_dim"].data) == ["low", "medium"]
    assert 0 <= fit.attrs["numerical_error"] <= 1e-3


@pytest.mark.parametrize(
    ("ordered", "intercept", "levels"),
    [
        (True, True, ["medium", "high"]),
        (False, True, ["low", "medium"]),
        (False, False, ["high", "low", "medium"]),
    ],
)
def test_reference_levels(ordered, intercept, levels):
    bands = pd.Categorical(SCHOOLS["VR"], ["unused", "low", "medium", "high"], ordered)
    fit = exact.fit(
        SCHOOLS.assign(VR=bands), **COLUMNS, common="VR", common_intercept=intercept
    )
    assert list(fit["posterior"]["VR_dim"].data) == levels


def test_arviz_summarises_the_fit(fit):
    import arviz as az

    summary = az.summary(fit, var_names=["VR", "sigma"], round_to="none")
    assert list(summary.index) == ["VR[low]", "VR[medium]", "sigma"]
    assert (summary["r_hat"] < 1.01).all()


def test_default_priors_are_the_ones_used(fit):
    priors = exact.default_priors(SCHOOLS, **COLUMNS, common=["VR"])
    width = 2.5 * SCHOOLS["Y"].std() / SCHOOLS["LRT"].std()
    assert priors["LRT"].std() == pytest.approx(width)
    again = exact.fit(SCHOOLS, **COLUMNS, common=["VR"], priors=priors, seed=0)
    assert again.identical(fit)


def test_each_level_can_have_its_own_prior():
    priors = {"VR": stats.norm([-3, 2], 1e-5)}
    fit = exact.fit(SCHOOLS, **COLUMNS, common=["VR"], priors=priors, seed=0)
    np.testing.assert_allclose(fit["posterior"]["VR"].mean(SAMPLE), [-3, 2], atol=1e-4)


def test_groups_too_small_for_a_line_get_estimates():
    posterior = exact.fit(read_input("tiny_groups"), **COLUMNS, seed=0)["posterior"]
    slopes = posterior["LRT|school"].sel(school__factor_dim=["11", "12", "13"])
    # Their data say almost nothing, so their slopes vary as the population's do.
    standardised = slopes / posterior["LRT|school_sigma"]
    np.testing.assert_allclose(standardised.std(SAMPLE), 1, atol=0.2)


def test_prediction_for_a_known_school_is_its_line(fit):
    rows = pd.DataFrame({"school": ["10"], "LRT": [3.0], "VR": ["low"]})
    draws = fit["posterior"].sel(school__factor_dim="10", VR_dim="low")
    line = draws["Intercept"] + draws["1|school"] + draws["VR"]
    line += 3 * (draws["LRT"] + draws["LRT|school"])
    np.testing.assert_allclose(exact.predict(fit, rows)[..., 0], line)

    pupil = exact.predict(fit, rows, kind="observation", seed=0)[..., 0]
    noise = ((pupil - line) / draws["sigma"]).data.ravel()
    assert stats.kstest(noise, "norm").pvalue > 1e-4


@pytest.mark.parametrize(("groups", "labels"), [("new", [1, 2]), ("either", [77, 78])])
def test_each_new_school_has_its_own_draw_from_the_population(fit, groups, labels):
    rows = pd.DataFrame(
        {"school": np.repeat(labels, 2), "LRT": [0, 1] * 2, "VR": "high"}
    )
    mean, draws = exact.predict(fit, rows, groups=groups, seed=0), fit["posterior"]
    standardised = []
    for at_zero, at_one in [(mean[..., 0], mean[..., 1]), (mean[..., 2], mean[..., 3])]:
        standardised += [
            (at_zero - draws["Intercept"]) / draws["1|school_sigma"],
            (at_one - at_zero - draws["LRT"]) / draws["LRT|school_sigma"],
        ]
    z = np.reshape(standardised, (4, -1))
    assert stats.kstest(z, "norm", axis=1).pvalue.min() > 1e-4
    np.testing.assert_allclose(np.corrcoef(z), np.eye(4), atol=0.1)


@pytest.mark.parametrize("function", [exact.predict, exact.log_predictive_density])
@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({"school": 99}, {}, r"not in the fit: \['99'\]"),
        ({"VR": "top"}, {}, r"levels not in the fit: \['top'\]"),
        ({"LRT": np.nan}, {}, "'LRT' is missing"),
        ({}, {"groups": "old"}, "`groups` must be one of"),
    ],
)
def test_bad_new_rows_are_refused(fit, function, change, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(fit, SCHOOLS.head().assign(**change), **arguments)


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({}, {"outcome": "gender"}, "family='bernoulli'"),
        ({"Y": SCHOOLS["Y"] > 0}, {}, "family='bernoulli'"),
        ({}, {"priors": {"LRT": stats.t(3)}}, "Y ~ LRT + (LRT|school)"),
        ({}, {"priors": {"1|school": stats.expon()}}, "Unknown priors ['1|school']"),
        ({}, {"priors": {"LRT": stats.norm(0, -1)}}, "invalid parameters"),
        ({}, {"priors": {"LRT": stats.norm([0, 1])}}, "has shape (2,)"),
        ({}, {"priors": {"sigma": stats.uniform(-2, 1)}}, "no positive value"),
        ({}, {"outcome": "y"}, "no column 'y'"),
        ({}, {"common": ["LRT"]}, "named twice"),
        ({"sigma": 1}, {"common": ["sigma"]}, "Rename that column"),
        ({"z": 1}, {"common": ["z"]}, "'z' has the same value in every row"),
        ({"z": SCHOOLS["Y"].astype(str)}, {"common": ["z"]}, "past the limit of 100"),
        ({"LRT": np.inf}, {}, "infinite"),
        ({"Y": 2 * SCHOOLS["LRT"] + SCHOOLS["school"]}, {}, "perfectly"),
        ({}, {"draws": 10}, "multiple of 4"),
    ],
)
def test_refusals_name_the_cause(change, arguments, message):
    with pytest.raises(ValueError) as refusal:
        exact.fit(SCHOOLS.assign(**change), **COLUMNS | arguments)
    assert message in str(refusal.value)


@pytest.mark.parametrize("prior", [1.0, stats.halfnorm, stats.poisson(1)])
def test_a_prior_must_be_frozen_and_continuous(prior):
    with pytest.raises(TypeError, match="frozen continuous"):
        exact.fit(SCHOOLS, **COLUMNS, priors={"sigma": prior})


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("one_group", "only one group"),
        ("all_singletons", "has one row"),
        ("group_level_predictor", "constant within every group"),
        ("word_in_outcome", "'Y' must hold numbers"),
        ("missing_values", "is missing in"),
    ],
)
def test_unusable_files_are_refused(name, message):
    with pytest.raises(ValueError, match=message):
        exact.fit(read_input(name), **COLUMNS)


def test_too_many_draws_are_refused_before_memory_is_taken():
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="past the limit"):
            exact.fit(SCHOOLS, **COLUMNS, draws=2_000_000)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("progress", [True, False])
def test_long_work_shows_progress(monkeypatch, capsys, progress):
    monkeypatch.setattr(solving, "QUIET_SECONDS", 0)
    exact.fit(SCHOOLS, **COLUMNS, progress=progress)
    assert ("2000/2000" in capsys.readouterr().err) == progress
