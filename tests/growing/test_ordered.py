"""Ordered categories are cut as their ranks would be, and infinity lies beyond every number."""

import numpy as np
import pandas as pd
import pytest
from builders import grown, predicted, random_table, seeds, table
from hypothesis import given

SIZES = pd.CategoricalDtype(["XS", "S", "M", "L", "XL", "XXL"], ordered=True)


@pytest.mark.parametrize("missing", ["direction", "fractional"])
@pytest.mark.parametrize("classes", [0, 2, 3])
@given(seeds)
def test_a_split_gains_as_much_as_one_of_ranks(missing, classes, seed):
    frame = random_table(seed, classes=classes, gaps=0.2)[["b", "y"]]
    sizes = frame.assign(b=pd.Categorical.from_codes(frame.b.fillna(-1).astype(int), dtype=SIZES))
    trees = (grown(rows, max_depth=1, missing=missing) for rows in (frame, sizes))
    by_rank, by_size = (tree.nodes.weight.tolist() for tree in trees)
    assert by_size == pytest.approx(by_rank)


def test_absent_levels_go_with_their_neighbours():
    frame = table(x=["XS", "XS", "XXL", "S", "M", "L", "XL"], z="pppqqqq", y="aabcccc")
    tree = grown(frame.astype({"x": SIZES}))
    assert predicted(tree, table(x=["S", "XL"], z="pp", y="aa")) == ["a", "b"]


def test_a_split_lists_only_the_levels_that_reach_it():
    tree = grown(table(x=["XS", "XS", "S", "M"], y="aabc").astype({"x": SIZES}))
    splits = [node.split.categories for node in tree.walk() if node.split]
    assert splits == [(("XS",), ("S", "M")), (("S",), ("M",))]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("missing", ["direction", "impute"])
@pytest.mark.parametrize("algorithm", ["cart", "c45", "distilled"])
def test_infinity_is_beyond_every_threshold(algorithm, missing):
    frame = table(x=[-np.inf, 1, 2, np.inf] * 20, y="abbc" * 20)
    tree = grown(frame, algorithm=algorithm, missing=missing)
    assert predicted(tree, table(x=[np.inf, 1e300, 2, -1e300, -np.inf], y="aaaaa")) == list("ccbba")
