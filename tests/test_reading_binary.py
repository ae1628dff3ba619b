"""Workbooks, and the files of Stata and SPSS."""

import datetime
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from pooling.reading import MAX_ROWS, InputError, read_columns, read_study

ROWS = [["g", "x", "y"], [1, 1.5, 10], [1, 2, 20], ["01", 3, 35], ["01", "4,5", 40]]
EXPECTED = {
    "y": [10, 20, 35, 40],
    "group": ["1", "1", "01", "01"],
    "x1": [1.5, 2, 3, 4.5],
}


def read(path, **asked):
    return read_study(path, **{"outcome": "y", "predictors": "x", "group": "g"} | asked)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.xlsx"


@pytest.mark.parametrize("name", ["study.xlsx", "study.XLS", "study.csv"])
def test_the_sheet_with_the_columns_is_found(tmp_path, name):
    workbook(Blank=[], Notes=[["y", "the score"]], Data=ROWS).save(tmp_path / name)
    study = read(tmp_path / name)
    assert study.data.to_dict("list") == EXPECTED
    assert study.source == f'{name}, sheet "Data"'


def test_two_suitable_sheets_need_a_choice(path):
    book = workbook(Old=[*ROWS, [1, 9, 9]], New=ROWS)
    book.save(path)
    with pytest.raises(InputError, match=r'"Old", "New"\. Name the sheet'):
        read(path)
    with pytest.raises(InputError, match=r'no sheet "Newer".*"Old", "New"'):
        read(path, sheet="Newer")
    for sheet in ["new", 2, "2"]:
        assert read(path, sheet=sheet).data.to_dict("list") == EXPECTED
    book["Old"].sheet_state = "hidden"
    book.save(path)
    assert read(path).data.to_dict("list") == EXPECTED


def test_an_offset_table_with_merged_cells_and_an_error(path):
    book = workbook(Data=[*ROWS, [1, "#DIV/0!", 5]])
    sheet = book["Data"]
    sheet.move_range("A1:C6", rows=3, cols=2)
    sheet.merge_cells("C5:C6")
    sheet.merge_cells("C7:C8")
    book.save(path)
    study = read(path)
    assert study.data.to_dict("list") == EXPECTED
    assert [row.line for row in study.dropped] == [9]


def test_true_and_false(path):
    rows = [[g, x, x in (1, 4)] for x, g in enumerate("aabb", start=1)]
    workbook(Data=[ROWS[0], *rows]).save(path)
    study = read(path)
    assert study.outcome_levels == ("FALSE", "TRUE")
    assert study.data.y.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "empty"),
        ([*ROWS, [1, datetime.date(2024, 5, 1), 3]], '"2024-05-01" in row 6'),
        ([ROWS[0], [1, 1, "=B2*2"], [2, 2, "=B3*2"]], "If it holds formulas"),
    ],
)
def test_refused_sheets(path, rows, message):
    workbook(Data=rows).save(path)
    with pytest.raises(InputError, match=message):
        read(path)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_SHEET_CELLS"])
def test_limits_on_workbooks(path, monkeypatch, limit):
    monkeypatch.setattr(f"pooling.reading.workbook.{limit}", 14)
    workbook(Data=ROWS).save(path)
    with pytest.raises(InputError, match="Chapter 15"):
        read(path)


def test_an_archive_that_is_no_workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("letter.txt", "Dear reader")
    with pytest.raises(InputError, match="cannot be opened as a workbook"):
        read(path)


SURVEY = pd.DataFrame(
    {
        "G": [1, 1, 2, 2, 3, 3, 3],
        "sex": [2, 1, 1, 2, 2, 1, 1],
        "mood": [1, 2, 3, 5, 4, 2, 1],
        "y": [1, 2, 2, 1, 1, 2, 9],
    }
)
LABELS = {
    "G": {1: "Zoë's", 2: "High", 3: "High"},
    "sex": {1: "male", 2: "female", 3: "unused"},
    "mood": {1: "low", 5: "high"},
    "y": {1: "Yes", 2: "No"},
}


def write_spss(path):
    pyreadstat.write_sav(
        SURVEY, path, variable_value_labels=LABELS, missing_ranges={"y": [9]}
    )


def write_stata(path):
    pyreadstat.write_dta(
        SURVEY.assign(y=[1, 2, 2, 1, 1, 2, "a"]),
        path,
        variable_value_labels=LABELS,
        missing_user_values={"y": ["a"]},
    )


def write_old_stata(path):
    frame = SURVEY.assign(y=SURVEY.y.where(SURVEY.y < 9))
    frame.to_stata(path, version=114, value_labels=LABELS, write_index=False)


WRITERS = [(write_spss, "sav"), (write_stata, "dta"), (write_old_stata, "dta")]


