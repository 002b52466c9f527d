"""Sizes far above real use, beyond which input is refused before any long work."""

MAX_COLUMNS = 100_000
MAX_LINE_BYTES = 20_000_000
# Blank lines, beyond one for each row, times columns. Each is held as a row of gaps at first.
MAX_BLANK_CELLS = 20_000_000
# The rows that hold anything, times the columns that do.
MAX_SHEET_CELLS = 50_000_000
MAX_CLASSES = 2_000
# In one column.
MAX_LEVELS = 1_000_000
# In a tree file.
MAX_NODES = 50_000_000
# Nodes times classes.
MAX_COUNTS = 400_000_000
MAX_TREE_BYTES = 8_000_000_000
# The squares of larger targets would overflow when summed.
MAX_MAGNITUDE = 1e150
# Gains are compared by products of several sums of weights, which must stay in range.
MIN_WEIGHT, MAX_WEIGHT = 1e-50, 1e50

MAX_CONFIG_BYTES = 1_000_000
# With every alias expanded.
MAX_CONFIG_VALUES = 200_000
MAX_CONFIG_DEPTH = 20
