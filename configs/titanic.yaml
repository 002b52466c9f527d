# Small-node pruning of an oblivious tree: make titanic
# compare has no section here, so it takes the raw file with every default.
data: ../sample_data/titanic.csv
target: Survived

grow:
  algorithm: oblivious
  features: [Age, Pclass, Sex, SibSp, Parch, Fare]
  categorical: [Pclass, SibSp, Parch]
  # The means and the cuts come from the training rows alone.
  missing: impute
  two_valued: {Age: best, Fare: half-max}
  test_fraction: 0.33

prune:
  method: [small, merge]
  min_rows: 10
