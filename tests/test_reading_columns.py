"""The options of `read_columns`, data frames, and rules that must not cry wolf."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pooling.reading import InputError, no_then_yes, read_columns


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Save columns as a CSV file and read it: "g" as ids, and "x" and "y" as values."""
    path = tmp_path_factory.mktemp("columns") / "study.csv"

    def read(columns, **options):
        pd.DataFrame(columns, dtype=object).to_csv(path, index=False)
        ids = [name for name in columns if name == "g"]
        values = [name for name in columns if name in ("x", "y")]
        return read_columns(path, **{"ids": ids, "values": values} | options)

    return read


def levels(column):
    assert column.cat.ordered
    return list(column.cat.categories)


def test_several_groupings_under_the_files_own_names(read):
    columns = {"School": list("bbaa"), "Wave": [10, 2, 10, 2], "Y": [1, "", 3, 4]}
    records = read(columns, ids=["school ", "wave"], values=["y", "WAVE"])
    assert records.names == {
        "school ": "School",
        "wave": "Wave",
        "y": "Y",
        "WAVE": "Wave",
    }
    assert levels(records.data.School) == ["b", "a"]
    assert levels(records.data.Wave) == ["2", "10"]
    assert records.data.Y.tolist() == [1, 3, 4]
    assert (records.lines.tolist(), records.line_word) == ([2, 4, 5], "line")


def test_numbers_as_a_category(read):
    records = read({"x": ["10", "1.0", "-2", "1", "2.5"]}, categorical=["X"])
    assert levels(records.data.x) == ["-2", "1", "2.5", "10"]
    assert records.data.x.tolist() == ["10", "1", "-2", "1", "2.5"]


@pytest.mark.parametrize(
    ("missing", "lines"),
    [
        (["999"], [2, 3]),
        (["X=999"], [2]),
        (["x=999", "y = 999.0"], [2, 3]),
        (["g=999"], [4]),
        (["z=999"], []),
    ],
)
def test_declared_codes(read, missing, lines):
    columns = {"g": [1, 1, 999, 2], "x": ["999.0", 1, 2, 5], "y": [1, 999, 4, 2]}
    records = read(columns, missing=missing)
    assert [row.line for row in records.dropped] == lines
    assert all("declared missing" in row.reason for row in records.dropped)
    assert bool(records.notes) == (not lines)


def test_other_columns_that_could_be_groupings(read):
    records = read(
        {
            "y": [1, 5, "", 2, 7, 4],
            "town": ["a", " a", "c", "b", "", "b"],
            "serial": list("uvwxyz"),
            "year": [2024] * 6,
        }
    )
    assert list(records.others) == ["town"]
    assert records.others.town.tolist() == ["a", "a", "b", np.nan, "b"]


def test_the_types_of_a_data_frame():
    grades = pd.CategoricalDtype(["poor", "unused", "NA", "good"], ordered=True)
    frame = pd.DataFrame(
        {
            "g": [2**60, 2**60 + 1, 7, 7],
            "count": pd.array([1, 2, None, 4], "Int64"),
            "flag": [True, False, True, True],
            "text": ["1.5", "2", "3", "4"],
            "grade": pd.Series(["good", "poor", "good", "NA"], dtype=grades),
            "code": pd.Categorical([10, 2, 2, 2]),
            "lists": [[1], [2], [1], [3]],
        }
    ).set_axis([9, 9, 5, 1])
    records = read_columns(frame, ids=["g"], values=list(frame)[1:-1])
    data = records.data
    assert levels(data.g) == [str(2**60), str(2**60 + 1), "7"]
    assert data["count"].tolist() == [1, 2, 4]
    assert data.text.tolist() == [1.5, 2, 4]
    assert levels(data.flag) == ["False", "True"]
    assert levels(data.grade) == ["poor", "NA", "good"]
    assert levels(data.code) == ["2", "10"]
    assert (records.lines.tolist(), list(data.index)) == ([1, 2, 4], [0, 1, 2])


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1, -np.inf], '"-inf" in row 2'),
        (pd.date_range("2024", periods=2), "dates or times"),
        (pd.period_range("2024", periods=2, freq="Y"), "dates or times"),
        (pd.to_timedelta([1, 2], "D"), "dates or times"),
        ([None, None], "no values"),
        ([], "no rows"),
    ],
)
def test_refused_data_frames(x, message):
    with pytest.raises(InputError, match=message):
        read_columns(pd.DataFrame({"x": x}), values=["x"])


