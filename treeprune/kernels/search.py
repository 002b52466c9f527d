# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""What the searches of numeric and of categorical columns both work on."""

import cython


@cython.cclass
class Search:
    """One thread's search of a level. `gain` is the best so far, and `slack` the tie margin."""

    def __init__(self, level: object, ratings: object, table: object, rules: object) -> None:
        self.wanted, self.lists = ratings.wanted, ratings.lists
        self.gains, self.split_infos = ratings.gains, ratings.split_infos
        self.values, self.is_category = table.values, table.is_category
        self.starts, self.rows, self.sizes = level.starts, level.rows, level.sizes
        self.weights, self.amounts, self.channels = level.weights, level.amounts, level.channels
        self.width, self.size, self.weight = level.width, level.size, level.weight
        self.impurity, self.tolerance = level.impurity, level.tolerance
        self.unweighted, self.min_leaf = level.unweighted, rules.min_leaf
        self.entropy, self.fractional, self.c45 = rules.entropy, rules.fractional, rules.c45
