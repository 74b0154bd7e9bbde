"""Changing a grown tree: edits by hand, and parting it from its rows or giving them back."""
