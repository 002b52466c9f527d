"""Draws a tree as SVG, PNG, DOT or Mermaid."""
