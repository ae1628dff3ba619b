"""The build, tried on a tiny book that has the real configuration."""

import json
import shutil
import subprocess
import tempfile
from zipfile import ZipFile

import pytest
import yaml
from bs4 import BeautifulSoup

from booktools import ROOT, archives
from booktools.build import build
from booktools.extensions import example_report
from booktools.extensions.execution import cost, inputs_digest
from booktools.preview import sort_warnings
from booktools.repository import binder_url, repository

HEADER = """---
jupytext: {text_representation: {extension: .md, format_name: myst}}
kernelspec: {display_name: Python 3, name: python3}
---
"""
PROGRESS = """
import ipywidgets, rich.progress, tqdm, tqdm.auto
display(ipywidgets.Output())
for track in (rich.progress.track, tqdm.tqdm, tqdm.auto.tqdm):
    list(track(range(3)))
print("kept")
"""
FIGURE = """---
mystnb:
  figure: {name: fig-line, caption: It rises.}
  image: {alt: A line.}
---
import matplotlib.pyplot as plt
plt.plot([1, 2])
plt.show()
"""
REUSE_FIGURES = """
import json
from booktools.figures import figures

def write(app, error):
    found = {n: [f.page, f.alt, f.caption, f.image.is_file()]
             for n, f in figures(app.env).items()}
    (app.outdir / "figures.json").write_text(json.dumps(found))

def setup(app):
    app.connect("build-finished", write)
    return {"parallel_read_safe": True}
"""


def notebook(*cells, text=""):
    code = "".join(f"\n```{{code-cell}} ipython3\n{c.strip()}\n```\n" for c in cells)
    return f"{HEADER}\n# A page\n{code}\n{text}\n"


def make_book(root, pages):
    shutil.copy(ROOT / "_config.yml", root)
    for folder in ("_static", "_templates"):
        shutil.copytree(ROOT / folder, root / folder)
    chapters = [{"file": f"chapters/{name}"} for name in pages]
    contents = {
        "root": "chapters/index",
        "parts": [{"caption": "I", "chapters": chapters}],
    }
    files = {
        "_toc.yml": yaml.safe_dump({"format": "jb-book"} | contents),
        "data/value.txt": "20",
        "chapters/references.bib": "",
        "chapters/index.md": "# Home\n\n[Take it](../partial-pooling-site.zip)\n",
    } | {f"chapters/{name}.md": text for name, text in pages.items()}
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


def built(root, name):
    path = root / "_build" / "html" / "chapters" / f"{name}.html"
    return BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("https://github.com/owner/the.course.git", "owner/the.course"),
        ("git@github.com:owner/course.git", "owner/course"),
        ("ssh://git@github.com/owner/course/", "owner/course"),
        ("https://notgithub.com/owner/course", None),
        ("/srv/git/course.git", None),
        (None, None),
    ],
)
def test_the_repository_comes_from_ci_or_the_remote(
    tmp_path, monkeypatch, remote, expected
):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    if remote:
        subprocess.run(["git", "remote", "add", "origin", remote], cwd=tmp_path)
    assert repository(tmp_path) == expected
    monkeypatch.setenv("GITHUB_REPOSITORY", "ci/says")
    assert repository(tmp_path) == "ci/says"


def test_binder_opens_the_notebook_in_jupyterlab():
    assert binder_url("owner/course", "01-a.ipynb") == (
        "https://mybinder.org/v2/gh/owner/course/HEAD"
        "?urlpath=lab%2Ftree%2Fnotebooks%2F01-a.ipynb"
    )


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("data/a.csv", True),
        ("src/pooling/plots/book.mplstyle", True),
        ("src/pooling/__pycache__/a.pyc", False),
        ("docs/site.md", False),
    ],
)
def test_only_the_pages_inputs_change_the_digest(tmp_path, name, matters):
    path = tmp_path / name
    path.parent.mkdir(parents=True)
    path.write_text("1")
    before = inputs_digest(tmp_path)
    path.write_text("2")
    assert (inputs_digest(tmp_path) != before) == matters


def test_one_fit_outweighs_many_cells():
    fit = notebook('model.fit(inference_method="nutpie")')
    assert cost(fit) > cost(notebook(*"abcdef")) > cost("# Prose")


def test_the_site_zip_neither_holds_nor_links_to_itself(tmp_path):
    link = f'<a class="x" href="../{archives.SITE_ZIP}">the <em>site</em></a>'
    (tmp_path / "a.html").write_text(f'<a href="b.html">B</a>, {link}')
    for _ in range(2):
        archives.write_site(tmp_path)
    with ZipFile(tmp_path / archives.SITE_ZIP) as archive:
        (name,) = archive.namelist()
        assert archive.read(name) == b'<a href="b.html">B</a>, the <em>site</em>'


