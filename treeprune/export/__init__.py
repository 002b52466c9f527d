"""Writes a tree or its predictions for other programs."""
