"""`pooling report` and `Result.save`: options, refusals, the folder and its files."""

import csv
import errno
import json
import shlex
import signal
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import pooling
from pooling import analysis
from pooling.cli import main
from pooling.report.folder import FILES, write_files
from pooling.report.spreadsheet import as_cell
from report_studies import awkward, trial

COLUMNS = ["--outcome", "pain", "--predictor", "week", "--group", "patient"]
RELEASED = dict.fromkeys(
    ["report.html", "report.ipynb", "estimates.csv", "groups.csv"], b"old"
)
NEW = dict.fromkeys(FILES, b"new")


class ReachedError(Exception):
    """The command got as far as the step that a test replaced."""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trial().to_csv("trial.csv", index=False)
    Path("new.csv").write_text("patient,week\n0,2\n=new,2\n")


@pytest.fixture(scope="module")
def result():
    return pooling.analyse(trial(), formula="pain ~ week*arm + (week|patient)")


@pytest.fixture
def refusal(monkeypatch, capsys):
    """Runs the command, which must stop before it fits, and gives its message."""
    monkeypatch.setattr(analysis, "run", lambda *_: pytest.fail("It was fitted."))

    def refuse(*options, file="trial.csv", out="out"):
        assert main(["report", file, *COLUMNS, "--out", out, *options]) == 1
        return capsys.readouterr().err

    return refuse


@pytest.fixture
def parsed(monkeypatch):
    """The request that the command makes of some words."""

    def prepare(request):
        raise ReachedError(request)

    def parse(words):
        with pytest.raises(ReachedError) as reached:
            main(words)
        return reached.value.args[0]

    monkeypatch.setattr(analysis, "prepare", prepare)
    return parse


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def report(*options):
    assert main(["report", "trial.csv", "--out", "out", *options]) == 0
    return json.loads(Path("out/verdict.json").read_text())


@pytest.mark.skipif(sys.platform == "win32", reason="Its shell quotes otherwise")
def test_every_request_survives_being_printed_as_a_command(parsed):
    columns = analysis.Request(
        *(Path("-a file.csv"), "-y", ("b's", "a"), ("g", "h"), None, "t", "n", "e"),
        *("s", ("-1", "so, so", "good"), "dead", ("a",), ("a=2",), ("-9", "a=999")),
        *("Sheet 1", True, 2.5, ("all", "curve:a")),
        seed=0,
    )
    unset = {each.name for each in fields(columns)} - {*columns.options(), "file"}
    assert unset == {"formula", "priors"}
    formula = replace(
        columns, outcome=None, predictors=(), groups=(), formula="y ~ (1|g)"
    )
    for request in (columns, formula):
        assert parsed(shlex.split(request.command("out"))[1:]) == request


def test_ratings_may_be_several_words_and_accept_may_stand_alone(parsed):
    options = ["--order", "low", "mid", "--order", "high", "--accept", "--out", "out"]
    request = parsed(["report", "trial.csv", *COLUMNS, *options])
    assert (request.order, request.accept) == (("low", "mid", "high"), ("all",))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([*COLUMNS, "--outcome", "arm"], "--outcome is given twice"),
        ([*COLUMNS, "--out", "other"], "--out is given twice"),
        ([*COLUMNS, "--seed", "0", "--seed", "1"], "--seed is given twice"),
        ([*COLUMNS, "--seed=-1"], "from 0 up"),
        ([*COLUMNS, "--formula", "pain ~ (1|patient)"], "in place of"),
        (COLUMNS[:4], "give --outcome and --group"),
    ],
)
def test_wrong_options_have_status_2(capsys, options, words):
    with pytest.raises(SystemExit, match="2"):
        main(["report", "trial.csv", "--out", "out", *options])
    assert words in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--predictor", "dose"], '"dose"'),
        (["--family", "poisson"], "a count"),
        (["--prior-scale", "0"], "positive"),
        (["--predict", "absent.csv"], "absent.csv"),
        (["--predictor", "arm", "--predict", "new.csv"], '"arm"'),
    ],
)
def test_bad_input_is_refused_before_the_fit(refusal, options, words):
    assert words in refusal(*options)
    assert not Path("out").exists()


