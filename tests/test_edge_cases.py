"""Small inputs that break other tree learners, in growth, pruning and scoring."""

from pathlib import Path

import numpy as np
import pytest
from builders import (
    TITANIC,
    counted_table,
    grown,
    leaves,
    outline,
    predicted,
    predictions,
    pruned,
    random_table,
    table,
    written,
)
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from treeprune.errors import InputError
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.methods import methods_for
from treeprune.tree import file

GREEDY = ["cart", "id3", "c45", "oblivious"]
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


def reloaded(tree, tmp_path):
    file.save(tree, tmp_path / "tree.json")
    return file.load(tmp_path / "tree.json")


@pytest.mark.parametrize(
    "x",
    [
        [20240103, 20240104, 20240105],
        [2**53 - 3, 2**53 - 2, 2**53 - 1],
        [0.0011, 0.0013, 0.0015],
        [5e-324, 1e-323, 1.5e-323],
        [-1.7e308, 0.0, 1.7e308],
    ],
)
def test_no_scale_of_x_loses_a_split(x, tmp_path):
    frame = table(x=x, y="aba")
    assert predicted(reloaded(grown(frame), tmp_path), frame) == list("aba")


@given(FLOATS.filter(lambda low: low < 1e308), st.integers(1, 3))
def test_a_threshold_separates_even_neighbouring_floats(low, steps):
    high = low
    for _ in range(steps):
        high = float(np.nextafter(high, np.inf))
    assert low <= grown(table(x=[low, high], y="ab")).root.split.threshold < high


def test_a_threshold_carries_no_rounding_noise():
    assert grown(table(x=[0.36, 0.403], y="ab")).root.split.threshold == 0.3815


def test_a_value_on_the_threshold_goes_left():
    assert predicted(grown(table(x=[2, 4], y="ab")), table(x=[3], y="a")) == ["a"]


@pytest.mark.parametrize("offset", [0, 1e9, 1e12, -1e15])
def test_no_offset_of_y_blurs_the_sse(offset):
    root = grown(table(x=[1, 2, 3, 4], y=offset + np.array([0, 0, 1, 1])), task="regression").root
    assert (root.split.threshold, root.sse) == (2.5, 1)


@pytest.mark.parametrize("scale", [1e-140, 1e-20, 1e20, 1e140])
def test_no_scale_of_y_changes_the_splits_or_the_pruning(scale):
    frame = random_table(2, 80, classes=0)
    plain, scaled = grown(frame), grown(frame.assign(y=frame.y * scale), task="regression")
    assert [node.split for node in scaled.walk()] == [node.split for node in plain.walk()]
    assert pruned(scaled, "ccp").n_leaves == pruned(plain, "ccp").n_leaves


@pytest.mark.parametrize("scale", [1e-50, 1e-3, 1e6, 1e49])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_no_scale_of_the_weights_changes_the_splits_or_the_pruning(scale, classes):
    frame = random_table(2, 80, classes, weights=True)
    plain, scaled = grown(frame), grown(frame.assign(w=frame.w * scale))
    assert [node.split for node in scaled.walk()] == [node.split for node in plain.walk()]
    assert pruned(scaled, "ccp").n_leaves == pruned(plain, "ccp").n_leaves


def test_a_constant_target_gives_one_leaf_without_error():
    tree = grown(table(x=range(10), y=[1234.56] * 10))
    assert (tree.n_leaves, tree.root.sse, tree.root.prediction) == (1, 0, 1234.56)


@pytest.mark.parametrize(("last", "branch", "sizes"), [(3, 0, [3, 2]), (7, 1, [2, 3])])
def test_a_gap_goes_the_way_that_scores_best(last, branch, sizes):
    root = grown(table(x=[1, 2, 8, 9, None], y=[3, 3, 7, 7, last]), task="regression").root
    assert root.split.gap_branch == branch
    assert [(leaf.weight, leaf.sse) for leaf in leaves(root)] == [(size, 0) for size in sizes]


@pytest.mark.parametrize("known", [[1, 2], [5, 5], "uv", "uu"])
def test_being_a_gap_can_be_the_whole_signal(known, tmp_path):
    frame = table(x=[*known, None, None], y="aabb")
    assert predicted(reloaded(grown(frame), tmp_path), frame) == list("aabb")


