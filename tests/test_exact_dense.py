"""The solver's closed forms against dense Gaussian algebra, on random designs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats
from scipy.special import logsumexp

from pooling import exact
from pooling.design import Design, Formula
from pooling.exact import sums
from pooling.exact.noise import StandardNormal
from pooling.exact.problem import Problem

# Class c lies in school s, which lies in district d. Items i and raters r cross them.
STRUCTURES = {
    "no grouping": {},
    "intercepts": {"c": ["1"]},
    "slope alone": {"c": ["x"]},
    "slope": {"c": ["1", "x"]},
    "six terms": {"c": ["1", "x", "z", "u", "v", "w"]},
    "nested": {"s": ["1", "x"], "c": ["1", "x", "z"]},
    "crossed": {"c": ["1", "x", "z"], "i": ["1", "x", "z"]},
    "three crossed": {"r": ["1"], "c": ["1"], "i": ["1", "z"]},
    "four levels": {"d": ["1"], "s": ["1", "x"], "c": ["1", "x"]},
    "nested and crossed": {"i": ["1", "z"], "c": ["1", "x"], "s": ["1", "x"]},
}


def table(rng, rows=40, classes=8):
    """With groups of one row, and predictors that tie."""
    c = np.append(np.arange(classes), rng.integers(2, classes, rows - classes))
    numbers = {name: rng.integers(-1, 4, rows).astype(float) for name in "xzuvw"}
    crossing = {"i": np.arange(rows) % 3, "r": rng.permutation(rows) % 2}
    noise = {"y": rng.normal(2, 3, rows), "n": rng.uniform(0.2, 3, rows), "1": 1.0}
    return pd.DataFrame({"c": c, "s": c // 2, "d": c // 4} | numbers | crossing | noise)


def written(common, varying):
    def terms(names):
        return " + ".join(names if "1" in names else ["0", *names])

    groupings = [f"({terms(names)}|{by})" for by, names in varying.items()]
    return f"y ~ {' + '.join([terms(common), *groupings])}"


def spread_out(data, by, names):
    """A grouping's full design matrix: every group for one column, then the next."""
    member = pd.get_dummies(data[by]).to_numpy(float)
    return np.hstack([member * data[[name]].to_numpy() for name in names])


@dataclass
class Case:
    """A random model at random scales, and its joint normal distribution in full."""

    structure: str
    seed: int
    rows: int = 40
    classes: int = 8

    def __post_init__(self):
        rng = np.random.default_rng(self.seed)
        self.varying = STRUCTURES[self.structure]
        self.data = data = table(rng, self.rows, self.classes)
        if self.rows > 100:
            data["i"] = (data["c"] + rng.integers(0, 2, self.rows)) % 30
        self.common = ["1", "x", "z"][: rng.integers(not self.varying, 4)]
        self.design = Design.of(Formula.parse(written(self.common, self.varying)), data)
        self.y, noise = data["y"].to_numpy(), data["n"].to_numpy()
        self.options = {
            "correlated": self.seed % 2 == 0,
            "weights": noise if self.seed % 3 == 1 else None,
            "se": noise if self.seed % 3 == 2 and self.varying else None,
        }
        self.mean = rng.normal(size=len(self.common))
        self.sd = rng.uniform(0.2, 5, len(self.common))
        self.priors = dict(
            zip(self.design.names, map(stats.norm, self.mean, self.sd), strict=True)
        )
        scales = ["sigma", *(n for g in self.design.groupings for n in g.sd_names)]
        self.priors |= dict.fromkeys(scales, stats.halfnorm(scale=3))
        self.rng = rng

    def at_random_scales(self):
        """The solver's problem, a row of scales, and what `dense` gives for them."""
        problem = Problem(self.design, self.y, self.priors, **self.options)
        sigma = self.rng.uniform(0.3, 3)
        row, covariances = [sigma] * (self.options["se"] is None), []
        for names in self.varying.values():
            sds = self.rng.choice([0, 0.01, 0.7, 20], len(names))
            ties = np.eye(len(names))
            row += list(sds)
            if self.options["correlated"]:
                ties = np.atleast_2d(np.corrcoef(self.rng.normal(size=(len(sds), 8))))
                for a, b in zip(*np.tril_indices(len(names), -1), strict=True):
                    # The partial correlation of a and b, given the columns before b.
                    kept = [*range(b + 1), a]
                    inverse = np.linalg.inv(ties[np.ix_(kept, kept)])
                    partial = -inverse[b, -1] / np.sqrt(inverse[b, b] * inverse[-1, -1])
                    row.append(np.arctanh(partial))
            covariances.append(np.outer(sds, sds) * ties)
        return problem, np.array([row]), self.dense(sigma, covariances)

    def dense(self, sigma, covariances):
        """log p(y), and all the coefficients' design, posterior mean and covariance."""
        data, groupings = self.data, self.varying.items()
        design = np.hstack(
            [data[self.common].to_numpy(), *(spread_out(data, *g) for g in groupings)]
        )
        prior = linalg.block_diag(
            np.diag(self.sd**2),
            *(
                np.kron(covariance, np.eye(data[by].nunique()))
                for by, covariance in zip(self.varying, covariances, strict=True)
            ),
        )
        mean = np.append(self.mean, np.zeros(len(prior) - len(self.mean)))
        weights, se = self.options["weights"], self.options["se"]
        noise = sigma**2 / (1 if weights is None else weights) if se is None else se**2
        total = design @ prior @ design.T + noise * np.eye(len(data))
        gain = np.linalg.solve(total, design @ prior).T
        return (
            stats.multivariate_normal(design @ mean, total).logpdf(self.y),
            design,
            mean + gain @ (self.y - design @ mean),
            prior - gain @ design @ prior,
        )


