# One decision of pessimistic pruning, with its numbers: make pessimistic
data: ../sample_data/pessimistic_example.csv
target: class
algorithm: id3

prune:
  method: pessimistic
  explain: true
