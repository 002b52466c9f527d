"""Readable thresholds, and what `fit` says of its stability."""

import numpy as np
import pytest
from builders import grown, random_table, seeds, table, written
from hypothesis import given

import treeprune
from treeprune.data.schema import Column
from treeprune.tree.routing import descend
from treeprune.tree.thresholds import readable, roundest


@pytest.mark.parametrize(
    ("near", "low", "high", "kind", "expected"),
    [
        (1857.90961577057, 1857.2, 1858.4, "number", 1858),
        (1857.9, 1700, 2100, "number", 2000),
        (2.5, 2, 3, "number", 2),
        (-0.3149, -0.32, -0.29, "number", -0.3),
        (0.3, 0.3, 0.30000000000000004, "number", 0.3),
        (86400 * 3.5, 86400 * 3, 86400 * 4, "date", 86400 * 3),
    ],
)
def test_the_roundest_number_between_two(near, low, high, kind, expected):
    assert roundest(near, low, high, Column("x", kind)) == expected


@given(seeds)
def test_readable_thresholds_part_the_rows_as_before(seed):
    tree = grown(random_table(seed, gaps=0.1))
    rows = tree._rows["train"]
    after = readable(tree, rows)
    assert np.array_equal(descend(after.nodes, rows.values), descend(tree.nodes, rows.values))


def test_fit_gives_a_short_threshold_and_says_that_it_came_back(cli):
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(1000, 1990, 60), rng.uniform(2010, 3000, 60))
    written(table(x=x, noise=rng.random(120), y=np.where(x > 2000, "b", "a")))
    found = cli.json("fit data.csv -t y --folds 3 --max-leaves 2 -o tree.json")["stability"]
    assert treeprune.load("tree.json").root.split.threshold == 2000
    first = {"column": "x", "folds": 3, "thresholds": [2000, 2000]}
    assert found == {"folds": 3, "first_split": first, "columns": {"x": 3}}
