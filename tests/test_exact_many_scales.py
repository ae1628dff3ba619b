"""Correlations and several groupings: hard posteriors, and calibration."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax

from pooling import exact
from pooling.exact import chains, importance

RARE = 1e-4  # The chance that one correct comparison fails.
POINTS = 300_000


def lkj(size, count, rng, eta=2):
    """The correlations of a Wishart matrix with these degrees of freedom are LKJ."""
    normal = rng.normal(size=(count, size, 2 * eta + size - 1))
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    return normal @ normal.mT


def balanced(groups, rows, sds, correlation, rng):
    """Every group has the same predictors."""
    columns = np.column_stack([np.ones(rows), rng.normal(size=(rows, len(sds) - 1))])
    covariance = np.outer(sds, sds) * np.where(np.eye(len(sds)), 1, correlation)
    effects = rng.multivariate_normal(np.zeros(len(sds)), covariance, groups)
    return columns, effects @ columns.T + rng.normal(size=(groups, rows))


class BruteForce:
    """A balanced design's posterior, by weighting points spread widely over it.

    The groups' least-squares lines are independent draws from one normal, so the
    likelihood is the textbook one, and shares nothing with the solver's.
    """

    def __init__(self, columns, y, prior):
        self.columns, self.y, self.prior = columns, y, prior
        self.terms = ["Intercept", "x", "z"][: columns.shape[1]]
        self.sd_names = ["1|g_sigma", "x|g_sigma", "z|g_sigma"][: columns.shape[1]]
        self.rng, self.log_weights = np.random.default_rng(1), np.zeros(POINTS)
        self.lines = np.linalg.lstsq(columns, y.T)[0].T
        # Given the residuals alone and a prior of 1 / sigma, this is sigma's posterior.
        squares = ((y - self.lines @ columns.T) ** 2).sum()
        sigma = np.sqrt(squares / self.rng.chisquare(y.size - self.lines.size, POINTS))
        self.log_weights += prior.logpdf(sigma) + np.log(sigma)
        self.points = {"sigma": sigma}

    def between(self, low, high):
        values = stats.loguniform(low, high).rvs(POINTS, self.rng)
        self.log_weights += self.prior.logpdf(values) + np.log(values)
        return values

    def weigh(self, sds, ties):
        self.points |= dict(zip(self.sd_names, sds, strict=True))
        for i, k in zip(*np.triu_indices(len(sds), 1), strict=True):
            if ties[:, i, k].any():
                self.points[f"cor({self.terms[i]},{self.terms[k]}|g)"] = ties[:, i, k]
        sds, groups = np.transpose(sds), len(self.lines)
        error = np.linalg.inv(self.columns.T @ self.columns)
        each = sds[:, :, None] * ties * sds[:, None]
        each += self.points["sigma"][:, None, None] ** 2 * error
        overall = each / groups + 100 * np.eye(len(error))
        mean = self.lines.mean(axis=0)
        for covariance, scatter, count in [
            (each, np.cov(self.lines.T) * (groups - 1), groups - 1),
            (overall, np.outer(mean, mean), 1),
        ]:
            self.log_weights -= count * np.linalg.slogdet(covariance)[1] / 2
            self.log_weights -= (np.linalg.inv(covariance) * scatter).sum((1, 2)) / 2

    def check(self, correlated=True):
        """Fit the same model, and compare each scale's distribution function."""
        groups, rows = self.y.shape
        slopes = " + ".join(self.terms[1:])
        data = pd.DataFrame(np.tile(self.columns, (groups, 1)), columns=self.terms)
        fit = exact.fit(
            data.assign(y=self.y.ravel(), g=np.arange(groups).repeat(rows)),
            formula=f"y ~ {slopes} + ({slopes}|g)",
            correlated=correlated,
            priors=dict.fromkeys(self.terms, stats.norm(0, 10))
            | dict.fromkeys(["sigma", *self.sd_names], self.prior),
            draws=8000,
            seed=0,
        )
        weights = softmax(self.log_weights)
        assert weights @ weights < 1 / 2000
        error = np.sqrt(weights @ weights + 1 / fit.attrs["effective_size"])
        for name, points in self.points.items():
            draws = np.sort(fit["posterior"][name].to_numpy().ravel())
            order = points.argsort()
            found = draws.searchsorted(points[order], "right") / len(draws)
            # Below this, a gamma's quantiles underflow, and tie at zero.
            gaps = np.abs(found - weights[order].cumsum())[abs(points[order]) > 1e-200]
            assert gaps.max() < stats.kstwobign.isf(RARE) * error, name
        assert fit.attrs["numerical_error"] <= 1e-3
        return fit["posterior"]


