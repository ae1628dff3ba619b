"""The draws of the scales: hard posteriors, calibration and the error checks."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax

from pooling import exact
from pooling.exact import grid, solving
from pooling.exact.axis import Axis
from pooling.exact.noise import StandardNormal

COLUMNS = {"outcome": "y", "predictor": "x", "group": "g"}
SCALES = ["sigma", "1|g_sigma", "x|g_sigma"]
VAGUE_GAMMA = stats.gamma(0.01, scale=100)
RARE = 1e-4  # The chance that one correct comparison fails.


@pytest.fixture(params=["grid", "importance"])
def each_sampler(request, monkeypatch):
    """Small models go to the grid. The other sampler must pass their cases too."""
    if request.param == "importance":
        monkeypatch.setattr(solving, "MANY_GROUPS", 0)


def simulate(sizes, omega0=1.0, omega1=0.0, sigma=1.0, rng=None):
    rng = rng or np.random.default_rng(0)
    g = np.repeat(np.arange(len(sizes)), sizes)
    x = rng.normal(size=len(g))
    u0, u1 = rng.normal(0, [[omega0], [omega1]], (2, len(sizes)))
    y = u0[g] + u1[g] * x + rng.normal(0, sigma, len(g))
    return pd.DataFrame({"g": g, "x": x, "y": y}), u0, u1


def assert_follows(draws, edges, log_mass, size):
    """Compare draws with a brute-force posterior on the cells between `edges`."""
    mass = np.exp(log_mass - log_mass.max())
    for k, (values, edge) in enumerate(zip(draws, edges, strict=True)):
        along = np.moveaxis(mass, k, 0).reshape(len(edge) - 1, -1).sum(axis=1)
        values = np.sort(values.to_numpy().ravel())
        found = values.searchsorted(edge[1:]) / len(values)
        gap = np.abs(found - along.cumsum() / along.sum()).max()
        assert gap < stats.kstwobign.isf(RARE) / np.sqrt(size)


def cells(prior, low, high, count):
    """Edges, middles and log prior masses. The first cell reaches down to zero."""
    edges = np.geomspace(low, high, count)
    middles = np.sqrt(edges[1:] * edges[:-1])
    edges[0] = 0
    with np.errstate(divide="ignore"):
        return edges, middles, np.log(np.diff(prior.cdf(edges)))


def anova_log_likelihood(data, sigma, omega, intercept):
    """The textbook likelihood of a balanced one-way layout."""
    means = data.groupby("g")["y"].mean()
    groups, rows = len(means), len(data)
    within = ((data["y"] - means[data["g"]].to_numpy()) ** 2).sum()
    between = sigma**2 * groups / rows + omega**2
    overall = between / groups + intercept.var()
    return -0.5 * (
        (rows - groups) * np.log(sigma**2)
        + within / sigma**2
        + (groups - 1) * (np.log(between) + means.var() / between)
        + np.log(overall)
        + (means.mean() - intercept.mean()) ** 2 / overall
    )


@pytest.mark.parametrize(
    "prior",
    [
        stats.halfnorm(scale=3),
        stats.cauchy(),
        stats.uniform(0, 100),
        stats.uniform(0.5, 0.4),
        stats.beta(0.5, 0.5, scale=2),
        VAGUE_GAMMA,
        exact.gamma_on_precision(0.001, 0.001),
    ],
    ids=lambda prior: prior.dist.name,
)
@pytest.mark.parametrize(
    ("groups", "size", "omega"),
    [(3, 5, 1.0), (30, 4, 0.0), (2, 3, 0.5)],
    ids=["three groups", "no variation", "two groups"],
)
@pytest.mark.usefixtures("each_sampler")
def test_draws_follow_the_anova_posterior(groups, size, omega, prior):
    data = simulate([size] * groups, omega)[0]
    priors = {"Intercept": stats.norm(0, 10), "sigma": prior, "1|g_sigma": prior}
    fit = exact.fit(data, outcome="y", group="g", priors=priors, draws=8000, seed=0)
    sigma_edges, sigma, sigma_prior = cells(prior, 0.01, 1e3, 1000)
    omega_edges, omegas, omega_prior = cells(prior, 1e-4, 1e4, 600)
    log_mass = anova_log_likelihood(data, sigma[:, None], omegas, priors["Intercept"])
    draws = [fit["posterior"][name] for name in SCALES[:2]]
    log_mass += sigma_prior[:, None] + omega_prior
    assert_follows(draws, [sigma_edges, omega_edges], log_mass, fit.effective_size)
    assert fit.attrs["numerical_error"] <= 1e-3


@pytest.mark.parametrize(
    "prior", [stats.halfcauchy(), VAGUE_GAMMA], ids=lambda prior: prior.dist.name
)
@pytest.mark.parametrize(("groups", "omega"), [(3, 1.0), (30, 0.0)])
def test_moments_match_the_anova_posterior(groups, omega, prior):
    data = simulate([5] * groups, omega)[0]
    priors = {"Intercept": stats.norm(0, 10), "sigma": prior, "1|g_sigma": prior}
    fit = exact.fit(data, outcome="y", group="g", priors=priors, seed=0, moments=True)
    _, scale, log_prior = cells(prior, 1e-5, 1e5, 1500)
    log_mass = anova_log_likelihood(data, scale[:, None], scale, priors["Intercept"])
    mass = softmax(log_mass + log_prior[:, None] + log_prior)
    found = fit["moments"].to_dataset().to_pandas()
    for name, along in {"sigma": mass.sum(1), "1|g_sigma": mass.sum(0)}.items():
        mean = along @ scale
        sd = np.sqrt(along @ (scale - mean) ** 2)
        assert list(found.loc[name]) == pytest.approx([mean, sd], abs=0.01 * sd)


@pytest.mark.usefixtures("each_sampler")
def test_finds_both_modes_when_a_scale_can_explain_a_wrong_prior():
    data = simulate([10] * 8, 1.0)[0]
    data["y"] += 77  # Here the two modes have similar mass.
    vague = stats.halfcauchy(scale=100)
    priors = {"Intercept": stats.norm(0, 10), "sigma": vague, "1|g_sigma": vague}
    fit = exact.fit(data, outcome="y", group="g", priors=priors, draws=8000, seed=0)
    edges, middles, log_prior = cells(vague, 0.01, 1e4, 1000)
    log_mass = anova_log_likelihood(
        data, middles[:, None], middles, priors["Intercept"]
    )
    draws = [fit["posterior"][name] for name in SCALES[:2]]
    assert (draws[1] < 3).mean() > 0.02
    assert (draws[1] > 30).mean() > 0.02
    log_mass += log_prior[:, None] + log_prior
    assert_follows(draws, [edges, edges], log_mass, fit.effective_size)


@pytest.mark.parametrize(
    "sizes", [[3, 3, 3], [1, 1, 1, 1, 2, 3], [2, 2, 2, 2]], ids=str
)
@pytest.mark.usefixtures("each_sampler")
def test_three_scales_follow_the_dense_posterior(sizes):
    data = simulate(sizes, 1.0, 0.5)[0]
    data["x"] += 2
    prior = stats.halfnorm(scale=2)
    priors = dict.fromkeys(SCALES, prior)
    priors |= dict.fromkeys(["Intercept", "x"], stats.norm(0, 3))
    fit = exact.fit(data, **COLUMNS, priors=priors, draws=8000, seed=0)

    g, x, y = data.to_numpy().T
    same, cross = np.equal.outer(g, g), np.outer(x, x)
    edges, scale, log_prior = cells(prior, 0.01, 12, 100)
    omega0, omega1 = scale[:, None, None, None], scale[:, None, None]
    values, vectors = np.linalg.eigh(
        9 * (1 + cross) + same * (omega0**2 + omega1**2 * cross)
    )
    variance = values + scale[:, None, None, None] ** 2
    log_mass = -0.5 * (np.log(variance) + (y @ vectors) ** 2 / variance).sum(axis=-1)
    log_mass += log_prior[:, None, None] + log_prior[:, None] + log_prior
    draws = [fit["posterior"][name] for name in SCALES]
    assert_follows(draws, [edges] * 3, log_mass, fit.effective_size)


def test_an_outcome_near_a_billion_gives_the_same_draws():
    data = simulate([8] * 10, 1.0, 0.5)[0]
    near, far = (
        exact.fit(data.assign(y=data["y"] + shift), **COLUMNS, seed=0)["posterior"]
        for shift in (0, 1e9)
    )
    for name, values in near.data_vars.items():
        shift = 1e9 if name == "Intercept" else 0
        np.testing.assert_allclose(far[name] - shift, values, atol=1e-4)


@pytest.mark.parametrize("common", [True, False])
@pytest.mark.usefixtures("each_sampler")
def test_groups_a_billion_apart_leave_the_noise_intact(common):
    data, u0, _ = simulate([50] * 10, 1e9, 0.5)
    fit = exact.fit(data, **COLUMNS, common_intercept=common, seed=0)
    posterior = fit["posterior"]
    assert posterior["sigma"].mean() == pytest.approx(1, abs=0.15)
    lines = posterior["1|g"] + (posterior["Intercept"] if common else 0)
    np.testing.assert_allclose(lines.mean(("chain", "draw")), u0, rtol=0, atol=0.7)


@pytest.mark.usefixtures("each_sampler")
def test_slopes_a_million_apart_leave_the_noise_intact():
    data, _, u1 = simulate([50] * 10, 0.5, 1e6)
    priors = {"1|g_sigma": stats.halfnorm()}
    posterior = exact.fit(data, **COLUMNS, priors=priors, seed=0)["posterior"]
    assert posterior["sigma"].mean() == pytest.approx(1, abs=0.15)
    slopes = (posterior["x"] + posterior["x|g"]).mean(("chain", "draw"))
    np.testing.assert_allclose(slopes, u1, rtol=0, atol=0.7)


@pytest.mark.parametrize("slopes", [0.01, 1.0])
def test_the_samplers_agree_when_either_sd_can_stand_in_for_the_other(
    monkeypatch, slopes
):
    data = simulate([15] * 300, 10.0, slopes)[0]
    data["x"] += 2000
    options = COLUMNS | {"priors": dict.fromkeys(SCALES, VAGUE_GAMMA), "seed": 0}
    sampled = exact.fit(data, **options)
    monkeypatch.setattr(solving, "MANY_GROUPS", 1000)
    gridded = exact.fit(data, **options)
    error = np.sqrt(1 / sampled.effective_size + 1 / gridded.effective_size)
    for name in SCALES:
        draws = (fit["posterior"][name].data.ravel() for fit in (sampled, gridded))
        gap = stats.ks_2samp(*draws).statistic
        assert gap < stats.kstwobign.isf(RARE) * error, name


def test_groups_of_one_row_keep_their_spread_when_effects_are_huge():
    data = simulate([20] * 10 + [1], 1e7, 1e7)[0]
    data.loc[200, "x"] = 1
    draws = exact.fit(data, **COLUMNS, seed=0)["posterior"].sel(g__factor_dim="10")
    # Its row fixes the sum of its intercept and slope, and tells nothing more.
    line = draws["Intercept"] + draws["x"] + draws["1|g"] + draws["x|g"]
    noise = (line - data.loc[200, "y"]) / draws["sigma"]
    sds = draws["1|g_sigma"], draws["x|g_sigma"]
    free = draws["1|g"] * sds[1] / sds[0] - draws["x|g"] * sds[0] / sds[1]
    for z in (noise, free / np.hypot(*sds)):
        assert stats.kstest(z.data.ravel(), "norm").pvalue > RARE


def test_noise_is_standard_normal_and_independent():
    noise = StandardNormal(np.random.default_rng(0))((2, 1_000_001)).astype(float)
    assert stats.kstest(noise.ravel(), "norm").pvalue > RARE
    far = int((np.abs(noise) > 4).sum())
    assert stats.binomtest(far, noise.size, 2 * stats.norm.sf(4)).pvalue > RARE
    # The two rows hold the sines and the cosines of the same angles.
    assert stats.kstest((noise**2).sum(axis=0), stats.chi2(2).cdf).pvalue > RARE
    assert stats.kstest(noise.sum(axis=0) / np.sqrt(2), "norm").pvalue > RARE


def test_draws_are_continuous_and_independent():
    posterior = exact.fit(simulate([5] * 6)[0], **COLUMNS, seed=0)["posterior"]
    for name in SCALES:
        ranks = stats.rankdata(posterior[name], axis=None)
        assert len(set(ranks)) == 2000
        assert abs(np.corrcoef(ranks[1:], ranks[:-1])[0, 1]) < 4 / np.sqrt(2000)


@pytest.mark.parametrize("studies", [150, pytest.param(1500, marks=pytest.mark.slow)])
def test_simulation_based_calibration(studies):
    rng = np.random.default_rng(studies)
    priors = {
        "Intercept": stats.norm(1, 2),
        "x": stats.norm(0, 1),
        "sigma": stats.lognorm(0.7),
        "1|g_sigma": stats.halfcauchy(),
        "x|g_sigma": stats.gamma(0.5),
    }
    ranks = []
    for _ in range(studies):
        truth = {name: prior.rvs(random_state=rng) for name, prior in priors.items()}
        sizes = [4, *rng.integers(1, 8, rng.integers(2, 12))]
        sigma, omega0, omega1 = (truth[name] for name in SCALES)
        data, truth["1|g"], truth["x|g"] = simulate(sizes, omega0, omega1, sigma, rng)
        data["y"] += truth["Intercept"] + truth["x"] * data["x"]
        fit = exact.fit(data, **COLUMNS, priors=priors, draws=100, seed=rng)
        below = [fit["posterior"][name].data < value for name, value in truth.items()]
        ranks.append([np.ravel(each.sum(axis=(0, 1)))[-1] for each in below])
    uniform = (np.array(ranks) + rng.random(np.shape(ranks))) / 101
    assert stats.kstest(uniform, "uniform").pvalue.min() > RARE


def test_a_peak_hidden_between_nodes_is_found_by_the_proposals():
    def log_likelihood(scales):
        return np.log1p(20 * np.exp(-(((scales[:, 0] - 1.5) / 0.05) ** 2) / 2))

    nodes = np.array([0, 1, 2, 3, 4, 5.0])
    hidden = grid.Grid(log_likelihood, [Axis("scale", stats.uniform(0, 4), nodes)])
    draws, error = hidden.draw(8000, np.random.default_rng(0))
    edges = np.linspace(0, 4, 4001)
    assert error <= grid.TOLERANCE
    assert_follows(
        [pd.Series(draws[:, 0])], [edges], log_likelihood(edges[1:, None]), 8000
    )


def test_a_likelihood_that_no_grid_resolves_is_refused():
    rng = np.random.default_rng(0)
    axis = Axis("scale", stats.uniform(0, 4), np.arange(6.0))
    with pytest.raises(exact.AccuracyError, match="too rough"):
        grid.Grid(lambda s: rng.normal(0, 0.2, len(s)), [axis]).draw(2000, rng)


@pytest.mark.parametrize(
    ("prior", "unit"), [(stats.halfnorm(), 1e6), (stats.uniform(1e20, 1e20), 1)]
)
@pytest.mark.usefixtures("each_sampler")
def test_a_prior_in_the_wrong_units_is_refused(prior, unit):
    data = simulate([8] * 10, sigma=unit)[0]
    with pytest.raises(exact.AccuracyError, match="prior on 'sigma'"):
        exact.fit(data, **COLUMNS, priors={"sigma": prior})


@pytest.mark.usefixtures("each_sampler")
def test_rounding_error_is_refused():
    data = simulate([10] * 10, 1.0, 0.5)[0]
    with pytest.raises(exact.AccuracyError, match="Centre the columns"):
        exact.fit(data.assign(x=data["x"] + 1e9), **COLUMNS, seed=0)


def test_a_variance_that_never_settles_is_refused():
    priors = {"1|g_sigma": exact.gamma_on_precision(0.001, 0.001)}
    with pytest.raises(exact.AccuracyError, match="may not exist"):
        exact.fit(
            simulate([3, 3])[0], outcome="y", group="g", priors=priors, moments=True
        )


def test_gamma_on_precision_is_a_gamma_on_the_precision():
    scales = np.array([0.1, 1.0, 7.0])
    expected = stats.gamma(2, scale=1 / 3).sf(scales**-2)
    assert exact.gamma_on_precision(2, 3).cdf(scales) == pytest.approx(expected)
