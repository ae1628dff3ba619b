"""One finished report, which `pooling report` writes afresh for each build."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.application import Sphinx

from booktools import POOLING
from booktools.extensions.downloads import ONE_PAGE
from pooling.report.folder import PAGE, VERDICT

ADDRESS = f"example-report/{PAGE}"
DATA = "data/schizophrenia_trial.csv"
# The mended model of chapter 12.
FORMULA = "severity ~ sqrt(week)*treatment + (sqrt(week)|patient)"
OPTIONS = ["--formula", FORMULA, "--reference", "treatment=placebo"]


def write_report(root: Path, page: Path) -> None:
    """Write the page alone: the notebook beside it names its file by a full path."""
    with TemporaryDirectory() as scratch:
        # With bare names, no command on the page holds a path of this machine.
        name = Path(shutil.copy(root / DATA, scratch)).name
        subprocess.run(
            [POOLING, "report", name, *OPTIONS, "--out", "report"],
            cwd=scratch,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        report = Path(scratch, "report")
        if json.loads((report / VERDICT).read_bytes())["verdict"] == "stop":
            raise ValueError(f"The example report stops. Mend its model: {FORMULA}")
        page.parent.mkdir(exist_ok=True)
        shutil.copy(report / PAGE, page)


def write_example(app: Sphinx, error: Exception | None) -> None:
    root = Path(app.srcdir)
    if error is None and (root / DATA).exists():
        write_report(root, Path(app.outdir) / ADDRESS)


def connect(app: Sphinx) -> None:
    if ONE_PAGE not in os.environ:
        app.connect("build-finished", write_example)