@pytest.mark.parametrize(("x", "strange"), [([1, 2, 2], None), ("uvv", None), ("uvv", "new")])
def test_what_training_never_saw_takes_the_heaviest_branch(x, strange):
    assert predicted(grown(table(x=x, y="abb")), table(x=[strange], y="a")) == ["b"]


def test_c45_blends_the_branches_for_a_gap():
    tree = grown(table(x=[1] * 4 + [9] * 6, y="bbbbaaaabb"), algorithm="c45", classes=["a", "b"])
    assert tree.n_leaves == 2
    assert predictions(tree, table(x=[None], y="a")).probabilities[0] == approx([0.4, 0.6])


def test_a_row_without_weight_does_not_move_the_cut():
    assert grown(table(x=[1, 2, 9], y="abb", w=[1, 0, 1])).root.split.threshold == 5


@pytest.mark.parametrize("algorithm", GREEDY)
@pytest.mark.parametrize("missing", ["direction", "fractional", "impute"])
def test_rows_without_weight_are_as_good_as_absent(algorithm, missing):
    frame = random_table(4, 80, gaps=0.1, weights=True, levels=20)
    frame["w"] -= 1
    settings = {"algorithm": algorithm, "missing": missing, "classes": ["k0", "k1"]}
    with_them, without = grown(frame, **settings), grown(frame[frame.w > 0], **settings)
    assert outline(with_them) == outline(without)
    assert outline(pruned(with_them, "ebp")) == outline(pruned(without, "ebp"))


@pytest.mark.parametrize("weights", [[1, -1, 1], [0, 0, 0], [1, 1e51, 1], [1, 1e-51, 1]])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(InputError, match="weight"):
        grown(table(x=[1, 2, 9], y="abb", w=weights))


@pytest.mark.parametrize("algorithm", tuple(ALGORITHMS))
def test_growth_ends_on_contradictory_rows_and_never_splits_a_constant(algorithm):
    tree = grown(
        table(k="uuuuu", p=[0, 0, 1, 1, 1], q=[0, 1, 0, 1, 1], y="abbab"), algorithm=algorithm
    )
    assert "k" not in {node.split.column.name for node in tree.walk() if node.split}


def test_cart_splits_at_zero_gain_and_id3_does_not():
    parity = table(p=[0, 0, 1, 1], q=[0, 1, 0, 1], y="abba")
    assert (grown(parity).n_leaves, grown(parity, algorithm="id3").n_leaves) == (4, 1)


def test_a_tree_1499_deep_is_saved_scored_and_pruned_by_every_method(cli):
    written(table(x=range(1500), y="ab" * 750))
    written(table(x=np.arange(300) + 0.25, y="ab" * 150), "other.csv")
    assert cli.json("grow data.csv -t y -o tree.json")["after"]["depth"] == 1499
    assert (
        cli.json("evaluate tree.json --data data.csv")["trees"][0]["scores"]["train"]["accuracy"]
        == 1
    )
    Path("shared.yaml").write_text("{alpha: 0.0001, shrinkage: 1, nodes: 2000}")
    options = "--validation other.csv --max-leaves 1000 -c shared.yaml"
    for method in methods_for("classification"):
        assert cli.json(f"prune tree.json -m {method}", options)["after"]["leaves"] <= 1000


DEGENERATE = {
    "one row": table(x=[1], y="a"),
    "one class": table(x=[1, 2, 3], y="aaa"),
    "one number": table(x=[1], y=[0.5]),
    "equal numbers": table(x=[1, 2, 3], y=[0.5] * 3),
    "no features": table(y="aab"),
    "an empty feature": table(x=[None] * 3, y="aab"),
    "a constant feature": table(x="uu", y=[0.5, 1.5]),
}


@pytest.mark.parametrize("frame", DEGENERATE.values(), ids=DEGENERATE)
def test_every_command_takes_a_table_with_nothing_to_learn(cli, frame):
    written(frame)
    result = cli("grow data.csv -t y -o tree.json")
    assert "Only the root is left" in result.stderr
    assert cli.json("prune tree.json --explain")["after"]["leaves"] == 1
    assert all(c["gain"] is None for c in cli.json("splits tree.json")["candidates"])
    assert cli.json("fit data.csv -t y")["after"]["leaves"] == 1
    assert {entry["leaves"] for entry in cli.json("compare data.csv -t y")["methods"]} == {1}
    for command in ("prune tree.json --explain", "compare data.csv -t y", "splits tree.json"):
        assert "nan" not in cli(command).stdout
    score = cli.json("evaluate tree.json --data data.csv")["trees"][0]["scores"]["train"]
    assert frame.y.nunique() > 1 or score["auc"] is score["r2"] is None


