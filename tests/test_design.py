"""Formulas and design matrices, against `formulae` on the whole formula."""

import formulae
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pooling.design import (
    Design,
    DesignError,
    Draws,
    Formula,
    GroupDraws,
    check_identified,
    check_not_collinear,
    outcome_values,
    spans,
)

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "y": RNG.lognormal(size=90),
        "x": RNG.uniform(1, 5, 90),
        "my z": RNG.normal(size=90),
        "arm": RNG.choice(["b", "a", "c"], 90),
        "code": RNG.integers(1, 4, 90),
        "g": np.arange(90) % 10,
        "h": np.arange(90) % 3,
    }
)
FORMULAS = [
    "y ~ x*arm + (x|g)",
    "y ~ 0 + arm + (0 + arm|g)",
    "y ~ x + C(code) + (arm + x|g) + (1|h)",
    "y ~ I((x + 1)*`my z`) + x:arm + (1|h/g)",
    "y ~ center(x) + poly(`my z`, 2) + (x:`my z`|g)",
    "y ~ 0 + (1 + x|g)",
    "y ~ I(x/100) * arm + (I(x/100)|g)",
    "y ~ S(arm) + {x**2} + (1|g)",
]


def design_of(text, data=DATA):
    return Design.of(Formula.parse(text), data)


@pytest.mark.parametrize("text", FORMULAS)
def test_the_columns_are_those_that_bambi_gets(text):
    ours, theirs = design_of(text), formulae.design_matrices(text, DATA)
    if theirs.common is not None:
        np.testing.assert_allclose(ours.common, theirs.common.design_matrix)
        assert [term.name for term in ours.terms] == list(theirs.common.terms)
    found = {
        grouping.effect_name(term): grouping.columns[:, term.where]
        for grouping in ours.groupings
        for term in grouping.terms
    }
    assert set(found) == set(theirs.group.terms)
    for name, term in theirs.group.terms.items():
        np.testing.assert_allclose(found[name], term.expr.data.reshape(90, -1))


@pytest.mark.parametrize(
    "text", [*FORMULAS, "y ~ within(x, g) + between(x, g) + (1|g)"]
)
def test_other_rows_get_the_fitted_coding(text):
    design = design_of(text)
    few = design.on(DATA.iloc[[7, 3]])
    np.testing.assert_allclose(few.common, design.common[[7, 3]])
    for part, whole in zip(few.groupings, design.groupings, strict=True):
        np.testing.assert_allclose(part.columns, whole.columns[[7, 3]])
        assert part.labels[part.index[0]] == whole.labels[whole.index[7]]
    assert Formula.parse(str(design.formula)) == design.formula


@pytest.mark.parametrize("text", FORMULAS)
def test_draws_survive_being_named(text):
    design, rng = design_of(text), np.random.default_rng(1)
    groupings = []
    for grouping in design.groupings:
        q = grouping.columns.shape[1]
        ties = np.array([np.corrcoef(rng.normal(size=(q, 9))) for _ in range(8)])
        effects = rng.normal(size=(q, 8, len(grouping.labels)))
        groupings.append(
            GroupDraws(rng.random((8, q)), ties if q > 1 else None, effects)
        )
    common = rng.normal(size=(8, len(design.names)))
    before = Draws(common, tuple(groupings), {"sigma": rng.random(8)})
    after = Draws.from_dataset(before.to_dataset(design), design)
    np.testing.assert_array_equal(after.common, common)
    for one, other in zip(before.groupings, after.groupings, strict=True):
        np.testing.assert_array_equal(one.effects, other.effects)
        np.testing.assert_allclose(one.covariance(), other.covariance())


@given(
    st.text(
        st.characters(codec="utf-8", exclude_characters="`"), min_size=1, max_size=12
    )
)
def test_any_name_is_a_column_and_never_code(name):
    data = DATA[["y", "g"]].set_axis(["(y)", "(g)"], axis=1).assign(**{name: DATA["x"]})
    if len(data.columns) == 3:
        formula = Formula.parse(str(Formula.of("(y)", [name], ["(g)"], [name])))
        np.testing.assert_array_equal(Design.of(formula, data).common[:, 1], DATA["x"])


def test_within_and_between_split_a_column_at_its_groups_means():
    design = design_of("y ~ 0 + within(x, g) + between(x, g) + offset(log(y)) + (1|g)")
    means = DATA.groupby("g")["x"].transform("mean")
    np.testing.assert_allclose(design.common.T, [DATA["x"] - means, means])
    np.testing.assert_allclose(design.offset, np.log(DATA["y"]))


def test_the_outcome_may_be_a_call():
    found = outcome_values(Formula.parse("log(y) ~ 1 + (1|g)"), DATA)
    np.testing.assert_allclose(found, np.log(DATA["y"]))


def test_priors_reach_a_line_that_is_far_from_zero():
    data = DATA.assign(year=2000 + DATA["x"])
    design = design_of("y ~ year*arm + I(year**2) + (1|g)", data)
    centred = (data["x"] - data["x"].mean()) / data["x"].std()
    mean = centred * (data["arm"] == "b") + centred**2
    scaled = design.common / design.common.max(axis=0)
    beta = np.linalg.lstsq(scaled, mean)[0] / design.common.max(axis=0)
    assert (np.abs(beta) < 2 * spans(design).common).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ x + (x||g)", "one bar"),
        ("y ~ I(x^2) + (1|g)", "two stars"),
        ("y ~ `x + (1|g)", "not closed"),
        ("y ~ print(x) + (1|g)", "cannot call 'print'"),
        ("y ~ I(np.load('x')) + (1|g)", "cannot call 'np.load'"),
        ("y ~ my z + (1|g)", "backticks"),
        ("y ~ x + (1|g", "Cannot read"),
        ("x + (1|g)", "needs an outcome"),
        ("y ~ x", "no grouping"),
        ("y ~ w + (1|g)", "no column 'w'"),
        ("y ~ log(`my z`) + (1|g)", "undefined in"),
        ("y ~ log(arm) + (1|g)", "Cannot work out"),
        ("y ~ C(x)*arm + (1|g)", "past the limit"),
        ("y ~ x + I(2*x + 1) + (1|g)", "repeats what is already in 'x'"),
        ("y ~ h + (h|h:g)", "constant within every group"),
        ("y ~ 1 + (1|x)", "has one row"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(DesignError, match=cause):
        design = design_of(text)
        check_identified(design)
        check_not_collinear(design)
