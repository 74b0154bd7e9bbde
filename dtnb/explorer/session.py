"""One builder's whole state, which Python's calls and the page's clicks both work on."""

from typing import Any

from dtnb.errors import Error
from dtnb.explorer.form import Form
from dtnb.explorer.memo import Memo, fingerprint
from dtnb.explorer.messages import Message, refused_as
from dtnb.explorer.script import Script, Start
from dtnb.explorer.workbench import Workbench
from dtnb.text.words import Words


class Session:
    """The form, if it began with a survey; and the workbench, once there is a tree."""

    def __init__(self, start: Start | Form, focus: Any, say: Words) -> None:
        self.say, self._focus = say, focus
        self.form = start if isinstance(start, Form) else None
        self._bench = None if isinstance(start, Form) else Workbench(start, focus, say)
        self.is_choosing = self.form is not None
        """Whether the form is showing."""
        self.message = Message()
        """Why the last click did nothing, or what happened without one."""
        self.unapplied: Memo | None = None
        """Edits that the cell remembers, but that were made on another tree."""
        self._shown = ""

    def __repr__(self) -> str:
        return f"<Builder: {repr(self.bench.tree)[1:-1] if self.has_tree else 'no tree yet'}>"

    @property
    def has_tree(self) -> bool:
        """Whether there is a tree yet."""
        return self._bench is not None

    @property
    def bench(self) -> Workbench:
        """The history, the selection and the settings."""
        if self._bench is None:
            raise Error("There is no tree yet. Choose a target in the builder's form, and press Start.")
        return self._bench

    def start(self) -> None:
        """Grow the tree that the form describes. Undo goes back to the one before."""
        if self.form is None:
            raise Error("This builder began with a tree, so it has no form. Use dtnb.explore(survey) for one.")
        start = self.form.grown()
        if self._bench is None:
            self._bench = Workbench(start, None, self.say)
        else:
            self._bench.record(Script.of(start))
        self._bench.prefer_focus(self._focus)
        self.is_choosing = False

    def open_form(self) -> None:
        """Show the form, with the choices that grew the current tree."""
        if self.form and (choices := self.bench.script.start.choices):
            self.form.choices, self.is_choosing = choices, True

    @property
    def key(self) -> str:
        """What tells this builder's memo from those of others in its cell."""
        if self.form:
            return "form"
        model = self.bench.tree.model
        return f"{model.info.method}: {model.target.name}"

    @property
    def memo(self) -> Memo | None:
        """What the cell should remember; None if its own code gives this tree."""
        if not self.has_tree or (not self.form and fingerprint(self.bench.tree) == self._shown):
            return None
        return Memo.of(self.bench.script, self._shown)

    def recall(self, memo: Memo | None) -> None:
        """Take up what the cell remembers. Edits that were made on another tree wait to be asked for."""
        self._shown = fingerprint(self.bench.tree) if self.has_tree else ""
        if memo is None:
            return
        try:
            if self.form and memo.choices and not self.has_tree:
                self.form.take(memo.choices)
                self.start()
            if not self.has_tree or not (memo.earlier_edits or memo.own_edits):
                return
            if (current := fingerprint(self.bench.tree)) != memo.result:
                self.unapplied = memo
                if current in memo.starts:
                    self.apply_unapplied()
        except Error as error:
            self.message = Message.of(error, self.say)

    def apply_unapplied(self) -> None:
        """Make the remembered edits, all or none, as one step that can be undone."""
        if memo := self.unapplied:
            with refused_as(self.say("The earlier edits do not fit this tree. The Code tab has them.")):
                script = Script.replayed(self.bench.script.start, memo.earlier_edits, memo.own_edits)
            self.bench.record(script)
            self.unapplied, self.message = None, Message(self.say("Your edits are back. Reset takes them away."))
