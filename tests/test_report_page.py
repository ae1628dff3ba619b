"""What the page says, and a whole report of each family."""

import json
import re
from functools import cache
from pathlib import Path

import bambi as bmb
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from pytest import approx
from scipy.special import expit

import pooling
from pooling.analysis.effects import Estimate
from pooling.analysis.families import FAMILIES
from pooling.cli import main
from pooling.report.chart import Axis
from pooling.report.folder import FILES
from pooling.report.page import page
from pooling.report.units import digits
from report_studies import MARKUP, awkward, trial

RATINGS = ["poor", "fair", "good"]
# The outcome, its options, and what the first screen and the methods must call things.
REPORTS = {
    "gaussian": ("level", [], "level is higher", "normal linear"),
    "se": ("level", ["--se", "error"], "level is higher", "standard error was error"),
    "lognormal": ("cost", [], "The ratio is", "logarithm of cost"),
    "t": ("level", [], "level is higher", "Student t"),
    "bernoulli": (
        "fate",
        ["--event", "cured"],
        "chance that fate is cured",
        "logistic",
    ),
    "binomial": (
        "wins",
        ["--trials", "tries"],
        "percentage points",
        "trials was tries",
    ),
    "betabinomial": ("wins", ["--trials", "tries"], "share of tries", "beta-binomial"),
    "poisson": ("visits", ["--exposure", "years"], "per unit of years", "Poisson"),
    "negativebinomial": ("visits", [], "The rate ratio is", "negative binomial"),
    "cumulative": (
        "view",
        ["--order", ",".join(RATINGS)],
        "1 for poor",
        "fair and good",
    ),
}


def outcomes():
    rng = np.random.default_rng(0)
    site, arm = np.arange(120) // 12, np.arange(120) % 2
    line = np.linspace(-1, 1, 10)[site] * 0.7 + 1.6 * arm - 0.8
    columns = {
        "site": site,
        "arm": np.array(["control", "drug"])[arm],
        "level": rng.normal(line),
        "error": 1.0,
        "cost": rng.lognormal(line),
        "fate": np.where(rng.logistic(line) > 0, "cured", "ill"),
        "wins": rng.binomial(5, expit(line)),
        "tries": 5,
        "visits": rng.poisson(2 * np.exp(line)),
        "years": 2,
        "view": np.array(RATINGS)[np.digitize(rng.logistic(line), [-0.7, 0.7])],
    }
    return pd.DataFrame(columns)


