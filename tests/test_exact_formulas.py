"""Formulas, correlations, several groupings and known errors, as a user meets them."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pooling import exact

SCHOOLS = pd.read_csv(Path(__file__).parents[1] / "data/london_schools.csv")
SCHOOLS["area"] = SCHOOLS["school"] // 5
FORMULA = "Y ~ LRT*gender + (LRT + VR|school) + (1|area)"
SAMPLE = ("chain", "draw")


def crossed(subjects, items, rng):
    subject, item = np.indices((subjects, items)).reshape(2, -1)
    a, b = rng.normal(size=(2, len(item)))
    y = rng.normal(rng.normal(size=subjects)[subject] + rng.normal(0, 0.5, items)[item])
    return pd.DataFrame({"subject": subject, "item": item, "a": a, "b": b, "y": y})


@pytest.fixture(scope="module")
def fit():
    return exact.fit(SCHOOLS, formula=FORMULA, correlated=True, seed=0)


def test_names_are_bambis_with_the_correlations(fit):
    dims = {name: v.dims[2:] for name, v in fit["posterior"].data_vars.items()}
    assert dims["LRT:gender"] == ("LRT:gender_dim",)
    assert dims["VR|school"] == ("VR__expr_dim", "school__factor_dim")
    assert dims["VR|school_sigma"] == ("VR__expr_dim",)
    assert dims["1|area"] == ("area__factor_dim",)
    assert dims["cor(Intercept,LRT|school)"] == dims["cor(LRT,VR[low]|school)"] == ()
    assert sum(name.startswith("cor(") for name in dims) == 6


def test_arviz_agrees_with_the_effective_size(fit):
    import arviz as az

    summary = az.summary(fit, ["cor(", "sigma"], filter_vars="like", round_to="none")
    assert 1000 < fit.attrs["effective_size"] < 2000
    assert summary["ess_bulk"].min() == pytest.approx(fit.effective_size, rel=0.25)
    assert (summary["r_hat"] < 1.01).all()


def test_arviz_labels_a_varying_categorys_effects_rightly(fit):
    import arviz as az

    summary = az.summary(fit, kind="stats", round_to="none")
    own = fit["posterior"]["VR|school"].sel(VR__expr_dim="low", school__factor_dim="12")
    assert summary.loc["VR|school[low, 12]", "mean"] == pytest.approx(float(own.mean()))


def test_a_formula_and_the_columns_give_the_same_fit():
    written = exact.fit(SCHOOLS, formula="Y ~ LRT + (LRT|school)", seed=0)
    named = exact.fit(SCHOOLS, outcome="Y", predictor="LRT", group="school", seed=0)
    assert written.identical(named)
    assert not any("cor(" in name for name in named["posterior"].data_vars)
    assert named.attrs["effective_size"] == 2000


def test_a_slash_nests_and_a_colon_combines():
    slash, colon = (
        exact.fit(SCHOOLS, formula=f"Y ~ C(area) + I(LRT**2) + {groups}", seed=0)
        for groups in ("(1|school/VR)", "(1|school) + (1|school:VR)")
    )
    assert slash.identical(colon)
    assert "1:low" in slash["posterior"]["school:VR__factor_dim"]


def test_each_level_can_have_its_own_prior_on_its_sd():
    priors = {"VR|school_sigma": stats.uniform([0.1, 0.3], 0.01)}
    fit = exact.fit(SCHOOLS, formula="Y ~ VR + (VR|school)", priors=priors, seed=0)
    sds = fit["posterior"]["VR|school_sigma"].mean(SAMPLE)
    np.testing.assert_allclose(sds, [0.105, 0.305], atol=0.005)


def test_one_estimate_a_study_follows_the_textbook_posterior():
    effect = np.array([28, 8, -3, 7, -1, 1, 18, 12])
    se = np.array([15, 10, 16, 11, 9, 11, 10, 18])
    fit = exact.fit(
        pd.DataFrame({"effect": effect, "se": se, "study": range(8)}),
        formula="effect ~ 1 + (1|study)",
        se="se",
        priors={"Intercept": stats.norm(0, 20), "1|study_sigma": stats.uniform(0, 30)},
        moments=True,
        seed=0,
    )
    taus = np.arange(0.05, 30, 0.1)
    covariances = [400 + np.diag(se**2 + tau**2) for tau in taus]
    mass = [stats.multivariate_normal(cov=each).pdf(effect) for each in covariances]
    assert "sigma" not in fit["posterior"]
    assert fit["moments"]["mean"] == pytest.approx(np.average(taus, None, mass), 1e-3)


def test_a_new_group_is_drawn_with_its_correlation():
    fit = exact.fit(SCHOOLS, formula="Y ~ LRT + (LRT|school)", correlated=True, seed=0)
    rows, draws = pd.DataFrame({"school": 99, "LRT": [0, 1]}), fit["posterior"]
    mean = exact.predict(fit, rows, groups="new", seed=0)
    level = (mean[..., 0] - draws["Intercept"]) / draws["1|school_sigma"]
    slope = (mean[..., 1] - mean[..., 0] - draws["LRT"]) / draws["LRT|school_sigma"]
    tie = draws["cor(Intercept,LRT|school)"]
    z = np.reshape([level, (slope - tie * level) / np.sqrt(1 - tie**2)], (2, -1))
    assert stats.kstest(z, "norm", axis=1).pvalue.min() > 1e-4
    np.testing.assert_allclose(np.corrcoef(z), np.eye(2), atol=0.1)


def test_one_grouping_can_be_new_while_another_is_known(fit):
    row = pd.DataFrame(
        [{"school": 1, "area": 0, "LRT": 0, "gender": "boy", "VR": "high"}]
    )
    draws = fit["posterior"].sel(school__factor_dim="1", area__factor_dim="0")
    line = draws["Intercept"] + draws["1|school"]
    known = exact.predict(fit, row)[..., 0]
    np.testing.assert_allclose(known, line + draws["1|area"], atol=1e-12)
    new = exact.predict(fit, row, groups={"area": "new"}, seed=0)[..., 0]
    z = ((new - line) / draws["1|area_sigma"]).to_numpy().ravel()
    assert stats.kstest(z, "norm").pvalue > 1e-4
    with pytest.raises(ValueError, match=r"one of \('row', 'school', 'area'\)"):
        exact.log_predictive_density(fit, row.assign(Y=0.0), by="group")
    with pytest.raises(ValueError, match=r"names \['lea'\]"):
        exact.predict(fit, row, groups={"lea": "new"})


def test_a_known_groups_level_adds_its_own_effect(fit):
    rows = pd.DataFrame({"VR": ["high", "medium"], "gender": "boy", "LRT": 0})
    mean = exact.predict(fit, rows.assign(school=7, area=1))
    own = fit["posterior"]["VR|school"].sel(school__factor_dim="7")
    np.testing.assert_allclose(mean[..., 1] - mean[..., 0], own[..., 1], atol=1e-12)


def test_new_rows_are_scaled_as_the_fitted_were_and_keep_their_weights():
    data = SCHOOLS.assign(n=1 + SCHOOLS["school"] % 3, shift=0.5)
    formula = "Y ~ scale(LRT) + offset(shift) + (1|school)"
    fit = exact.fit(data, formula=formula, weights="n", seed=0)
    row = data.head(1).assign(n=16, LRT=data["LRT"].mean(), shift=7)
    draws = fit["posterior"].sel(school__factor_dim="1")
    line = draws["Intercept"] + draws["1|school"] + 7
    np.testing.assert_allclose(exact.predict(fit, row)[..., 0], line)
    noise = exact.predict(fit, row, kind="observation", seed=0)[..., 0] - line
    assert stats.kstest((4 * noise / draws["sigma"]).data.ravel(), "norm").pvalue > 1e-4


def test_six_correlated_terms():
    formula = "Y ~ LRT*gender + VR + (LRT*gender + VR|school)"
    fit = exact.fit(SCHOOLS, formula=formula, correlated=True, seed=0)
    assert sum("cor(" in name for name in fit["posterior"].data_vars) == 15
    assert fit.attrs["effective_size"] > 400


@pytest.mark.slow
def test_five_hundred_crossed_coefficients():
    data = crossed(520, 500, np.random.default_rng(0)).sample(6000, random_state=0)
    fit = exact.fit(data, formula="y ~ (1|subject) + (1|item)", draws=400, seed=0)
    for name, truth in {"1|subject_sigma": 1, "1|item_sigma": 0.5, "sigma": 1}.items():
        draws = fit["posterior"][name]
        assert abs(draws.mean() - truth) < 4 * draws.std() < 0.2


@pytest.mark.parametrize(
    ("formula", "options", "reason"),
    [
        ("y ~ a + (a + b|subject) + (a + b|item)", {}, "630 crossed coefficients"),
        ("y ~ a + (C(k)|subject)", {"correlated": True}, "7 columns that vary"),
        ("y ~ a + (1|subject)", {"draws": 2_000_000}, "fewer draws"),
    ],
)
def test_a_model_past_the_limits_is_quickly_sent_to_bambi(formula, options, reason):
    data = crossed(220, 210, np.random.default_rng(0)).eval("k = item % 7")
    start = time.process_time()
    with pytest.raises(exact.OutOfScope, match=reason) as refusal:
        exact.fit(data, formula=formula, **options)
    assert time.process_time() - start < 1
    assert f"bmb.Model({formula!r}, data)" in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "Y"}, "not both"),
        ({"formula": None}, "Give a `formula`"),
        ({"formula": "Y ~ LRT"}, "no grouping"),
        ({"weights": "LRT"}, "`weights` must hold a positive number"),
        ({"se": "area"}, "`se` must hold a positive number"),
        ({"se": "school", "weights": "school"}, "not both"),
        ({"se": "school", "priors": {"sigma": stats.expon()}}, "Unknown priors"),
        ({"eta": 0}, "`eta` must be a positive number"),
        ({"correlated": True, "moments": True}, "summarise the draws"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        exact.fit(SCHOOLS, **{"formula": "Y ~ LRT + (LRT|school)"} | options)


def test_a_fit_imports_neither_pymc_nor_bambi():
    code = """
import sys, pandas as pd
from pooling import exact
data = pd.DataFrame({"g": [1, 2, 3] * 4, "x": range(12), "y": [3, 1, 4, 1, 5, 9] * 2})
exact.fit(data, formula="y ~ x + (x|g)", correlated=True)
print({"pymc", "bambi"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
