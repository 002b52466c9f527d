"""Writes a tree as a Python module."""
