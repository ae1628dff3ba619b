"""Text files as people save them, and what is made of their values."""

import contextlib
import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pooling.reading import MAX_BYTES, MAX_LEVELS, MAX_ROWS, InputError, read_study

HEAD = "g,x,y\n"
BODY = "Zoë,1.5,10\nZoë,-2,20\nLeeds,3,35\nLeeds,4.25,40\nYork,5,55\nYork,7,60\n"
CLEAN = HEAD + BODY
EXPECTED = {
    "y": [10, 20, 35, 40, 55, 60],
    "group": ["Zoë", "Zoë", "Leeds", "Leeds", "York", "York"],
    "x1": [1.5, -2, 3, 4.25, 5, 7],
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "study.csv"

    def read(content, **asked):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_study(
            path, **{"outcome": "y", "predictors": "x", "group": "g"} | asked
        )

    return read


def table(separator=",", **columns):
    """Two groups in turn, and an x and a y unless they are given."""
    size = len(next(iter(columns.values())))
    filler = [i * i for i in range(size)]
    columns = {"g": ("ab" * size)[:size], "x": filler, "y": filler} | columns
    text = io.StringIO()
    rows = zip(*columns.values(), strict=True)
    csv.writer(text, delimiter=separator).writerows([columns, *rows])
    return text.getvalue()


NUMBERED = "".join(f'"{i}"\t{row}\n' for i, row in enumerate(BODY.split(), start=1))
SAME = {
    **{
        name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-32", "cp1252"]
    },
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "decomposed accent": CLEAN.replace("ë", "e\u0308", 1),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "titles": "Results; 2024\nOutcome,y\n\n" + CLEAN,
    "stray spaces": CLEAN.replace(",", "\xa0 , "),
    "capitals": HEAD.upper() + BODY,
    "empty rows": CLEAN.replace("\n", "\n,,\n \n"),
    "empty columns": "".join(f",{row},\n" for row in CLEAN.split()),
    "row names from R": (HEAD + NUMBERED).replace(",", "\t"),
    "case of a name": CLEAN.replace("Leeds,4", "LEEDS,4"),
    "a very long cell": CLEAN.replace("y\n", "y,z\n").replace(
        "20", "20," + "a" * 150_000
    ),
    "remark on two lines": CLEAN.replace("y\n", "y,z\n").replace("20", '20,"a\nb"'),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_that_give_the_clean_result(read, form):
    study = read(SAME[form])
    assert study.data.to_dict("list") == EXPECTED
    assert study.dropped == ()


@pytest.mark.parametrize(
    ("content", "lines", "reason"),
    [
        (CLEAN + "Total,18.75,220\n", [8], "summary"),
        (CLEAN + "Mean,3,36\nSD,3,19\nMax,7,60\n", [8, 9, 10], "summary"),
        (CLEAN.replace("20\n", "20\nZoë Total,0,30\n"), [4], "summary"),
        (CLEAN + "\nSource: survey, 2020, 21, 22\nChecked\n", [9, 10], "note below"),
        (HEAD + "name,(cm),(kg)\n" + BODY, [2], "units"),
        (HEAD + "name,cm,kg\n" + BODY, [2], "units"),
        (HEAD + ",-,-\n" + BODY, [2], "units"),
        (CLEAN + "Yhteensä,18.75,220\n", [8], "sum of rows"),
        (CLEAN.replace("20\n", "20\n" + HEAD), [4], "names again"),
        (CLEAN + "York,#DIV/0!,n/a\n", [8], 'no value for "y", "x"'),
        ('"A\ntitle"\n' + CLEAN + ",1,2\n", [10], 'no value for "g"'),
    ],
)
def test_rows_that_are_dropped(read, content, lines, reason):
    study = read(content)
    assert study.data.to_dict("list") == EXPECTED
    assert [row.line for row in study.dropped] == lines
    assert all(reason in row.reason for row in study.dropped)


@pytest.mark.parametrize("rows", ["Total,1,2\nTotal,2,3\n", "SD,1,2\nMax,2,3\n"])
def test_groups_with_names_like_summaries_are_data(read, rows):
    assert len(read(CLEAN + rows).data) == 8


@pytest.mark.parametrize(
    ("separator", "written", "value"),
    [
        (",", "1,234.5", 1234.5),
        (";", "1.234,5", 1234.5),
        (";", "1\u202f234,5", 1234.5),
        (";", "1'234.5", 1234.5),
        (",", "12,34,567", 1234567),
        (",", "1,234", 1234),
        (";", "1,234", 1.234),
        (",", "1.234", 1.234),
        ("\t", "0,234", 0.234),
        (",", "\u22125", -5),
        (",", "($5.50)", -5.5),
        (",", "5.50-", -5.5),
        (";", "1,5E-3", 0.0015),
    ],
)
def test_spellings_of_numbers(read, separator, written, value):
    assert read(table(separator, x=[written, 1, 2, 3])).data.x1[0] == value


def test_another_column_settles_the_decimal_mark(read):
    study = read(table(";", x=["1.234", 1, 2, 3], z=["0,5", 1, 2, 3]))
    assert study.data.x1[0] == 1234
    assert '"1.234" in line 2 was read as 1234' in study.notes[0]


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (table(x=[1, 2, "-", 3, 4]), "If it is zero"),
        (table(x=["1,234", 2, 3, 4]), "was read as 1234"),
        (table(x=["1%", "2%", "3%", "4%"]), "without their % signs"),
        (table(x=["1.5", "2,5", 3, 4]), "both decimal points"),
        (table(g=["aB", "aB", "Ab", "Ab"]), "nearly coincide"),
        (table(x=["girl", "girl", "boy", "Girl."]), '"Girl." was read as "girl"'),
        ("g,x,y,z\n" + BODY, "fewer cells than the header"),
    ],
)
def test_choices_are_noted(read, content, note):
    assert note in " ".join(read(content).notes)


