# Claims per year insured: treeprune fit --config configs/claims.yaml
data: ../sample_data/generated/claims.csv
target: claims
exposure: years
test_fraction: 0.25
