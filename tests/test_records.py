"""A new algorithm and a new pruning method each need one record, and nothing else."""

import numpy as np
from builders import TITANIC

import treeprune
from treeprune.growing.splitter import Splitter
from treeprune.pruning.verdict import Verdict
from treeprune.settings.algorithms import ALGORITHMS, Algorithm
from treeprune.settings.methods import METHODS, Method


class FirstColumnOnly(Splitter):
    def allowed(self, level):
        return np.arange(len(self.table.columns))[:, None] == 0


def judge_by_depth(tree, evidence):
    depth = tree.nodes.depth.astype(float)
    return Verdict(tree, "prune at depth 2", depth >= 2, {"depth": depth}, top_down=True)


def test_a_toy_algorithm_and_a_toy_method_work_everywhere(cli, monkeypatch):
    algorithm = Algorithm("first", {"classification": ("gini",)}, f"{__name__}:FirstColumnOnly")
    monkeypatch.setitem(ALGORITHMS, "first", algorithm)
    monkeypatch.setitem(
        METHODS, "stump", Method("stump", "two levels", f"{__name__}:judge_by_depth")
    )

    cli("grow", TITANIC, "-t Survived --features Fare,Sex --algorithm first -o full.json")
    assert "stump (two levels)" in cli("prune full.json -m stump --explain -o cut.json").stdout
    full, cut = treeprune.load("full.json"), treeprune.load("cut.json")
    assert {node.split.column.name for node in full.walk() if node.split} == {"Fare"}
    assert full.depth > cut.depth == 2
    shown = cli("show cut.json").stdout
    assert "first tree, pruned by stump" in shown
    assert cli.json("show cut.json")["tree"][2]["reason"] == "stump"
    assert "only classifies" in cli.refusal(
        "grow", TITANIC, "-t Fare --task regression --algorithm first"
    )
