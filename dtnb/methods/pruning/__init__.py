"""Pruning that any method may use."""
