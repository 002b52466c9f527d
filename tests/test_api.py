import pickle
import pickletools
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from builders import TITANIC, outline, random_table, table, toy, written

import treeprune
from treeprune import InputError, Tree
from treeprune.outcomes.classes import Classes


def test_importing_loads_no_numerical_library():
    code = "import sys, treeprune, treeprune.cli; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_calls_save_what_the_commands_save(cli):
    cli("grow", TITANIC, "-t Survived -o full.json")
    cli("prune full.json --method pep -o command.json")
    treeprune.prune(treeprune.grow(TITANIC, target="Survived"), method="pep").save("call.json")
    assert Path("call.json").read_bytes() == Path("command.json").read_bytes()
    assert outline(treeprune.grow(pd.read_csv(TITANIC), "Survived")) == outline(
        treeprune.load("full.json")
    )


def test_a_tree_describes_itself():
    tree = treeprune.grow(toy(), target="y")
    assert (tree.depth, tree.n_nodes, tree.n_leaves, tree.root.split.threshold) == (3, 7, 4, 7.5)
    assert "7.5" in str(tree)
    assert ElementTree.fromstring(tree._repr_svg_()).tag.endswith("svg")


def test_predictions_follow_the_rows_whatever_the_index(tmp_path):
    tree = treeprune.grow(table(x=[0] * 4 + [1] * 4, y="aaaabbba"), "y")
    rows = pd.DataFrame({"x": [1, 0], "y": ["a", "a"]}, index=[7, 7])
    for data in (rows, str(written(rows, tmp_path / "rows.csv"))):
        assert tree.predict(data).tolist() == ["b", "a"]
        assert tree.predict_proba(data).tolist() == [[0.25, 0.75], [1, 0]]
        assert tree.apply(data).tolist() == [2, 1]
        assert tree.score(data) == 0.5
    assert tree.predict(rows[:0]).tolist() == []


@pytest.mark.parametrize(
    "y", [[0, -1], [True, False], [0.5, 2.0], ["01", "1"], ["inf", "x"], [2**53, 2**53 + 1]]
)
def test_classes_come_back_in_their_own_type(tmp_path, y):
    frame = table(x=[0, 1], y=y)
    treeprune.grow(frame, "y", task="classification").save(tmp_path / "tree.json")
    predicted = treeprune.load(tmp_path / "tree.json").predict(frame).tolist()
    assert [(type(label), label) for label in predicted] == [(type(label), label) for label in y]


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("odd", [np.nan, np.inf])
def test_a_frame_of_floats_is_read_in_any_column_order(order, odd):
    tree = treeprune.grow(
        table(p=[0, 0, 1, 1, 1], q=[0, 1, 0, 1, 1], unused=[0] * 5, y="abcdd"), "y"
    )
    values = np.array([[9, 1, 9, 0], [9, 0, 9, 1], [9, odd, 9, odd]], order=order)
    frame = pd.DataFrame(values, columns=["first", "q", "between", "p"], copy=False)
    assert tree.predict(frame).tolist() == ["b", "c", "d"]
    assert tree.predict(frame.iloc[::-1, ::-1]).tolist() == ["d", "c", "b"]


def test_an_unused_column_does_not_stand_in_for_one_like_it():
    tree = treeprune.grow(table(x=[0, 0], X=[0, 1], y="ab"), "y")
    with pytest.raises(InputError, match="'X'"):
        tree.predict(table(x=[1.0]))


def test_regression():
    tree = treeprune.grow(table(x=[0, 0, 1], y=[1.5, 2.5, 8]), "y")
    assert tree.predict(table(x=[1, 0])).tolist() == [8, 2]
    assert tree.score(table(x=[0, 1], y=[3, 7])) == 0.75
    with pytest.raises(InputError, match="no class probabilities"):
        tree.predict_proba(table(x=[1]))


def test_validation_rows_serve_a_later_prune():
    validation = table(x=[5, 5, 9], y="001")
    tree = treeprune.grow(toy(), "y", validation=validation)
    assert treeprune.prune(tree, "rep").n_leaves == 2
    assert treeprune.prune(tree, "rep", validation=table(x=[5, 6, 9], y="101")).n_leaves == 4


def test_later_edits_to_the_frames_change_nothing():
    def frames():
        rng = np.random.default_rng(0)
        for _ in range(2):
            values = rng.random((300, 4))
            values[:, 3] += 3 * values[:, 0]
            yield pd.DataFrame(values, columns=["a", "b", "w", "y"])

    def pruned(edit):
        train, validation = frames()
        tree = treeprune.grow(train, "y", weight="w", validation=validation)
        if edit:
            train.iloc[:, :] = validation.iloc[:, :] = 0.5
        return [outline(treeprune.prune(tree, method)) for method in ("ccp", "rep")]

    assert pruned(edit=True) == pruned(edit=False)


def test_a_pickle_holds_no_rows():
    frame = random_table(0, rows=50_000)
    pickled = pickle.dumps(treeprune.grow(frame, "y", max_depth=2))
    assert len(pickled) < 40_000
    tree = pickle.loads(pickled)
    assert isinstance(tree, Tree)
    with pytest.raises(InputError, match="training"):
        treeprune.prune(tree)
    assert treeprune.prune(tree, train=frame).steps[0].method == "ccp"


