"""Each sample on the pitfalls page goes wrong as it says, and its cure works.

The test `test_a_b` runs the sample under the label `pitfall-a-b`. If an upgrade ends
a pitfall, its test fails: remove the entry and the test together.
"""

import contextlib
import logging
import re
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from arviz_base import rc_context, rcParams
from scipy import stats

from pooling.diagnostics import assert_converged
from pooling.notebooks.course import ROOT

pytestmark = pytest.mark.slow

PAGE = ROOT / "chapters" / "pitfalls.md"
OPENING, *SECTIONS = re.split(
    r"^\(pitfall-(.+)\)=$", PAGE.read_text("utf-8"), flags=re.MULTILINE
)
ENTRIES = dict(zip(SECTIONS[::2], SECTIONS[1::2], strict=True))
# Noted at collection, before any other test can call `pooling.setup`.
INTERVALS = {key: rcParams[key] for key in ("stats.ci_prob", "stats.ci_kind")}
SAMPLER = {"chains": 4, "inference_method": "nutpie", "random_seed": 1}


def run(text, names):
    """Run the one sample in `text`, and return its names and the warnings it gave."""
    (code,) = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    with contextlib.chdir(PAGE.parent), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # Which Python itself hides from a reader.
        warnings.simplefilter("ignore", DeprecationWarning)
        exec(code, names)
    return SimpleNamespace(**names | {"warnings": [str(w.message) for w in caught]})


@pytest.fixture(scope="module")
def opening():
    names = run(OPENING, {})
    assert_converged(names.fit)
    return names


@pytest.fixture
def page(request, opening):
    """What the sample that this test is named after leaves behind."""
    label = request.node.name.removeprefix("test_").replace("_", "-")
    config = opening.bmb.config
    before = config["UNUSED_PRIORS"]
    config["UNUSED_PRIORS"] = "warn"
    with rc_context(INTERVALS):
        yield run(ENTRIES[label], vars(opening) | {"fit": opening.fit.copy()})
    config["UNUSED_PRIORS"] = before


def built(model):
    model.build()
    return model.backend.model


def shapes(model):
    """The shape of each parameter that the sampler would explore."""
    pymc_model = built(model)
    return {
        rv.name: tuple(rv.shape.eval(mode="FAST_COMPILE")) for rv in pymc_model.free_RVs
    }


def draw(variables):
    import pymc as pm

    return pm.draw(variables, draws=1000, random_seed=1, mode="FAST_COMPILE")


def is_normal(model, name, mean, sd):
    """Whether the prior that was built has this normal density."""
    import pymc as pm

    points = mean + sd * np.array([[-1.0], [0.5], [2.0]])
    found = pm.logp(built(model)[name], points).eval(mode="FAST_COMPILE")
    return np.allclose(found, stats.norm.logpdf(points, mean, sd))


def test_page_and_tests_list_the_same_pitfalls():
    tested = {
        name.removeprefix("test_").replace("_", "-")
        for name, test in globals().items()
        if name.startswith("test_") and "page" in test.__code__.co_varnames
    }
    assert tested == set(ENTRIES)
    assert len(re.findall(r"^### ", PAGE.read_text("utf-8"), re.MULTILINE)) == len(
        ENTRIES
    )
    for label, text in ENTRIES.items():
        parts = re.findall(r"^\*\*(\w+)\.\*\*", text, re.MULTILINE)
        assert parts == ["Symptom", "Cause", "Cure"], label


def test_integer_ids(page):
    assert np.prod(shapes(page.wrong)["school"]) == 1
    assert shapes(page.right)["school"] == (38,)
    formula = page.bmb.Formula("Y ~ (1|school)", "sigma ~ school")
    found = shapes(page.bmb.Model(formula, page.schools))
    assert np.prod(found["sigma_school"]) == 1 and found["1|school_offset"] == (38,)


def test_text_numbers(page):
    assert shapes(page.wrong)["LRT"] == (page.schools["LRT"].nunique(),)
    assert shapes(page.right)["LRT"] == ()
    text_outcome = page.bmb.Model("LRT ~ 1", page.messy)
    assert text_outcome.family.name == "gaussian" and built(text_outcome).observed_RVs


