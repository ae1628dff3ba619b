"""`pooling.correlate` gives the LKJ model, and agrees with lme4."""

import subprocess
import sys

import bambi as bmb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pooling import SEED, correlate
from pooling.diagnostics import assert_converged
from pooling.notebooks.course import ROOT

DRAWS = 4000
SAMPLER = {"chains": 4, "cores": 1, "inference_method": "nutpie", "random_seed": SEED}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    rows = 120
    return pd.DataFrame(
        {
            "y": rng.normal(size=rows),
            "x": rng.normal(size=rows),
            "w": rng.normal(size=rows),
            "band": rng.choice(list("abc"), rows),
            "choice": rng.choice(list("pqr"), rows),
            "g": rng.permutation(np.arange(rows) % 8).astype(str),
            "h": rng.permutation(np.arange(rows) % 5).astype(str),
        }
    )


def varying(sd_prior, **arguments):
    return bmb.Prior("Normal", sigma=sd_prior, **{"mu": 0} | arguments)


def prior_draws(model):
    model.build()
    return model.prior_predictive(DRAWS, random_seed=SEED).prior.dataset.squeeze(
        "chain"
    )


def variables(model):
    model.build()
    return set(model.backend.model.named_vars)


def correlations(names):
    return {name for name in names if name.startswith("cor(")}


def assert_follows(draws, distribution):
    assert stats.kstest(draws, distribution.cdf).pvalue > 1e-5


@pytest.mark.parametrize(
    ("terms", "columns", "eta"),
    [
        ("x", ["Intercept", "x"], 2),
        ("band + x", ["Intercept", "band[b]", "band[c]", "x"], 1),
    ],
)
def test_the_prior_is_lkj_and_the_offsets_follow_it(data, terms, columns, eta):
    prior = prior_draws(correlate(bmb.Model(f"y ~ ({terms}|g)", data), eta))
    size = len(columns)

    matrices = np.tile(np.eye(size), (DRAWS, 1, 1))
    shape = eta - 1 + size / 2
    for i, j in zip(*np.triu_indices(size, 1), strict=True):
        draws = prior[f"cor({columns[i]},{columns[j]}|g)"]
        assert_follows(draws, stats.beta(shape, shape, loc=-1, scale=2))
        matrices[:, i, j] = matrices[:, j, i] = draws

    # Undoing each draw's own covariance must leave independent standard normals.
    names = [f"{term}|g" for term in ["1", *terms.split(" + ")]]
    scaled = [
        (prior[name] / prior[f"{name}_sigma"]).transpose("draw", ..., "g__factor_dim")
        for name in names
    ]
    offsets = np.hstack([term.to_numpy().reshape(DRAWS, -1, 8) for term in scaled])
    whitened = np.hstack(np.linalg.solve(np.linalg.cholesky(matrices), offsets))
    np.testing.assert_allclose(np.cov(whitened), np.eye(size), atol=0.04)
    assert_follows(whitened.ravel(), stats.norm())

    usual = {"Intercept", "sigma", "mu", *names, *(f"{name}_sigma" for name in names)}
    assert set(prior) - correlations(prior) == usual
    assert len(correlations(prior)) == size * (size - 1) / 2


def test_each_term_keeps_its_prior_on_the_sd(data):
    own = varying(bmb.Prior("Exponential", lam=3))
    model = bmb.Model("y ~ x + (x + band|g)", data, priors={"x|g": own})
    model.set_priors({"x": bmb.Prior("Normal", mu=1, sigma=7)})

    def priors():
        terms = model.parameters["mu"].terms
        return [str(model.parameters["sigma"].prior)] + [
            str(term.prior.args["sigma"] if "|" in name else term.prior)
            for name, term in terms.items()
        ]

    before = priors()
    correlate(model)
    assert priors() == before
    assert "Exponential(lam: 3.0)" in before


def test_each_grouping_and_formula_has_its_own_matrix(data):
    formula = bmb.Formula("y ~ (x|g) + (0 + x + w|h) + (1|band)", "sigma ~ (w|g)")
    names = variables(correlate(bmb.Model(formula, data)))
    assert correlations(names) == {
        "cor(Intercept,x|g)",
        "cor(x,w|h)",
        "cor(sigma_Intercept,sigma_w|g)",
    }


def test_a_single_column_is_left_alone(data):
    model = bmb.Model("y ~ x + (1|g) + (0 + x|h)", data)
    before = str(model)
    assert str(correlate(model)) == before


def test_a_built_model_stays_built_and_can_be_correlated_again(data):
    model = bmb.Model("y ~ (x|g)", data)
    model.build()
    assert correlate(correlate(model), eta=50) is model
    prior = model.prior_predictive(DRAWS, random_seed=SEED).prior
    expected = stats.beta(50, 50, loc=-1, scale=2)
    assert_follows(prior["cor(Intercept,x|g)"].squeeze(), expected)


def test_aliases_are_kept(data):
    model = correlate(bmb.Model("y ~ (x|g)", data))
    model.set_alias({"1|g": "level", "x|g": "tilt"})
    assert {"level", "tilt", "tilt_sigma", "cor(Intercept,x|g)"} <= variables(model)


def test_each_category_of_an_outcome_has_its_own_correlation(data):
    model = bmb.Model("choice ~ (x|g)", data, family="categorical")
    prior = prior_draws(correlate(model))
    rho = prior["cor(Intercept,x|g)"]
    assert rho.shape == (DRAWS, 2)
    first, second = (prior[name] / prior[f"{name}_sigma"] for name in ("1|g", "x|g"))
    whitened = (second - rho * first) / np.sqrt(1 - rho**2)
    assert_follows(whitened.to_numpy().ravel(), stats.norm())