@pytest.mark.parametrize(("write", "suffix"), WRITERS)
def test_value_labels_and_user_missing_values(tmp_path, write, suffix):
    path = tmp_path / f"enquête.{suffix}"
    write(path)
    study = read(path, predictors=["sex", "mood"])
    assert study.groups == ("Zoë's", "High (2)", "High (3)")
    assert [each.levels for each in study.predictors] == [("male", "female"), ()]
    assert study.data.x2.tolist() == [1, 2, 3, 5, 4, 2]
    assert study.outcome_levels == ("No", "Yes")
    assert study.data.y.tolist() == [1, 0, 0, 1, 1, 0]
    assert [row.line for row in study.dropped] == [7]
    assert "some have labels" in study.notes[0]
    with pytest.raises(InputError, match='Did you mean "mood"'):
        read(path, predictors="mod")


@pytest.mark.parametrize(
    ("write", "suffix"), [*WRITERS, (workbook(Data=ROWS).save, "xlsx")]
)
def test_a_truncated_file(tmp_path, write, suffix):
    path = tmp_path / f"study.{suffix}"
    write(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="cannot be opened"):
        read(path)


def spss(tmp_path, x, labels=None, **declared):
    path = tmp_path / "survey.sav"
    frame = pd.DataFrame({"g": [1, 2] * len(x), "x": x * 2, "y": range(2 * len(x))})
    labels = {"x": labels} if labels else None
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, **declared)
    return path


@pytest.mark.parametrize(
    ("x", "labels", "options"),
    [
        ([20, 50, 97, 99], {99: "Weigerung"}, "x=99"),
        ([-1, 0, 3, 8], {-1: "Not asked"}, "x=-1"),
        ([20, 30, 98, 99], {98: "Unsure", 99: "Refused"}, "x=98 --missing x=99"),
        ([1, 2, 4, 5, 9], {1: "low", 5: "high", 9: "Refused"}, "x=9"),
        ([1, 2, 1, -8], {1: "yes", 2: "no", -8: "Unsure"}, "x=-8"),
    ],
)
def test_a_labelled_value_at_the_edge_is_a_code(tmp_path, x, labels, options):
    path = spss(tmp_path, x, labels)
    with pytest.raises(InputError, match=f"Add --missing {options} to leave"):
        read_columns(path, values=["x"])
    without = read_columns(path, values=["x"], missing=options.split(" --missing "))
    assert len(without.dropped) == 2 * options.count("=")
    assert read_columns(path, values=["x"], missing=["x="]).dropped == ()


@pytest.mark.parametrize(
    ("x", "labels", "expected"),
    [
        ([2, 3, 4, 5], {1: "low", 5: "high"}, [2, 3, 4, 5]),
        ([-2, 0, 2], {0: "no change"}, [-2, 0, 2]),
        ([10, 20, 30], {10: "a", 20: "b", 30: "c"}, ["a", "b", "c"]),
        ([1, 2, 4], {1: "a", 2: "b", 3: "c", 4: "d"}, ["a", "b", "d"]),
        ([1, 5], {1: "yes", 5: "no"}, ["yes", "no"]),
    ],
)
def test_labels_that_are_no_codes(tmp_path, x, labels, expected):
    records = read_columns(spss(tmp_path, x, labels), values=["x"])
    assert records.data.x.tolist() == expected * 2
    assert records.doubts == ()


def test_a_labelled_scale_is_numbers_as_the_outcome_of_a_study(tmp_path):
    path = spss(tmp_path, [3, 1, 2], {1: "low", 2: "middling", 3: "high"})
    assert read(path, outcome="x", predictors=()).data.y.tolist() == [3, 1, 2] * 2


def test_nominal_says_nothing_if_every_column_is(tmp_path):
    for y, doubts in [("nominal", 0), ("scale", 1)]:
        measures = {"g": "nominal", "x": "nominal", "y": y}
        path = spss(tmp_path, [1, 2, 3], variable_measure=measures)
        assert len(read_columns(path, values=["x"]).doubts) == doubts


def test_statas_months_are_dates_and_its_years_are_numbers(tmp_path):
    path = tmp_path / "panel.dta"
    frame = pd.DataFrame({"month": [768, 769, 770], "year": [2022, 2023, 2024]})
    pyreadstat.write_dta(frame, path, variable_format={"month": "%tm", "year": "%ty"})
    with pytest.raises(InputError, match=r"dates or times.*--categorical month"):
        read_columns(path, values=["month"])
    data = read_columns(path, values=["month", "year"], categorical=["month"]).data
    assert data.to_dict("list") == {
        "month": ["768", "769", "770"],
        "year": [2022, 2023, 2024],
    }


def test_too_many_observations(tmp_path):
    pd.DataFrame({"y": range(MAX_ROWS + 1)}).to_stata(tmp_path / "long.dta")
    with pytest.raises(InputError, match="Chapter 15"):
        read(tmp_path / "long.dta")
