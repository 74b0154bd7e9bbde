"""The link to the browser. Pages travel as messages, so the widget's saved state holds nothing of the data."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import anywidget
from IPython import get_ipython
from IPython.display import DisplayHandle, display

from dtnb.explorer.memo import Memo
from dtnb.explorer.session import Session
from dtnb.explorer.view.actions import perform
from dtnb.explorer.view.page import page, still

HERE = Path(__file__).parent


class Widget(anywidget.AnyWidget):
    """Answers each message from the browser with the page as it then stands, and with what the notebook is to keep."""

    _esm = "\n".join((HERE / name).read_text("utf-8") for name in ("patch.js", "notebook.js", "builder.js"))
    _css = (HERE / "builder.css").read_text("utf-8")

    def __init__(self, session: Session, turn: AbstractContextManager) -> None:
        super().__init__()
        self._session, self._turn = session, turn
        self._handles: list[DisplayHandle] = []
        self._still: dict[str, str] = {}
        self._pictured: object = None
        self._memos: dict[str, Any] = {}
        """As the last click left it. Calls from Python need no memo, since their cells are run again."""
        session.recall(Memo.read(_memos_of_running_cell().get(session.key)))
        self.on_msg(lambda _widget, message, _buffers: self.receive(message))

    def __repr__(self) -> str:
        return self._session.say("Run this cell in JupyterLab to edit the tree by clicking.")

    def show(self) -> None:
        """Display a still picture, and then the widget, which hides that once the kernel has answered it."""
        self._update_still()
        self._handles.append(display(self._still, raw=True, display_id=True))
        display(self)

    def refresh(self, ticket: float | None = None, is_new_view: bool = False) -> None:
        """Send the page to every view. The one that is waiting for it knows it by its `ticket`."""
        message: dict[str, Any] = {"page": page(self._session), "ticket": ticket}
        if self._update_still() or is_new_view:
            message["kept"] = {"id": self.model_id, "still": self._still, "memos": self._memos}
        self.send(message)

    def receive(self, message: dict[str, Any]) -> None:
        """Act on a click."""
        session, ticket = self._session, message.get("ticket")
        try:
            with self._turn:
                before = session.has_tree and session.bench.script
                perform(session, message)
                if session.has_tree and session.bench.script is not before:
                    memo = session.memo
                    self._memos = {session.key: memo and memo.written()}
                self.refresh(ticket, is_new_view=message["do"] == "show")
        except (Exception, KeyboardInterrupt) as error:  # the log console gets it too, but few would look there
            self.send({"fault": f"{type(error).__name__}: {error}", "ticket": ticket})
            raise

    def _update_still(self) -> bool:
        """Draw the still picture again if what it shows has changed, and say whether it has."""
        session = self._session
        pictured = session.has_tree and session.bench.pictured
        if pictured == self._pictured:
            return False
        self._pictured, self._still = pictured, still(session)
        for handle in self._handles:
            handle.update(self._still, raw=True)
        return True


def _memos_of_running_cell() -> dict[str, Any]:
    """JupyterLab sends a cell's metadata with the request to run it."""
    request = getattr(get_ipython(), "parent_header", {})
    memos = request.get("metadata", {}).get("dtnb")
    return memos if isinstance(memos, dict) else {}
