"""Pruning methods against a search over all prunings, or against their plain definitions."""

from collections import namedtuple

import naive
import numpy as np
import pytest
from builders import grown, leaf_ids, outline, pruned, pruning, random_table, seeds
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from treeprune.data.resampling import Resampler
from treeprune.settings.config import make_settings
from treeprune.workflows.training import read_training

Case = namedtuple("Case", "tree train validation")
KINDS = [("cart", 2, 4), ("cart", 3, 4), ("cart", 0, 4), ("id3", 2, 3), ("c45", 3, 3)]


@st.composite
def cases(draw, small=True, regression=True):
    """A tree with its rows. The prunings of a small one can be listed."""
    algorithm, classes, depth = draw(st.sampled_from([k for k in KINDS if k[1] or regression]))
    gaps, weights = draw(st.sampled_from([0.15, 0.0])), draw(st.booleans())
    frame = random_table(draw(seeds), 70 if small else 130, classes, gaps, weights)
    train, validation = frame[30:], frame[:30]
    tree = grown(train, algorithm=algorithm, max_depth=depth if small else None)
    return Case(tree, train, validation)


def ids(nodes):
    return {node.id for node in nodes}


def cheapest(prunings, cost):
    """The leaves of all the prunings that tie for the least cost."""
    costs = [(cost(leaves), leaves) for leaves in prunings]
    least = min(total for total, _ in costs)
    return [leaves for total, leaves in costs if total <= least + 1e-9]


def total(loss, per_leaf=0.0):
    return lambda leaves: sum(loss[leaf] + per_leaf for leaf in leaves)


@pytest.mark.parametrize(("ties", "pick"), [("prune", min), ("keep", max)])
@given(case=cases())
def test_rep_gives_the_smallest_or_largest_of_the_best_prunings(ties, pick, case):
    best = cheapest(naive.prunings(case.tree.root), total(naive.losses(case.tree, case.validation)))
    result = pruned(case.tree, "rep", validation=case.validation, ties=ties)
    assert leaf_ids(result) == ids(pick(best, key=len))


@pytest.mark.parametrize("ties", ["prune", "keep"])
@given(case=cases())
def test_best_first_rep_equals_cutting_the_most_useful_subtree_again_and_again(ties, case):
    expected = naive.best_first(case.tree, naive.losses(case.tree, case.validation), ties)
    result = pruned(case.tree, "rep", validation=case.validation, ties=ties, order="best-first")
    assert leaf_ids(result) == ids(expected)


@given(cases())
def test_pre_keeps_a_split_only_if_it_alone_lowers_the_validation_loss(case):
    loss = naive.losses(case.tree, case.validation)

    def ends(node):
        if node.is_leaf or total(loss)(node.children) > loss[node] - 1e-9:
            return [node]
        return [leaf for child in node.children for leaf in ends(child)]

    assert leaf_ids(pruned(case.tree, "pre", validation=case.validation)) == ids(
        ends(case.tree.root)
    )


@given(cases(), st.sampled_from([0.0, 0.3, 0.5, 1.0, 2.0, 5.0]))
def test_ccp_gives_the_smallest_pruning_of_least_cost_complexity(case, per_leaf):
    cost = total(naive.losses(case.tree, case.train), per_leaf)
    best = cheapest(naive.prunings(case.tree.root), cost)
    result = pruned(case.tree, "ccp", alpha=per_leaf / case.tree.root.weight)
    assert leaf_ids(result) == ids(min(best, key=len))


@given(cases(), st.integers(1, 12))
def test_budget_gives_the_smallest_of_the_best_prunings_that_fit(case, most):
    loss = naive.losses(case.tree, case.train)
    fitting = (leaves for leaves in naive.prunings(case.tree.root) if len(leaves) <= most)
    best = cheapest(fitting, total(loss))
    result = leaf_ids(pruned(case.tree, "budget", max_leaves=most))
    assert result in map(ids, best)
    assert len(result) == min(map(len, best))


@given(cases(regression=False), st.sampled_from([0.5, 2, 10]))
def test_mep_gives_the_smallest_pruning_of_least_expected_error(case, m):
    prior = case.tree.root.probabilities

    def expected_errors(node):
        chances = ((n + m * prior[name]) / (node.weight + m) for name, n in node.counts.items())
        return node.weight * (1 - max(chances))

    loss = {node: expected_errors(node) for node in case.tree.walk()}
    best = cheapest(naive.prunings(case.tree.root), total(loss))
    assert leaf_ids(pruned(case.tree, "mep", m=m)) == ids(min(best, key=len))


