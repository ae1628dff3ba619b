"""The solver against values computed elsewhere: quadrature, lme4 and Bambi."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pooling import exact

ROOT = Path(__file__).parents[1]
SCHOOLS = {"outcome": "Y", "predictor": "LRT", "group": "school"}


def read(name):
    return pd.read_csv(ROOT / "data" / f"{name}.csv")


def check_against(file, fit, scales, draws):
    """`scales` maps the file's names to Bambi's, and `draws` maps them to draws."""
    reference = pd.read_csv(ROOT / "tests/reference" / file, index_col="parameter")
    moments = fit["moments"].to_dataset().to_pandas()
    for name, ours in scales.items():
        gap = (moments.loc[ours] - reference.loc[name]) / reference.loc[name, "sd"]
        assert gap.abs().max() < 0.001, name
        draws[name] = fit["posterior"][ours]
    assert set(draws) == set(reference.index)
    for name, values in draws.items():
        mean, sd = reference.loc[name]
        z = (values.to_numpy().ravel() - mean) / sd
        assert abs(z.mean()) < 5 / np.sqrt(z.size), name
        assert abs(np.mean(z**2) - 1) < 5 * np.std(z**2) / np.sqrt(z.size), name


def by_group(name, values):
    labels = values[values.dims[-1]].to_numpy()
    return {f"{name}[{label}]": values[..., k] for k, label in enumerate(labels)}


def test_schools_source_model():
    scales = {
        "sigma": "sigma",
        "omega0": "1|school_sigma",
        "omega1": "LRT|school_sigma",
    }
    fit = exact.fit(
        read("london_schools"),
        **SCHOOLS,
        common_intercept=False,
        common_slope=False,
        priors=dict.fromkeys(scales.values(), stats.uniform(0, 100)),
        draws=40_000,
        seed=0,
        moments=True,
    )
    draws = by_group("beta0", fit["posterior"]["1|school"])
    draws |= by_group("beta1", fit["posterior"]["LRT|school"])
    check_against("schools_exact.csv", fit, scales, draws)
    assert fit.attrs["formula"] == "Y ~ 0 + (LRT|school)"


def test_retail_source_model():
    long = read("retail_sales").melt("TIME", var_name="series")
    scales = {
        "tau": "sigma",
        "tau_beta0": "1|series_sigma",
        "tau_beta1": "x|series_sigma",
    }
    fit = exact.fit(
        long.assign(y=long["value"] / 1000, x=long["TIME"] - 22.5),
        outcome="y",
        predictor="x",
        group="series",
        priors=dict.fromkeys(scales.values(), stats.gamma(0.01, scale=100))
        | dict.fromkeys(["Intercept", "x"], stats.norm(0, 10)),
        draws=20_000,
        seed=0,
        moments=True,
    )
    posterior = fit["posterior"]
    draws = {"mu_beta0": posterior["Intercept"], "mu_beta1": posterior["x"]}
    draws |= by_group("beta0", posterior["Intercept"] + posterior["1|series"])
    draws |= by_group("beta1", posterior["x"] + posterior["x|series"])
    check_against("retail_exact.csv", fit, scales, draws)


@pytest.mark.parametrize(
    ("name", "outcome", "predictor"),
    [
        ("london_schools", "Y", None),
        ("london_schools", "Y", "LRT"),
        ("chemistry", "score", "gcse_centred"),
    ],
)
def test_agrees_with_lme4(name, outcome, predictor):
    data = read(name)
    if name == "chemistry":
        data["gcse_centred"] = data["gcse"] - data["gcse"].mean()
    fit = exact.fit(data, outcome=outcome, predictor=predictor, group="school", seed=0)
    terms = (
        f"{predictor} + ({predictor} || school)" if predictor else "1 + (1 | school)"
    )
    reference = pd.read_csv(ROOT / "tests/reference/lme4.csv")
    reference = reference[reference["formula"] == f"{outcome} ~ {terms}"]
    assert len(reference) == (5 if predictor else 3)
    names = {
        "sd(Intercept|school)": "1|school_sigma",
        f"sd({predictor}|school)": f"{predictor}|school_sigma",
    }
    for row in reference.itertuples():
        draws = fit["posterior"][names.get(row.parameter, row.parameter)]
        if np.isnan(row.se):
            assert draws.quantile(0.025) < row.estimate < draws.quantile(0.975)
        else:
            assert abs(draws.mean() - row.estimate) < row.se / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("common", "intercept"), [([], True), (["VR", "gender"], True), (["VR"], False)]
)
def test_agrees_with_a_long_bambi_run(common, intercept):
    import arviz as az
    import bambi as bmb

    data = read("london_schools")
    arguments = SCHOOLS | {"common": common, "common_intercept": intercept}
    ours = exact.fit(data, **arguments, draws=20_000, seed=0)
    priors = {}
    for name, prior in exact.default_priors(data, **arguments).items():
        if prior.dist.name == "norm":
            priors[name] = bmb.Prior("Normal", mu=prior.mean(), sigma=prior.std())
            continue
        scale = bmb.Prior("HalfNormal", sigma=prior.kwds["scale"])
        if name == "sigma":
            priors[name] = scale
        else:
            term = name.removesuffix("_sigma")
            priors[term] = bmb.Prior("Normal", mu=0, sigma=scale)
    model = bmb.Model(
        ours.attrs["formula"], data, priors=priors, center_predictors=False
    )
    theirs = model.fit(
        draws=2500,
        chains=4,
        cores=1,
        inference_method="nutpie",
        target_accept=0.9,
        random_seed=0,
        progressbar=False,
    )

    assert set(ours["posterior"].data_vars) == set(theirs["posterior"].data_vars)
    for name, values in ours["posterior"].data_vars.items():
        assert values.dims == theirs["posterior"][name].dims
        for dim in values.dims[2:]:
            assert list(values[dim].data) == list(theirs["posterior"][dim].data)
    first, second = (az.summary(fit, round_to="none") for fit in (ours, theirs))
    for moment in ("mean", "sd"):
        error = (first[f"mcse_{moment}"] ** 2 + second[f"mcse_{moment}"] ** 2) ** 0.5
        assert ((first[moment] - second[moment]).abs() / error < 5).all()
