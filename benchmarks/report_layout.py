"""Whether any words overlap or are cut off when LibreOffice lays out reports: `python -m benchmarks.report_layout`."""

import itertools
import subprocess
import tempfile
from pathlib import Path

from lxml import etree, html

import dtnb

QUESTIONS = {
    "en": "{}: how would you describe this, thinking of the last twelve months as a whole, with weekends and holidays?",
    "zh": "{}（请根据您过去十二个月的实际情况作答，包括工作日、周末和节假日在内的所有时间）",
}
ANSWERS = {"en": "{}, as far as I can remember it now", "zh": "{}，据本人回忆大致属于这种情况"}


def tree_of(leaves, lang, is_long):
    """A tree of happiness with so many leaves, grown by splitting the largest each time."""
    survey = dtnb.example("happiness_1994")
    for variable in map(survey.__getitem__, survey.names if is_long else ()):
        labels = {code: ANSWERS[lang].format(variable.labels[code]) for code in variable.levels}
        survey = survey.declare(variable.name, label=QUESTIONS[lang].format(variable.title), labels=labels or None)
    tree = dtnb.cart(survey, "happy", grow=False, min_child=20)
    while tree.n_leaves < leaves:
        tree = tree.split(max(tree.model.leaves, key=lambda leaf: leaf.sums.n).id)
    return tree


def rendered(paths, folder):
    """The PDF of each file."""
    profile = f"-env:UserInstallation={(folder / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=900)
    return [folder / f"{path.stem}.pdf" for path in paths]


def faults(pdf):
    """Each word that lies on another or passes the edge of its page, with the number of that page."""
    listing = subprocess.run(["pdftotext", "-bbox", pdf, "-"], check=True, capture_output=True).stdout
    pages = etree.fromstring(listing, html.HTMLParser(encoding="utf-8")).findall(".//page")
    assert pages and all(len(page) for page in pages)
    found = []
    for number, page in enumerate(pages, 1):
        words = sorted(_core(word) for word in page)
        width, height = float(page.get("width")), float(page.get("height"))
        for i, (top, bottom, left, right, text) in enumerate(words):
            if left < 5 or right > width - 5 or top < 5 or bottom > height - 5:
                found.append((number, text))
            level = itertools.takewhile(lambda other, bottom=bottom: other[0] < bottom, words[i + 1 :])
            found += [(number, text, other[4]) for other in level if min(right, other[3]) - max(left, other[2]) > 5]
    return found


def _core(word):
    """A word's box without the room above and below its letters, which a Chinese font has much of."""
    top, bottom, left, right = (float(word.get(name)) for name in ("ymin", "ymax", "xmin", "xmax"))
    spare = 0.22 * (bottom - top)
    return top + spare, bottom - spare, left, right, word.text or ""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for leaves, lang, is_long in itertools.product((1, 4, 11, 40), ("en", "zh"), (False, True)):
            tree = tree_of(leaves, lang, is_long)
            paths = [tree.report(Path(folder, name), lang=lang).path for name in ("deck.pptx", "chapter.docx")]
            found = {pdf.stem: faults(pdf) for pdf in rendered(paths, Path(folder))}
            print(f"{leaves} leaves, {lang}, {'long' if is_long else 'short'} labels: {found}", flush=True)