def test_missing_rows(page):
    def pairs(model):
        reading = model.parameters["mu"].terms["LRT"].data
        return np.column_stack(
            [reading, model.parameters["sigma"].terms["gender"].data]
        )

    rows = page.schools.assign(girl=page.schools["gender"] == "girl")
    truth = rows[["LRT", "girl"]].to_numpy(float)
    assert built(page.wrong).observed_RVs
    shifted = np.column_stack([truth[1:, 0], truth[:-1, 1]])
    np.testing.assert_array_equal(pairs(page.wrong), shifted)
    assert (shifted != truth[1:]).any()
    np.testing.assert_array_equal(pairs(page.right), truth[1:-1])
    with warnings.catch_warnings(action="error"):
        assert page.smf.ols("Y ~ LRT", page.gappy).fit().nobs == len(truth) - 1


def test_unused_levels(page):
    assert shapes(page.wrong)["1|school_offset"] == (38,)
    assert shapes(page.right)["1|school_offset"] == (5,)


def test_reference_level(page):
    assert built(page.wrong).coords["VR_dim"] == ("low", "medium")
    assert built(page.right).coords["VR_dim"] == ("medium", "high")
    for rows in (page.unordered, page.ordered):
        names = page.smf.ols("Y ~ VR", rows).exog_names
        assert names == ["Intercept", "VR[T.medium]", "VR[T.high]"]


def test_column_names(page):
    for model, kept in ((page.wrong, set()), (page.right, {"x1"})):
        posterior = model.fit(draws=10, tune=50, **SAMPLER).posterior
        assert set(posterior.data_vars) == {"Intercept", "sigma", *kept}

    def named(name):
        return page.bmb.Model(f"Y ~ {name}", page.schools.rename(columns={"LRT": name}))

    assert set(shapes(named("Intercept"))) == {"Intercept", "sigma"}
    for name in ("mu", "sigma"):
        with pytest.raises(ValueError, match="already exists"):
            built(named(name))
    with pytest.raises(KeyError):
        named("reading score")


def test_nested_ids(page):
    schools, most = page.rows["school"].nunique(), page.rows["number"].max()
    assert shapes(page.wrong)["1|number_offset"] == (most,) and most < schools / 2
    assert shapes(page.padded)["1|lea:number_offset"] == (10 * most,)
    assert 10 * most > 2 * schools
    assert shapes(page.right)["1|pair_offset"] == (schools,)


def test_sd_keyword(page):
    assert "sd: 100" in str(page.wrong) and page.warnings == []
    assert is_normal(page.wrong, "LRT", 0, 1)
    assert is_normal(page.right, "LRT", 0, 100)


def test_mistyped_prior(page):
    assert any("lrt" in message for message in page.warnings)
    assert not is_normal(page.wrong, "LRT", 0, 0.01)
    with pytest.raises(ValueError, match="lrt"):
        page.bmb.Model("Y ~ LRT", page.schools, priors=page.priors)


def test_group_mean(page):
    assert draw(built(page.wrong)["1|school"]).mean() == pytest.approx(0, abs=0.1)
    assert draw(built(page.right)["1|school"]).mean() == pytest.approx(5, abs=0.1)


def test_intercept_prior(page):
    def screen(model):
        fit = model.fit(**SAMPLER)
        model.compute_log_prior(fit)
        model.compute_log_likelihood(fit)
        row = page.az.psense_summary(fit, var_names=["Intercept"]).loc["Intercept"]
        return fit.posterior["Intercept"].mean(), row["diagnosis"]

    intercept, diagnosis = screen(page.wrong)
    assert intercept < -4 and "conflict" in diagnosis
    intercept, diagnosis = screen(page.right)
    assert abs(intercept) < 0.1 and "conflict" not in diagnosis


def test_sigma_prior(page):
    assert is_normal(page.wrong, "sigma_gender", 0, 1)
    assert is_normal(page.right, "sigma_gender", np.log(1000), 1)


def test_no_correlation(page):
    def dependence(intercepts, slopes):
        """The spread, over prior draws, of the correlation among the 38 schools."""
        return stats.pearsonr(intercepts, slopes, axis=1).statistic.std()

    chance = 1 / np.sqrt(37)
    separate = built(page.wrong)
    found = dependence(*draw([separate["1|school"], separate["LRT|school"]]))
    assert found == pytest.approx(chance, rel=0.15)
    paired = built(page.right)
    assert dependence(*draw([paired["1|school"], paired["LRT|school"]])) > 2 * chance


def test_silent_chains(caplog, page):
    assert page.az.summary(page.wrong, round_to="none")["r_hat"].max() > 1.5
    logged = [r for r in caplog.get_records("setup") if r.levelno >= logging.WARNING]
    assert logged == []
    assert [text for text in page.warnings if "deprecated" not in text] == []
    assert page.has_problems and not page.az.diagnose(page.fit)


