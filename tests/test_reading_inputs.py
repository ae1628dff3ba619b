"""The files in tests/inputs and data/ read as their READMEs say."""

import csv
import subprocess
import sys
from pathlib import Path

import formulae
import numpy as np
import pandas as pd
import pytest

from pooling.reading import InputError, read_columns, read_study

INPUTS = Path(__file__).parent / "inputs"
DATA = Path(__file__).parents[1] / "data"
CLEAN = pd.read_csv(INPUTS / "clean.csv")


def read(name):
    path = INPUTS / f"{name}.csv"
    group, predictor, outcome = next(csv.reader(path.read_text("utf-8").splitlines()))
    return read_study(path, outcome=outcome, predictors=[predictor], group=group)


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("clean", ["Y", "school", "LRT"]),
        ("reserved_names", ["sigma", "chain", "draw"]),
        ("typed_names", ["<b>exam</b> %", "École", "reading score (age 11)"]),
        ("awkward_ids", ["Y", "school", "LRT"]),
    ],
)
def test_baseline_numbers_under_safe_names(name, names):
    study = read(name)
    assert list(study.data) == ["y", "group", "x1"]
    assert [study.names[column] for column in study.data] == names
    assert study.data.y.tolist() == CLEAN.Y.tolist()
    assert study.data.x1.tolist() == CLEAN.LRT.tolist()
    assert study.data.group.cat.codes.tolist() == (CLEAN.school - 1).tolist()
    assert study.slope_can_vary
    assert not study.is_binary
    assert study.dropped == ()


def test_a_clean_file_needs_no_notes():
    assert read("clean").notes == ()


def test_ids_are_text():
    study = read("awkward_ids")
    assert {"1", "01", "1.0", "NA", "None", "=1+1", "1e1", "10"} < set(study.groups)
    assert '"NA" was read as a name' in " ".join(study.notes)


def test_nothing_is_centred_or_rescaled():
    data = read("far_from_zero").data
    np.testing.assert_allclose(data.y, CLEAN.Y * 1e6)
    np.testing.assert_allclose(data.x1, CLEAN.LRT + 2000)


def test_missing_values_are_dropped_once_by_line_and_reason():
    study = read("missing_values")
    assert [(row.line, row.reason) for row in study.dropped] == [
        (5, 'no value for "LRT"'),
        (22, 'no value for "Y"'),
        (42, 'no value for "school"'),
        (52, 'no value for "Y"'),
    ]
    assert study.data.x1.tolist() == CLEAN.LRT.drop([3, 20, 40, 50]).tolist()


def test_tiny_groups_are_kept():
    sizes = read("tiny_groups").data.group.value_counts()
    assert sizes[["11", "12", "13"]].tolist() == [1, 2, 3]


def test_a_group_level_predictor_has_no_varying_slope():
    assert not read("group_level_predictor").slope_can_vary


def test_a_word_in_the_outcome_is_refused():
    with pytest.raises(InputError, match=r'"Y".*"absent" in line 9'):
        read("word_in_outcome")


def columns(name, group, *values, **options):
    return read_columns(INPUTS / name, ids=[group], values=values, **options)


@pytest.mark.parametrize(
    ("name", "y", "lines"),
    [
        ("subtotal_rep.csv", [1, 2, 4, 6, 2, 5], [4, 7, 10]),
        ("total_other_col.csv", [1, 2, 4, 6, 2, 5], [4, 7, 10]),
        ("total_de.csv", [1, 2, 4, 6], [4, 7, 8]),
        ("comment_newline.csv", [1, 2, 3, 5], []),
    ],
)
def test_the_observations_are_found(name, y, lines):
    records = columns(name, "g", "y")
    assert records.data.y.tolist() == y
    assert [row.line for row in records.dropped] == lines
    assert records.doubts == ()


