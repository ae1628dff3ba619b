"""Chapter 12 as a learner uses it: edit one cell to name a file, and run the rest."""

import json
import os
import subprocess
import sys
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from booktools.browser import chromium
from nbval_runner import ONE_THREAD
from pooling.notebooks.course import ROOT
from pooling.notebooks.folder import learner_files, write_folder
from pooling.notebooks.myst import CODE
from pooling.notebooks.page import read_page

pytestmark = pytest.mark.slow

EDITED = """FILE = "my pupils.xlsx"
FOLDER = "my report"
columns = {"outcome": "$exam$ mark", "predictors": "reading", "groups": "class"}
result = pooling.analyse(FILE, **columns)"""
# Cells out of view are not on the page, so their outputs are read from the notebook.
CELLS = "jupyterapp.shell.currentWidget.model.toJSON().cells"
FINISHED = f"""{CELLS}.every((cell) => !cell.outputs || cell.execution_count)
  || {CELLS}.some((cell) => cell.outputs?.some((output) => output.ename))"""
SHOW_PARAMETERS = f"""jupyterapp.shell.currentWidget.content.scrollToItem(
  {CELLS}.findIndex((cell) => cell.source.includes("FOLDER = None")), "center")"""
PATIENCE_MS = 200_000
SOURCE = ROOT / "chapters" / "12-your-own-data.md"
MODELS = {
    "no predictor": 'outcome="y", groups="g"',
    "crossed, by formula": 'formula="y ~ I(x/10) + (1|g) + (1|item)"',
    "a stop": 'outcome="bent", predictors="x", groups="g"',
    "known errors": 'outcome="y", groups="row", se="se"',
    "two values": 'outcome="cured", groups="g"',
    "ratings": 'outcome="rating", groups="g", order=["poor", "fair", "good"]',
    "rates": 'outcome="count", groups="g", exposure="se"',
}


@pytest.mark.parametrize("model", MODELS)
def test_the_template_runs_twice_on_any_model(model, tmp_path, monkeypatch):
    """The cells from the parameters to the exercises need only the imports."""
    rng, group = np.random.default_rng(0), np.repeat(np.arange(12), 10)
    x, se = rng.normal(size=120), rng.uniform(0.5, 1, 120)
    y = rng.normal(x / 2 + rng.normal(size=12)[group])
    columns = {"g": group, "item": np.arange(120) % 10, "row": np.arange(120)}
    columns |= {"x": x, "y": y, "se": se, "bent": y + 3 * x**2}
    columns |= {"cured": y > 0, "count": rng.poisson(se * np.exp(y / 2))}
    columns["rating"] = np.array(["poor", "fair", "good"])[np.digitize(y, [-0.5, 0.5])]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().savefig("figure.png"))
    pd.DataFrame(columns).to_csv("mine.csv", index=False)

    cells = [block for block in read_page(SOURCE).blocks if block.kind == CODE]
    [start] = [k for k, cell in enumerate(cells) if "parameters" in cell.tags]
    end = next(k for k, cell in enumerate(cells) if "stub" in cell.tags)
    rest = [
        cell.text for cell in cells[start + 1 : end] if "assertion" not in cell.tags
    ]
    edited = f'FOLDER = "out"\nresult = pooling.analyse("mine.csv", {MODELS[model]})'
    scope = {}
    with plt.rc_context(), pd.option_context("display.precision", 3):
        exec("\n".join([cells[0].text, edited, *rest, *rest]), scope)
    plt.close("all")
    assert (scope["result"].verdict == "stop") or model != "a stop"
    assert (tmp_path / "out-1" / "report.html").exists()
    assert (tmp_path / "out-2" / "report.html").exists()


@pytest.fixture
def address(tmp_path):
    """The chapter's address in a JupyterLab of its own, with the learners' folder."""
    write_folder(tmp_path / "course", learner_files())
    settings = tmp_path / "settings"
    private = {
        f"JUPYTER{name}_DIR": str(settings)
        for name in ("_CONFIG", "_DATA", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES")
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
    ]
    # With these, JupyterLab asks nothing of any other machine.
    options += [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path / "course",
        env=os.environ | ONE_THREAD | private,
    ) as server:
        try:
            while not (found := list(settings.glob("jpserver-*-open.html"))):
                assert server.poll() is None
                time.sleep(0.2)
            [record] = found[0].parent.glob("jpserver-*.json")
            at = json.loads(record.read_text())
            yield f"{at['url']}lab/tree/12-your-own-data.ipynb?token={at['token']}"
        finally:
            server.terminate()


def test_an_uploaded_workbook_is_analysed(address, tmp_path):
    pupils = pd.read_csv(ROOT / "tests" / "inputs" / "missing_values.csv", dtype=str)
    pupils.columns = ["Class", "Reading", "$Exam$ mark"]
    pupils.to_excel(tmp_path / "my pupils.xlsx", startrow=2, index=False)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1300, "height": 1400})
        page.set_default_timeout(60_000)
        page.goto(address)
        page.get_by_text("| Idle").wait_for()
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload Files").click()
        chooser.value.set_files(tmp_path / "my pupils.xlsx")
        page.locator(".jp-DirListing-item", has_text="my pupils.xlsx").wait_for()

        page.evaluate(SHOW_PARAMETERS)
        page.locator(".cm-content", has_text="FOLDER = None").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(EDITED)
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_role("menu").get_by_text("Run All Cells", exact=True).click()

        page.wait_for_function(FINISHED, polling=1000, timeout=PATIENCE_MS)
        cells = page.evaluate(CELLS)
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    assert [each for each in outputs if each["output_type"] == "error"] == []
    assert sum("image/png" in each.get("data", {}) for each in outputs) == 2
    assert "4 dropped" in json.dumps(outputs)
    saved = tmp_path / "course" / "my report-1" / "report.html"
    assert "$Exam$ mark" in saved.read_text("utf-8")
