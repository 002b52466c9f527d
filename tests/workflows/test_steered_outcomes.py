"""Edits and refits of trees of counts, survival and quantiles."""

import numpy as np
import pytest
from builders import random_table

import treeprune

KINDS = {
    "count": {"exposure": "e"},
    "survival": {"event": "died", "at": [2]},
    "quantile": {"quantile": 0.75},
}


def rows(seed, pace=1):
    frame, rng = random_table(seed, 200, classes=0), np.random.default_rng(seed)
    y = np.ceil(np.exp(frame.y / 2) * pace)
    return frame.assign(b=(frame.b > 2) * 1, y=y, e=rng.uniform(1, 2, 200), died=frame.a < 1)


def stump(frame, kind, depth=1):
    return treeprune.grow(frame, "y", features=["b"], max_depth=depth, **KINDS[kind])


@pytest.mark.parametrize("kind", KINDS)
def test_a_split_that_is_set_gives_the_tree_that_growth_does(kind, tmp_path):
    treeprune.edit(stump(rows(0), kind, 0), split="b <= 0.5").save(tmp_path / "tree.json")
    edited, expected = treeprune.load(tmp_path / "tree.json"), stump(rows(0), kind)
    assert edited.nodes.stats == pytest.approx(expected.nodes.stats)


@pytest.mark.parametrize("kind", KINDS)
def test_a_refit_gives_the_tree_that_growth_does_on_the_new_rows(kind, tmp_path):
    later = rows(1, pace=3)
    treeprune.refit(stump(rows(0), kind), later).save(tmp_path / "tree.json")
    refitted, expected = treeprune.load(tmp_path / "tree.json"), stump(later, kind)
    assert str(refitted) == str(expected)
    assert refitted.predict(later) == pytest.approx(expected.predict(later))
