"""Pruning: a file for each method. A method decides which nodes become leaves, and says why."""
