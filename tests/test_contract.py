"""What holds for every algorithm with every method that applies to it."""

from copy import deepcopy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from builders import grown, outcome_table, outline, predictions, pruned, pruning, random_table, toy
from msgspec.structs import asdict
from pytest import approx

from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.config import make_settings
from treeprune.settings.methods import methods_for
from treeprune.tree import file
from treeprune.workflows.evaluate import evaluate

CASES = [
    *(
        (algorithm, 3, method)
        for algorithm in ALGORITHMS
        for method in methods_for("classification")
    ),
    *((name, 0, method) for name in ("cart", "distilled") for method in methods_for("regression")),
    *(
        (name, task, method)
        for task in ("count", "survival", "quantile")
        for name in ALGORITHMS
        if task in ALGORITHMS[name].tasks
        for method in methods_for(task)
    ),
]
FIXED = {"alpha": 0.01, "shrinkage": 5, "significance": 0.1}
OWN = {"budget": {"max_leaves": 4}, "manual": {"nodes": [1]}}


def rows(classes):
    """Training rows and validation rows."""
    if isinstance(classes, str):  # the name of a task
        frame = outcome_table(classes, 7, 180, gaps=0.1, weights=True)[0]
    else:
        frame = random_table(7, 180, classes, gaps=0.1, weights=True)
    return frame[:120], frame[120:]


def repeated(frame):
    return frame.loc[frame.index.repeat(frame.w)].assign(w=1)


@cache
def full_tree(algorithm, classes, arrange=deepcopy):
    settings = outcome_table(classes, 7, 1)[1] if isinstance(classes, str) else {}
    return grown(arrange(rows(classes)[0]), algorithm=algorithm, **settings)


def prune_by(method, tree, validation):
    return pruning(tree, method, validation=validation, **FIXED, **OWN.get(method, {}))


@pytest.mark.parametrize(("algorithm", "classes", "method"), CASES)
def test_contract(algorithm, classes, method, tmp_path):
    (train, validation), tree = rows(classes), full_tree(algorithm, classes)
    before = outline(tree)
    result = prune_by(method, tree, validation)
    after = result.tree

    assert outline(tree) == before
    assert 1 <= after.n_leaves <= tree.n_leaves
    assert {node.id for node in after.walk()} <= {node.id for node in tree.walk()}
    assert after.steps[-1].method == method
    assert next(result.verdicts[0].decisions()).figures

    assert after.root.weight == approx(train.w.sum())
    for node in after.walk():
        assert (node.reason is not None) == node.is_leaf
        if not node.is_leaf:
            assert sum(child.weight for child in node.children) == approx(node.weight)
            for name, count in node.counts.items():
                assert sum(child.counts[name] for child in node.children) == approx(count)

    saved, again = tmp_path / "tree.json", tmp_path / "again.json"
    file.save(after, saved)
    loaded = file.load(saved)
    file.save(loaded, again)
    assert again.read_bytes() == saved.read_bytes()
    np.testing.assert_array_equal(
        predictions(loaded, validation).probabilities, predictions(after, validation).probabilities
    )

    [scored] = evaluate([("tree", loaded)], make_settings(data=train))
    for name, figure in asdict(result.after.scores["train"]).items():
        assert figure is None or figure == approx(getattr(scored.summary.scores["train"], name))


# A distilled tree samples rows, so repeating them changes what it sees.
@pytest.mark.parametrize(
    ("algorithm", "classes", "method"), [case for case in CASES if case[0] != "distilled"]
)
def test_whole_weights_equal_repeated_rows(algorithm, classes, method):
    validation = rows(classes)[1]
    weighted = prune_by(method, full_tree(algorithm, classes), validation)
    plain = prune_by(method, full_tree(algorithm, classes, repeated), repeated(validation))
    assert outline(weighted.tree) == outline(plain.tree)
    for part, score in weighted.after.scores.items():
        other = plain.after.scores[part]
        for name in weighted.tree.outcome.figures[:2]:
            assert getattr(score, name) == approx(getattr(other, name))


@pytest.mark.parametrize("method", ["pre", "rep", "pep", "ebp", "mep", "mdl", "budget", "merge"])
def test_class_weights_split_and_decide_as_row_weights_do_but_count_real_rows(method):
    train, validation = (frame.drop(columns="w") for frame in rows(3))
    # These keep the total weight, which the methods that work on counts depend on.
    by_class = {"k0": 1.5, "k1": 1, "k2": 0.5}
    train = pd.concat([part[:30] for _, part in train.groupby("y")])
    one = prune_by(method, grown(train, class_weight=by_class), validation).tree
    weighted = [frame.assign(w=frame.y.map(by_class)) for frame in (train, validation)]
    other = prune_by(method, grown(weighted[0]), weighted[1]).tree
    ours, theirs = (
        [(node.split and node.split[:4], node.prediction) for node in tree.walk()]
        for tree in (one, other)
    )
    assert ours == theirs
    assert one.root.counts == {"k0": 30, "k1": 30, "k2": 30}


def test_balanced_weights_give_each_class_an_equal_share():
    tree = grown(toy(), class_weight="balanced")
    assert tree.schema.target.class_weights == approx((5 / 6, 5 / 4))
    assert tree.root.counts == {"0": 6, "1": 4}


def test_a_chain_equals_its_methods_in_turn():
    tree = full_tree("cart", 3)
    chained, in_turn = pruned(tree, "small,merge"), pruned(pruned(tree, "small"), "merge")
    assert outline(chained) == outline(in_turn) != outline(pruned(tree, "small"))
    assert chained.steps == in_turn.steps
