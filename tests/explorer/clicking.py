"""Using the builder without a browser: its page's own controls give the messages."""

import re
from html.parser import HTMLParser

import dtnb
from dtnb.explorer.view.actions import perform
from dtnb.explorer.view.page import page


class Page(HTMLParser):
    """The builder's page: its text, its tags, and for each action the messages that its controls can send."""

    def __init__(self, builder):
        super().__init__()
        self.text, self.tags, self.messages, self._menu = "", set(), {}, None
        self.html = page(builder.session)
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        given = dict(attributes)
        if "data-node" in given:
            self._offer({"data-do": "select"}, given["data-node"])
        elif tag == "select":
            self._menu = given
        elif tag == "option":
            self._offer(self._menu, given["value"])
        elif given.get("type") == "range":
            for notch in range(0, int(given["max"]) + 1, 1 + int(given["max"]) // 20):
                self._offer(given, str(notch))
        elif "data-do" in given and given.get("aria-disabled") != "true":
            self._offer(given, given.get("value", ""))

    def _offer(self, control, value):
        message = {"do": control["data-do"], "key": control.get("data-key", ""), "value": value}
        self.messages.setdefault(message["do"], []).append(message)

    def handle_data(self, data):
        self.text += data + " "


def send(builder, message):
    """Send one message, and give the refusal if there is one."""
    perform(builder.session, message)
    return builder.session.message.text


def press(builder, action, value="", key="", **more):
    """Use one control."""
    return send(builder, {"do": action, "value": str(value), "key": str(key), **more})


def edits(builder):
    """The lines of its code that are edits."""
    return [line for line in builder.code.splitlines() if re.match(r"(\w+) = \1\.(?!unedited)", line)]


def replayed(builder, **names):
    """The tree that the builder's code makes of these names."""
    names["dtnb"] = dtnb
    exec(builder.code, names)
    return names["tree"]


def segments(tree):
    """Each node's path and cases, whatever its id."""
    return [(node.path, round(float(node.sums.n), 6)) for node in tree.model.nodes]
