"""Builds the objects that --json prints."""