def test_no_comes_first():
    assert no_then_yes(["employed", "not employed"]) == ("not employed", "employed")
    assert no_then_yes(["low", "high"]) == ("low", "high")


@pytest.mark.parametrize(
    "columns",
    [
        {"g": list("AAABBB"), "y": [1, 2, 3, 4, 6, 5]},
        {"g": list("AABBC"), "y": [1, 2, 4, 6, 10]},
        {"g": list("AABCC"), "y": [1, 2, 3, 4, 5]},
        {"g": list("AAABBB"), "y": [1, 2, 5, 4, 6, 10], "name": list("uvwxyz")},
        {"g": list("AAABBB"), "x": [1, 2, 3] * 2, "visit": ["a", "b", "c"] * 2},
        {"g": list("ABCD"), "x": [0, 10, 20, 30]},
        {"g": list("AABBC"), "y": [0, 0, 1, 0, 1]},
        {"g": ["S101", "S102", "S10", "S1", "S1-11", "S11-1", "1.1", "1.10", "11"]},
        {"g": ["Anna", "Ann", "Müller", "Möller", "北京", "南京", "A", "A-", "A+"]},
        {"x": ["1.234", "2.500", "12.340"]},
        {"x": ["1.234", "2", "3.456", "0"]},
        {"x": ["950", "1.200", "0.5"]},
        {"x": ["K", "Na", "Ca"]},
        {"x": ["x", "not x"]},
        {"x": ["Lab-24", "Marker-25"]},
        {"x": ["Jan", "Feb"]},
        {"x": ["1A", "1B", "2A", "2B"]},
        {"x": ["1 - poor", "2 - fair", "3 - good"]},
        {"x": ["<18", "18-64", "65+"]},
        {"x": ["0", "1", "2-3", ">3"]},
    ],
)
def test_clean_columns_raise_no_alarm(read, columns):
    records = read(columns)
    assert (records.dropped, records.doubts) == ((), ())
    for name, column in records.data.items():
        expected = pd.Series(columns[name]).astype(
            float if column.dtype == float else str
        )
        assert column.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("first", "labels"),
    [(1, ["Suma", "SUMA ", "Suma."]), ("", ["Suma"] * 3), (1, ["A", "B", "C"])],
    ids=["spelt unevenly", "a term is missing", "no label"],
)
def test_untidy_totals(read, first, labels):
    groups = [
        name for g, total in zip("ABC", labels, strict=True) for name in (g, g, total)
    ]
    records = read({"g": groups, "y": [first, 2, 3, 4, 6, 10, 2, 5, 7]})
    assert records.lines.tolist()[-5:] == [3, 5, 6, 8, 9]


@given(
    blocks=st.lists(
        st.lists(st.integers(1, 999), min_size=2, max_size=4),
        min_size=2,
        max_size=6,
        unique_by=sum,
    ),
    label=st.sampled_from(["Итого", "{} 小计", "Somme {}"]),
    grand=st.sampled_from([None, "Итого", "Razem"]),
)
def test_totals_are_dropped_in_any_language(read, blocks, label, grand):
    rows = []
    for group, block in enumerate(blocks):
        rows += [(group, y) for y in block] + [(label.format(group), sum(block))]
    observed = [y for block in blocks for y in block]
    rows += [(grand, sum(observed))] if grand else []
    records = read(dict(zip("gy", zip(*rows, strict=True), strict=True)))
    assert records.data.y.tolist() == observed


@pytest.mark.parametrize(
    ("columns", "option", "before", "after"),
    [
        ({"x": ["Yes", "No", "Na"]}, "x=Na", 3, 2),
        ({"x": ["EU", "AS", "NA"]}, "x=", 2, 3),
        ({"g": ["Leeds", "York", "NA"]}, "g=NA", 3, 2),
    ],
)
def test_a_name_or_a_gap_is_doubted_until_settled(read, columns, option, before, after):
    records = read(columns)
    [doubt] = records.doubts
    assert f"--missing {option} " in doubt.text
    assert len(records.data) == before
    settled = read(columns, missing=[option])
    assert (len(settled.data), settled.doubts) == (after, ())


def test_values_are_carried_down_only_from_first_rows_alone(read):
    groups = {"g": list("ababcc"), "y": [1, 5, 2, 7, 3, 9]}
    carried = read(groups | {"x": [40, 50, "", "", "", ""]})
    assert carried.data.x.tolist() == [40, 50, 40, 50]
    assert "carried down" in carried.doubts[0].text
    assert read(groups | {"x": [40, 50, "", 51, "", ""]}).data.x.tolist() == [
        40,
        50,
        51,
    ]
