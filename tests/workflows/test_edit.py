"""Editing a tree, held to counts that pandas takes from the table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import TITANIC, grown, outline, random_table, seeds, table, toy, weather, written
from hypothesis import given, settings
from hypothesis import strategies as st

import treeprune
from treeprune import InputError
from treeprune.tree.builder import counted

PASSENGERS = pd.read_csv(TITANIC)
FEATURES = ["Sex", "Age", "Pclass", "Fare", "Embarked"]


@pytest.fixture(scope="module")
def titanic():
    return treeprune.grow(PASSENGERS, "Survived", features=FEATURES, max_depth=3)


def counts(node):
    return list(node.counts.values())


def survivors(rows):
    return np.bincount(PASSENGERS.Survived[rows], minlength=2).tolist()


@given(seeds, st.sampled_from(["cart", "c45", "id3"]), st.booleans())
def test_the_builder_counts_rows_as_growth_did(seed, algorithm, weights):
    tree = grown(random_table(seed, gaps=0.2, weights=weights), algorithm=algorithm)
    blank = tree.nodes.replace(weight=np.ones(tree.n_nodes))
    again = counted(tree, blank, tree._rows["train"])
    assert again.nodes.stats == pytest.approx(tree.nodes.stats)


@pytest.mark.parametrize(
    ("split", "query"),
    [
        ("Age <= 16 or missing", "not Age > 16"),
        ("age>16 or missing", "Age <= 16"),
        ("Age < 16 or missing", "not Age >= 16"),
        ("Pclass >= 3", "Pclass < 3"),
        ("Age is missing", "Age == Age"),
        ("Embarked in C,Q or missing", "Embarked != 'S'"),
        ("Embarked not in {C, Q} or missing", "Embarked in ['C', 'Q']"),
        ("Sex = MALE", "Sex == 'male'"),
    ],
)
def test_a_split_takes_the_rows_that_it_names(titanic, split, query):
    first = PASSENGERS.eval(query)
    left, right = treeprune.edit(titanic, split=split).root.children
    assert [counts(left), counts(right)] == [survivors(first), survivors(~first)]


def test_a_column_alone_takes_its_best_cut():
    tree = grown(toy(), max_depth=0)
    assert treeprune.edit(tree, split="x").root.split.threshold == 7


def test_a_column_alone_gets_a_branch_for_each_level_in_c45():
    edited = treeprune.edit(grown(weather(), algorithm="c45"), split="temperature")
    assert [child.weight for child in edited.root.children] == [4, 4, 6]


@pytest.mark.parametrize(("label", "branch"), [("a", 0), ("b", 1)])
def test_gaps_join_the_branch_that_is_like_them(label, branch):
    tree = grown(table(x=[1, 2, 3, 4, None, None], y="aabb" + 2 * label), max_depth=0)
    assert treeprune.edit(tree, split="x <= 2").root.split.gap_branch == branch


def test_dates_and_names_that_hold_an_operator():
    days = pd.date_range("2024-01-01", periods=10).astype(str)[::-1]
    tree = grown(toy().assign(**{"day in <year>": days}), max_depth=0, time="none")
    edited = treeprune.edit(tree, split="day in <year> < 2024-01-04")
    assert [child.weight for child in edited.root.children] == [3, 7]


def test_a_moved_threshold_keeps_the_splits_below_that_still_part_rows():
    tree = grown(toy())

    def thresholds(split):
        return [n.split.threshold for n in treeprune.edit(tree, split=split).walk() if n.split]

    assert thresholds("x <= 8") == [8, 4.5, 5.5]
    assert thresholds("x <= 5") == [5, 4.5]


def test_levels_named_the_other_way_round_keep_their_subtrees(titanic):
    edited = treeprune.edit(titanic, split="Sex = male")
    assert edited.root.split.categories == (("male",), ("female",))
    assert np.array_equal(edited.apply(PASSENGERS), titanic.apply(PASSENGERS))


@given(seeds, st.sampled_from([0, 2]), st.sampled_from([{}, {"prune": "ccp", "alpha": 0.02}]))
@settings(max_examples=10)
def test_regrowing_a_cut_tree_gives_it_back(seed, classes, pruning):
    tree = grown(random_table(seed, 60, classes, gaps=0.1), max_depth=4, **pruning)
    last = tree.root.children[-1].id if tree.root.children else 0
    cut = treeprune.prune(tree, nodes=[last])
    assert outline(treeprune.edit(cut, last, regrow=True)) == outline(tree)


def test_regrowth_below_a_split_is_growth_on_its_rows(titanic):
    edited = treeprune.edit(titanic, split="Pclass <= 1", regrow=True)
    rest = PASSENGERS[PASSENGERS.Pclass > 1]
    alone = treeprune.grow(rest, "Survived", features=FEATURES, max_depth=2)
    assert edited.depth == 3
    assert np.array_equal(edited.predict_proba(rest), alone.predict_proba(rest))


def test_regrowing_keeps_a_split_that_was_set_below(titanic):
    node = titanic.root.children[1].id
    edited = treeprune.edit(treeprune.edit(titanic, node, "Fare <= 100"), regrow=True)
    assert edited.node(node).split.threshold == 100


def test_rounding_says_how_many_rows_changed_leaf(cli):
    x = np.arange(1000) * 1.7 + 1000
    written(table(x=x, y=np.where(x > 1893, "b", "a")))
    cli("grow data.csv -t y -o tree.json")
    result = cli.json("edit tree.json --round -o round.json")
    assert treeprune.load("round.json").root.split.threshold == 1900
    assert result["moved_rows"] == np.sum((x > 1893) & (x <= 1900)) == 4


def test_rounding_leaves_a_threshold_that_was_set(titanic):
    edited = treeprune.edit(titanic, split="Fare <= 26.27", round=True)
    assert edited.root.split.threshold == 26.27


def test_estimates_stay_only_where_the_rows_do():
    tree = grown(toy())
    tree = tree.with_nodes(tree.nodes.replace(estimates=np.full((tree.n_nodes, 2), 0.5)))
    left, right = treeprune.edit(tree, 1, "x <= 2").root.children
    assert right.probabilities == {"0": 0.5, "1": 0.5}
    assert left.children[0].probabilities == {"0": 1, "1": 0}


def test_a_shrunk_tree_is_shrunk_again():
    tree = treeprune.prune(grown(toy(), max_depth=1), "shrink", shrinkage=10)
    # Half of the step from the root's 40% to the leaf's 0%.
    assert treeprune.edit(tree, split="x <= 4").predict_proba(toy())[0, 1] == pytest.approx(0.2)


def test_a_config_replays_the_edits_that_a_tree_records(cli):
    cli("grow", TITANIC, "-t Survived --max-depth 2 -o tree.json")
    cli("edit tree.json --split 'Pclass <= 2' --regrow -o one.json")
    cli("edit one.json --node 0 --round -o two.json")
    Path("edits.yaml").write_text(
        "edits:\n- {split: Pclass <= 2, regrow: yes}\n- {node: 0, round: yes}\n"
    )
    cli("edit tree.json -c edits.yaml -o replayed.json")
    assert Path("replayed.json").read_text() == Path("two.json").read_text()
    again = treeprune.edit(treeprune.load("tree.json"), edits=treeprune.load("two.json").edits)
    assert outline(again) == outline(treeprune.load("two.json"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--split 'Agee <= 3'", "no column 'Agee'. Did you mean 'Age'?"),
        ("--split 'Survived = 1'", "is the target"),
        ("--node 99 --split Age", "no node 99"),
        ("--split 'Embarked in C,Z'", "no level 'Z'"),
        ("--split 'Embarked <= C'", "holds categories"),
        ("--split 'Age in 3,4'", "Give a bound"),
        ("--split 'Age <= old'", "'old' is not plainly one number"),
        ("--split 'Age <= 200'", "would take Age > 200. There, Age runs from 0.42 to 80"),
        ("--node 1 --split 'Sex = male'", "Node 1: No training row would take Sex = male"),
        ("--node 1 --split Sex", "Sex offers no cut"),
        ("--node 1", "Say what to change"),
        ("-c second.yaml", "Edit 2 of 2: The tree has no column"),
        ("-c typo.yaml", "edits, number 1: it cannot have 'spilt'. Did you mean 'split'?"),
    ],
)
def test_a_bad_edit_writes_nothing(cli, arguments, message):
    Path("second.yaml").write_text("edits: [{split: Age}, {split: Height}]")
    Path("typo.yaml").write_text("edits: [{spilt: Age}]")
    cli("grow", TITANIC, "-t Survived --max-depth 1 -o tree.json")
    assert message in cli.refusal("edit tree.json -o new.json", arguments)
    assert not Path("new.json").exists()


def test_an_edit_needs_the_training_rows(titanic, tmp_path):
    titanic.save(tmp_path / "tree.json")
    loaded = treeprune.load(tmp_path / "tree.json")
    with pytest.raises(InputError, match="train="):
        treeprune.edit(loaded, split="Age")
    assert treeprune.edit(loaded, split="Age", train=PASSENGERS).root.split.column.name == "Age"
