# Months to death, with censoring: treeprune fit --config configs/patients.yaml
data: ../sample_data/generated/patients.csv
target: months
event: died
at: [12, 36]
test_fraction: 0.25
