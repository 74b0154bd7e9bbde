"""Drawing a tree. An `Outline` says what to show, a layout makes a `Scene` of it, and a painter paints that."""

from dtnb.display.picture.picture import Picture, draw

__all__ = ["Picture", "draw"]
