"""Tables: a frozen description, its renderers, and one file for each of a tree's tables."""

from dtnb.display.tables.columns import COUNT, PERCENT, TableColumn
from dtnb.display.tables.table import Table

__all__ = ["COUNT", "PERCENT", "Table", "TableColumn"]