def read(result):
    return BeautifulSoup(page(result, Path("out")), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def numbers(text):
    found = re.findall(r"[-+]?\d[\d,]*(?:\.\d+)?", text)
    return [float(each.replace(",", "")) for each in found]


@cache
def trial_report():
    data = trial().astype({"pain": object})
    data.loc[[3, 8], "pain"] = None
    priors = {"week": bmb.Prior("Normal", sigma=7, mu=1)}
    formula = "pain ~ week*arm + (week|patient)"
    result = pooling.analyse(data, formula=formula, priors=priors)
    return result, read(result)


@pytest.mark.parametrize("family", [*FAMILIES, "se"])
def test_a_whole_report(family, tmp_path):
    outcome, options, finding, method = REPORTS[family]
    data, file, out = outcomes(), tmp_path / "study.csv", tmp_path / "out"
    data[["site", "arm", outcome, "error", "tries", "years"]].to_csv(file, index=False)
    command = [
        "report",
        str(file),
        "--formula",
        f"{outcome} ~ arm + (1|site)",
        *options,
    ]
    command += ["--family", family] * (family in FAMILIES)
    assert main([*command, "--predict", str(file), "--out", str(out)]) == 0

    assert {path.name for path in out.iterdir()} == {*FILES, "predictions.csv"}
    assert json.loads((out / "verdict.json").read_text())["verdict"] != "stop"
    assert len(pd.read_csv(out / "predictions.csv")) == len(data)
    found = BeautifulSoup((out / "report.html").read_bytes(), "html.parser")
    first = words(found.select_one("#verdict"))
    assert finding in first and "higher where arm is drug" in first
    assert method in words(found.select_one("#draft"))
    assert not re.search(r"\b(nan|inf|None)\b", words(found.main))

    # The arms are balanced, so the population's means should be near the raw ones.
    raw = {
        "bernoulli": 100 * (data["fate"] == "cured"),
        "poisson": data["visits"] / data["years"],
        "cumulative": data["view"].map(RATINGS.index) + 1,
    }.get(family, data[outcome] * (20 if outcome == "wins" else 1))
    rows = found.select_one("#results table").select("tbody tr")
    for row, mean in zip(rows, raw.groupby(data["arm"]).mean(), strict=True):
        value, lower, upper = numbers(row.select("td")[-1].text)
        assert abs(value - mean) < (upper - lower) / 3


def test_the_first_sentences_give_each_arms_slope():
    result, found = trial_report()
    lead, control, drug, gap = found.select_one("#verdict .statement").select("p")
    assert lead.text == "The link between week and pain depends on arm."
    assert "control" in control.text and "drug" in drug.text
    week, extra = (result.estimates.loc[name] for name in ("week", "week:arm[drug]"))
    assert numbers(control.text)[:3] == approx([*week.drop("sd")], abs=0.006)
    assert numbers(drug.text)[0] == approx(week["mean"] + extra["mean"], abs=0.006)
    assert numbers(gap.text) == approx([*extra.drop("sd")], abs=0.006)


@pytest.mark.parametrize(
    ("shape", "formula", "lead"),
    [
        (lambda x: -x, "x", "As x rises, y falls."),
        (lambda x: 0 * x, "x", "There is no clear link between x and y."),
        (lambda x: 1000 * x, "I(x**2)", "As x goes from 0 to 4, y rises."),
        (
            *(lambda x: x * (4 - x), "x + I(x**2)"),
            "As x goes from 0 to 2, y rises; from there to 4, it falls.",
        ),
        (
            *(lambda x: 1 * (x == 1) - (x == 3), "C(x)"),
            "On average, y is higher where x is 1, and lower where x is 3 than where "
            "it is 0.",
        ),
    ],
)
def test_the_lead_follows_the_data(shape, formula, lead):
    g, x = np.divmod(np.arange(200), 5)
    noise = pd.Series(np.random.default_rng(0).normal(size=200))
    y = shape(x) + g / 10 + noise - noise.groupby(x).transform("mean")
    data = pd.DataFrame({"g": g, "x": x, "y": y})
    result = pooling.analyse(data, formula=f"y ~ {formula} + (1|g)", accept=True)
    assert read(result).select_one("#verdict .statement strong").text == lead


def test_the_draft_is_of_the_model_that_was_fitted():
    result, found = trial_report()
    draft = words(found.select_one("#draft"))
    assert "198 rows in 40 groups (by patient), after leaving out 2 rows" in draft
    assert "week, Normal(1, 7);" in draft and "LKJ(2)" in draft
    assert "exact solver" in draft and "chains" not in draft
    assert "did not detect" in draft and "reproduce" not in found.text
    assert numbers(words(found.select("#data td")[-1])) == [4, 9]
    assert all(name in found.select_one("#checks").text for name in result.rivals.index)


def test_every_group_is_listed_with_what_is_expected_and_how_far_it_departs():
    result, found = trial_report()
    rows = {
        row.th.text: row.select("td") for row in found.select(".searchable tbody tr")
    }
    assert set(rows) == set(result.groups.index)
    slopes = result.fit["posterior"]["week|patient"].mean(["chain", "draw"]).to_series()
    for name, (_, _, expected, departure, rank, slope) in rows.items():
        group = result.groups.loc[name]
        for cell, prefix in ((expected, "expected"), (departure, "departure")):
            wanted = [group[f"{prefix}_{end}"] for end in ("mean", "lower", "upper")]
            assert numbers(cell.text) == approx(wanted, abs=0.051)
        assert numbers(rank.text)[1:] == [group["rank_lower"], group["rank_upper"]]
        # The common slope is that of the controls, so it is no part of this column.
        assert numbers(slope.text)[0] == approx(slopes[name], abs=0.051)


def test_groups_that_stand_out_are_counted_and_marked():
    result, found = trial_report()
    groups, note = result.groups, found.select_one("#groups .note").text
    sides = {
        "clearly above": groups["departure_lower"] > 0,
        "clearly below": groups["departure_upper"] < 0,
    }
    assert numbers(note) == [40, *(side.sum() for side in sides.values())]
    marks = found.select(".searchable .mark")
    for text, side in sides.items():
        marked = {m.find_parent("tr").th.text for m in marks if m.text == text}
        assert marked == set(groups.index[side])


def test_a_caution_about_single_groups_is_repeated_at_their_table():
    data = trial()
    noise = np.random.default_rng(0).normal(size=len(data))
    data["pain"] += 30 * noise * (data["patient"] % 4 == 0)
    formula = "pain ~ week*arm + (week|patient)"
    found = read(pooling.analyse(data, formula=formula, accept=True))
    assert "A single group's intervals" in words(found.select_one("#groups"))


def test_the_banner_counts_its_evidence_and_the_first_screen_is_not_repeated():
    result, found = trial_report()
    counts = [len(result.checks.table), len(result.rivals)]
    assert numbers(found.select_one(".banner").text) == counts
    assert found.select_one("#verdict figure") not in found.select("#results figure")
    assert "Brackets hold" not in found.select_one("#results").text


def test_a_line_is_drawn_where_its_axes_say():
    result, found = trial_report()
    chart = found.select_one("#verdict .chart")
    ticks = [
        (numbers(t["style"])[0], *numbers(t.text)) for t in chart.select(".up span")
    ]
    path = numbers(chart.select_one("path.line.series-1")["d"])
    drawn = np.polyval(np.polyfit(*np.transpose(ticks), 1), 100 - path[-1] / 10)
    b = result.estimates["mean"]
    last_week = b["Intercept"] + b["arm[drug]"] + 4 * (b["week"] + b["week:arm[drug]"])
    assert drawn == approx(last_week, abs=0.3)


def test_users_text_stays_text():
    data, (y, x, kind, group) = awkward()
    result = pooling.analyse(data, outcome=y, predictors=[x, kind], groups=group)
    found, shown = read(result), BeautifulSoup(result._repr_html_(), "html.parser")
    assert found.h1.text == found.title.text == f"{y} by {x} and {kind}"
    assert MARKUP in [cell.text for cell in found.select(".searchable th")]
    assert not found.select("b, i, u, img") and len(found.select("script")) == 1
    assert kind in shown.text and not shown.select("b, i, u, img, script")


@pytest.mark.parametrize(
    ("estimate", "marks", "wanted"),
    [
        (Estimate(0.1771, 0.153, 0.2012), [0], ["0.177", "0.153", "0.201"]),
        (Estimate(-0.004, -2.3, 2.2), [0], ["0.0", "-2.3", "2.2"]),
        (Estimate(2.5, 0.03, 5), [0], ["2.50", "0.03", "5.00"]),
        (Estimate(52345, 50111, 54999), [], ["52,300", "50,100", "55,000"]),
    ],
)
def test_rounding_follows_the_interval(estimate, marks, wanted):
    assert digits(estimate, *marks) == wanted


@pytest.mark.parametrize(
    "ends", [(0, 1), (-3e-4, 2e-4), (1999, 2003), (2e5, 9e6), (5, 5)]
)
def test_ticks_are_distinct_and_stand_at_their_values(ends):
    axis = Axis.covering("", ends)
    values = [numbers(name)[0] for name, _ in axis.ticks]
    assert len(set(values)) == len(values) >= 2
    assert axis.place(values) / 10 == approx([at for _, at in axis.ticks], abs=0.11)


@pytest.mark.parametrize("reach", [0.05, 0.9, 1.5, 12])
def test_an_axis_of_logarithms_is_marked_in_ratios(reach):
    axis = Axis.covering("", -reach, reach).as_ratios()
    names, places = zip(*axis.ticks, strict=True)
    assert len(names) >= 3
    assert axis.place(np.log(np.array(names, float))) / 10 == approx(places, abs=0.11)
