"""Starting JupyterLab on this Python."""

import os
import tempfile
from pathlib import Path
from urllib.parse import quote

from dtnb.api.warming import warm_cache


def launch(root: Path, notebook: Path, options: list[str], listed: Path | None = None) -> None:
    """Serve the folder `root` with a notebook in it open, and the folder `listed` or else its own beside it.

    The notebooks ask for the kernel "python3". While JupyterLab runs, that is this Python, which has dtnb.
    """
    from ipykernel.kernelspec import write_kernel_spec
    from jupyterlab.labapp import LabApp

    def address(path: Path) -> str:
        return quote("/".join(path.relative_to(root).parts))

    url = f"/lab/tree/{address(notebook)}"
    if listed:
        url += f"?file-browser-path=/{address(listed)}"
    warm_cache()
    with tempfile.TemporaryDirectory(prefix="dtnb-") as kernels:
        write_kernel_spec(Path(kernels, "kernels", "python3"))
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [kernels, os.environ.get("JUPYTER_PATH")]))
        LabApp.launch_instance([f"--ServerApp.root_dir={root}", f"--LabApp.default_url={url}", *options])


def open_notebook(notebook: Path, options: list[str]) -> None:
    """Open a notebook, with the files of its folder."""
    notebook = notebook.resolve()
    launch(notebook.parent, notebook, options)
