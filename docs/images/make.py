"""Make the README's pictures from the cable TV data. From the project's folder: python -m docs.images.make"""

import tempfile
from pathlib import Path

import dtnb
from tests.explorer.lab import jupyterlab

HERE = Path(__file__).parent
CELL = 'import dtnb\ndtnb.explore(dtnb.segment(dtnb.example("cable_tv"), "NEWSCHAN"))'


def picture_the_tree() -> None:
    dtnb.segment(dtnb.example("cable_tv"), "NEWSCHAN").draw().save(HERE / "tree.png")


def picture_the_builder() -> None:
    """In real JupyterLab, with the older viewers selected and a second cut being tried."""
    with tempfile.TemporaryDirectory() as folder, jupyterlab(Path(folder)) as lab:
        notebook = lab.open(lab.chromium(device_scale_factor=2), "cable_tv.ipynb")
        notebook.page.set_viewport_size({"width": 1440, "height": 970})
        notebook.run(CELL)
        notebook.click('[data-node="2"]', "[data-do=add-cut]")
        notebook.page.mouse.move(0, 0)
        notebook.page.locator(".dtnb-builder").screenshot(path=HERE / "builder.png")


if __name__ == "__main__":
    picture_the_tree()
    picture_the_builder()
