"""Pruning and its folds keep the splits that were set by hand."""

import numpy as np
import pytest
from builders import grown, pruned, pruning, random_table

import treeprune
from treeprune import InputError
from treeprune.pruning.evidence import Evidence
from treeprune.settings.methods import methods_for


@pytest.fixture(scope="module")
def edited():
    """Node 1 splits on d, which is noise."""
    tree = grown(random_table(0, 300), validation_fraction=0.3)
    return treeprune.edit(tree, 1, "d = d0", regrow=True)


@pytest.mark.parametrize("method", sorted({*methods_for("classification")} - {"manual"}))
def test_no_method_cuts_a_split_that_was_set(edited, method):
    tree = pruned(edited, method, min_rows=1000, **{"max_leaves": 3} if method == "budget" else {})
    assert tree.node(1).split.column.name == "d"


def test_the_path_ends_at_the_splits_that_were_set(edited):
    run = pruning(edited, "ccp")
    path = run.verdicts[0].path
    assert (path.leaves[-1], path.leaves[path.chosen]) == (3, run.tree.n_leaves)
    assert pruned(edited, "ccp", alpha=1e9).n_leaves == 3


def test_below_such_a_split_alpha_prunes_as_if_it_were_a_tree_of_its_own():
    frame = random_table(1, 200, classes=0)
    rows = frame[frame.d != "d0"]
    tree = treeprune.edit(grown(frame), split="d = d0", regrow=True)
    for price in (1, 20, 50, 70):
        alone = pruned(grown(rows), "ccp", alpha=price / len(rows))
        below = treeprune.prune(tree, "ccp", alpha=price / len(frame))
        assert np.allclose(below.predict(rows), alone.predict(rows))


def test_each_fold_grows_below_the_splits_that_were_set(edited):
    evidence = Evidence(None, pruning(edited, "merge").parts, 3, 0)
    trials = list(evidence.fold_trials(edited, "ccp", ""))
    assert [trial.node(1).split.column.name for trial, _ in trials] == ["d"] * 3
    assert [trial.root.weight + len(rows) for trial, rows in trials] == [210] * 3


def test_only_naming_the_node_cuts_it(edited):
    with pytest.raises(InputError, match="need 3 leaves"):
        pruned(edited, "budget", max_leaves=2)
    assert pruned(pruned(edited, "manual", nodes=[1]), "ccp", alpha=1e9).n_leaves == 1