@pytest.mark.slow
def test_the_example_report_is_chapter_12s_and_holds_no_path(tmp_path):
    page = tmp_path / example_report.ADDRESS
    example_report.write_report(ROOT, page)
    assert list(page.parent.iterdir()) == [page]
    text = page.read_text("utf-8")
    assert str(ROOT) not in text and tempfile.gettempdir() not in text
    chapter = (ROOT / "chapters" / "12-your-own-data.md").read_text("utf-8")
    assert f'FORMULA = "{example_report.FORMULA}"' in chapter
    assert f"(../{example_report.ADDRESS})" in chapter


def test_the_preview_tolerates_only_links_to_other_pages():
    term = "chapters/a.md:3: WARNING: term not in glossary: 'x'"
    lines = [
        "chapters/a.md:1: WARNING: 'myst' cross-reference target not found: 'priors'",
        "chapters/glossary.md:2: WARNING: not this page's fault",
        term,
    ]
    assert sort_warnings(lines, "chapters/a") == ([term], ["priors"])


@pytest.mark.slow
def test_a_page_is_computed_cleaned_and_rerun_when_data_change(tmp_path, monkeypatch):
    read = 'x = int(open("../data/value.txt").read()); open("../runs", "a").write("+")'
    text = 'It is {eval}`f"{x + 1:.1f}"`.\n\n$$a<b$$'
    make_book(tmp_path, {"01-a": notebook(PROGRESS, FIGURE, read, text=text)})
    (tmp_path / "reuse.py").write_text(REUSE_FIGURES)
    config = yaml.safe_load((tmp_path / "_config.yml").read_text())
    config["sphinx"]["config"]["extensions"].append("reuse")
    (tmp_path / "_config.yml").write_text(yaml.safe_dump(config))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/course")

    assert build(tmp_path, cores=1) == 0
    page = built(tmp_path, "01-a")
    assert "It is 21.0." in page.article.text
    assert page.select_one("div.math").text.split() == [r"\[a<b\]"]
    assert page.select_one(".cell_output").text.strip() == "kept"
    assert not page.select("script[type*=widget], script[src*='//']")
    assert page.select_one("a.launch")["href"].endswith("01-a.ipynb")
    with ZipFile(tmp_path / "_build" / "html" / archives.SITE_ZIP) as archive:
        figures = json.loads(archive.read("partial-pooling-site/figures.json"))
    assert figures == {"fig-line": ["chapters/01-a", "A line.", "It rises.", True]}

    monkeypatch.delenv("GITHUB_REPOSITORY")
    assert build(tmp_path, cores=1) == 0
    assert (tmp_path / "runs").read_text() == "+"
    assert not built(tmp_path, "01-a").select("a.launch")

    (tmp_path / "data" / "value.txt").write_text("30")
    assert build(tmp_path, cores=1) == 0
    assert "It is 31.0." in built(tmp_path, "01-a").article.text


@pytest.mark.slow
def test_faults_fail_the_build_every_time(tmp_path):
    pages = {
        "01-raises": notebook("1 / 0"),
        "02-warns": notebook("import warnings; warnings.warn('careful')"),
        "03-links": "# Links\n\n[Where?](#nowhere)\n",
    }
    make_book(tmp_path, pages)
    for _ in range(2):
        assert build(tmp_path, cores=1) != 0
        warnings = (tmp_path / "_build" / "warnings.txt").read_text()
        for fault in ("ZeroDivisionError", "stderr was found", "nowhere"):
            assert fault in warnings


@pytest.mark.slow
def test_one_core_takes_every_page_while_the_other_is_busy(tmp_path):
    # The long page ends only after all the rest, which fixed chunks cannot allow.
    # Each short one holds a lock, which two of them at once would trip over.
    long = """
import glob, time
for _ in range(3000):
    if len(glob.glob("*.done")) < 4:
        time.sleep(0.1)
assert len(glob.glob("*.done")) == 4
"""
    short = """
import os, time
open("lock", "x").close()
time.sleep(1)
os.rename("lock", f"{os.getpid()}.done")
"""
    pages = {f"0{n}-short": notebook(short) for n in (1, 2, 4, 5)}
    make_book(tmp_path, pages | {"03-long": notebook("'pm.sample()'", long)})
    assert build(tmp_path, cores=2) == 0
