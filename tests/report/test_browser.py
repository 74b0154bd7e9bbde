"""The report in Chromium: on a phone, on a laptop and on paper."""

import re
import shutil

import pytest

import dtnb
from benchmarks.report_layout import tree_of
from tests.report.trees import HOSTILE, hostile

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
SHEET = 703  # what the margins leave of the width of A4
OVERFLOWS = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).length"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


def opened(browser, report, width):
    page = browser.new_page(offline=True, viewport={"width": width, "height": 800})
    page.goto(report.path.as_uri())
    return page


def test_it_asks_for_nothing_and_labels_stay_text(browser, tmp_path):
    report = hostile().report(tmp_path / "r.html", title="</title><u>{{ 7 }}")
    page, asked, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report.path.as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [report.path.as_uri()] and not complaints
    assert page.title() == "</title><u>{{ 7 }}" and page.locator("script, u:text('name')").count() == 0
    assert all(label in page.inner_text("body") for label in [*HOSTILE, "<u>name</u>"])
    assert "<u>" not in report._repr_html_() and "<script" not in report._repr_html_()


def test_eleven_leaves_with_long_labels_fit_a_phone_a_laptop_and_a_sheet(browser, tmp_path):
    tree = tree_of(11, "en", is_long=True)
    page = opened(browser, tree.report(tmp_path / "r.html"), 390)
    assert page.eval_on_selector_all("html, .grid:not(.heat) .scroll, .list > div, article", OVERFLOWS) == 0
    assert page.locator(".list > div:visible").count() == len(tree.nodes)
    page.set_viewport_size({"width": 1366, "height": 768})
    assert page.eval_on_selector_all("html, .scroll, figure", OVERFLOWS) == 0
    assert page.locator(".tree svg").count() == 1 and page.locator("[data-node]:visible").count() == len(tree.nodes)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": SHEET, "height": 900})
    assert page.eval_on_selector_all("html, section, .scroll", OVERFLOWS) == 0


def test_four_segments_print_on_four_sheets(browser, tmp_path):
    tree = dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN", prune=None, max_depth=2)
    pdf = opened(browser, tree.report(tmp_path / "r.html"), SHEET).pdf(format="A4")
    assert tree.n_leaves == 4 and len(re.findall(rb"/Type /Page\b", pdf)) <= 4
