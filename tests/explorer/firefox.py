"""A stock Firefox, which Playwright cannot drive, driven by WebDriver BiDi on loopback."""

import contextlib
import itertools
import json
import subprocess
import time

import websocket

from tests.explorer.lab import FIREFOX, PATIENCE


class Firefox:
    """Its one tab."""

    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url, width, height):
        self._send("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height})
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        """The value of some JavaScript, which is text, a number or a truth."""
        found = self._send("script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True)
        assert found["type"] == "success", found["exceptionDetails"]["text"]
        return found["result"].get("value")

    def wait_until(self, expression):
        deadline = time.monotonic() + PATIENCE
        while not self.evaluate(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)

    def click(self, selector):
        """Click the middle of something in the builder, with the mouse."""
        box = f"document.querySelector({json.dumps(f'.dtnb-builder {selector}')}).getBoundingClientRect()"
        x, y = (
            round(self.evaluate(f"{box}.{at} + {box}.{size} / 2")) for at, size in [("x", "width"), ("y", "height")]
        )
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def type(self, text):
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        self._send(
            "input.performActions", context=self._tab, actions=[{"type": device, "id": device, "actions": actions}]
        )
        self.wait_until("!document.querySelector('.dtnb-builder[aria-busy=true]')")


@contextlib.contextmanager
def firefox(profile):
    """Start it with a profile of its own in this empty folder."""
    launch = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(launch, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "WebDriver BiDi listening" in line)
            socket = websocket.create_connection(f"{address}/session", PATIENCE, suppress_origin=True)
            with contextlib.closing(socket):
                yield Firefox(socket)
        finally:
            process.terminate()
