"""Each method's numbers on an example small enough to work by hand."""

import numpy as np
import pytest
from builders import counted_table, grown, pruned, pruning, table, toy, weather
from pytest import approx

import treeprune
from treeprune.settings.config import make_settings
from treeprune.workflows.significance import corrected_t_test
from treeprune.workflows.splits import splits


def candidate(frame, column, **settings):
    found = splits(grown(frame, **settings), make_settings(train=frame), {}).candidates
    return next(each for each in found if each.column == column)


def decisions(tree, method, **settings):
    return list(pruning(tree, method, **settings).verdicts[0].decisions())


def weather_stump():
    return grown(weather(), algorithm="id3", max_depth=1)


def test_id3_gain():
    assert candidate(weather(), "outlook", algorithm="id3").gain == approx(0.2467, abs=5e-5)


def test_c45_gain_ratio_counts_unknown_rows_as_a_branch():
    days = weather()
    assert candidate(days, "outlook", algorithm="c45").gain_ratio == approx(0.1564, abs=5e-5)
    days.loc[11, "outlook"] = None
    assert candidate(days, "outlook", algorithm="c45").gain_ratio == approx(0.1100, abs=5e-5)


def test_c45_charges_for_the_choice_among_cuts_and_cuts_at_a_real_value():
    frame = table(x=range(1, 9), y="00001111")
    assert candidate(frame, "x", algorithm="c45").gain == approx(0.7098, abs=5e-5)
    assert grown(frame, algorithm="c45").root.split.threshold == 4


def test_c45_cuts_only_across_gaps_over_its_resolution_unless_the_column_is_tiny():
    close = [1, 1, 1, 1.000001, 1.000001, 1.000001, 2]
    assert grown(table(x=close, y="aaabbbb"), algorithm="c45").n_leaves == 1
    assert grown(table(x=close[:-1], y="aaabbb"), algorithm="c45").n_leaves == 2


def test_c45_drops_a_subtree_that_saves_no_training_errors():
    frame = counted_table(p=(10, 0), q=(6, 4))
    assert grown(frame, algorithm="id3").n_leaves == 2
    assert grown(frame, algorithm="c45").n_leaves == 1


def test_cart_splits_off_overcast_days():
    found = candidate(weather(), "outlook")
    assert found.split.categories == (("overcast",), ("rain", "sunny"))
    assert found.gain == approx(0.1020, abs=5e-5)


def test_cart_cuts_the_toy_three_times():
    cuts = [node.split.threshold for node in grown(toy()).walk() if not node.is_leaf]
    assert cuts == [7.5, 4.5, 5.5]


def test_an_empty_branch_predicts_as_its_parent():
    frame = table(p="uuuvvvv", q="rrsrrst", y="bbaaaaa")
    [empty] = [node for node in grown(frame, algorithm="id3").walk() if node.weight == 0]
    assert (empty.reason, empty.prediction) == ("empty", "b")


@pytest.mark.parametrize(("ties", "leaves"), [("prune", 2), ("keep", 4)])
def test_rep(ties, leaves):
    validation = table(x=[2, 9], y="01")
    assert pruned(grown(toy()), "rep", validation=validation, ties=ties).n_leaves == leaves


def test_pep():
    root, left = decisions(grown(toy()), "pep")
    for decision, action, figures in (
        (root, "keep", [4.5, 2, 1.265]),
        (left, "prune", [1.5, 1.5, 1.086]),
    ):
        assert decision.action == action
        shown = [decision.figures[name] for name in ("as leaf", "as subtree", "SE")]
        assert shown == approx(figures, abs=5e-4)


@pytest.mark.parametrize("raising", [True, False])
def test_ebp(raising):
    tree = grown(counted_table(p=(6, 0), q=(9, 0), r=(0, 1)), algorithm="id3")
    [root] = decisions(tree, "ebp", raising=raising)
    assert root.action == "prune"
    assert root.figures["as subtree"] == approx(3.2726, abs=5e-5)
    assert root.figures["as leaf"] == approx(2.4757, abs=5e-5)