@pytest.fixture(params=["importance", "chains"])
def each_sampler(request, monkeypatch):
    if request.param == "chains":
        monkeypatch.setattr(importance, "MAX_WASTE", 0)


@pytest.mark.usefixtures("each_sampler")
def test_a_correlation_near_one():
    design = balanced(40, 30, [5, 5], 0.9995, np.random.default_rng(0))
    posterior = BruteForce(*design, stats.halfnorm(scale=10))
    rng = posterior.rng
    first, ratio = posterior.between(2.5, 10), rng.uniform(0.93, 1.07, POINTS)
    gap = stats.loguniform(1e-6, 0.02).rvs(POINTS, rng)
    posterior.log_weights += posterior.prior.logpdf(first * ratio) + np.log(first)
    posterior.log_weights += np.log(1 - (1 - gap) ** 2) + np.log(gap)
    posterior.weigh([first, first * ratio], 1 - gap[:, None, None] * (1 - np.eye(2)))
    assert posterior.check()["cor(Intercept,x|g)"].median() > 0.998


@pytest.mark.usefixtures("each_sampler")
@pytest.mark.parametrize(
    "prior", [stats.halfnorm(scale=2), stats.uniform(0, 100)], ids=["normal", "flat"]
)
def test_three_groups_with_two_slopes(prior):
    design = balanced(3, 8, [1, 0.5, 0.5], 0.3, np.random.default_rng(0))
    posterior = BruteForce(*design, prior)
    sds = [posterior.between(0.003, prior.isf(1e-6)) for _ in range(3)]
    posterior.weigh(sds, lkj(3, POINTS, posterior.rng))
    posterior.check()


@pytest.mark.parametrize("correlated", [False, True])
def test_an_intraclass_correlation_of_0_999(correlated):
    design = balanced(20, 6, [np.sqrt(999), 0.3], 0, np.random.default_rng(0))
    posterior = BruteForce(*design, stats.halfnorm(scale=50))
    sds = [posterior.between(12, 90), posterior.between(1e-4, 2)]
    ties = lkj(2, POINTS, posterior.rng) if correlated else np.eye(2)[None]
    posterior.weigh(sds, ties)
    posterior.check(correlated)


@pytest.mark.parametrize("correlated", [False, True])
def test_retails_first_20_quarters_under_its_gamma_priors(correlated):
    sales = pd.read_csv(Path(__file__).parents[1] / "data/retail_sales.csv").head(20)
    columns = np.column_stack([np.ones(20), sales.pop("TIME") - 10.5])
    prior = stats.gamma(0.01, scale=100)
    posterior = BruteForce(columns, sales.to_numpy().T / 1000, prior)
    sds = [posterior.between(10, 500), prior.rvs(POINTS, posterior.rng)]
    ties = lkj(2, POINTS, posterior.rng) if correlated else np.eye(2)[None]
    posterior.weigh(sds, ties)
    # Both the prior's spike and the data's hill hold much of the mass.
    assert 0.1 < (posterior.check(correlated)["x|g_sigma"] < 0.01).mean() < 0.9


SCALE_PRIORS = {"1": stats.halfcauchy(), "x": stats.gamma(0.5), "z": stats.halfnorm()}
CALIBRATED = {
    "correlated": ({"g": ["1", "x", "z"]}, {}),
    "crossed": ({"g": ["1", "x"], "item": ["1"]}, {"weights": "n"}),
    "nested": ({"g": ["1"], "outer": ["1", "x"]}, {"se": "n"}),
}


