"""A real JupyterLab on loopback, with settings of its own, and Chromium to drive it."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},  # follows the page's emulated colour scheme
    "notebook-extension/tracker": {"windowingMode": "none"},
}
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--expose-app-in-browser",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
PATIENCE = 120  # seconds; a first run compiles the kernels


@dataclass
class Lab:
    """The server and the browser. `requests` has the address of everything that any page asked for."""

    folder: Path
    url: str
    token: str
    browser: object
    requests: list = field(default_factory=list)

    def write(self, name, *cells):
        """Write a notebook that has not been run."""
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
        nbformat.write(notebook, self.folder / name)

    def open(self, name, width=1366, height=1000, **options):
        """A page with the notebook open."""
        context = self.browser.new_context(viewport={"width": width, "height": height}, **options)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.on("request", lambda request: self.requests.append(request.url))
        page = context.new_page()
        page.on("websocket", lambda socket: self.requests.append(socket.url))
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{self.url}lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={self.token}")
        page.wait_for_selector(".jp-Notebook .jp-Cell")
        return page

    def run(self, name, *cells, **options):
        """Write a notebook, open it and run it, until a builder shows."""
        self.write(name, *cells)
        page = self.open(name, **options)
        page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.connectionStatus === 'connected'"
        )
        command(page, "notebook:run-all-cells")
        page.wait_for_selector(".dtnb-builder")
        return page


def command(page, name, **arguments):
    """Run one of JupyterLab's commands to its end."""
    page.evaluate("call => jupyterapp.commands.execute(...call).then(() => {})", [name, arguments])


def settled(page):
    """Wait until the kernel has answered every builder on the page."""
    page.wait_for_selector(".dtnb-builder[aria-busy=true]", state="detached")


def click(page, selector):
    """Click something in the builder, and wait for the answer."""
    page.locator(f".dtnb-builder {selector}").first.click()
    settled(page)


@contextlib.contextmanager
def jupyterlab(folder):
    """Start the server and the browser, with all their files under `folder`."""
    from playwright.sync_api import sync_playwright

    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    places += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    own, token = {place: folder / place.lower() for place in places}, secrets.token_hex(16)
    for plugin, settings in SETTINGS.items():
        path = own["JUPYTERLAB_SETTINGS_DIR"] / f"@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    (notebooks := folder / "notebooks").mkdir()
    environment = os.environ | {place: str(path) for place, path in own.items()} | {"JUPYTER_TOKEN": token}
    launch = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(launch, cwd=notebooks, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            url = _address(server, own["JUPYTER_RUNTIME_DIR"], folder / "server.log")
            with sync_playwright() as playwright:
                yield Lab(notebooks, url, token, playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS))
        finally:
            server.terminate()


def _address(server, runtime, log):
    deadline = time.monotonic() + PATIENCE
    while "is running at" not in log.read_text():
        assert server.poll() is None and time.monotonic() < deadline, f"JupyterLab did not start:\n{log.read_text()}"
        time.sleep(0.1)
    return json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]