def test_the_training_file_is_never_replaced(tmp_path):
    path = written(toy(), tmp_path / "rows.csv")
    tree, before = treeprune.grow(path, "y"), path.read_bytes()
    for write in (tree.save, lambda path: tree.export("sql", path)):
        with pytest.raises(InputError, match="input file"):
            write(path)
    assert path.read_bytes() == before


def test_export_takes_its_format_from_the_suffix(tmp_path):
    treeprune.grow(toy(), "y").export(path=tmp_path / "tree.sql")
    assert (tmp_path / "tree.sql").read_text().startswith("SELECT\n")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: treeprune.grow(toy(), "y", method="pep"), "method does not apply to grow"),
        (lambda tree: treeprune.grow(toy(), "y", output="t.json"), "output does not apply"),
        (lambda tree: treeprune.grow(toy(), "y", max_dept=2), "Did you mean 'max_depth'"),
        (lambda tree: treeprune.grow(toy(), "y", alpha=0.1), "only when pruning by ccp"),
        (lambda tree: treeprune.grow(toy(), "y", favor="size"), "distilled"),
        (lambda tree: treeprune.grow([[1, 2]], "y"), "a path or a data frame"),
        (lambda tree: treeprune.fit(toy(), "y", algorithm="c45"), "does not apply to fit"),
        (lambda tree: treeprune.prune(tree, max_depth=1), "does not apply to prune"),
        (lambda tree: treeprune.prune(tree, "pep", confidence=0.1), "by ebp"),
        (lambda tree: treeprune.prune("tree.json"), "load"),
        (lambda tree: tree.predict(toy(), keep="x"), "does not apply to predict"),
        (lambda tree: tree.export("sql", depth=1), "does not apply to export to sql"),
    ],
)
def test_what_does_not_apply_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(treeprune.grow(toy(), "y"))


@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": 0.5}, {"loss": "brier", "se": 0}, {"nodes": [1]}, {"max_leaves": 2},
        {"method": "small", "min_rows": 9}, {"method": "mep", "m": 50, "prior": "uniform"},
    ],
)  # fmt: skip
def test_a_method_takes_its_own_settings(settings):
    assert treeprune.prune(treeprune.grow(toy(), "y"), **settings).n_leaves < 4


def test_grow_and_prune_score_nothing(monkeypatch):
    monkeypatch.setattr(Classes, "score", None)
    tree = treeprune.grow(random_table(0), "y", algorithm="c45", test_fraction=0.25)
    assert treeprune.prune(tree, "pep").steps[0].method == "pep"


def test_fit_grows_a_distilled_tree():
    tree = treeprune.fit(random_table(0, rows=200), "y", max_leaves=3)
    assert (tree.recipe.algorithm, tree.recipe.max_leaves) == ("distilled", 3)


def test_evaluate_knows_the_rows_that_were_held_out():
    frame = random_table(0, rows=100)
    scores = treeprune.evaluate(treeprune.grow(frame, "y", test_fraction=0.2), frame).scores
    assert {part: score.rows for part, score in scores.items()} == {"train": 80, "test": 20}


def test_compare_gives_a_row_and_a_tree_for_each_method():
    result = treeprune.compare(random_table(0, rows=100), "y", methods=["pep", "ccp"], folds=3)
    assert result.method.tolist() == ["none", "pep", "ccp"]
    assert result.leaves.tolist() == [tree.n_leaves for tree in result.tree]
    assert len(result[result.recommended]) == 1


def test_advice_is_spelled_as_it_would_be_typed(cli):
    written(toy())
    with pytest.raises(InputError, match="budget needs max_leaves="):
        treeprune.grow("data.csv", "y", prune="budget")
    assert "budget needs --max-leaves" in cli.refusal("grow data.csv -t y --prune budget")


def test_a_pickle_is_the_tree_file_and_one_name(tmp_path):
    tree = treeprune.grow(toy(), "y")
    tree.save(tmp_path / "tree.json")
    texts = [text for _, text, _ in pickletools.genops(pickle.dumps(tree)) if isinstance(text, str)]
    assert texts == ["treeprune.api", "_unpickled", (tmp_path / "tree.json").read_text()]


def test_frames_hold_what_the_commands_print(cli):
    cli("grow", TITANIC, "-t Survived --max-depth 3 -o full.json")
    full = treeprune.grow(TITANIC, "Survived", max_depth=3)
    assert full.importances().to_dict("records") == cli.json("show full.json")["importances"]
    candidates = cli.json("splits full.json --node 1")["candidates"]
    assert full.candidate_splits(1).split.tolist() == [entry["split"] for entry in candidates]
    decisions = cli.json("prune full.json -m pep --explain")["steps"][0]["decisions"]
    frame = treeprune.prune(full, "pep").decisions()
    assert frame[["node", "action"]].to_numpy().tolist() == [
        [d["node"], d["action"]] for d in decisions
    ]