@pytest.mark.parametrize("name", FILES)
def test_nothing_is_replaced_unasked(refusal, result, name):
    write_files(Path("out"), {name: b"mine"})
    assert "--overwrite" in refusal()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        result.save("out")
    assert contents("out") == {name: b"mine"}


def test_the_folder_may_not_lie_in_a_file(refusal):
    assert "not a folder" in refusal(out="trial.csv/out")


def test_even_overwrite_spares_the_data_and_the_new_rows(refusal):
    write_files(Path("out"), {"groups.csv": b"mine", "predictions.csv": b"mine"})
    assert "your data" in refusal("--overwrite", file="out/groups.csv")
    assert "your data" in refusal("--overwrite", "--predict", "out/predictions.csv")


def test_an_old_report_is_replaced_and_nothing_else(result):
    mine = {"notes.txt": b"mine", "predictions.csv": b"mine"}
    write_files(Path("out"), RELEASED | mine)
    result.save("out", overwrite=True)
    found = contents("out")
    assert set(found) == {*FILES, *mine}
    assert b"old" not in found.values() and mine.items() <= found.items()


def test_predictions_are_written_and_go_with_their_model():
    report(*COLUMNS, "--predict", "new.csv")
    found = pd.read_csv("out/predictions.csv")
    assert found["patient"].tolist() == ["0", "'=new"]
    assert found["new_group"].tolist() == [False, True]
    known, new = found["expected_upper"] - found["expected_lower"]
    assert new > 3 * known
    report("--outcome", "pain", "--group", "patient", "--overwrite")
    assert set(contents("out")) == set(FILES)