@given(cases(small=False, regression=False))
def test_pep(case):
    assert leaf_ids(pruned(case.tree, "pep")) == ids(naive.pessimistic(case.tree.root))


@pytest.mark.parametrize("raising", [True, False])
@given(case=cases(small=False, regression=False), confidence=st.sampled_from([0.25, 0.05, 0.5]))
def test_ebp(raising, case, confidence):
    rows = naive.rows_of(case.train)
    expected = naive.Bough.of(case.tree.root).pruned(rows, confidence, raising).walk()
    found = list(pruned(case.tree, "ebp", confidence=confidence, raising=raising).walk())
    assert [question(node.split) for node in found] == [question(bough.split) for bough in expected]
    for node, bough in zip(found, expected, strict=True):
        counts = naive.tally(bough.rows)
        assert node.counts == pytest.approx({name: counts[name] for name in node.counts})


@given(cases(regression=False))
def test_chi2_equals_scipy(case):
    for decision in pruning(case.tree, "chi2", significance=0.5).verdicts[0].decisions():
        children = case.tree.node(decision.node).children
        counts = np.array([list(child.counts.values()) for child in children if child.weight])
        test = chi2_contingency(counts[:, counts.any(axis=0)], correction=False)
        expected = [test.statistic, test.dof, test.pvalue]
        assert list(decision.figures.values()) == pytest.approx(expected, abs=1e-6)


@given(cases())
def test_cvp_chooses_the_critical_value_with_the_least_validation_loss(case):
    result = pruning(case.tree, "cvp", validation=case.validation)
    path, loss = result.verdicts[0].path, naive.losses(case.tree, case.validation)
    by_id = {node.id: value for node, value in loss.items()}
    trees = [pruned(case.tree, "cvp", critical_value=value) for value in path.strengths.tolist()]
    best = cheapest(map(leaf_ids, trees), total(by_id))
    assert path.leaves.tolist() == [tree.n_leaves for tree in trees]
    assert leaf_ids(result.tree) == min(best, key=len)


@pytest.mark.parametrize("classes", [2, 0])
def test_ccp_cross_validates_as_growing_and_pruning_each_fold_would(classes):
    frame = random_table(1, 60, classes)
    tree = grown(frame, max_depth=4)
    result = pruning(tree, "ccp", folds=3, se=1)
    path = result.verdicts[0].path
    probes = [*np.sqrt(path.strengths[:-1] * path.strengths[1:]).tolist(), 1e9]
    row_losses = [[] for _ in probes]
    for train, held_out in Resampler(
        read_training(make_settings(data=frame, target="y")).data
    ).folds(3, seed=0):
        fold_tree = grown(frame.iloc[train], max_depth=4)
        for alpha, found in zip(probes, row_losses, strict=True):
            cut = pruned(fold_tree, "ccp", alpha=alpha)
            for row in held_out:
                loss = naive.losses(cut, frame.iloc[[row]])
                found.append(sum(value for node, value in loss.items() if node.is_leaf))
    means, errors = np.mean(row_losses, axis=1), np.std(row_losses, axis=1) / np.sqrt(60)
    assert path.held_out == pytest.approx(means)
    assert path.standard_errors == pytest.approx(errors)
    good = means <= means.min() + errors[means.argmin()]
    assert result.tree.n_leaves == path.leaves[good].min()


@given(cases(small=False, regression=False))
def test_merge_collapses_exactly_the_subtrees_of_one_class(case):
    def ends(node):
        if len({below.prediction for below in node.walk() if below.is_leaf}) == 1:
            return [node]
        return [leaf for child in node.children for leaf in ends(child)]

    assert leaf_ids(pruned(case.tree, "merge")) == ids(ends(case.tree.root))


@given(cases(small=False), st.integers(3, 20))
def test_small_equals_the_early_stop(case, least):
    if case.tree.recipe.algorithm != "c45":  # its last step judges whole subtrees
        stopped = grown(case.train, algorithm=case.tree.recipe.algorithm, min_split=least)
        assert outline(pruned(case.tree, "small", min_rows=least)) == outline(stopped)


def question(split):
    """A split, wherever in the tree it stands."""
    return split and split._replace(children=len(split.children))
