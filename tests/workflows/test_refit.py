"""Refitting a tree on a new table, and comparing two trees."""

from pathlib import Path

import numpy as np
import pytest
from builders import grown, outline, random_table, seeds, table, toy, written
from hypothesis import given, settings

import treeprune
from treeprune.reading import table as reading


@given(seeds)
@settings(max_examples=10)
def test_each_leaf_predicts_the_mean_of_its_new_rows(seed):
    tree = grown(random_table(seed, classes=0, gaps=0.1), max_depth=3)
    later = random_table(seed + 1, 80, classes=0, gaps=0.1, levels=5)
    means = later.y.groupby(tree.apply(later)).transform("mean")
    assert treeprune.refit(tree, later).predict(later) == pytest.approx(means.to_numpy())


def test_chunks_add_up_to_the_whole_table(cli, monkeypatch):
    tree = grown(random_table(0, 200, weights=True), max_depth=3)
    later = random_table(1, 600, gaps=0.1).assign(w=np.linspace(0.1, 3, 600))
    later.loc[400:, "y"] = None
    whole = treeprune.refit(tree, later)
    monkeypatch.setattr(reading, "_CHUNK_CELLS", 300)
    chunked = treeprune.refit(tree, written(later))
    assert chunked.root.weight == pytest.approx(400)
    assert outline(chunked) == outline(whole)
    assert list(treeprune.evaluate(chunked, later).scores) == ["train"]


def test_neither_table_passes_for_held_out_rows(cli):
    for seed, name in enumerate(["first", "second", "third"]):
        written(random_table(seed, 300, classes=0).assign(e=lambda f: f.y * 1.1 % 1), f"{name}.csv")
    cli("grow first.csv -t y --max-depth 2 --test-fraction 0.2 -o tree.json")
    cli("refit tree.json --data second.csv -o new.json")

    def rows(name):
        scores = cli.json(f"evaluate new.json --data {name}.csv")["trees"][0]["scores"]
        return {part: score["rows"] for part, score in scores.items()}

    assert rows("first") == {"train": 240, "test": 60}
    assert rows("second") == {"train": 300}
    assert rows("third") == {"test": 300}


def test_a_refitted_tree_is_pruned_and_edited_on_its_new_table(cli):
    written(random_table(0, 200), "first.csv")
    written(random_table(1, 150, levels=7).drop(columns="d"), "second.csv")
    cli("grow first.csv -t y --max-depth 1 -o tree.json")
    cli("refit tree.json --data second.csv -o new.json")
    Path("first.csv").unlink()
    for command in ("prune new.json", "edit new.json --split c --regrow"):
        assert cli.json(command)["after"]["scores"]["train"]["rows"] == 150


def test_estimates_give_way_to_the_new_rows():
    tree = grown(toy(), max_depth=1)
    tree = tree.with_nodes(tree.nodes.replace(estimates=np.full((3, 2), 0.5)))
    later = table(x=[1, 2, 3, 4, 9], y="01110")
    assert treeprune.refit(tree, later).predict_proba(later)[:, 1].tolist() == [0.75] * 4 + [0]


def test_a_branch_without_rows_is_cut_and_named(cli):
    grown(toy()).save("tree.json")
    written(table(x=[8, 9, 10], y="011"))
    assert "No row reaches node 1" in cli("refit tree.json --data data.csv -o new.json").stderr
    assert treeprune.load("new.json").n_leaves == 2


def test_a_new_class_is_refused(cli):
    grown(toy()).save("tree.json")
    written(table(x=[1, 2, 3], y="012"))
    message = cli.refusal("refit tree.json --data data.csv -o new.json")
    assert "line 4" in message
    assert "no class '2'" in message
    assert not Path("new.json").exists()


def test_the_leaf_that_moved_most_comes_first(cli):
    grown(table(x=[1, 2, 3], y=[10.5, 20.5, 40.5]), task="regression").save("tree.json")
    written(table(x=[1, 2, 3], y=[11.5, 25.5, 40.5]))
    moved = cli.json("refit tree.json --data data.csv")["predictions"]
    assert [(leaf["new"]["prediction"], leaf["shift"]) for leaf in moved] == [(25.5, 5), (11.5, 1)]


def test_diff_names_the_splits_that_differ():
    full = grown(toy())
    other = treeprune.edit(treeprune.prune(full, nodes=[4]), split="x <= 8")

    def changes(old, new):
        return [
            (own["change"], *(own[side] and own[side]["split"] for side in ("old", "new")))
            for own in treeprune.diff(old, new)["splits"]
        ]

    assert changes(full, other) == [("moved", "x ≤ 7.5", "x ≤ 8"), ("removed", "x ≤ 5.5", None)]
    assert changes(other, full) == [("moved", "x ≤ 8", "x ≤ 7.5"), ("added", None, "x ≤ 5.5")]
    assert changes(full, full) == []


def test_diff_matches_levels_and_classes_by_name():
    frame = table(x="ppqqq", y="aabba")
    other = treeprune.edit(grown(frame, classes=["b", "a"]), split="x = q")
    found = treeprune.diff(grown(frame), other, frame)
    assert (found["splits"], found["predictions"], found["data"]["segments"]) == ([], [], [])


@given(seeds)
@settings(max_examples=10)
def test_diff_counts_the_rows_whose_prediction_changes(seed):
    old, new = (grown(random_table(seed + at, gaps=0.1), max_depth=3) for at in (0, 1))
    rows = random_table(seed + 2, 100, gaps=0.1).drop(columns="y")
    differs = old.predict(rows) != new.predict(rows)
    found = treeprune.diff(old, new, rows)["data"]
    assert (found["rows"], found["changed"]) == (100, differs.sum())
    for segment in found["segments"]:
        inside = old.apply(rows) == segment["old"]["node"]
        inside &= new.apply(rows) == segment["new"]["node"]
        assert (segment["rows"], segment["changed"]) == (inside.sum(), differs[inside].sum())


def test_a_segment_is_worded_by_both_trees():
    old = grown(toy(), max_depth=1)
    new = treeprune.edit(old, split="x <= 5")
    for pair in ((old, new), (new, old)):
        segments = treeprune.diff(*pair, toy())["data"]["segments"]
        assert "5 < x ≤ 7.5" in [segment["rule"] for segment in segments]


def test_diff_needs_no_table_and_prints_text_as_text(cli):
    written(table(**{"[red]x\x1b[2J": range(1, 11), "y": "0000100111"}))
    for depth in (1, 2):
        cli(f"grow data.csv -t y --max-depth {depth} -o {depth}.json")
    Path("data.csv").unlink()
    printed = cli("diff 1.json 2.json").stdout
    assert "[red]x" in printed
    assert "\x1b" not in printed
    assert "two tree files" in cli.refusal("diff 1.json")


def test_diff_refuses_trees_of_two_tasks():
    with pytest.raises(treeprune.InputError, match="Cannot compare"):
        treeprune.diff(grown(toy()), grown(random_table(0, classes=0)))
