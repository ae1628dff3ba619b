"""report.ipynb, and the plain Bambi code in it, against the analysis they came from."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import bambi as bmb
import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import pooling
from pooling.analysis import Request, prepare
from pooling.analysis.study import Study
from pooling.diagnostics import assert_converged
from pooling.report import bambi_model
from pooling.report.bambi_code import bambi_code, bambi_steps
from pooling.report.bambi_model import BambiModel
from pooling.report.notebook import notebook

RATINGS = ("poor", "fair", "good", "great")
CODE = "__import__('os').abort()"
AWKWARD = {
    "y": 'score "raw"',
    "x": "sigma",
    "z": f"dose mg/kg {CODE}",
    "arm": "it's\\draw",
    "g": "класс 1",
}


@pytest.fixture(autouse=True)
def keep_bambi_config(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(bmb.config, "UNUSED_PRIORS", bmb.config["UNUSED_PRIORS"])


@pytest.fixture(scope="module")
def table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    group, rows = np.repeat(np.arange(20), 10), 200
    x, z = rng.normal(2, 1, rows), rng.normal(size=rows)
    arm = rng.choice(["placebo", "drug", "a/b"], rows)
    level, slope = rng.normal(0, [[0.6], [0.4]], (2, 20))[:, group]
    eta = level + (0.5 + slope) * (x - 2) + 0.6 * (arm == "drug")
    se = rng.uniform(0.5, 1.5, rows)
    y = rng.normal(eta)
    rating = np.digitize(rng.logistic(eta), [-1, 0, 1.5])
    columns = {
        **{"g": group + 1, "item": np.tile(np.arange(10), 20), "half": group % 2},
        **{"x": x, "z": z, "arm": arm, "code": rng.integers(1, 4, rows), "y": y},
        **{"positive": np.exp(y), "estimate": rng.normal(eta, se), "se": se},
        "same": 0.9,
        "cured": np.where(rng.random(rows) < expit(eta), "cured", "ill"),
        "hits": rng.binomial(12, expit(eta)),
        "tries": 12,
        "count": rng.poisson(se * np.exp(eta)),
        "rating": np.array(RATINGS)[rating],
        "stars": rating + 1,
    }
    return pd.DataFrame(columns)


def columns(outcome: str, **more: Any) -> Request:
    return Request(outcome=outcome, predictors=("x", "arm"), groups=("g",), **more)


REQUESTS = {
    "gaussian": columns("y", reference=("arm=placebo",)),
    "lognormal": columns("positive", family="lognormal"),
    "t": columns("y", family="t"),
    "bernoulli": columns("cured", event="cured"),
    "binomial": columns("hits", trials="tries"),
    "betabinomial": columns("hits", trials="tries", family="betabinomial"),
    "poisson": columns("count", family="poisson", exposure="se"),
    "negativebinomial": columns("count", family="negativebinomial"),
    "ratings as words": columns("rating", order=RATINGS),
    "ratings as numbers": Request(formula="stars ~ z + (1|g)", family="cumulative"),
    "known errors": columns("estimate", se="se"),
    "equal known errors": columns("estimate", se="same"),
    "uncorrelated": columns("y", uncorrelated=True),
    "varying product": Request(formula="y ~ x*z + (x*z|g)", uncorrelated=True),
    "anchored product": Request(formula="y ~ x*z + (x*z|g)"),
    "varying category": Request(formula="y ~ x*arm + (x + arm|g)"),
    "slash": Request(formula="I(y/2) ~ I(x/100) + (I(x/100)|g)"),
    "split": Request(formula="y ~ within(x, g) + between(x, g) + (within(x, g)|g)"),
    "calls": Request(formula="y ~ 0 + C(code) + sqrt(se) + poly(z, 2) + (1|g)"),
    "codes": Request(formula="y ~ C(code) + (1|g)", reference=("code=3",)),
    "categorical": Request(formula="y ~ code + (1|g)", categorical=("code",)),
    "missing": Request(formula="y ~ code + (1|g)", missing=("code=3",)),
    "groupings": Request(formula="y ~ x + (1|half:g) + (1|item)"),
    "outcome by a call": Request(formula="I(y > 0) ~ x + (1|g)"),
}


def built(study: Study, data: pd.DataFrame) -> dict[str, Any]:
    """What the script leaves behind, short of sampling."""
    steps = bambi_steps(study, seed=1)
    scope: dict[str, Any] = {"data": data}
    exec("\n".join([steps["imports"], steps["rows"], steps["model"]]), scope)
    scope["model"].build()
    return scope


def assert_same_design(model: bmb.Model, study: Study) -> None:
    parent = model.parameters[model.family.likelihood.parent]
    plan = BambiModel(study)
    for term in study.design.terms:
        if term.factors:
            found = parent.common_terms[plan.common_name(term)].data
            expected = study.design.common[:, term.where]
            assert np.allclose(found.reshape(expected.shape), expected)
    assert list(parent.group_specific_terms) == list(plan.sd_priors)
    varying = iter(parent.group_specific_terms.values())
    for grouping in study.anchored.groupings:
        for term in grouping.terms:
            found, expected = next(varying), grouping.columns[:, term.where]
            assert np.allclose(found.predictor.reshape(expected.shape), expected)
            assert len(found.groups) == len(grouping.labels)
            # One column in two dimensions is the shape that Bambi builds wrongly.
            assert term.levels or found.predictor.ndim == 1


@pytest.mark.parametrize("case", REQUESTS)
def test_the_code_builds_the_same_design(case: str, table: pd.DataFrame) -> None:
    study = prepare(REQUESTS[case], table)
    model = built(study, table)["model"]
    assert_same_design(model, study)
    assert model.family.name == study.model.family.bambi
    [observed] = model.backend.model.observed_RVs
    assert np.allclose(model.backend.model.rvs_to_values[observed].eval(), study.y)
    names = list(model.backend.model.named_vars)
    assert (
        any(name.startswith("cor(") for name in names) == study.model.has_correlations
    )
    assert not any("/" in name for name in names)


def test_names_are_text_and_never_code(table: pd.DataFrame, tmp_path: Path) -> None:
    file = tmp_path / 'it\'s "mine".csv'.replace(
        '"', "" if sys.platform == "win32" else '"'
    )
    data = table[list(AWKWARD)].replace({"drug": f'"); {CODE} #'})
    data.rename(columns=AWKWARD).to_csv(file, index=False)
    outcome, *predictors, group = AWKWARD.values()
    study = prepare(Request(file, outcome, tuple(predictors), (group,)))
    model = built(study, table)["model"]
    assert_same_design(model, study)
    assert "sigma_" in model.formula.main and "|класс_1)" in model.formula.main


def test_names_that_would_become_one_stay_apart(table: pd.DataFrame) -> None:
    data = table.rename(columns={"x": "a b", "z": "a_b", "se": "a-b"})
    study = prepare(Request(formula="y ~ `a b` + a_b + `a-b` + (1|g)"), data)
    assert BambiModel(study).names["a_b"] == "a_b"
    assert_same_design(built(study, data)["model"], study)


def test_many_groups_are_sparse(table: pd.DataFrame, monkeypatch: Any) -> None:
    monkeypatch.setattr(bambi_model, "MOST_DENSE_CELLS", 10)
    study = prepare(columns("y"), table)
    model = built(study, table)["model"]
    assert "|sparse(g))" in model.formula.main
    assert_same_design(model, study)


def test_the_users_frame_is_left_alone(table: pd.DataFrame) -> None:
    data = table.copy()
    built(prepare(REQUESTS["bernoulli"], data), data)
    pd.testing.assert_frame_equal(data, table)


def code_cells(result: Any) -> list[str]:
    book = nbformat.reads(notebook(result).decode(), as_version=4)
    nbformat.validate(book)
    cells = [cell for cell in book.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    return [cell.source for cell in cells]


def test_the_notebook_repeats_a_files_analysis_from_any_folder(
    table: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    table.to_csv("study.csv", index=False)
    priors = {"x": stats.norm(1, 0.05), "1|g_sigma": bmb.Prior("Exponential", lam=2)}
    result = pooling.analyse("study.csv", formula="y ~ x + (1|g)", priors=priors)
    cells = code_cells(result)
    assert all(cell in bambi_code(result) for cell in cells[1:])
    monkeypatch.chdir(tmp_path.parent)
    scope: dict[str, Any] = {}
    exec("\n".join(cells[:-1]), scope)
    pd.testing.assert_frame_equal(scope["result"].estimates, result.estimates)
    assert scope["priors"]["x"].args == {"mu": 1, "sigma": 0.05}
    assert scope["priors"]["1|g"].args["sigma"].name == "Exponential"


def test_the_notebook_says_what_the_reader_must_know(table: pd.DataFrame) -> None:
    def prose(**asked: Any) -> str:
        cells = json.loads(notebook(pooling.analyse(table, **asked)))["cells"]
        return " ".join(c["source"] for c in cells if c["cell_type"] == "markdown")

    centred = prose(outcome="y", predictors="x", groups="g")
    assert "under the name `data`" in centred
    assert "center(x)" not in centred
    assert "center(x)" in prose(formula="y ~ x + (x|g)")


def test_writing_the_notebook_imports_no_sampler() -> None:
    slow = "{'arviz', 'bambi', 'nbformat', 'pymc'}"
    code = f"import sys, pooling.report.notebook; assert not {slow} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "asked",
    [
        {"formula": "y ~ I(x/10) + arm + (I(x/10)|g)", "reference": "arm=placebo"},
        {"outcome": "estimate", "predictors": "z", "groups": "g", "se": "se"},
        {"formula": "rating ~ x + arm + (1|g)", "order": RATINGS, "prior_scale": 0.1},
        {
            "formula": "count ~ x + (1|g)",
            "exposure": "se",
            "priors": {"x": stats.norm(0, 0.1)},
        },
    ],
    ids=["correlated", "known errors", "ratings", "rates"],
)
def test_the_code_agrees_with_the_analysis(
    asked: dict[str, Any], table: pd.DataFrame
) -> None:
    """Narrow priors in two of them would show any prior that was set otherwise."""
    result = pooling.analyse(table, **asked)
    scope: dict[str, Any] = {"data": table}
    exec(bambi_code(result), scope)
    assert_converged(scope["fit"])
    found = scope["summary"].rename(
        lambda name: name.replace("÷", "/").replace("center(I(x / 10))", "I(x / 10)")
    )
    expected = result.estimates
    if result.model.anchors["g"].any():
        # These are given at zero by the one, and at the mean by the other.
        expected = expected.drop(
            ["1|g_sigma", *result.study.design.groupings[0].correlation_names]
        )
    found = found.loc[expected.index]
    error = np.hypot(
        found["mcse_mean"], expected["sd"] / result.sampling.effective_size**0.5
    )
    assert (abs(found["mean"] - expected["mean"]) < 4 * error).all()
    # Both errors shrink with the root of the effective size, so they share a ratio.
    sd_error = found["mcse_sd"] * error / found["mcse_mean"]
    assert (abs(found["sd"] - expected["sd"]) < 4 * sd_error).all()
