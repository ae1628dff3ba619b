"""The solver against values computed elsewhere: quadrature, R and Bambi."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pooling import exact
from pooling.correlation import correlate

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests/reference"
SCHOOLS = {"outcome": "Y", "predictor": "LRT", "group": "school"}


def read(name):
    return pd.read_csv(ROOT / "data" / f"{name}.csv")


def check_against(file, fit, scales, draws):
    """`scales` maps the file's names to Bambi's, and `draws` maps them to draws."""
    reference = pd.read_csv(REFERENCE / file, index_col="parameter")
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


def prepared(name):
    """A data set, with the derived columns that the reference models use."""
    own = REFERENCE / "data" / f"{name}.csv"
    data = pd.read_csv(own) if own.exists() else read(name)
    match name:
        case "chemistry":
            data["gcse_centred"] = data["gcse"] - data["gcse"].mean()
        case "scottish_schools":
            data["sex"] = pd.Categorical(data["sex"], ["M", "F"], ordered=True)
        case "schizophrenia_trial":
            data["drug"] = (data["treatment"] == "drug").astype(int)
            data["time"] = np.sqrt(data["week"] / 6)
            data["left"] = data["time"] - 1
            data["stayed"] = data.groupby("patient")["week"].transform("max") == 6
        case "precedents":
            data["broken"] = (data["precedent"] == "broken") - 0.5
            data["old"] = (data["speaker"] == "old") - 0.5
            data["loaded"] = (data["load"] == "loaded") - 0.5
        case "teacher_expectancy":
            data["weeks"] = data["weeks_known"].clip(upper=3)
    return data


def reml_fits():
    files = [REFERENCE / "lme4.csv", REFERENCE / "normal_models.csv"]
    table = pd.concat(map(pd.read_csv, files)).query("data != 'contraception'")
    for (name, formula), rows in table.groupby(["data", "formula"]):
        marks = [pytest.mark.slow] if formula.count("||") > 1 else []
        yield pytest.param(name, formula, rows, marks=marks, id=formula)


def under_r_names(posterior):
    draws = {}
    for name, values in posterior.data_vars.items():
        if name.endswith("_sigma"):
            name = f"sd({name.removesuffix('_sigma').replace('1|', 'Intercept|')})"
        if values.ndim == 2:
            draws[name] = values.to_numpy()
        elif "|" not in name:
            for k, level in enumerate(values[values.dims[-1]].to_numpy()):
                draws[name + level] = values[..., k].to_numpy()
    return draws


@pytest.mark.parametrize(("name", "model", "reference"), list(reml_fits()))
def test_agrees_with_lme4_and_metafor(name, model, reference):
    formula, _, subset = model.partition("; ")
    data = prepared(name)
    if subset:
        data = data.query(subset.replace("patients seen at week 6", "stayed"))
    fit = exact.fit(
        data,
        formula=formula.replace("||", "|"),
        correlated="||" not in formula,
        se="se" if "se" in data else None,
        draws=1000 if formula.count("||") > 1 else 2000,
        seed=0,
    )
    found = under_r_names(fit["posterior"])
    assert set(found) == set(reference["parameter"])
    for row in reference.itertuples():
        draws = found[row.parameter]
        low, most, high = np.quantile(draws, [0.025, 0.95, 0.975])
        # Only these data have REML estimates at zero, which no such interval holds.
        at_zero = name in ("schizophrenia_trial", "precedents", "teacher_expectancy")
        if at_zero and row.parameter.startswith("sd") and most < high - low:
            low, high = 0, most
        if np.isnan(row.se):
            assert low <= row.estimate < high, row.parameter
        else:
            assert abs(draws.mean() - row.estimate) < row.se / 2, row.parameter


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "formula", "correlated"),
    [
        ("london_schools", "Y ~ LRT + (LRT|school)", False),
        ("london_schools", "Y ~ LRT + VR + gender + (LRT|school)", False),
        ("london_schools", "Y ~ 0 + LRT + VR + (LRT|school)", False),
        ("london_schools", "Y ~ LRT*gender + VR + (LRT + VR|school)", True),
        (
            "scottish_schools",
            "attain ~ verbal + (verbal|primary) + (1|secondary)",
            True,
        ),
    ],
)
def test_agrees_with_a_long_bambi_run(name, formula, correlated):
    import arviz as az
    import bambi as bmb

    data = read(name)
    ours = exact.fit(data, formula=formula, correlated=correlated, draws=20_000, seed=0)
    priors = {}
    for name, prior in exact.default_priors(data, formula=formula).items():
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
    theirs = (correlate(model) if correlated else model).fit(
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
