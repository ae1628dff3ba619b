"""Results in natural units, against algebra and simulation.

The draws are made up, so that no test waits for a sampler, and every expected value is
worked out here from them and from the file's own columns.
"""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit

from pooling.analysis import Request, prepare
from pooling.analysis.effects import Scenarios, effects, group_lines, variation
from pooling.analysis.fitted import Fitted
from pooling.design import Draws, GroupDraws
from pooling.report import statements, tables
from pooling.report.units import Units

DRAWS = 1000


def simulated(rows):
    rng = np.random.default_rng(0)
    group = np.arange(rows) % 20
    return pd.DataFrame(
        {
            "g": group,
            "item": rng.integers(0, 9, rows),
            "x": rng.normal(3 + group / 10),
            "dose": rng.uniform(1, 9, rows),
            "arm": rng.choice(["a", "b", "c"], rows, p=[0.6, 0.3, 0.1]),
            "code": rng.choice([2, 5, 10], rows),
            "sex": rng.choice(["f", "m"], rows),
            "y": rng.lognormal(size=rows),
            "event": rng.integers(0, 2, rows),
            "count": rng.integers(0, 9, rows),
            "rating": rng.integers(1, 5, rows),
            "tries": 10,
            "years": rng.uniform(1, 5, rows),
        }
    )


DATA = simulated(600)


def made_up(formula, means, *, sds=((1,),), doubt=0.1, own=None, data=DATA, **options):
    """A fit whose coefficients scatter about `means`, and their draws by name."""
    study = prepare(Request(formula=formula, **options), data)
    rng, names = np.random.default_rng(1), study.design.names
    assert set(means) <= set(names)
    common = rng.normal([means.get(n, 0) for n in names], doubt, (DRAWS, len(names)))
    groupings = []
    for grouping, sd in zip(study.design.groupings, sds, strict=True):
        ties = np.where(np.eye(len(sd)), 1, -0.5)
        shape = len(sd), DRAWS, len(grouping.labels)
        offsets = rng.normal(rng.normal(size=shape[::2])[:, None], 0.1, shape)
        repeated = (np.repeat([each], DRAWS, axis=0) for each in (sd, ties))
        groupings.append(GroupDraws(*repeated, offsets))
    further = {k: np.repeat([v], DRAWS, axis=0) for k, v in (own or {}).items()}
    fitted = Fitted(study, Draws(common, tuple(groupings), further))
    return fitted, dict(zip(names, common.T, strict=True))


def found(fitted):
    return {
        ":".join(each.name for each in (effect.variable, *effect.by)): effect
        for effect in effects(Scenarios(fitted))
    }


def varied(fitted):
    return variation(Scenarios(fitted), np.random.default_rng(2))


def assert_summarises(estimate, draws, middle=np.mean, **tolerance):
    wanted = [middle(draws), *np.quantile(draws, [0.025, 0.975])]
    assert [estimate.value, estimate.lower, estimate.upper] == approx(
        wanted, **tolerance
    )


def test_each_arm_has_its_slope_and_the_average_weighs_them_by_their_rows():
    fitted, b = made_up("y ~ x*arm + (1|g)", {"x": 1, "x:arm[c]": -2})
    by_name = found(fitted)
    slopes = [b["x"], b["x"] + b["x:arm[b]"], b["x"] + b["x:arm[c]"]]
    for series, slope in zip(by_name["x:arm"].series, slopes, strict=True):
        assert_summarises(series.comparisons[0].link, slope)
    assert_summarises(series.comparisons[0].gap, b["x:arm[c]"])
    shares = DATA["arm"].value_counts(normalize=True).sort_index().to_numpy()
    assert_summarises(by_name["x"].series[0].comparisons[0].link, shares @ slopes)
    contrast = b["arm[c]"] + b["x:arm[c]"] * DATA["x"].mean()
    assert_summarises(by_name["arm"].series[0].comparisons[1].difference, contrast)


def test_centred_columns_and_a_chosen_reference_are_told_in_the_files_terms():
    options = {"outcome": "y", "predictors": ("x", "code"), "groups": ("g",)}
    options |= {"categorical": ("code",), "reference": ("code=5",)}
    fitted, b = made_up(None, {"x": 2}, sds=[[1] * 4], **options)
    along, levels = found(fitted).values()
    assert levels.variable.point_labels == ["5", "2", "10"]
    assert_summarises(levels.series[0].means[2], b["Intercept"] + b["code[10]"])
    rest = sum(b[f"code[{k}]"] * (DATA["code"] == k).mean() for k in (2, 10))
    high = along.variable.points[1]
    assert np.mean(DATA["x"] < high) == approx(0.9, abs=0.02)
    line = b["Intercept"] + rest + b["x"] * (high - DATA["x"].mean())
    assert_summarises(along.series[0].means[1], line)


