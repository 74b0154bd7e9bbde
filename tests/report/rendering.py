"""Office files as LibreOffice lays them out."""

import itertools
import shutil
import subprocess

import pytest
from lxml import etree, html

needs_office = pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("pdftotext")), reason="LibreOffice or Poppler is not installed"
)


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
