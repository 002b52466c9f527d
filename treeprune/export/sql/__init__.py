"""Writes a tree as a SQL query."""
