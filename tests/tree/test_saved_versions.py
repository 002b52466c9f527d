"""Trees that a release saved must open, whole, in every later one. Never regenerate these files."""

import json

import numpy as np
import pandas as pd
import pytest
from builders import ROOT

import treeprune

SAVED = ROOT / "tests" / "saved"
EXAMPLES = sorted(SAVED.glob("version_*/*.json"))


def test_every_version_has_examples():
    from treeprune.tree.file import VERSION

    assert {path.parent.name for path in EXAMPLES} == {f"version_{n + 1}" for n in range(VERSION)}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
class TestASavedTree:
    def test_predicts_as_it_did(self, path, cli):
        cli("predict", path, "--data", path.with_name("rows.csv"), "-o now.csv")
        pd.testing.assert_frame_equal(pd.read_csv("now.csv"), pd.read_csv(path.with_suffix(".csv")))

    def test_keeps_every_node(self, path, tmp_path):
        treeprune.load(path).save(tmp_path / "again.json")
        before, after = (json.loads(file.read_bytes()) for file in (path, tmp_path / "again.json"))
        for key in ("recipe", "pruning", "nodes"):
            assert after[key] == before[key]
        assert after["schema"]["columns"] == before["schema"]["columns"]
        target = after["schema"]["target"]
        if "counted_class_weights" in target:
            target["class_weights"] = target["counted_class_weights"]
        assert before["schema"]["target"].items() <= target.items()

    def test_predicts_the_same_once_saved_again(self, path, cli):
        treeprune.load(path).save("again.json")
        rows = path.with_name("rows.csv")
        assert (
            cli("predict again.json --data", rows).stdout
            == cli("predict", path, "--data", rows).stdout
        )

    def test_still_knows_its_held_out_rows(self, path, cli):
        [result] = cli.json("evaluate", path, "--data", path.with_name("rows.csv"), "--by-leaf")[
            "trees"
        ]
        assert list(result["scores"]) == ["train", "test"]
        tree = treeprune.load(path)
        by_class = tree.schema.target.counted_class_weights
        real = (
            np.sum(np.divide(list(tree.root.counts.values()), by_class))
            if by_class
            else tree.root.weight
        )
        assert result["scores"]["train"]["weight"] == pytest.approx(real)