def test_each_row_gets_its_own_groups_offsets(data):
    model = correlate(bmb.Model("y ~ (I(x*w) + band|g)", data))
    prior = prior_draws(model).isel(draw=0)
    groups = {"g__factor_dim": data["g"].to_numpy()}
    by_band = prior["band|g"].sel(groups).transpose(..., "band__expr_dim").to_numpy()
    by_hand = (
        prior["Intercept"].item()
        + prior["1|g"].sel(groups).to_numpy()
        + prior["I(x * w)|g"].sel(groups).to_numpy() * data["x"] * data["w"]
        + (by_band * pd.get_dummies(data["band"], drop_first=True)).sum(axis=1)
    )
    np.testing.assert_allclose(prior["mu"], by_hand)


@pytest.mark.parametrize("eta", [0, -1, np.nan, np.inf, "2", None])
def test_a_bad_eta_is_refused(data, eta):
    with pytest.raises(ValueError, match="eta must be a positive number"):
        correlate(bmb.Model("y ~ (x|g)", data), eta)


def test_anything_but_a_model_is_refused():
    with pytest.raises(TypeError, match="takes a Bambi model, not str"):
        correlate("y ~ (x|g)")


@pytest.mark.parametrize(
    ("formula", "family", "message"),
    [
        ("y ~ x", "gaussian", "no varying terms"),
        ("y ~ (x*w|g)", "gaussian", r"x:w\|g wrongly.*I\(a\*b\)"),
        ("y ~ (x|g) + (0 + x:w|h)", "gaussian", r"x:w\|h wrongly"),
        ("choice ~ (band|g)", "categorical", r"band\|g correctly"),
    ],
)
def test_a_model_that_would_be_wrong_is_refused(data, formula, family, message):
    model = bmb.Model(formula, data, family=family)
    before = str(model)
    with pytest.raises(ValueError, match=message):
        correlate(model)
    assert str(model) == before


HALF_NORMAL = bmb.Prior("HalfNormal", sigma=1)


@pytest.mark.parametrize(
    "prior",
    [
        varying(HALF_NORMAL, mu=1),
        varying(HALF_NORMAL, mu=bmb.Prior("Normal", mu=0, sigma=1)),
        bmb.Prior("Normal", mu=0, tau=HALF_NORMAL),
        bmb.Prior("StudentT", nu=4, mu=0, sigma=HALF_NORMAL),
    ],
    ids=str,
)
def test_a_population_that_is_not_normal_about_zero_is_refused(data, prior):
    with pytest.raises(ValueError, match=r"x\|g needs a prior of the form"):
        correlate(bmb.Model("y ~ (x|g)", data, priors={"x|g": prior}))


def test_a_prior_replaced_afterwards_asks_for_another_call(data):
    model = correlate(bmb.Model("y ~ (x|g)", data))
    model.set_priors({"1|g": varying(HALF_NORMAL)})
    with pytest.raises(ValueError, match=r"Call pooling\.correlate again"):
        model.build()
    assert "cor(Intercept,x|g)" in variables(correlate(model))


def test_importing_the_package_loads_neither_bambi_nor_pymc():
    code = "import sys, pooling; assert not {'bambi', 'pymc'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_the_london_schools_agree_with_lme4():
    schools = pd.read_csv(ROOT / "data" / "london_schools.csv")
    formula = "Y ~ LRT + (LRT | school)"
    # lme4 has no prior on the correlation, so we take a flat one.
    model = correlate(bmb.Model(formula, schools), eta=1)
    fit = model.fit(draws=2000, target_accept=0.95, omit_offsets=False, **SAMPLER)
    assert_converged(fit)

    lme4 = pd.read_csv(ROOT / "tests" / "reference" / "lme4.csv", index_col="parameter")
    lme4 = lme4[lme4["formula"] == formula].rename(
        {"sd(Intercept|school)": "1|school_sigma", "sd(LRT|school)": "LRT|school_sigma"}
    )
    assert len(lme4) == 6
    for name, row in lme4.iterrows():
        draws = fit.posterior[name]
        assert abs(draws.median() - row["estimate"]) < 0.5 * draws.std(), name
    for name, se in lme4["se"].dropna().items():
        assert fit.posterior[name].std().item() == pytest.approx(se, rel=0.15)

    model.compute_log_prior(fit)
    assert "1|school_sigma" in fit["log_prior"]


@pytest.mark.slow
def test_contraception_agrees_with_the_laplace_approximation():
    women = pd.read_csv(ROOT / "data" / "contraception.csv")
    formula = "use['Y'] ~ age + I(age**2) + urban + livch + (urban|district)"
    # With age in years, or Bambi's wide priors on the SDs, chains start so far out
    # that some never recover.
    women["age"] /= 10
    priors = {"group_specific": varying(HALF_NORMAL)}
    model = bmb.Model(formula, women, family="bernoulli", priors=priors)
    fit = correlate(model, eta=1).fit(target_accept=0.9, **SAMPLER)
    assert_converged(fit)

    # Laplace gives a standard error of 0.160, and 0.120 with intercepts alone. Its
    # correlation, -0.79, is a mode; the mean under a flat prior is -0.69.
    draws = fit.posterior
    assert draws["urban"].std().item() == pytest.approx(0.165, abs=0.015)
    rho = draws["cor(Intercept,urban[Y]|district)"]
    assert rho.dims == ("chain", "draw")
    assert rho.mean().item() == pytest.approx(-0.69, abs=0.05)
    assert not [name for name in draws if "_offset" in name]

    rows = women.head(50)
    predicted = model.predict(fit, data=rows, kind="response", inplace=False)
    assert predicted["posterior_predictive"]["use"].shape == (4, 1000, 50)