def test_new_groups(page):
    np.testing.assert_array_equal(*page.wrong)
    existing = (page.draws["Intercept"] + page.draws["1|school"]).transpose(
        ..., "sample"
    )
    assert np.isclose(existing, page.wrong[0]).any(axis=0).all()
    omega = np.sqrt((page.draws["1|school_sigma"] ** 2).mean().item())
    gap = page.right[0] - page.right[1]
    assert gap.std() == pytest.approx(np.sqrt(2) * omega, rel=0.05)


def test_id_types(page):
    draws = page.fit.posterior
    own = draws["Intercept"] + draws["1|school"].sel(school__factor_dim="10")
    np.testing.assert_allclose(page.right.posterior["mu"].squeeze(), own)
    mistaken = page.wrong.posterior["mu"]
    assert mistaken.std() > 2 * own.std() and abs(mistaken.mean()) < own.mean() / 3
    with pytest.raises(ValueError, match="new groups"):
        page.model.predict(page.fit, data=page.new.astype({"school": str}))


def test_overwritten_predictions(page):
    def rows(group):
        return group.sizes["__obs__"]

    assert rows(page.wrong.posterior_predictive) == 3
    assert rows(page.wrong.observed_data) == len(page.schools)
    assert rows(page.right.posterior_predictive) == 3
    assert rows(page.fit.posterior_predictive) == len(page.schools)


def test_interval_kinds(page):
    assert {"eti89_lb", "eti89_ub"} < set(page.wrong_table)
    assert {"eti95_lb", "eti95_ub"} < set(page.right_table)
    draws = page.wrong.draws.posterior["mu"].to_numpy().ravel()
    shown = page.wrong.summary[["lower_5.5%", "upper_94.5%"]].iloc[0]
    np.testing.assert_allclose(shown, page.az.hdi(draws, prob=0.89))
    assert not np.allclose(shown, np.quantile(draws, [0.055, 0.945]))
    shown = page.right.summary[["lower_2.5%", "upper_97.5%"]].iloc[0]
    np.testing.assert_allclose(shown, np.quantile(draws, [0.025, 0.975]))
    rcParams["stats.ci_prob"] = 0.95
    again = page.bmb.interpret.predictions(page.model, page.fit, page.pupil)
    assert "lower_5.5%" in again.summary


def test_log_scale(page):
    assert page.wrong.loc["logged", "elpd"] > page.wrong.loc["plain", "elpd"] + 5000
    assert page.right.index[0] == "plain"
    # On the scale of y the logged model is lognormal; its elpd is near its best fit.
    best = page.smf.ols("np.log(y) ~ LRT", page.marks).fit()
    density = stats.lognorm(np.sqrt(best.scale), scale=np.exp(best.fittedvalues))
    expected = density.logpdf(page.marks["y"]).sum()
    assert page.right.loc["logged", "elpd"] == pytest.approx(expected, abs=10)


def test_one_point(page):
    alone = page.schools.groupby("school").size() == 1
    assert alone.sum() == 4 and np.isfinite(page.wrong).all()
    assert (page.right.isna() == alone).all()
    level = page.smf.ols("Y ~ LRT", page.schools.head(5).assign(LRT=3.0))
    with pytest.warns(Warning, match="rank-deficient"):
        assert np.isfinite(level.fit().bse).all()


def test_mixedlm_predict(page):
    intercept, slope = page.mixed_fit.fe_params
    common = intercept + slope * page.schools["LRT"]
    offsets = pd.DataFrame(page.mixed_fit.random_effects).iloc[0]
    assert offsets.std() > 0.1
    np.testing.assert_allclose(page.wrong, common)
    np.testing.assert_allclose(page.right, common + page.schools["school"].map(offsets))


def test_mixedlm_variance(page):
    assert page.wrong == pytest.approx(page.right / page.mixed_fit.scale)
    assert page.wrong > 1.5 * page.right
    printed = page.mixed_fit.summary().tables[1].loc["school Var", "Coef."]
    assert float(printed) == pytest.approx(page.right, abs=0.0005)


def test_mixedlm_convergence(page):
    lme4 = pd.read_csv(
        ROOT / "tests/reference/lme4.csv", index_col=["formula", "parameter"]
    )
    expected = lme4.loc[("Y ~ LRT + (LRT | school)", "sd(LRT|school)"), "estimate"]
    assert not page.wrong.converged and page.right.converged
    assert 1000 * np.sqrt(page.wrong.cov_re.loc["x", "x"]) > 10 * expected
    found = np.sqrt(page.right.cov_re.loc["x", "x"]) / 100
    assert found == pytest.approx(expected, rel=0.02)
