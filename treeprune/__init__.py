"""Grow decision trees from tables, prune them, and see what pruning did."""

__version__ = "0.1.0"
