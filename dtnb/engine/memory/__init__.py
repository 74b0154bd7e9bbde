"""Rows in memory, counted by compiled kernels."""
