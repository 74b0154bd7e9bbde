"""The report in Chromium, on the screen and on paper."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from dtnb.report.pages import LEGIBLE

import dtnb

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
UPRIGHT, SIDEWAYS = 703, 965  # what the margins leave of the width of A4, and of the length of Letter
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


def test_it_asks_for_nothing_and_labels_stay_text(browser, tmp_path):
    labels = ["<b>bold</b>", "'); --", "=1+1", "</svg><script>document.title='run'</script>", "<img src=x.png>"]
    tree = dtnb.cart(pd.DataFrame({"<u>q</u>": labels * 40, "y": labels * 40}), "y")
    report = tree.name(tree.nodes.index[-1], "<u>name</u>").report(tmp_path / "r.html", title="</title><u>{{ 7 }}")
    page, asked, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report.path.as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [report.path.as_uri()] and not complaints
    assert page.title() == "</title><u>{{ 7 }}" and page.locator("script, u, b:text-is('bold')").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    assert all(label in page.inner_text("body") for label in [*labels, "<u>q</u>", "<u>name</u>"])
    assert "<u>" not in report._repr_html_() and "<script" not in report._repr_html_()


def test_a_wide_tree_with_many_classes_fits_the_paper_and_stays_legible(browser, tmp_path):
    survey = dtnb.example("happiness_1994")
    survey = survey.assign(w=np.random.default_rng(0).uniform(0.5, 2, len(survey)))
    tree = dtnb.cart(survey, "region", weight="w", prune=None, max_depth=5, min_child=80)
    report = tree.report(tmp_path / "r.html", data=survey.holdout(0.5)[1])
    page = browser.new_page(offline=True)
    page.goto(report.path.as_uri())
    assert len(report.pages) > 1
    drawn = page.eval_on_selector_all("[data-node]", "cards => cards.map(card => +card.dataset.node)")
    assert set(drawn) == set(tree.nodes.index)
    page.emulate_media(media="print")
    for selector, width in (("section:not(.sideways)", UPRIGHT), ("section.sideways", SIDEWAYS)):
        page.set_viewport_size({"width": width, "height": 900})
        overflows = page.eval_on_selector_all(selector, "parts => parts.map(p => p.scrollWidth - p.clientWidth)")
        assert overflows and max(overflows) == 0
    scales = page.eval_on_selector_all("figure > svg", "all => all.map(s => s.clientWidth / s.viewBox.baseVal.width)")
    assert min(scales) >= LEGIBLE - 0.01
    sheets = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", page.pdf(format="A4", prefer_css_page_size=True))
    assert {float(width) > float(height) for width, height in sheets} == {True, False}
