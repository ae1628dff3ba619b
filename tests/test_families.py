"""Each family's record against SciPy, and its fits against the truth and against R."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

import pooling
from pooling.analysis import Request, prepare
from pooling.analysis.engines import nuts, solver
from pooling.analysis.families import FAMILIES
from pooling.analysis.tables import estimate_table
from pooling.diagnostics import Diagnostics, Worst
from pooling.reading import InputError

REFERENCE = Path(__file__).parent / "reference"
CUTS = np.array([-1.0, 0.5, 2.0])
GIVEN = {"sigma": 1.5, "nu": 6.0, "alpha": 2.0, "kappa": 8.0, "threshold": CUTS}
TRIALS = 12


def rating(eta):
    chances = np.diff([0, *expit(CUTS - eta), 1])
    return stats.rv_discrete(values=(range(4), chances))


DISTRIBUTIONS = {
    "gaussian": lambda eta: stats.norm(eta, 1.5),
    "t": lambda eta: stats.t(6, eta, 1.5),
    "bernoulli": lambda eta: stats.bernoulli(expit(eta)),
    "binomial": lambda eta: stats.binom(TRIALS, expit(eta)),
    "betabinomial": lambda eta: stats.betabinom(
        TRIALS, 8 * expit(eta), 8 * expit(-eta)
    ),
    "poisson": lambda eta: stats.poisson(np.exp(eta)),
    "negativebinomial": lambda eta: stats.nbinom(2, 2 / (2 + np.exp(eta))),
    "cumulative": rating,
}


def known(name):
    return GIVEN | ({"trials": TRIALS} if FAMILIES[name].column else {})


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@settings(max_examples=5)
@given(eta=st.floats(-2, 2))
def test_a_family_simulates_its_distribution(name, eta):
    family, theirs, etas = (
        FAMILIES[name],
        DISTRIBUTIONS[name](eta),
        np.full(20_000, eta),
    )
    assert family.mean(etas, known(name))[0] == pytest.approx(theirs.mean())
    if name != "t":  # Its variance may not exist, so residuals are in units of sigma.
        variance = np.ravel(family.variance(etas, known(name)))[0]
        assert variance == pytest.approx(theirs.var())
    y = family.simulate(np.random.default_rng(0), etas, known(name))
    points = np.unique(np.quantile(y, np.linspace(0.01, 0.99, 20), method="lower"))
    gaps = (y[:, None] <= points).mean(axis=0) - theirs.cdf(points)
    assert np.abs(gaps).max() < 2.3 / np.sqrt(len(y))


@pytest.mark.parametrize(
    "name", [name for name in DISTRIBUTIONS if name not in ("gaussian", "betabinomial")]
)
@settings(max_examples=5)
@given(eta=st.floats(-2, 2))
def test_a_score_is_the_slope_of_the_log_likelihood(name, eta):
    below, at, above = (DISTRIBUTIONS[name](eta + step) for step in (-1e-5, 0, 1e-5))
    y = at.ppf(np.linspace(0, 1, 2001)[:-1] + 1 / 4000)
    log = "logpdf" if name == "t" else "logpmf"
    slope = (getattr(above, log)(y) - getattr(below, log)(y)) / 2e-5
    score, information = FAMILIES[name].score(y, np.full(len(y), eta), known(name))
    np.testing.assert_allclose(score, slope, atol=1e-5)
    assert information[0] == pytest.approx(np.mean(slope**2), rel=0.03)


def test_ratings_in_words_take_the_order_given():
    data = pd.DataFrame({"y": ["low", "high", "mid"] * 8, "g": np.arange(24) // 4})
    request = Request(None, "y", (), ("g",), order=("Low, mid,high,unused",))
    study = prepare(request, data)
    assert study.model.levels == ("low", "mid", "high")
    assert list(study.y[:3]) == [0, 2, 1]
    with pytest.raises(InputError, match="from lowest to highest"):
        prepare(replace(request, order=(), family="cumulative"), data)
    with pytest.raises(InputError, match='lacks "mid"'):
        prepare(replace(request, order=("low", "high")), data)


def test_if_every_attempt_fails_the_best_is_shown(monkeypatch):
    sizes = iter([50, 300, 100, 20])

    def failed(study, draws, raw):
        size = Worst(next(sizes), "x")
        return Diagnostics(4, Worst(1.0, "x"), size, size, 0)

    monkeypatch.setattr(nuts, "_diagnose", failed)
    monkeypatch.setattr(nuts, "FIRST_DRAWS", 10)
    data = pd.DataFrame({"y": [3, 5, 4, 9, 2, 6, 7, 4], "n": 20, "g": range(8)})
    result = pooling.analyse(data, outcome="y", groups="g", trials="n", accept=True)
    assert [each.draws for each in result.sampling.attempts] == [10, 40, 80, 320]
    assert result.fit["posterior"].sizes["draw"] == 40
    assert result.verdict == "stop"
    assert "effective sample size is 300" in result.findings[0].summary


def simulated(name, rng, effect):
    """Thirty groups, with a large effect, and a predictor that is far from zero."""
    g, treated = np.repeat(np.arange(30), 20), np.tile([0, 1], 300)
    year = rng.uniform(2000, 2010, len(g))
    eta = effect * (treated - 0.5) + 0.1 * (year - 2005) + rng.normal(0, 0.5, 30)[g]
    if name == "lognormal":
        y = rng.lognormal(eta, 0.5)
    else:
        y = [DISTRIBUTIONS[name](each).rvs(random_state=rng) for each in eta]
    return pd.DataFrame({"y": y, "treated": treated, "year": year, "g": g, "n": TRIALS})


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_a_large_simulated_effect_is_recovered(name):
    data = simulated(name, np.random.default_rng(0), 3.0)
    trials = "n" if FAMILIES[name].column else None
    result = pooling.analyse(
        data, formula="y ~ treated + year + (1|g)", family=name, trials=trials
    )
    assert not result.sampling.problems
    assert "prior" not in [each.kind for each in result.findings]
    truth = {"treated": 3, "year": 0.1, "1|g_sigma": 0.5}
    truth |= {own: GIVEN[own] for own in FAMILIES[name].own if name != "lognormal"}
    for parameter, value in truth.items():
        row = result.estimates.loc[parameter]
        assert abs(row["mean"] - value) < 3.5 * row["sd"], parameter
    groups = result.groups
    assert groups["expected_mean"].mean() == pytest.approx(
        groups["outcome_mean"].mean(), rel=0.15, abs=0.1 * (name in ("gaussian", "t"))
    )


def real(name):
    data = pd.read_csv(REFERENCE / "data" / f"{name}.csv")
    if "outdoor_percent" in data:
        data["outdoor"] = (
            data["outdoor_percent"] - data["outdoor_percent"].mean()
        ) / 10
    return data


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "theirs", "options"),
    [
        (
            "lip_cancer",
            "cases ~ outdoor + offset(log(expected)) + (1 | district)",
            {"formula": "cases ~ outdoor + (1|district)", "exposure": "expected"},
        ),
        (
            "bypass_surgery",
            "cbind(deaths, operations - deaths) ~ 1 + (1 | hospital)",
            {"outcome": "deaths", "groups": "hospital", "trials": "operations"},
        ),
        (
            "soup_tasting",
            "rating ~ soup + (1 | taster)",
            {"formula": "rating ~ soup + (1|taster)", "family": "cumulative"},
        ),
    ],
)
def test_agrees_with_r(name, theirs, options):
    result = pooling.analyse(real(name), **options)
    assert not result.sampling.problems
    reference = pd.read_csv(REFERENCE / "other_families.csv").query("model == @theirs")
    # R writes soupB for soup[B].
    ours = result.estimates.rename(lambda row: row.replace("[", "").replace("]", ""))
    assert len(reference) == len(ours)
    for row in reference.itertuples():
        if np.isnan(row.se):
            [(low, high)] = ours.filter(like="_sigma", axis=0)[
                ["lower", "upper"]
            ].values
            assert low < row.estimate < high
        else:
            found = ours.loc[row.parameter.replace("[", "").replace("]", ""), "mean"]
            assert abs(found - row.estimate) < row.se / 2, row.parameter


@pytest.mark.slow
@pytest.mark.parametrize("se", [None, "error"])
def test_bambi_fits_the_model_that_the_solver_does(se):
    """Groups this well measured are sampled in the partly centred form."""
    rng = np.random.default_rng(0)
    g, x = np.repeat(np.arange(12), 10), rng.normal(50, 5, 120)
    own = rng.multivariate_normal([0, 1], [[100, 3], [3, 0.25]], 12)[g]
    y = rng.normal(own[:, 0] + own[:, 1] * (x - 50))
    data = pd.DataFrame({"y": y, "x": x, "g": g, "error": rng.uniform(0.8, 1.2, 120)})
    study = prepare(Request(formula="y ~ x + (x|g)", se=se), data)
    draws, sampling = nuts.fit(study, rng, lambda step: None)
    assert solver.suits(study)
    assert sampling.shown.centred and not sampling.problems
    ours = estimate_table(study, draws)
    exact = pooling.analyse(data, formula="y ~ x + (x|g)", se=se).estimates
    error = exact["sd"] * np.sqrt(1 / sampling.effective_size + 1 / 1000)
    gaps = (ours - exact)[["mean", "sd"]].abs().div(error, axis=0)
    assert gaps.max(axis=None) < 5


@pytest.mark.slow
def test_an_ordinary_yes_or_no_trial_passes_its_diagnostics():
    rng = np.random.default_rng(0)
    g, week = np.repeat(np.arange(100), 5), np.tile([0, 2, 4, 8, 12], 100)
    eta = -1 + (0.05 + 0.15 * (g % 2)) * week + rng.normal(0, 1.2, 100)[g]
    well = np.where(rng.logistic(size=500) < eta, "yes", "no")
    data = pd.DataFrame({"well": well, "week": week, "drug": g % 2, "id": g})
    result = pooling.analyse(data, formula="well ~ week*drug + (week|id)")
    assert not result.sampling.problems
    row = result.estimates.loc["week:drug"]
    assert abs(row["mean"] - 0.15) < 3.5 * row["sd"]


@pytest.mark.slow
def test_separation_stops_for_the_prior():
    rng = np.random.default_rng(0)
    x = rng.normal(size=160)
    data = pd.DataFrame({"y": x > 0, "x": x, "g": np.arange(160) // 10})
    result = pooling.analyse(data, formula="y ~ x + (1|g)")
    assert [each.kind for each in result.findings if each.level == "stop"] == ["prior"]


@pytest.mark.slow
def test_extra_variation_stops_a_poisson_model():
    data = simulated("negativebinomial", np.random.default_rng(0), 3.0)
    result = pooling.analyse(
        data, formula="y ~ treated + year + (1|g)", family="poisson"
    )
    [finding] = [each for each in result.findings if each.kind == "variation"]
    assert finding.level == "stop"
    assert finding.choices[-1].request.family == "negativebinomial"