@pytest.mark.parametrize("failure", [PermissionError, KeyboardInterrupt])
def test_a_failure_while_writing_restores_the_old_report(monkeypatch, failure):
    write_files(Path("out"), RELEASED)
    move = Path.replace

    def locked(path, target):
        if target == Path("out/verdict.json"):
            raise failure
        return move(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(failure):
        write_files(Path("out"), NEW)
    assert contents("out") == RELEASED


def test_a_full_disk_is_told_plainly_and_leaves_nothing(monkeypatch, capsys):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(".")
    monkeypatch.setattr(Path, "write_bytes", full)
    assert main(["report", "trial.csv", *COLUMNS, "--out", "out"]) == 1
    assert "The disk is full" in capsys.readouterr().err
    assert contents(".") == before


def test_a_read_only_home_is_told_plainly(monkeypatch, capsys, tmp_path):
    def fit(*_):
        cause = PermissionError(errno.EACCES, "Permission denied", "/home/me/.pytensor")
        raise ValueError("Unable to create the compiledir directory") from cause

    monkeypatch.setattr(analysis, "run", fit)
    monkeypatch.setattr(Path, "home", lambda: Path("/home/me"))
    assert main(["report", "trial.csv", *COLUMNS, "--out", "out"]) == 1
    assert "Set the environment variable HOME" in capsys.readouterr().err


def test_a_fault_of_the_program_keeps_its_traceback(monkeypatch):
    monkeypatch.setattr(analysis, "run", lambda *_: int("oops"))
    with pytest.raises(ValueError, match="oops"):
        main(["report", "trial.csv", *COLUMNS, "--out", "out"])


@pytest.mark.skipif(sys.platform == "win32", reason="Its shell quotes otherwise")
def test_a_stop_gives_both_answers_and_commands_that_settle_it(capsys):
    found = report(*COLUMNS, "--predictor", "arm")
    [stop] = [each for each in found["findings"] if each["level"] == "stop"]
    assert (found["verdict"], set(stop["columns"])) == ("stop", {"week", "arm"})
    page = BeautifulSoup(Path("out/report.html").read_bytes(), "html.parser")
    fitted, rival = page.select("#verdict .choice")
    assert [len(each.select("dd")) for each in (fitted, rival)] == [2, 3]
    assert [each.code.text for each in (fitted, rival)] == stop["commands"]
    assert "approximation" in rival.text and "approximation" not in fitted.text
    assert "To keep this model" in fitted.text and "To fit this rival" in rival.text
    assert "--predict:" in page.select_one("#verdict").text
    assert not page.select("#draft, #verdict .statement")
    assert all("Not fit" in each.text for each in page.select("#results :is(h2, h3)"))

    said, verdicts = capsys.readouterr().out, []
    for command in stop["commands"]:
        assert command in said and command in stop["text"]
        *_, out = words = shlex.split(command)[1:]
        assert main(words) == 0
        verdicts.append(json.loads(Path(out, "verdict.json").read_text())["verdict"])
    assert verdicts == ["caution", "ok"]
    assert "kept it although" in Path("out-kept/report.html").read_text("utf-8")


def test_the_tables_have_their_documented_columns(result):
    result.save("out")
    estimates = pd.read_csv("out/estimates.csv", index_col="parameter")
    assert list(estimates) == ["mean", "sd", "lower", "upper"]
    pd.testing.assert_frame_equal(estimates, result.estimates)
    groups = pd.read_csv("out/groups.csv", index_col="group")
    plain = trial().groupby("patient")["pain"].mean()
    np.testing.assert_allclose(groups["outcome_mean"], plain[groups.index])
    documented = (Path(__file__).parents[1] / "docs" / "report.md").read_text("utf-8")
    for name in groups:
        start = name.partition("_")[0]
        assert f"`{name}`" in documented or f"`{start}_" in documented, name


def test_a_spreadsheet_gets_any_alphabet_and_no_formula():
    data, (y, x, kind, group) = awkward()
    result = pooling.analyse(data, outcome=y, predictors=[x, kind], groups=group)
    result.save("out", predict=data.head(50))
    for name in ("estimates", "groups", "predictions"):
        text = Path(f"out/{name}.csv").read_text("utf-8")
        assert text.startswith("\N{ZERO WIDTH NO-BREAK SPACE}")
        cells = {cell for row in csv.reader(text[1:].splitlines()) for cell in row}
        assert any(cell.startswith("'=") for cell in cells)
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    assert {"北京", "दिल्ली"} <= set(pd.read_csv("out/groups.csv")["group"])


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("-1.5", "-1.5"),
        ("-A1", "'-A1"),
        (" @x", "' @x"),
        ("a;=1", "a;'=1"),
        ("a=", "a="),
    ],
)
def test_the_apostrophe_rule(text, cell):
    assert as_cell(text) == cell


def test_a_result_shows_itself(result):
    shown = BeautifulSoup(result._repr_html_(), "html.parser")
    for text in (repr(result), shown.text):
        assert "OK: no problem found" in text and result.formula in text
        assert all(name in text for name in result.estimates.index)


def test_a_normal_report_loads_no_slow_library():
    code = (
        "import sys, pooling.cli; pooling.cli.main(sys.argv[1:]); print(*sys.modules)"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "report",
        "trial.csv",
        *COLUMNS,
        "--out",
        "o",
    ]
    loaded = set(subprocess.check_output(command, text=True).splitlines()[-1].split())
    assert "jinja2" in loaded
    slow = {"arviz", "arviz_stats", "bambi", "matplotlib", "nbformat", "statsmodels"}
    assert not slow & loaded


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal")
def test_ctrl_c_leaves_nothing():
    program = Path(sys.executable).with_name("pooling")
    command = [
        program,
        "report",
        "trial.csv",
        *COLUMNS,
        "--family",
        "t",
        "--out",
        "out",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("Sampling" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, said.split()[-1]) == (130, "Stopped.")
    assert not Path("out").exists()