@pytest.mark.parametrize(
    ("zero", "one"),
    [("no", "yes"), ("1", "2"), ("FALSE", "TRUE"), ("not employed", "employed")],
)
def test_which_value_is_coded_one(read, zero, one):
    study = read(table(y=[one, zero, zero, one]))
    assert study.outcome_levels == (zero, one)
    assert study.data.y.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("levels", [("AA", "Aa", "aa"), ("Mild", "None", "Severe")])
def test_levels_that_must_stay(read, levels):
    assert read(table(x=levels * 2)).predictors[0].levels == levels


def test_a_level_seen_only_in_dropped_rows_is_gone(read):
    study = read(table(x=["a", "b", "c", "c", "b"], y=["", 1, 2, 4, 3]))
    assert study.predictors[0].levels == ("b", "c")


def test_no_predictor(read):
    study = read(CLEAN, predictors=())
    assert list(study.data) == ["y", "group"]
    assert not study.slope_can_vary


MANY = [f"level {i}" for i in range(MAX_LEVELS + 1)]
REFUSED = [
    ("", {}, "empty"),
    ("\n \n", {}, "empty"),
    (HEAD, {}, "no rows of data"),
    (HEAD + "Total,1,2\n", {}, "No row of"),
    (BODY, {}, "add a row of column names"),
    ("g,x,score\n" + BODY, {"outcome": "scroe"}, 'Did you mean "score"'),
    ('"g,x,y"\n"a,1,2"\n', {}, "Text to Columns"),
    ("g,x,y,y\n" + BODY, {}, "Columns 3 and 4"),
    (CLEAN, {"predictors": "Y"}, "asked for twice"),
    (CLEAN, {"group": " "}, "name is empty"),
    (CLEAN, {"sheet": "Data"}, "not a workbook"),
    (CLEAN.replace("4.25", "4,25"), {}, "Line 5 has 4 cells"),
    (CLEAN.replace("Leeds,3", '"Leeds,3'), {}, "line 4 runs on"),
    (CLEAN.replace("Leeds", '"'), {}, "line 4 runs on"),
    (bytes(range(256)), {}, "not a table"),
    ("<html><table>", {}, "not a table"),
    (table(";", x=["1.234", 1, 2, 3]), {}, '"1.234" in line 2.*decimals or thousands'),
    (table("\t", x=["1,234", 1, 2, 3]), {}, "decimals or thousands"),
    (table(x=["1.5", "2,5", "1,234", 3]), {}, '"1,234" in line 4.*one mark'),
    (table(x=["50%", 0.5, 1, 2]), {}, "mixes units"),
    (table(x=[0, 1, "refused", 1]), {}, '"refused" in line 4'),
    (table(x=[1, 2, "none", 3]), {}, '"none" in line 4'),
    (table(y=["absent", 1, 2, 3, 4, 5]), {}, '"absent" in line 2'),
    (table(x=[1, 2, "inf", 3]), {}, '"inf" in line 4'),
    (table(x=[1, 2, "1e300", 3]), {}, "too large"),
    (table(x=["1/2/2024", "2/2/2024"] * 2), {}, "dates or times"),
    (table(y=["yes", "no", "no", "yes", "maybe"]), {}, 'two values.*"maybe"'),
    (table(x=[""] * 4), {}, '"x" of study.csv has no values'),
    (table(x=[1, "", "", 2], y=["", 1, 2, ""]), {}, "No row"),
    (table(g=["a", "", "b", ""]), {}, "names each group once, so not in line 3"),
    (table(x=MANY), {}, f"limit is {MAX_LEVELS}"),
    (table(x=[1, 2, "5-", 3]), {}, '"5-" in line 4'),
    (table(x=[950, "1.234", 870]), {}, '"1.234" in line 3.*thousands'),
    (table(x=[5, 12, "1.200"]), {}, '"1.200" in line 4.*thousands'),
    (table(";", x=[950, "1,234", 870]), {}, '"1,234" in line 3.*thousands'),
    (table(x=[45, 52, "60+", 31]), {}, "is a limit or a range"),
    (table(x=["<5", 5, 6, 7]), {}, '"<5" in line 2 is a limit'),
    (table(x=["1 day", "2 days", "3 days"]), {}, 'unit.*"1 day"'),
    (table(x=["EUR 1.50", "EUR 2.75"]), {}, 'unit.*"EUR 1.50"'),
    (table(x=["Okt 24", "Nov 24"]), {}, 'dates.*"Okt 24"'),
    (table(x=["2024-01", "2024-02"]), {}, 'dates.*"2024-01"'),
    (table(x=["2024Q1", "2024Q2"]), {}, 'dates.*"2024Q1"'),
    (HEAD + "Bath,NA,absent\n" + BODY + "York,1,ill\n", {}, '"ill" in line 9'),
    (HEAD + "Bath,absent,absent\n" + BODY, {}, '"absent" in line 2 is not'),
]


