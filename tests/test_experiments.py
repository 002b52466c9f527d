"""The experiments give the numbers of their textbooks, from their configs and the command line."""

import runpy
from pathlib import Path

import pytest
from builders import ROOT, SAMPLES
from pytest import approx

from treeprune.tree import file

MELON_COLUMNS = ["色泽", "根蒂", "敲声", "纹理", "脐部", "触感"]


def config(name):
    return "--config", ROOT / "configs" / f"{name}.yaml"


def size(summary):
    return summary["depth"], summary["nodes"], summary["leaves"]


def root_figures(cli, figure):
    return {c["column"]: c[figure] for c in cli.json("splits tree.json")["candidates"]}


@pytest.mark.parametrize(
    ("method", "expected", "right"),
    [("pre", (1, 4, 3), 5), ("rep --ties keep", (3, 10, 7), 5), ("rep", (1, 4, 3), 5)],
)
def test_watermelon_pruning(cli, method, expected, right):
    cli("grow", *config("watermelon"), "-o tree.json")
    result = cli.json("prune tree.json --method", method)
    assert (size(result["before"]), size(result["after"])) == ((4, 16, 11), expected)
    assert result["before"]["scores"]["validation"]["accuracy"] == approx(3 / 7)
    assert result["after"]["scores"]["validation"]["accuracy"] == approx(right / 7)


@pytest.mark.parametrize(
    ("name", "gains"),
    [
        ("watermelon_2", [0.1081, 0.1427, 0.1408, 0.3806, 0.2892, 0.0060]),
        ("watermelon_2_missing", [0.2520, 0.1712, 0.1448, 0.4236, 0.2888, 0.0057]),
    ],
)
def test_watermelon_gains_are_printed(cli, name, gains):
    cli("grow", SAMPLES / f"{name}.csv", *config("watermelon_gains"), "-o tree.json")
    lines = cli("splits tree.json").stdout.splitlines()[3:9]
    for line, column, gain in zip(lines, MELON_COLUMNS, gains, strict=True):
        assert line.startswith(column)
        assert f" {gain:.4f} " in line


def test_watermelon_numbers(cli):
    cli("grow", SAMPLES / "watermelon_3.csv", "-t 好瓜 --algorithm id3 -o tree.json")
    gains, cuts = root_figures(cli, "gain"), root_figures(cli, "threshold")
    assert [gains["密度"], gains["含糖率"]] == approx([0.2624, 0.3493], abs=5e-5)
    assert [cuts["密度"], cuts["含糖率"]] == [0.3815, 0.126]


def test_watermelon_full_tree(cli):
    assert size(cli.json("grow", *config("watermelon_gains"))["after"])[1:] == (14, 9)


def test_watermelon_gaps_enter_every_branch(cli):
    cli("grow", SAMPLES / "watermelon_2_missing.csv", *config("watermelon_gains"), "-o tree.json")
    root = file.load(Path("tree.json")).root
    assert root.split.column.name == "纹理"
    expected = [known + 2 * known / 15 for known in (3, 5, 7)]
    assert sorted(child.weight for child in root.children) == approx(expected)


@pytest.mark.parametrize("method", ["none", "pre", "rep"])
def test_loan_gives_one_perfect_tree(cli, method):
    after = cli.json("grow", *config("loan"), "-o tree.json --prune", method)["after"]
    assert [score["accuracy"] for score in after["scores"].values()] == [1, 1, 1]
    splits = [node.split for node in file.load(Path("tree.json")).walk() if node.split]
    assert [split.column.name for split in splits] == ["owns_house", "has_job"]
    gains = {"age": 0.0830, "has_job": 0.3237, "owns_house": 0.4200, "credit": 0.3630}
    assert root_figures(cli, "gain") == approx(gains, abs=5e-5)


def test_pruning_pays_on_noisy_loans(cli):
    unpruned, *pruned = cli.json("compare", *config("loan"))["methods"]
    for entry in pruned:
        assert entry["scores"]["test"]["accuracy"] > unpruned["scores"]["test"]["accuracy"]


@pytest.mark.parametrize(("name", "pays"), [("linear", False), ("linear_noisy", True)])
def test_pruning_a_regression_tree_pays_only_with_noise(cli, name, pays):
    grow = "grow", SAMPLES / "generated" / f"{name}.csv", *config("regression")
    unpruned, pruned = cli.json(*grow)["after"], cli.json(*grow, "--prune rep")["after"]
    assert unpruned["nodes"] == 1399
    assert [score["rows"] for score in pruned["scores"].values()] == [525, 175, 300]
    assert (pruned["scores"]["test"]["sse"] < unpruned["scores"]["test"]["sse"]) == pays


def test_titanic(cli):
    cli("grow", *config("titanic"), "-o tree.json")
    result = cli.json("prune tree.json", *config("titanic"), "-o pruned.json")
    assert [step["method"] for step in result["steps"]] == ["small", "merge"]
    assert [score["rows"] for score in result["after"]["scores"].values()] == [597, 294]
    splits = [node for node in file.load(Path("pruned.json")).walk() if node.split]
    assert min(node.weight for node in splits) >= 10
    levels = {(node.depth, node.split.column.name) for node in splits}
    assert len(levels) == result["after"]["depth"]


def test_pessimistic(cli):
    cli("grow", *config("pessimistic"), "-o tree.json")
    result = cli.json("prune tree.json", *config("pessimistic"))
    [decision] = result["steps"][0]["decisions"]
    figures = {"rows": 16, "as leaf": 7.5, "as subtree": 8.5, "SE": 1.996, "subtree + SE": 10.496}
    assert (decision["action"], decision["figures"]) == ("prune", approx(figures, abs=5e-4))
    assert (result["before"]["leaves"], result["after"]["leaves"]) == (3, 1)
    assert result["before"]["scores"]["train"]["accuracy"] == 1 - 7 / 16
    assert "10.496" in cli("prune tree.json", *config("pessimistic")).stdout


def test_the_generated_tables_are_those_of_their_script(tmp_path):
    runpy.run_path(str(SAMPLES / "generate.py"))["write_all"](tmp_path)
    fresh, stored = (
        {path.name: path.read_text() for path in folder.iterdir()}
        for folder in (tmp_path, SAMPLES / "generated")
    )
    assert fresh == stored
