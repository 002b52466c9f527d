"""Growing trees: a file for each algorithm, over one engine."""
