"""Handing a tree over: as a file, SQL, SPSS syntax, Python, PMML or scored data."""
