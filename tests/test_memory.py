"""Awkward trees take memory in proportion to what they hold, and commands load what they need."""

import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from builders import TITANIC, outline, random_table, survival_table

import treeprune
from treeprune.growing import engine
from treeprune.settings.formats import FORMATS
from treeprune.support.sparse import SparseRows


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("gaps", [0, 40])
def test_ebp_on_a_chain_holds_each_row_only_a_few_times(gaps):
    rows = 1500
    frame = pd.DataFrame({"x": [*range(rows), *[np.nan] * gaps]}).assign(y=lambda f: f.index % 2)
    tree = treeprune.grow(frame, "y", missing="fractional")
    assert tree.depth > rows / 2
    treeprune.prune(tree, "ebp", raising=False)  # so that imports do not count
    assert peak_bytes(lambda: treeprune.prune(tree, "ebp")) < 2000 * rows


@pytest.fixture(scope="module")
def thousand_classes(tmp_path_factory):
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("trees") / "tree.json"
    labels = [f"k{label}" for label in random.integers(1000, size=2500)]
    frame = pd.DataFrame(random.normal(size=(2500, 3)), columns=["a", "b", "c"]).assign(y=labels)
    treeprune.grow(frame, "y").save(path)
    frame[:40].to_csv(f"{path}.csv", index=False)
    return path


@pytest.mark.parametrize(
    "command",
    [
        "show {0}", "show {0} --json --depth 3", "export {0} --to dot", "export {0} --to sql",
        "diff {0} {0}", "predict {0} --data {0}.csv", "prune {0} --method pep -o out.json",
    ],
)  # fmt: skip
def test_a_tree_of_many_classes_is_never_held_by_node_and_class(cli, thousand_classes, command):
    tree, command = treeprune.load(thousand_classes), command.format(thousand_classes)
    cli(command)
    assert peak_bytes(lambda: cli(command)) < 8 * tree.n_nodes * tree.schema.n_classes / 2


def test_show_gives_every_class_of_every_node_as_json(cli):
    frame = random_table(0, 600, classes=300)
    tree = treeprune.grow(frame, "y")
    tree.save("tree.json")
    records = json.loads(cli("show tree.json --json").stdout)["tree"]
    assert [record["id"] for record in records] == [node.id for node in tree.walk()]
    counted = pd.crosstab(tree.apply(frame), frame.y)[list(tree.schema.target.classes)]
    assert {r["id"]: r["counts"] for r in records if not r["children"]} == counted.T.to_dict("list")


@pytest.mark.parametrize(
    "settings",
    [{"prune": "ccp,mdl"}, {"algorithm": "c45", "prune": "ebp"}, {"prune": "chi2,pep,mep,shrink"}],
)
def test_counts_that_growth_keeps_sparse_give_the_same_tree(monkeypatch, settings):
    frame = random_table(1, 400, classes=14, gaps=0.1)
    dense = treeprune.grow(frame, "y", costs={"k1": {"k2": 5}}, **settings)
    monkeypatch.setattr(engine, "_DENSE_CELLS", 50)
    assert isinstance(treeprune.grow(frame, "y").nodes.stats, SparseRows)
    assert outline(treeprune.grow(frame, "y", costs={"k1": {"k2": 5}}, **settings)) == outline(
        dense
    )


@pytest.mark.parametrize("settings", [{}, {"algorithm": "c45"}, {"positive": "k3"}])
def test_sparse_counts_give_the_same_predictions_and_scores(monkeypatch, settings):
    frame, new = (random_table(seed, 400, classes=14, gaps=0.1) for seed in (1, 2))
    dense = treeprune.grow(frame, "y", **settings)
    monkeypatch.setattr(engine, "_DENSE_CELLS", 50)
    sparse = treeprune.grow(frame, "y", **settings)
    assert isinstance(sparse.nodes.stats, SparseRows)
    assert not isinstance(dense.nodes.stats, SparseRows)
    assert np.array_equal(sparse.predict_proba(new), dense.predict_proba(new))
    assert sparse.predict_columns(new).equals(dense.predict_columns(new))
    assert treeprune.evaluate(sparse, new).scores == treeprune.evaluate(dense, new).scores


@pytest.mark.parametrize("task", ["classification", "survival"])
def test_commands_that_read_no_table_load_no_pandas(tmp_path, task):
    if task == "survival":
        tree = treeprune.grow(survival_table(0), "y", event="e", at=5)
    else:
        tree = treeprune.grow(TITANIC, "Survived", max_depth=3, drop=["Cabin", "Ticket"])
    tree.save(tmp_path / "t")
    commands = ["show t", "show t --json", "diff t t", "diff t t --json"]
    commands += [f"export t --to {name} -o out" for name in FORMATS]
    program = (
        "import sys; from treeprune.cli import app\n"
        f"for line in {commands}:\n"
        "    assert not app(line.split(), standalone_mode=False), line\n"
        "    assert 'pandas' not in sys.modules, line"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)
