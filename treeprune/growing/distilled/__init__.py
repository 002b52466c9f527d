"""Distilled trees: a small tree that imitates an ensemble on many more rows than there are.

Rows are mixed with their neighbours (mixing), and an ensemble labels these *lessons* (teacher). A
tree is grown on them with look-ahead (student), and then counted on the real rows (grower).
"""