def test_brier_loss_keeps_a_split_that_changes_only_the_risk():
    tree = grown(counted_table(u=(10, 0), v=(6, 4)))
    for kept in (tree, pruned(tree, "ccp", loss="brier", se=0)):
        assert [leaf.probabilities["b"] for leaf in leaves(kept.root)] == [0, 0.4]
    assert pruned(tree, "ccp", loss="errors", se=0).n_leaves == 1


def test_costs_count_alike_in_grow_prune_and_evaluate(cli):
    written(table(x=[1] * 10, y=["good"] * 8 + ["bad"] * 2))
    summaries = [
        cli.json("grow data.csv -t y --costs bad:good=10,good:bad=1 -o tree.json")["after"],
        cli.json("prune tree.json")["after"],
        cli.json("evaluate tree.json --data data.csv")["trees"][0],
    ]
    scores = [summary["scores"]["train"] for summary in summaries]
    assert [(score["cost"], score["accuracy"]) for score in scores] == [(8, 0.2)] * 3


@pytest.mark.parametrize("method", ["pre", "rep", "pep", "ebp", "ccp", "mep", "merge"])
def test_pruning_keeps_a_split_that_only_costs_make_worthwhile(method):
    frame = counted_table(u=(100, 0), v=(60, 40))
    validation = counted_table(u=(10, 0), v=(6, 4))
    assert pruned(grown(frame, costs="b:a=10"), method, validation=validation).n_leaves == 2


@pytest.mark.parametrize(
    ("y", "flags", "task"),
    [
        ([0, 0, 1, 1], "", "classification"),
        ([0, 0, 1, 1], "--task regression", "regression"),
        ([0.5, 0.5, 1.5, 1.5], "", "regression"),
        (range(11), "", "regression"),
        (range(11), "--algorithm id3", "classification"),
    ],
)
def test_the_output_names_the_task(cli, y, flags, task):
    written(table(x=range(len(y)), y=y))
    assert f"{task} tree" in cli("grow data.csv -t y", flags).stdout


def test_many_levels_do_not_wreck_a_pruned_titanic_tree(cli):
    result = cli("grow", TITANIC, "-t Survived --prune ccp -o tree.json")
    assert "Name, PassengerId" in result.stderr
    assert file.load(Path("tree.json")).root.split.column.name == "Sex"


def test_many_levels_do_not_wreck_c45_either(cli):
    result = cli.json("compare", TITANIC, "-t Survived --algorithm c45 --methods ebp")
    assert result["methods"][1]["scores"]["test"]["accuracy"] > 0.8


def test_a_column_that_gives_the_target_away_is_pointed_out(cli):
    frame = random_table(0, rows=60)
    written(frame.assign(refund=frame.y == "k1"))
    assert "Possible leak: refund alone" in cli("grow data.csv -t y").stderr
    written(frame.assign(y=[f"k{row}" for row in range(60)]))
    assert "leak" not in cli("grow data.csv -t y").stderr


def test_a_class_that_training_never_saw_counts_as_an_error(cli):
    written(table(x=[1, 2], y="ab"))
    written(table(x=[2, 1, 2, 2], y="babc"), "new.csv")
    cli("grow data.csv -t y -o tree.json")
    assert (
        cli.json("evaluate tree.json --data new.csv")["trees"][0]["scores"]["test"]["accuracy"]
        == 0.75
    )
    assert cli.json("prune tree.json -m rep --validation new.csv")["after"]["leaves"] == 2
    assert "(unknown)" in cli("evaluate tree.json --data new.csv").stdout


@pytest.mark.parametrize("text", ["[/red]", "[bold]x", "O'Neil, Jr", "dir\\", "東京", ":smile:"])
def test_tables_show_names_exactly(cli, text):
    written(table(**{f"{text} in": [text, text, "龍"], "y": [text, text, "龍"]}))
    cli("grow data.csv -t y -o tree.json")
    assert cli("splits tree.json").stdout.count(text) == 2
    assert cli("evaluate tree.json --data data.csv").stdout.count(text) == 2