@pytest.mark.parametrize(
    ("name", "group", "column", "cause", "option", "first"),
    [
        ("refused_label.sav", "id", "age", "Refused", "missing age=99", None),
        ("not_available.dta", "id", "severe", "Not av", "missing severe=9", None),
        ("firstrow.csv", "g", "y", '"absent" in line 2', "missing y=absent", 3),
        ("p_month.csv", "g", "x", "dates", "categorical x", "Jan-24"),
        ("p_lod.csv", "g", "x", '"<5" in line 2 is a limit', "categorical x", "<5"),
        ("p_kg.csv", "g", "x", 'unit.*"71 kg" in line 2', "categorical x", "71 kg"),
    ],
)
def test_a_refusal_names_an_option_that_works(
    name, group, column, cause, option, first
):
    with pytest.raises(InputError, match=f"{cause}.* --{option} "):
        columns(name, group, column)
    flag, value = option.split()
    records = columns(name, group, column, **{flag: [value]})
    assert first in (None, records.data[column][0])
    assert bool(records.dropped) == (flag == "missing")


def test_what_is_left_without_the_codes():
    assert (
        columns("refused_label.sav", "id", "age", missing=["Refused"]).data.age.max()
        == 68
    )
    severe = columns("not_available.dta", "id", "severe", missing=["9"]).data.severe
    assert list(severe.cat.categories) == ["Not severe", "Severe"]


def test_nominal_numbers_are_doubted_until_declared():
    [doubt] = columns("nominal_unlabelled.sav", "id", "y", "region").doubts
    assert doubt.columns == ("region",)
    assert "--categorical region" in doubt.text
    records = columns("nominal_unlabelled.sav", "id", "region", categorical=["region"])
    assert list(records.data.region.cat.categories) == list("12345")
    assert records.doubts == ()


def test_a_value_on_each_first_row_is_carried_down():
    records = columns("first_row_only.csv", "id", "y", "visit", "arm")
    expected = pd.read_csv(INPUTS / "first_row_only.csv").arm.ffill()
    assert records.data.arm.tolist() == expected.tolist()
    assert "carried down" in records.notes[0]


def test_a_stray_cell_matters_only_on_the_sheet_that_is_wanted():
    assert columns("stray_other_sheet.xlsx", "g", "y").data.y[0] == -0.3812
    with pytest.raises(InputError, match=r'Sheet "notes".*stray cell'):
        columns("stray_other_sheet.xlsx", "g", "y", sheet="notes")


@pytest.mark.parametrize(
    ("name", "alike"),
    [
        (
            "grp_apos.csv",
            '"St Mary\'s", "St Mary\u2019s", "St. Mary\'s"; "Zürich", "Zurich"',
        ),
        ("enc_mixed.csv", '"ZÃ¼rich", "Zürich"'),
    ],
)
def test_names_that_nearly_coincide_are_doubted(name, alike):
    [doubt] = columns(name, "g", "y").doubts
    assert doubt.columns == ("g",)
    assert alike in doubt.text


def test_points_that_look_like_thousands_are_refused():
    with pytest.raises(InputError, match=r'"1.200" in line 3.*decimals or thousands'):
        columns("n_thousand_dot.csv", "g", "y")


def test_contraception_has_a_two_valued_outcome_and_banded_counts():
    path = DATA / "contraception.csv"
    study = read_study(
        path, outcome="use", predictors=["age", "livch"], group="district"
    )
    assert study.outcome_levels == ("N", "Y")
    assert study.data.y.tolist() == (pd.read_csv(path).use == "Y").tolist()
    assert [each.levels for each in study.predictors] == [(), ("0", "1", "2", "3+")]
    assert len(study.groups) == 60


def test_bambis_formula_library_uses_the_stated_reference(tmp_path):
    path = tmp_path / "doses.csv"
    path.write_text("g,dose,y\na,d10,1\na,d2,2\nb,d10,4\nb,d2,3\n")
    study = read_study(path, outcome="y", predictors="dose", group="g")
    design = formulae.design_matrices("y ~ x1 + (1 | group)", study.data)
    assert study.predictors[0].reference == "d2"
    assert list(design.common.as_dataframe()) == ["Intercept", "x1[d10]"]


def test_the_samplers_are_not_imported():
    code = "import sys, pooling.reading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pooling.reading" in loaded
    assert not {"bambi", "pymc", "arviz"} & set(loaded)