@pytest.mark.parametrize(
    ("content", "asked", "message"), REFUSED, ids=[case[2] for case in REFUSED]
)
def test_refusals_name_the_cause(read, content, asked, message):
    with pytest.raises(InputError, match=message):
        read(content, **asked)


def test_the_limit_on_rows(read):
    rows = HEAD + "a,1,1\na,2,3\nb,1,2\nb,3,5\n" * (MAX_ROWS // 4)
    assert len(read(rows + "Source: a census\n").data) == MAX_ROWS >= 250_000
    with pytest.raises(InputError, match=r"250,000 rows.*Chapter 15"):
        read(rows + "a,1,1\n")


def test_paths_that_cannot_be_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, message in [
        ("huge.csv", "100 MB.*Chapter 15"),
        ("hgue.csv", 'no file.*Did you mean "huge.csv"'),
        ("", "folder"),
    ]:
        with pytest.raises(InputError, match=message):
            read_study(tmp_path / name, outcome="y", group="g")


@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=4, max_size=9, unique=True),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\xa0,"]),
    grouping=st.sampled_from(["", ","]),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "Résultats\n\n", "a,b;c\td\n"]),
)
def test_numbers_survive_any_locale(
    read, cents, marks, grouping, separator, encoding, title
):
    values = [each / 100 for each in cents]
    local = str.maketrans(",.", marks)
    written = [f"{value:{grouping}.2f}".translate(local) for value in values]
    study = read((title + table(separator, y=written)).encode(encoding))
    assert study.data.y.tolist() == values


@given(st.lists(st.floats(-1e99, 1e99), min_size=4, max_size=9, unique=True))
def test_floats_are_read_exactly(read, values):
    assert read(table(x=values)).data.x1.tolist() == values


@given(
    st.lists(
        st.text('01.e,;"=<é-', min_size=2, max_size=5),
        min_size=2,
        max_size=5,
        unique=True,
    )
)
def test_ids_are_kept_as_typed(read, ids):
    assert read(table(g=ids * 2)).groups == tuple(ids)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=12))
def test_every_row_is_kept_or_reported(read, gaps):
    rows = [f"York,{'.' if x else 1},{'NA' if y else 2}\n" for x, y in gaps]
    study = read(CLEAN + "".join(rows))
    lines = [line for line, gap in enumerate(gaps, start=8) if any(gap)]
    assert [row.line for row in study.dropped] == lines
    assert len(study.data) == 6 + len(gaps) - len(lines)


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(CLEAN)),
            st.integers(0, 9),
            st.text('",;\t\n\r .-%(e1\0', max_size=3).map(str.encode)
            | st.binary(max_size=3),
        ),
        max_size=4,
    )
)
def test_damage_gives_usable_data_or_a_refusal(read, edits):
    content = bytearray(CLEAN.encode())
    for start, length, replacement in edits:
        content[start : start + length] = replacement
    with contextlib.suppress(InputError):
        study = read(bytes(content))
        assert study.data.notna().all(axis=None)
        assert len(study.data) > 0
