"""The predict command, and evaluate's view of the leaves."""

import csv
import io
import json
from pathlib import Path

import pytest
from builders import table, written

from treeprune.reading import table as reading


@pytest.fixture
def grow(cli):
    def saved(frame, options="", name="tree.json"):
        cli("grow", written(frame, "train.csv"), f"-t y -o {name} {options}")

    return saved


@pytest.fixture
def predict(cli):
    def rows(frame, options=""):
        printed = cli("predict tree.json --data", written(frame), options).stdout_bytes.decode()
        return list(csv.DictReader(io.StringIO(printed, newline="")))

    return rows


def test_the_columns_of_a_classification(grow, predict):
    grow(table(x=[0] * 4 + [1] * 4, y="aaaabbba"))
    assert predict(table(x=[1, 0])) == [
        {"prediction": "b", "probability_a": "0.25", "probability_b": "0.75", "leaf": "2"},
        {"prediction": "a", "probability_a": "1", "probability_b": "0", "leaf": "1"},
    ]


def test_regression_values_are_exact_and_never_guarded(grow, predict):
    grow(table(x=[0, 1], y=[-0.30000000000000004, -1e-7]))
    assert predict(table(x=[0, 1])) == [
        {"prediction": "-0.30000000000000004", "leaf": "1"},
        {"prediction": "-1e-07", "leaf": "2"},
    ]


def test_columns_match_by_name(cli, grow, predict):
    grow(table(p=[0, 0, 1, 1], q=[0, 1, 0, 1], y="abcd"))
    assert predict(table(q=[0], note=["hi"], p=[1]))[0]["prediction"] == "c"
    assert "'p'" in cli.refusal("predict tree.json --data", written(table(q=[0], note=["hi"])))


def test_unseen_categories_are_counted_or_refused(cli, grow):
    grow(table(c=["red", "red", "blue"], y="aab"))
    result = cli("predict tree.json --data", written(table(c=["green"])))
    assert result.stdout.splitlines()[1].startswith("a,")
    assert "1 in c (green)" in result.stderr
    assert "'green'" in cli.refusal("predict tree.json --data data.csv --strict")


def test_a_blended_row_is_explained(grow, predict):
    grow(table(x=[1] * 4 + [9] * 6, y="bbbbaaaabb"), "--algorithm c45")
    gap, whole = predict(table(x=[None, 9]), "--explain")
    assert (gap["prediction"], gap["leaf"]) == ("b", "0")
    assert float(gap["probability_b"]) == pytest.approx(0.6)
    assert gap["rule"] == "x is missing, so the branches are blended: b with probability 0.6"
    assert whole["rule"].startswith("x > ")


def test_kept_cells_are_copied_as_written(grow, predict):
    grow(table(x=[0, 1], y="ab"))
    notes = ['say "hi", twice', "two\nlines", "東京", ""]
    rows = predict(
        table(id=["007", "1.50", "1e3", "8"], x=["0.0", "1", "0", "1"], note=notes),
        "--keep note,id,x",
    )
    assert [list(row.values())[:4] for row in rows] == [
        [notes[0], "007", "0.0", "a"],
        [notes[1], "1.50", "1", "b"],
        [notes[2], "1e3", "0", "a"],
        [notes[3], "8", "1", "b"],
    ]


def test_kept_columns_give_way_to_the_output_columns(grow, predict):
    grow(table(x=[0, 1], y="ab"))
    frame = table(x=[1], Leaf=["oak"], prediction=["old"], input_prediction=["older"])
    [row] = predict(frame, "--keep Leaf,prediction,input_prediction")
    assert (row["prediction"], row["input_Leaf"]) == ("b", "oak")
    assert (row["input_input_prediction"], row["input_prediction"]) == ("old", "older")


@pytest.mark.parametrize(("option", "guard"), [("", "'"), ("--raw", "")])
def test_formulas_are_guarded_everywhere(grow, predict, option, guard):
    grow(table(**{"@x": [0, 1, 1], "y": ["=1+1", "-2", "-2"]}))
    frame = table(**{"@x": [0, 1], "+n": ["=cmd()", "-5"]})
    first, second = predict(frame, f"--keep +n --explain {option}")
    assert (first["prediction"], second["prediction"]) == (f"{guard}=1+1", "-2")
    assert (first[f"{guard}+n"], second[f"{guard}+n"]) == (f"{guard}=cmd()", "-5")
    assert first["rule"] == f"{guard}@x ≤ 0.5"


