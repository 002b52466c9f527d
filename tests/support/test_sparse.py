"""Sparse rows, against numpy's dense arrays."""

import numpy as np
from builders import seeds
from hypothesis import given

from treeprune.support.sparse import SparseRows, concatenated


@given(seeds)
def test_sparse_rows_act_as_the_dense_matrix(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 9, 2)
    dense = random.integers(1, 9, shape) * (random.random(shape) < random.random()) / 4
    sparse, factors = SparseRows.of(dense), random.integers(5, size=shape[1])
    rows = random.integers(len(dense), size=5)
    columns = random.integers(shape[1], size=5)
    pairs = [
        (sparse, dense),
        (sparse[rows], dense[rows]),
        (sparse[1:4], dense[1:4]),
        (sparse[0], dense[0]),
        (sparse[:, 0], dense[:, 0]),
        (sparse[rows, columns], dense[rows, columns]),
        (sparse[rows, :2], dense[rows, :2]),
        (sparse.sums(), dense.sum(axis=1)),
        (sparse.largest(), dense.max(axis=1)),
        (sparse.times(factors), dense * factors),
        (concatenated([dense[rows], sparse]), np.vstack([dense[rows], dense])),
    ]
    for ours, theirs in pairs:
        assert np.array_equal(ours, theirs)