def test_transformed_predictors_are_told_in_their_own_units():
    means = {"log(dose)": 2, "scale(x)": 3, "C(code)[10]": 1}
    fitted, b = made_up("y ~ log(dose) + scale(x) + C(code) + (1|g)", means)
    dose, x, code = found(fitted).values()
    _, middle, high = dose.variable.points
    rise = b["log(dose)"] * np.log(high / middle)
    assert_summarises(dose.series[0].comparisons[1].difference, rise)
    slope = b["scale(x)"] / DATA["x"].std(ddof=0)
    assert_summarises(x.series[0].comparisons[0].link, slope)
    assert code.variable.point_labels == ["2", "5", "10"]
    assert_summarises(code.series[0].comparisons[1].difference, b["C(code)[10]"])


def test_within_and_between_are_kept_apart():
    means = {"within(x, g)": -1, "between(x, g)": 2}
    fitted, b = made_up("y ~ within(x, g) + between(x, g) + (1|g)", means)
    by_name = found(fitted)
    assert list(by_name) == ["x within g", "mean x by g"]
    for effect, name in zip(by_name.values(), means, strict=True):
        assert_summarises(effect.series[0].comparisons[0].link, b[name])
    group_means = DATA.groupby("g")["x"].transform("mean")
    assert effect.variable.values == approx(group_means.to_numpy())


def test_two_interactions_do_not_pass_for_one_of_three():
    means = {"x:sex[m]": 1, "x:event": 1}
    by_name = found(made_up("y ~ x*sex*event + (1|g)", means)[0])
    assert by_name["x:sex"].is_clear and not by_name["x:sex:event"].is_clear
    by_name = found(made_up("y ~ x*sex*event + (1|g)", {"x:sex:event[m]": 1})[0])
    assert by_name["x:sex:event"].is_clear


@pytest.mark.parametrize("rows", [600, 9000])
def test_chances_are_averaged_over_the_rows_within_each_draw(rows):
    data, means = simulated(rows), {"Intercept": -6, "x": 1.5, "sex[m]": 1}
    fitted, b = made_up("event ~ x + sex + (1|g)", means, data=data)
    eta = b["Intercept"] + b["x"] * data[["x"]].to_numpy()
    women, men = (expit(eta + b["sex[m]"] * k).mean(axis=0) for k in (0, 1))
    [series] = found(fitted)["sex"].series
    assert_summarises(series.means[0], women, np.median, abs=0.001)
    [comparison] = series.comparisons
    assert_summarises(comparison.difference, men - women, np.median, abs=0.001)
    assert_summarises(comparison.link, b["sex[m]"])
    assert_summarises(comparison.chances, np.log(men / women), np.median, abs=0.005)


def test_two_values_are_told_by_name_with_the_ratio_of_chances():
    fitted, _ = made_up("event ~ sex + (1|g)", {"sex[m]": np.log(3)}, doubt=0.03)
    effect, units = found(fitted)["sex"], Units.of(fitted.study)
    said = str(statements.of_effect(effect, units, [effect]))
    assert "the chance of event = 1 is higher" in said
    assert "% where sex is m, against" in said
    assert re.search(r"1\.(50|49)\d* times as likely \(", said)
    table = tables.of_effect(effect, units)[1]
    assert table.head[-2:] == ["Ratio of chances", "Odds ratio"]
    assert len(table.rows[0]) == len(table.head) and "points" not in table.caption


def test_each_contrast_that_is_not_clear_is_left_open():
    def said(means, formula="event ~ arm + (1|g)", **options):
        fitted, _ = made_up(formula, means, **options)
        effect = found(fitted)["arm"]
        return str(statements.of_effect(effect, Units.of(fitted.study), [effect]))

    neither = said({})
    assert "where arm is b or c, each taken alone, than where it is a" in neither
    assert "does not mean none" in neither and "population" not in neither
    assert "not clear where arm is c." in said({"arm[b]": 1})
    # Groups that vary more in one arm raise its rare events in the population alone.
    varying = said({"Intercept": -3}, "event ~ arm + (arm|g)", sds=[[0.1, 2, 0.1]])
    clear = varying.partition("there is a clear difference")[2]
    assert "arm is b rather than a" in clear and "arm is c" not in clear


def test_each_rating_has_its_chance():
    options = {"family": "cumulative", "own": {"threshold": [-1, 0, 2]}}
    fitted, _ = made_up("rating ~ sex + (1|g)", {"sex[m]": 1}, doubt=1e-6, **options)
    effect, study = found(fitted)["sex"], fitted.study
    for eta, chances in enumerate(effect.series[0].ratings):
        wanted = np.diff(stats.logistic(eta).cdf([-np.inf, -1, 0, 2, np.inf]))
        assert [each.value for each in chances] == approx(wanted, abs=1e-5)
    [table] = tables.of_ratings(effect, study.model.levels, Units.of(study))
    assert table.head == ["sex", "1", "2", "3", "4"]
    assert table.rows[0][1].startswith("26.89")


