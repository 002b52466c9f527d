# Reduced-error pruning of a regression tree: make regression
# Without --prune the tree grows on all 700 rows. With --prune rep, 175 of them validate it.
data: ../sample_data/generated/linear.csv
target: y
test_fraction: 0.3
