"""data/README.md describes the files that are there."""

import re
from pathlib import Path

import pandas as pd
import pytest

DATA = Path(__file__).parents[1] / "data"
_, *PARTS = re.split(
    r"^## `(.+)`$", (DATA / "README.md").read_text("utf-8"), flags=re.MULTILINE
)
SECTIONS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
each_file = pytest.mark.parametrize("name", SECTIONS)


def test_every_file_has_a_section():
    assert set(SECTIONS) == {path.name for path in DATA.glob("*.csv")}


@each_file
def test_file_is_credited(name):
    assert "**Origin.**" in SECTIONS[name] and "**Terms.**" in SECTIONS[name]


@each_file
def test_file_has_the_stated_rows_and_none_is_missing(name):
    table = pd.read_csv(DATA / name)
    assert SECTIONS[name].lstrip().startswith(f"{len(table):,} rows")
    assert table.notna().all(axis=None)


@each_file
def test_columns_hold_the_stated_values(name):
    table = pd.read_csv(DATA / name)
    stated = dict(re.findall(r"^\| `(.+?)` \|.+\| (.+) \|$", SECTIONS[name], re.M))
    assert list(stated) == list(table)
    for column, values in stated.items():
        if levels := re.findall(r"`(.+?)`", values):
            assert set(levels) == set(table[column].astype(str)), column
        else:
            ends = table[column].agg(["min", "max"])
            for text, end in zip(values.split(" to "), ends, strict=True):
                decimals = len(text.partition(".")[2])
                assert float(text) == round(end, decimals), column


@pytest.mark.parametrize(
    ("name", "column", "groups"),
    [
        ("london_schools.csv", "school", "London schools"),
        ("contraception.csv", "district", "districts"),
        ("scottish_schools.csv", "primary", "primary schools"),
        ("scottish_schools.csv", "secondary", "secondary schools"),
        ("chemistry.csv", "school", "schools"),
        ("chemistry.csv", "lea", "education authorities"),
        ("schizophrenia_trial.csv", "patient", "patients"),
    ],
)
def test_file_has_the_stated_groups(name, column, groups):
    count = pd.read_csv(DATA / name)[column].nunique()
    assert f" {count:,} {groups}" in SECTIONS[name]


def test_caveats_hold():
    pupils = pd.read_csv(DATA / "london_schools.csv").groupby("school").size()
    assert pupils[pupils <= 2].to_dict() == {31: 1, 33: 1, 34: 2, 35: 2, 36: 1, 38: 1}
    assert pd.read_csv(DATA / "retail_sales.csv").loc[0, "GMR"] == 30363
    assert 54 not in set(pd.read_csv(DATA / "contraception.csv")["district"])
    authorities = pd.read_csv(DATA / "chemistry.csv").groupby("school")["lea"]
    assert (authorities.nunique() == 1).all()
    visits = pd.read_csv(DATA / "schizophrenia_trial.csv")
    assert (~visits["week"].isin([0, 1, 3, 6])).sum() == 34
    assert visits["patient"].nunique() - (visits["week"] == 6).sum() == 102
    assert visits.groupby("treatment")["patient"].nunique().tolist() == [329, 108]