@pytest.mark.parametrize(
    ("loss", "breakpoints"), [("errors", [0, 0.05, 0.30]), ("impurity", [0, 0.0857, 0.3086])]
)
def test_ccp_breakpoints(loss, breakpoints):
    path = pruning(grown(toy()), "ccp", loss=loss).verdicts[0].path
    assert path.strengths == approx(breakpoints, abs=5e-5)
    assert path.leaves.tolist() == [4, 2, 1]


def test_ccp_breakpoints_over_the_root_error_are_the_cp_of_rpart():
    path = pruning(grown(toy()), "ccp").verdicts[0].path
    assert path.strengths[1:] / path.training[-1] == approx([0.125, 0.75])


def test_mep():
    tree = grown(counted_table(p=(3, 2), q=(1, 0)))
    [root] = decisions(tree, "mep", prior="uniform", m=2)
    assert root.action == "prune"
    assert [root.figures["static"], root.figures["backed up"]] == approx([0.375, 0.4127], abs=5e-5)


@pytest.mark.parametrize(("critical", "leaves"), [(2, 4), (3.84, 2)])
def test_cvp(critical, leaves):
    result = pruning(grown(toy()), "cvp", critical_value=critical)
    scores = [decision.figures["score"] for decision in result.verdicts[0].decisions()]
    assert scores[::-1] == approx([6.43, 1.56, 3.00], abs=5e-3)
    assert result.tree.n_leaves == leaves


def test_mdl():
    [root] = decisions(weather_stump(), "mdl")
    assert root.action == "prune"
    assert [root.figures["as leaf"], root.figures["as split"]] == approx([16.42, 20.70], abs=5e-3)


@pytest.mark.parametrize(("values", "choices"), [([1, 2, 3, 4], 3), ("pqrs", 2**4 - 2)])
def test_mdl_charges_for_naming_a_threshold_or_a_subset(values, choices):
    [root] = decisions(grown(table(x=values, y="aabb")), "mdl")
    pure_pair = 1 - np.log2(1 / 2 * 3 / 4)
    assert root.figures["as split"] == approx(1 + np.log2(choices) + 2 * pure_pair)


def test_chi2():
    [root] = decisions(weather_stump(), "chi2")
    assert root.action == "prune"
    assert [root.figures["χ²"], root.figures["p"]] == approx([3.547, 0.170], abs=5e-4)


@pytest.mark.parametrize(("most", "leaves", "errors"), [(1, 1, 4), (2, 2, 1), (3, 2, 1), (4, 4, 0)])
def test_budget(most, leaves, errors):
    after = pruning(grown(toy()), "budget", max_leaves=most).after
    assert (after.leaves, after.scores["train"].accuracy) == (leaves, approx(1 - errors / 10))


def test_shrinkage():
    frame = table(p=[0, 1, 1], q=[1, 0, 1], y=[9, 8, 20], w=[80, 10, 10])
    tree = grown(frame, task="regression")
    assert [node.prediction for node in tree.walk()] == approx([10, 9, 14, 8, 20])
    *_, last = pruned(tree, "shrink", shrinkage=10).walk()
    assert last.prediction == approx(17.636, abs=5e-4)


def test_corrected_t_test():
    differences = 0.02 + 0.011547 * np.sqrt(0.9) * np.array([1, -1] * 5)
    t, p = corrected_t_test(differences, test_to_train=1 / 9)
    assert (t, p) == (approx(3.770, abs=5e-4), approx(0.0044, abs=5e-5))


@pytest.mark.parametrize("alpha", [0, 0.05, 0.2])
def test_each_ccp_decision_can_be_checked_from_its_own_row(alpha):
    decisions = treeprune.prune(grown(weather()), alpha=alpha).decisions()
    saved = (decisions["as leaf"] - decisions["as subtree"]) / 14 / (decisions.leaves - 1)
    assert decisions["saved per leaf"].tolist() == approx(saved.tolist())
    assert (decisions.action == "prune").tolist() == (saved <= alpha).tolist()
    if not alpha:
        assert saved[0] == approx(5 / 14 / 6)
