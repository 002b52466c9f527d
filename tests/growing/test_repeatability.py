"""The tree depends on the data and the settings, and on nothing else."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from builders import TITANIC, grown, outline, random_table, seeds, table, written
from hypothesis import given
from hypothesis import strategies as st

from treeprune.support import threads

ALGORITHMS = ["cart", "id3", "c45", "oblivious"]
GROWTH = [*((algorithm, 3) for algorithm in ALGORITHMS), ("cart", 2), ("cart", 0)]


@pytest.mark.parametrize(("algorithm", "classes"), GROWTH)
@given(seed=seeds, missing=st.sampled_from(["direction", "fractional", "impute"]))
def test_the_order_of_rows_and_columns_does_not_matter(algorithm, classes, seed, missing):
    frame = random_table(seed, 40, classes, gaps=0.15, weights=True)
    shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    one, other = (grown(f, algorithm=algorithm, missing=missing) for f in (frame, shuffled))
    assert outline(one) == outline(other)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("features", [["p", "q"], ["q", "p"]])
def test_equal_splits_go_to_the_column_named_first(algorithm, features):
    frame = table(p="uuuvvv", q="rrrsss", y="aaabbb")
    tree = grown(frame, algorithm=algorithm, features=features)
    assert tree.root.split.column.name == features[0]


@pytest.mark.parametrize("classes", [["a", "b"], ["b", "a"]])
def test_equal_votes_go_to_the_class_named_first(classes):
    assert grown(table(x=[1, 1], y="ab"), classes=classes).root.prediction == classes[0]


@pytest.mark.parametrize(("algorithm", "classes"), [*GROWTH, ("distilled", 2), ("distilled", 0)])
def test_the_number_of_threads_does_not_matter(cli, monkeypatch, algorithm, classes):
    monkeypatch.setattr(threads, "_LEAST_CELLS", 50)  # or so small a table would get one thread
    written(random_table(3, 300, classes, gaps=0.1, weights=True))
    command = f"grow data.csv -t y --weight w --algorithm {algorithm} --prune ccp --folds 2 -o -"
    assert cli(command, "--jobs 1").stdout_bytes == cli(command, "--jobs 3").stdout_bytes


def test_the_hash_seed_does_not_matter():
    def run(hash_seed):
        command = [sys.executable, "-m", "treeprune", "grow", TITANIC, "-t", "Survived", "-o", "-"]
        command += ["--prune", "ccp,rep", "--test-fraction", "0.2", "--class-weight", "0=1,1=2"]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    assert run("1") == run("2")


def test_a_setting_gives_the_same_bytes_from_a_flag_or_a_config(cli):
    written(random_table(3))
    Path("run.yaml").write_text(
        "data: data.csv\ntarget: y\nmin_gain: 0\nprune: budget\nmax_leaves: 3\n"
    )
    by_flags = cli("grow data.csv -t y --prune budget --max-leaves 3 -o -")
    assert cli("grow -c run.yaml -o -").stdout_bytes == by_flags.stdout_bytes


@pytest.mark.parametrize("values", [[0.1, 0.2, 0.3], [0.7] * 7, [1, 2, 2, 2, 2, 2, 3]])
def test_rounding_never_tells_a_filled_gap_from_the_value_that_it_equals(values):
    middle = values[len(values) // 2]
    frame = table(x=[*values, None], y="a" * len(values) + "b")
    assert grown(frame, missing="impute").schema.columns[0].fill == middle


@pytest.mark.parametrize("middling", [range(10**9), range(0)], ids=["a thread each", "in turn"])
def test_folds_choose_the_same_tree_however_they_are_grown(middling, monkeypatch):
    frame = random_table(0, rows=400, gaps=0.1)
    together = outline(grown(frame, prune="ccp"))
    monkeypatch.setattr("treeprune.growing.greedy._MIDDLING", middling)
    assert outline(grown(frame, prune="ccp", jobs=3)) == together
