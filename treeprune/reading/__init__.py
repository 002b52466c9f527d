"""Reads a file into a table of cells, and cells into numbers, dates and categories."""
