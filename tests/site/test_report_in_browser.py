"""report.html as a reader meets it: opened from disk, with no network.

Any script error, or any request but that for the page, fails the test that saw it.
"""

import time
from contextlib import ExitStack

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import pooling
from report_studies import LONG, MARKUP, awkward, trial

pytestmark = pytest.mark.slow

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 700}
A4_LESS_MARGINS = {"width": 672, "height": 1001}
MANY = 5000
INTERACTION = "pain ~ week*arm + (week|patient)"
ALL = ["trial", "stop", "awkward", "chance"]


def analysed(name):
    if name == "awkward":
        data, (y, x, kind, group) = awkward()
        return pooling.analyse(data, outcome=y, predictors=[x, kind], groups=group)
    if name == "chance":
        data = trial().assign(pain=lambda rows: rows["pain"] > 47)
        return pooling.analyse(data, formula="pain ~ week + (1|patient)", accept=True)
    formula = INTERACTION.replace("*", "+") if name == "stop" else INTERACTION
    return pooling.analyse(trial(MANY if name == "many" else 40), formula=formula)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name in [*ALL, "many"]:
        analysed(name).save(folder / name)
    return folder


@pytest.fixture
def read(browser, reports):
    faults = []

    def read(name, viewport=DESKTOP, **options):
        context = browser.new_context(viewport=viewport, offline=True, **options)
        page, url = (
            stack.enter_context(context).new_page(),
            reports / name / "report.html",
        )
        page.on("pageerror", faults.append)
        page.on("console", lambda said: faults.append(said.text))
        page.on("request", lambda r: r.url == url.as_uri() or faults.append(r.url))
        page.goto(url.as_uri())
        return page

    with ExitStack() as stack:
        yield read
    assert not faults


def cut_off(page):
    """What reaches past the page, or past its own cell."""
    return page.evaluate(
        """() => [...document.querySelectorAll("body *:not(path)")].filter((e) => {
          const box = e.getBoundingClientRect();
          const spills = e.matches("td, th") && e.scrollWidth > e.clientWidth + 1;
          const edge = document.documentElement.clientWidth + 1;
          return spills || box.right > edge || box.left < -1;
        }).slice(0, 3).map((e) => e.outerHTML.slice(0, 150))"""
    )


def listed(page, column=1):
    cells = f".searchable tbody tr > :nth-child({column})"
    return page.locator(cells).all_text_contents()


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible_in_both_themes(read, name, scheme):
    page = read(name, PHONE if scheme == "dark" else DESKTOP, color_scheme=scheme)
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    faults = [(v["id"], v["nodes"][0]["html"]) for v in found.response["violations"]]
    assert not faults
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")


@pytest.mark.parametrize("name", ALL)
def test_on_a_phone_nothing_is_cut_off_and_labels_are_legible(read, name):
    page = read(name, PHONE)
    assert not cut_off(page)
    sizes = page.eval_on_selector_all(
        ".chart *", "all => all.map((e) => parseFloat(getComputedStyle(e).fontSize))"
    )
    assert min(sizes) >= 12
    overlapping = page.eval_on_selector_all(
        ".across",
        """axes => axes.filter((axis) => {
          const boxes = [...axis.children].map((e) => e.getBoundingClientRect());
          const meet = (a, b) => b.left < a.right && b.top == a.top;
          return boxes.some((a, k) => boxes.slice(k + 1).some((b) => meet(a, b)));
        }).map((axis) => axis.textContent)""",
    )
    assert not overlapping


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_the_first_screen_has_the_verdict_a_finding_and_a_figure(read, viewport):
    page = read("trial", viewport)
    for part in (".banner", ".statement", ".chart"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Checks").click()
    expect(page.get_by_role("heading", name="Checks")).to_be_in_viewport()


def test_on_a_phone_only_the_sorted_heading_has_an_arrow(read):
    page = read("trial", PHONE)
    page.get_by_role("button", name="Raw mean").click()
    with_arrows = page.eval_on_selector_all(
        ".searchable th button",
        """all => all.filter((e) => getComputedStyle(e, "::after").content != "none")
          .map((e) => e.textContent)""",
    )
    assert with_arrows == ["Raw mean"]


def test_a_stop_puts_both_answers_side_by_side(read):
    one, other = (
        c.bounding_box() for c in read("stop").locator("#verdict .choice").all()
    )
    assert one["y"] == other["y"] and one["y"] + one["height"] < DESKTOP["height"]


@pytest.mark.parametrize("name", ALL)
def test_on_paper_it_is_light_and_whole(read, name):
    page = read(name, A4_LESS_MARGINS, color_scheme="dark")
    page.emulate_media(media="print")
    assert not cut_off(page)
    assert "Raw mean" in page.locator(".searchable thead").inner_text()
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(34, 34, 34)"


def test_every_group_prints(read):
    page = read("trial")
    page.evaluate(
        """addEventListener("beforeprint", () => {
          window.printed = document.querySelectorAll(".searchable tbody tr").length;
        })"""
    )
    page.pdf()
    assert (page.evaluate("printed"), len(listed(page))) == (40, 10)


def test_every_group_shows_without_scripts(read):
    page = read("trial", java_script_enabled=False)
    assert page.locator(".searchable tbody tr:visible").count() == 40


def test_thousands_of_groups_are_searched_and_sorted_at_once(read):
    start = time.perf_counter()
    page = read("many")
    page.get_by_role("searchbox").fill("432")
    assert listed(page)[0] == "432"
    matches = sum("432" in str(k) for k in range(MANY))
    expect(page.get_by_role("status")).to_contain_text(f"10 of {matches}")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="patient").click()
    assert listed(page) == [str(k) for k in range(10)]
    page.get_by_role("button", name="Raw mean").click()
    page.get_by_role("button", name="Raw mean").press("Enter")
    page.get_by_role("button", name="Show more").click()
    assert time.perf_counter() - start < 10
    highest = trial(MANY).groupby("patient")["pain"].mean().nlargest(210)
    shown = [float(text) for text in listed(page, 3)]
    assert shown == pytest.approx(highest.tolist(), abs=0.051)


def test_names_stay_text_and_can_be_told_apart(read):
    page = read("awkward", PHONE)
    assert page.title().startswith("<b>exam</b>")
    names = {"北京", "दिल्ली", MARKUP, LONG + "A", LONG + "B"}
    for labels in (".strip-title", ".panel-title"):
        assert names <= set(page.locator(labels).all_inner_texts())
    for asked, found in (("ecole (", "École (1)"), ("<img", MARKUP), ("北", "北京")):
        page.get_by_role("searchbox").fill(asked)
        assert listed(page) == [found]
    assert page.locator("img, b, i, u").count() == 0
