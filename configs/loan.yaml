# Unpruned, pre-pruned and post-pruned trees side by side: make loan
data: ../sample_data/loan.csv
validation: ../sample_data/generated/loan_validation.csv
test: ../sample_data/generated/loan_test.csv
target: approved
algorithm: id3

# The same three on a table with wrong labels. Only the test rows stay clean.
compare:
  data: ../sample_data/generated/loan_noise_20.csv
  validation_fraction: 0.3
  methods: [none, pre, rep]
