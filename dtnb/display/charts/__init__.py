"""The charts of tables, drawn with matplotlib."""
