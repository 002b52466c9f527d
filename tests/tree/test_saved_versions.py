"""Trees that a release saved must open, whole, in every later one. Never regenerate these files."""

import json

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
        assert [after[key] for key in ("schema", "recipe", "pruning", "nodes")] == [
            before[key] for key in ("schema", "recipe", "pruning", "nodes")
        ]

    def test_still_knows_its_held_out_rows(self, path, cli):
        [result] = cli.json("evaluate", path, "--data", path.with_name("rows.csv"))["trees"]
        assert list(result["scores"]) == ["train", "test"]
        root = treeprune.load(path).root
        assert result["scores"]["train"]["weight"] == pytest.approx(root.weight)
