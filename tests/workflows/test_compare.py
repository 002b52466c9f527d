"""Comparing methods: on the same rows, with nothing tuned on the rows that judge it."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from builders import TITANIC, grown, predicted, random_table, written
from pytest import approx
from rich.cells import cell_len
from scipy.stats import ttest_rel

from treeprune.data.resampling import Resampler
from treeprune.settings.config import make_settings
from treeprune.workflows import training
from treeprune.workflows.compare import compare

FRAME = random_table(8, 150, gaps=0.1)


def compared(frame=FRAME, **settings):
    result = compare(make_settings(data=frame, target="y", **settings))
    return {entry.procedure.name: entry for entry in result.entries}


@pytest.mark.parametrize("method", ["none", "rep", "ccp", "small+merge"])
def test_a_score_over_folds_is_that_of_running_grow_on_each(method):
    accuracies = []
    for train, test in Resampler(
        training.read_training(make_settings(data=FRAME, target="y")).data
    ).folds(3, 4):
        tree = grown(FRAME.iloc[train], prune=method, missing="impute", seed=4)
        accuracies.append(np.mean(predicted(tree, FRAME.iloc[test]) == FRAME.y.iloc[test]))
    entry = compared(methods=method, folds=3, missing="impute", seed=4)[method]
    score = entry.run.after.held_out
    assert score.accuracy == approx(np.mean(accuracies))
    assert score.spread == approx(np.std(accuracies, ddof=1))


def test_test_rows_replace_the_folds_and_are_compared_row_by_row():
    validation, test = random_table(9, 50), random_table(10, 200)
    entries = compared(methods="rep", validation=validation, test=test)
    right = [
        (predicted(grown(FRAME, prune=method, validation=validation), test) == test.y).astype(int)
        for method in entries
    ]
    found = [entry.run.after.held_out.accuracy for entry in entries.values()]
    assert found == approx([each.mean() for each in right])
    assert min(entry.p_value for entry in entries.values()) == approx(ttest_rel(*right).pvalue)


@pytest.mark.parametrize("flag", ["--validation", "--test"])
def test_held_out_rows_may_come_through_a_pipe(cli, flag):
    written(FRAME)
    held = written(random_table(9, 50, gaps=0.1), "held.csv")
    command = f"compare data.csv -t y --methods rep,pep --folds 2 --json {flag}"
    piped, named = cli(command, "-", stdin=held.read_bytes()), cli(command, held)
    scores = [[e["scores"] for e in json.loads(run.stdout)["methods"]] for run in (piped, named)]
    assert scores[0] == scores[1]


def test_methods_that_train_on_the_same_rows_share_their_grown_tree():
    entries = compared(methods="pep,mep,rep,pre", folds=2)
    pep, mep, rep, pre = (entries[name].run.original for name in ("pep", "mep", "rep", "pre"))
    assert pep is mep
    assert rep is pre
    assert (pep.root.weight, rep.root.weight) == (150, 112)


def test_repeats_use_other_folds():
    def accuracy(**settings):
        return compared(methods="none", folds=3, **settings)["none"].run.after.held_out.accuracy

    assert accuracy(seed=0) != accuracy(seed=1)
    assert accuracy(repeats=2) == approx((accuracy(seed=0) + accuracy(seed=1)) / 2)


def test_raw_titanic_gets_the_smallest_tree_that_is_like_the_best(cli):
    result = cli.json("compare", TITANIC, "-t Survived -o best.json")
    entries, chosen = result["methods"], result["methods"][result["recommended"]]
    assert chosen["scores"]["test"]["accuracy"] >= 0.78
    assert chosen["leaves"] == min(entry["leaves"] for entry in entries if entry["p_value"] >= 0.05)
    accuracies = [entry["scores"]["test"]["accuracy"] for entry in entries]
    assert accuracies[result["best"]] == approx(max(accuracies), abs=1e-3)
    assert cli.json("evaluate best.json --data", TITANIC)["trees"][0]["leaves"] == chosen["leaves"]


@pytest.mark.parametrize(
    ("classes", "flags"), [(2, ""), (0, ""), (2, "--algorithms cart,oblivious --costs k0:k1=500")]
)
def test_each_method_takes_one_line_of_80_columns(cli, classes, flags):
    frame = random_table(8, 150, classes)
    written(frame if classes else frame.assign(y=frame.y * 1e4))
    command = f"compare data.csv -t y --folds 2 {flags}"
    lines = cli(command).stdout.splitlines()
    legend = next(at for at, line in enumerate(lines) if line.startswith("● best"))
    assert len(lines[3:legend]) == len(cli.json(command)["methods"])
    assert max(map(cell_len, lines)) <= 80


def test_regression_is_compared_by_the_methods_that_fit_it():
    entries = compared(random_table(8, 60, classes=0), folds=2)
    assert list(entries) == ["none", "pre", "rep", "ccp", "cvp", "small", "shrink", "fit"]


def test_algorithms_are_crossed_with_methods(cli):
    written(FRAME)
    result = cli.json("compare data.csv -t y --algorithms cart,c45 --methods ebp --folds 2")
    names = [(entry["algorithm"], entry["method"]) for entry in result["methods"]]
    assert names == [("cart", "none"), ("cart", "ebp"), ("c45", "none"), ("c45", "ebp")]


def test_the_recommended_tree_keeps_to_a_limit_on_leaves(cli):
    written(FRAME)
    result = cli.json("compare data.csv -t y --methods budget,merge --max-leaves 3 --folds 2")
    assert result["methods"][result["recommended"]]["method"] == "budget"
    assert "budget" in cli.refusal("compare data.csv -t y --methods merge --max-leaves 3 --folds 2")


def test_the_table_is_written_as_csv_or_markdown(cli):
    written(FRAME)
    command = "compare data.csv -t y --methods pep,rep --folds 2 --results"
    entries = cli.json(command, "table.csv")["methods"]
    rows = csv.DictReader(Path("table.csv").read_text().splitlines())
    assert [(row["method"], int(row["leaves"]), float(row["test_accuracy"])) for row in rows] == [
        (entry["method"], entry["leaves"], entry["scores"]["test"]["accuracy"]) for entry in entries
    ]
    cli(command, "table.md")
    lines = Path("table.md").read_text(encoding="utf-8").splitlines()
    for line, entry in zip(lines[2:5], entries, strict=True):
        assert entry["method"] in line
        assert f"| {entry['leaves']} |" in line
