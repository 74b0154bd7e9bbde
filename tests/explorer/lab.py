"""A real JupyterLab on loopback, with settings of its own, and a notebook in it to drive."""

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
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},  # follows the page's emulated colour scheme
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
CONNECTED = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.connectionStatus === 'connected'"
PATIENCE = 120  # seconds; a first run compiles the kernels


@dataclass
class Lab:
    """The server. `requests` has the address of everything that any page asked for."""

    folder: Path
    url: str
    token: str
    playwright: object
    requests: list = field(default_factory=list)

    def chromium(self, **options):
        """A page of a new Chromium."""
        context = self.playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS).new_context(**options)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.on("request", lambda request: self.requests.append(request.url))
        page = context.new_page()
        page.on("websocket", lambda socket: self.requests.append(socket.url))
        return page

    def address(self, name, *cells):
        """Write a notebook, and give the address that opens it."""
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
        nbformat.write(notebook, self.folder / name)
        return f"{self.url}lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={self.token}"

    def open(self, page, name):
        """Open a new notebook."""
        page.set_default_timeout(PATIENCE * 1000)
        page.set_viewport_size({"width": 1366, "height": 768})
        page.goto(self.address(name))
        notebook = Notebook(page, self.folder / name)
        notebook.wait_for_kernel()
        return notebook


@dataclass
class Notebook:
    """An open notebook. Tests share it and its kernel, since starting either takes longer than they do."""

    page: object
    path: Path

    def command(self, name, **arguments):
        """Run one of JupyterLab's commands to its end."""
        self.page.evaluate("call => jupyterapp.commands.execute(...call).then(() => {})", [name, arguments])

    def evaluate(self, script, argument=None):
        """Run JavaScript in which `panel` is the notebook's widget and `given` the argument."""
        function = f"async given => {{ const panel = jupyterapp.shell.currentWidget; {script} }}"
        return self.page.evaluate(function, argument)

    def wait_for_kernel(self):
        self.page.wait_for_function(CONNECTED)

    def run(self, *cells):
        """Put these cells in place of all others, and run them until a builder shows."""
        self.evaluate(
            """const shared = panel.model.sharedModel;
            shared.insertCells(0, given.map(source => ({cell_type: "code", source, metadata: {trusted: true}})));
            shared.deleteCellRange(given.length, shared.cells.length);""",
            cells,
        )
        self.run_all()

    def run_all(self):
        self.command("notebook:run-all-cells")
        errors = self.evaluate("return panel.model.toJSON().cells.flatMap(c => c.outputs).filter(o => o.ename)")
        assert not errors, errors[0]["evalue"]
        self.wait_for_builder()

    def wait_for_builder(self):
        self.page.wait_for_selector(".dtnb-builder", state="attached")
        self.page.eval_on_selector(".dtnb-builder", "builder => builder.scrollIntoView({block: 'center'})")
        self.settle()

    def printed(self, source):
        """What some code prints in the notebook's kernel."""
        script = """let text = "";
            const run = panel.sessionContext.session.kernel.requestExecute({code: given, store_history: false});
            run.onIOPub = ({content}) => void (text += content.text ?? content.evalue ?? "");
            await run.done;
            return text;"""
        return self.evaluate(script, source).strip()

    def restart(self):
        self.evaluate("await panel.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def saved(self):
        """Save, and read the file."""
        self.command("docmanager:save")
        return nbformat.read(self.path, 4)

    def find(self, selector):
        return self.page.locator(f".dtnb-builder {selector}")

    def text(self, selector):
        return self.find(selector).first.inner_text()

    def leaves(self):
        return self.find(".dtnb-leaf").count()

    def settle(self):
        """Wait until the kernel has answered every builder on the page."""
        self.page.wait_for_function("!document.querySelector('.dtnb-builder[aria-busy=true]')")

    def click(self, *selectors):
        for selector in selectors:
            self.find(selector).first.click()
            self.settle()

    def fill(self, selector, text):
        self.find(selector).first.fill(text)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()


@contextlib.contextmanager
def jupyterlab(folder):
    """Start the server, with all their files under `folder`."""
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
                yield Lab(notebooks, url, token, playwright)
        finally:
            server.terminate()


def _address(server, runtime, log):
    deadline = time.monotonic() + PATIENCE
    while "is running at" not in log.read_text():
        assert server.poll() is None and time.monotonic() < deadline, f"JupyterLab did not start:\n{log.read_text()}"
        time.sleep(0.1)
    return json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]