def check_likelihood(case):
    problem, scales, (expected, *_) = case.at_random_scales()
    found = problem.marginal.log_likelihood(scales) + problem.log_jacobian
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("structure", STRUCTURES)
def test_marginal_likelihood_is_the_dense_normal_density(structure):
    for seed in range(12):
        check_likelihood(Case(structure, seed))


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_TABLE", 0), ("SPARSE_SHARE", 0), ("SPARSE_SHARE", 2)]
)
def test_each_way_to_sum_over_groups_gives_that_density(monkeypatch, limit, value):
    monkeypatch.setattr(sums, limit, value)
    for seed in range(3):
        check_likelihood(Case("nested and crossed", seed, rows=200, classes=70))


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("seed", range(4))
def test_coefficient_draws_have_the_dense_mean_and_covariance(structure, seed):
    problem, scales, (_, _, mean, spread) = Case(structure, seed).at_random_scales()
    count = 10_000
    effects = problem.empty_effects(count)
    beta = problem.marginal.draw(
        scales.repeat(count, axis=0), StandardNormal(np.random.default_rng(0)), effects
    )
    draws = np.hstack([beta, *(column for each in effects for column in each)])

    # An SD of zero gives effects of about 1e-120.
    sd = np.sqrt(spread.diagonal()) + 1e-50
    assert (np.abs(draws.mean(axis=0) - mean) <= 5 * sd / np.sqrt(count)).all()
    error = np.sqrt((np.outer(sd, sd) ** 2 + spread**2) / count)
    assert (np.abs(np.cov(draws.T) - spread) <= 5 * error).all()


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("seed", range(3))
def test_the_approximation_is_the_dense_posterior_at_its_scales(structure, seed):
    case = Case(structure, seed)
    found = exact.approximate(case.design, case.y, case.priors, **case.options)
    pairs = zip(found.sds, found.correlations, strict=True)
    covariances = [np.outer(sds, sds) * ties for sds, ties in pairs]
    log_likelihood, design, mean, spread = case.dense(found.sigma, covariances)
    common = slice(len(case.common))
    assert found.log_likelihood == pytest.approx(log_likelihood, abs=1e-6)
    np.testing.assert_allclose(found.mean, mean[common], atol=1e-7)
    np.testing.assert_allclose(found.covariance, spread[common, common], atol=1e-7)
    np.testing.assert_allclose(found.fitted, design @ mean, atol=1e-7)


@pytest.mark.parametrize(
    ("structure", "options"),
    [
        ("intercepts", {}),
        ("slope", {}),
        ("slope", {"correlated": True, "se": "n"}),
        ("nested and crossed", {"correlated": True, "weights": "n"}),
    ],
)
def test_predictive_densities_are_averages_of_dense_densities(structure, options):
    varying, rng = STRUCTURES[structure], np.random.default_rng(0)
    formula = written(["1", "x"], varying)
    fit = exact.fit(table(rng), formula=formula, **options, draws=8, seed=0)
    draws = fit["posterior"].to_dataset().stack(sample=("chain", "draw"))
    held_out = table(rng).head(7).set_axis(list("tuvwxyz"))
    held_out["c"], held_out["i"] = [9, 0, 9, 0, 8, 9, 20], [0, 1, 5, 5, 2, 5, 6]
    held_out["s"] = [3, 0, 3, 0, 3, 3, 7]

    def density(rows, draw):
        mean = float(draw["Intercept"]) + float(draw["x"]) * rows["x"].to_numpy()
        noise = rows["n"] ** 2 if "se" in options else float(draw["sigma"]) ** 2
        noise = noise / rows["n"] if "weights" in options else noise
        covariance = np.asarray(noise) * np.eye(len(rows))
        for by, names in varying.items():
            sds = np.array([float(draw[f"{name}|{by}_sigma"]) for name in names])
            tie = float(draw.get(f"cor(Intercept,{names[-1]}|{by})", 0))
            population = np.outer(sds, sds) * np.where(np.eye(len(sds)), 1, tie)
            for label in rows[by].unique():
                columns = rows[names].to_numpy() * (rows[[by]].to_numpy() == label)
                if str(label) in draw[f"{by}__factor_dim"]:
                    own = draw.sel({f"{by}__factor_dim": str(label)})
                    mean += columns @ [float(own[f"{name}|{by}"]) for name in names]
                else:
                    covariance += columns @ population @ columns.T
        return stats.multivariate_normal(mean, covariance).logpdf(rows["y"])

    def average(rows):
        logs = [density(rows, draws.isel(sample=k)) for k in range(8)]
        return logsumexp(logs) - np.log(8)

    by_row = exact.log_predictive_density(fit, held_out, groups="either")
    expected = {row: average(held_out.loc[[row]]) for row in held_out.index}
    assert by_row.to_dict() == pytest.approx(expected)
    for by in varying:
        unit = by if len(varying) > 1 else "group"
        joint = exact.log_predictive_density(fit, held_out, groups="either", by=unit)
        expected = {str(label): average(rows) for label, rows in held_out.groupby(by)}
        assert joint.to_dict() == pytest.approx(expected)
