"""Writes the web page of a tree, and the report of a run."""