def test_the_population_and_a_new_group_agree_with_simulated_groups():
    fitted, _ = made_up(
        "event ~ sex + (sex|g) + (1|item)",
        {"Intercept": -2, "sex[m]": 1},
        sds=[[2, 1.5], [1]],
        doubt=1e-6,
    )
    rng, count = np.random.default_rng(3), 400_000
    start, slope = rng.multivariate_normal([-2, 1], [[4, -1.5], [-1.5, 2.25]], count).T
    item = rng.normal(size=count)
    [series] = found(fitted)["sex"].series
    wide = [expit(start + item).mean(), expit(start + slope + item).mean()]
    assert [each.value for each in series.population] == approx(wide, abs=0.002)
    assert series.means[0].value == approx(expit(-2), abs=1e-4)

    men, spreads = (DATA["sex"] == "m").mean(), varied(fitted).groupings
    new = (1 - men) * expit(start) + men * expit(start + slope)
    assert_summarises(spreads[0].new_group, new, np.median, abs=0.02)
    assert_summarises(spreads[0].new_slopes["sex[m]"], slope, abs=0.15)
    between = (1 - men) * 4 + men * (4 - 3 + 2.25)
    total = between + 1 + stats.logistic.var()
    assert [s.share.value for s in spreads] == approx([between / total, 1 / total])


def test_a_slope_that_interacts_is_not_passed_off_as_whole():
    fitted, _ = made_up("y ~ x*sex + (x|g)", {"x": 5}, sds=[[1, 1]], own={"sigma": 1})
    [spread] = varied(fitted).groupings
    assert not spread.new_slopes
    assert spread.new_offsets["x"].upper == approx(1.96, abs=0.1)


COUNTS = "count ~ sex + (1|g)"
RATE = np.exp(1.5)
SHARE = expit(1.5)


@pytest.mark.parametrize(
    ("formula", "options", "own", "mean", "noise"),
    [
        ("y ~ sex + (1|g)", {}, {"sigma": 2}, 1.5, 4),
        ("y ~ sex + (1|g)", {"se": "years"}, {}, 1.5, DATA["years"].median() ** 2),
        (
            "y ~ sex + (1|g)",
            {"family": "t"},
            {"sigma": 2, "nu": 5},
            1.5,
            4 * stats.t(5).var(),
        ),
        (
            "y ~ sex + (1|g)",
            {"family": "lognormal"},
            {"sigma": 2},
            stats.lognorm(2, scale=RATE).mean(),
            4,
        ),
        (COUNTS, {"trials": "tries"}, {}, SHARE, stats.logistic.var()),
        (
            *(
                COUNTS,
                {"trials": "tries", "family": "betabinomial"},
                {"kappa": 8},
                SHARE,
            ),
            stats.logistic.var()
            + np.log(
                stats.betaprime(8 * SHARE, 8 - 8 * SHARE).ppf(
                    (np.arange(10**5) + 0.5) / 10**5
                )
            ).var(),
        ),
        (COUNTS, {"family": "poisson"}, {}, RATE, np.log1p(1 / RATE)),
        (
            *(COUNTS, {"exposure": "years"}, {"alpha": 2}, RATE),
            np.log1p(1 / (RATE * stats.gmean(DATA["years"])) + 1 / 2),
        ),
        (
            *(
                "rating ~ sex + (1|g)",
                {"family": "cumulative"},
                {"threshold": [-1, 0, 2]},
            ),
            np.diff(stats.logistic(1.5).cdf([-np.inf, -1, 0, 2, np.inf]))
            @ [1, 2, 3, 4],
            stats.logistic.var(),
        ),
    ],
)
def test_each_family_has_its_mean_and_its_share_of_variance(
    formula, options, own, mean, noise
):
    fitted, _ = made_up(formula, {"Intercept": 1.5}, doubt=1e-9, own=own, **options)
    assert found(fitted)["sex"].series[0].means[1].value == approx(mean)
    assert varied(fitted).groupings[0].share.value == approx(1 / (1 + noise), rel=1e-3)


def test_a_groups_own_line_is_a_rate_with_its_own_effects():
    means = {"Intercept": -1, "x": 0.3}
    fitted, _ = made_up(
        "count ~ x + (x|g)",
        means,
        sds=[[1, 1]],
        own={"alpha": 2},
        exposure="years",
        doubt=1e-9,
    )
    offsets = fitted.draws.groupings[0].effects
    offsets[:] = offsets[:, :1]
    [line] = group_lines(fitted, 0, [7])
    start, slope = offsets[:, 0, 7]
    assert set(DATA["g"][line.rows]) == {int(line.label)}
    assert line.own.x[[0, -1]] == approx(
        DATA["x"][line.rows].agg(["min", "max"]).values
    )
    assert line.typical.value == approx(np.exp(-1 + 0.3 * line.own.x))
    assert line.own.value == approx(np.exp(start - 1 + (slope + 0.3) * line.own.x))