def test_rows_keep_their_order_across_chunks(cli, grow, predict, monkeypatch):
    grow(table(x=[0, 0, 1, 1, 1], y="aabbb"), "--algorithm c45")
    monkeypatch.setattr(reading, "_CHUNK_CELLS", 200)
    monkeypatch.setattr("treeprune.export.predictions._PIECE_ROWS", 7)
    frame = table(n=range(999), x=[0, None, 1] * 333)
    expected = [(str(n), "abb"[n % 3], "102"[n % 3]) for n in range(999)]
    rows = predict(frame, "--keep n")
    assert [(row["n"], row["prediction"], row["leaf"]) for row in rows] == expected
    rows = cli.json("predict tree.json --data data.csv --keep n")["predictions"]
    assert [(row["kept"]["n"], row["prediction"], str(row["leaf"])) for row in rows] == expected


def test_json(cli, grow):
    grow(table(x=[0, 1, 1], y=["=a", "b", "b"]))
    assert cli.json("predict tree.json --explain --data", written(table(x=[0]))) == {
        "task": "classification",
        "predictions": [
            {"prediction": "=a", "probabilities": {"=a": 1, "b": 0}, "leaf": 1, "rule": "x ≤ 0.5"}
        ],
    }


def test_a_table_with_no_rows_gives_a_header(cli, grow):
    grow(table(x=[0, 1], y=[0.5, 1.5]))
    assert cli("predict tree.json --data -", stdin="x\n").stdout == "prediction,leaf\n"
    assert (
        json.loads(cli("predict tree.json --data - --json", stdin="x\n").stdout)["predictions"]
        == []
    )


@pytest.mark.parametrize("name", ["tree.json", "data.csv", "train.csv"])
def test_the_output_never_replaces_an_input(cli, grow, name):
    grow(table(x=[0, 1], y="ab"))
    written(table(x=[1]))
    before = Path(name).read_bytes()
    assert "input" in cli.refusal(f"predict tree.json --data data.csv -o {name}")
    assert Path(name).read_bytes() == before


def test_a_late_fault_leaves_the_earlier_output_whole(cli, grow, monkeypatch):
    grow(table(x=[0, 1], y="ab"))
    monkeypatch.setattr(reading, "_CHUNK_CELLS", 100)
    Path("out.csv").write_text("earlier")
    written(table(x=[1] * 500 + ["many", 1]))
    assert "line 502" in cli.refusal("predict tree.json --data data.csv -o out.csv")
    assert Path("out.csv").read_text() == "earlier"


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_standard_input_holds_the_tree_or_the_data(cli, grow, command):
    grow(table(x=[0, 1], y="ab"))
    result = cli(command, "- --data -", stdin=Path("tree.json").read_text(), status=2)
    assert "both" in result.stderr


def test_trees_that_read_a_column_differently_share_standard_input(cli, grow):
    grow(table(x=[1, 2, 3], y="abb"), name="number.json")
    grow(table(x=["1.0", "1.5", "1.50"], y="abc"), "--categorical x", name="text.json")
    trees = cli("evaluate number.json text.json --data - --json", stdin="x,y\n1.50,c\n1.0,a\n")
    scores = [tree["scores"]["test"]["accuracy"] for tree in json.loads(trees.stdout)["trees"]]
    assert scores == [0.5, 1]


def test_by_leaf_sets_training_beside_new_rows(cli, grow):
    grow(table(x=[0] * 4 + [1] * 2, y="aaacbb"))
    written(table(x=[0, 0], y="ab"))
    [tree] = cli.json("evaluate tree.json --data data.csv --by-leaf")["trees"]
    assert [(leaf["leaf"], leaf["rule"], leaf["prediction"]) for leaf in tree["by_leaf"]] == [
        (1, "(x ≤ 0.5 or missing)", "a"),
        (2, "x > 0.5", "b"),
    ]
    assert [leaf["scores"] for leaf in tree["by_leaf"]] == [
        {"train": {"weight": 4, "accuracy": 0.75}, "test": {"weight": 2, "accuracy": 0.5}},
        {"train": {"weight": 2, "accuracy": 1}, "test": {"weight": 0, "accuracy": None}},
    ]
    lines = cli("evaluate tree.json --data data.csv --by-leaf").stdout.splitlines()
    assert ["1", "a", "4", "0.7500", "2", "0.5000"] in [line.split() for line in lines]


def test_by_leaf_in_regression(cli, grow):
    grow(table(x=[0, 0, 1], y=[1.5, 3.5, 9]))
    [tree] = cli.json("evaluate tree.json --by-leaf --data", written(table(x=[0], y=[5.5])))[
        "trees"
    ]
    assert tree["by_leaf"][0]["scores"] == {
        "train": {"weight": 2, "rmse": 1},
        "test": {"weight": 1, "rmse": 3},
    }