def simulated_study(varying, options, rng):
    """Priors, parameters drawn from them, and data drawn from those."""
    priors = {"Intercept": stats.norm(1, 2), "x": stats.norm(0, 1)}
    priors |= {} if "se" in options else {"sigma": stats.lognorm(0.7)}
    for by, terms in varying.items():
        priors |= {f"{term}|{by}_sigma": SCALE_PRIORS[term] for term in terms}
    truth = {name: prior.rvs(random_state=rng) for name, prior in priors.items()}
    g = np.repeat(np.arange(9), [6, *rng.integers(1, 9, 8)])
    x, z = rng.normal(0.5, 1, (2, len(g)))
    data = pd.DataFrame({"g": g, "outer": g // 3, "item": np.arange(len(g)) % 4})
    data = data.assign(x=x, z=z, n=rng.uniform(0.3, 3, len(g)), **{"1": 1.0})
    noise = data["n"] if "se" in options else truth["sigma"]
    noise = noise / np.sqrt(data["n"]) if "weights" in options else noise
    data["y"] = rng.normal(truth["Intercept"] + truth["x"] * x, noise)
    for by, terms in varying.items():
        ties = lkj(len(terms), 1, rng, eta=1)[0]
        names = ["Intercept", *terms[1:]]
        for i, k in zip(*np.triu_indices(len(terms), 1), strict=True):
            truth[f"cor({names[i]},{names[k]}|{by})"] = ties[i, k]
        effects = rng.multivariate_normal(0 * ties[0], ties, data[by].nunique())
        effects *= [truth[f"{term}|{by}_sigma"] for term in terms]
        truth |= {f"{term}|{by}": effects[-1, k] for k, term in enumerate(terms)}
        data["y"] += (data[terms] * effects[data[by]]).sum(axis=1)
    return priors, truth, data


@pytest.mark.parametrize("model", CALIBRATED)
@pytest.mark.parametrize("studies", [50, pytest.param(400, marks=pytest.mark.slow)])
def test_simulation_based_calibration(model, studies):
    (varying, options), rng = CALIBRATED[model], np.random.default_rng(studies)
    groupings = (f"({' + '.join(terms)}|{by})" for by, terms in varying.items())
    options = options | {"formula": f"y ~ x + {' + '.join(groupings)}"}
    ranks = []
    for _ in range(studies):
        priors, truth, data = simulated_study(varying, options, rng)
        fit = exact.fit(
            data, **options, correlated=True, eta=1, priors=priors, draws=100, seed=rng
        )
        below = [fit["posterior"][name].data < value for name, value in truth.items()]
        ranks.append([np.ravel(each.sum(axis=(0, 1)))[-1] for each in below])
    uniform = (np.array(ranks) + rng.random(np.shape(ranks))) / 101
    assert stats.kstest(uniform, "uniform").pvalue.min() > RARE


@pytest.mark.slow
@pytest.mark.usefixtures("each_sampler")
def test_the_effective_size_is_borne_out_by_repeated_fits():
    varying = CALIBRATED["correlated"][0]
    priors, truth, data = simulated_study(varying, {}, np.random.default_rng(0))
    names = [name for name in truth if "sigma" in name or "cor" in name]
    options = {"formula": "y ~ x + (x + z|g)", "correlated": True, "priors": priors}
    fits = [exact.fit(data, **options, seed=seed) for seed in range(40)]
    draws = np.array([[fit["posterior"][name] for name in names] for fit in fits])
    below = draws < np.median(draws, axis=(0, 2, 3), keepdims=True)
    claimed = np.mean([0.25 / fit.attrs["effective_size"] for fit in fits])
    found = below.mean(axis=(2, 3)).var(axis=0, ddof=1)
    assert found.max() / claimed < stats.chi2(39).isf(RARE) / 39


def test_chains_that_do_not_settle_are_refused(monkeypatch):
    monkeypatch.setattr(importance, "MAX_WASTE", 0)
    monkeypatch.setattr(chains, "ACCEPTANCE", 1)  # Their strides shrink to nothing.
    monkeypatch.setattr(chains, "MAX_STEPS", 200)
    data = simulated_study(CALIBRATED["correlated"][0], {}, np.random.default_rng(0))[2]
    with pytest.raises(exact.AccuracyError, match="too irregular"):
        exact.fit(data, formula="y ~ x + (x + z|g)", correlated=True, seed=0)


def test_single_precision_leaves_many_groups_effects_alone(monkeypatch):
    rng = np.random.default_rng(0)
    g, x = np.repeat(np.arange(300), 12), rng.normal(1, 1, 3600)
    y = (
        1e6
        + rng.normal(0, 4, 300)[g]
        + rng.normal(0, 1, 300)[g] * x
        + rng.normal(size=3600)
    )
    data = pd.DataFrame({"y": y, "x": x, "g": g})

    def effects():
        fit = exact.fit(data, formula="y ~ x + (x|g)", correlated=True, draws=8, seed=0)
        return np.stack([fit["posterior"][name] for name in ("1|g", "x|g")])

    single = effects()
    monkeypatch.setattr("pooling.exact.effects.WELL_CONDITIONED", 0)
    double = effects()
    assert (single.dtype, double.dtype) == (np.float32, np.float64)
    # No effect's posterior SD is below that of a mean of its rows, about 0.15.
    np.testing.assert_allclose(single, double, rtol=0, atol=0.001 * 0.15)
