"""What CSV files and workbooks share: finding the table, and telling what its cells hold."""
