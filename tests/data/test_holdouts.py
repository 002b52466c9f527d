"""Hold-outs are disjoint and recorded, and training rows never pass for held-out ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import grown, outline, random_table, seeds, table, written
from hypothesis import given
from hypothesis import strategies as st

from treeprune.data.hashing import random_keys
from treeprune.data.parts import Holdout
from treeprune.data.resampling import Resampler
from treeprune.settings.config import make_settings
from treeprune.workflows.training import read_training

FRAME = random_table(5, 100, classes=3, gaps=0.1)


def dataset(frame):
    return read_training(make_settings(data=frame, target="y")).data


def rows_scored(summary):
    return {part: score["rows"] for part, score in summary["scores"].items()}


def evaluated(cli, name):
    return rows_scored(cli.json("evaluate tree.json --data", name)["trees"][0])


@given(seeds, st.integers(0, 40), st.integers(0, 40))
def test_parts_are_disjoint_complete_and_stratified(seed, validation, test):
    data = dataset(FRAME)
    parts = Resampler(data).parts(Holdout(validation, test, seed))
    assert sorted(np.concatenate(list(parts.values()))) == list(range(100))
    assert (len(parts.get("validation", ())), len(parts.get("test", ()))) == (validation, test)
    for rows in parts.values():
        assert np.all(abs(np.bincount(data.labels[rows], minlength=3) - len(rows) / 3) < 2)


@given(seeds, st.integers(2, 150))
def test_folds_hold_out_every_row_once_and_are_stratified(seed, count):
    data = dataset(FRAME)
    splits = Resampler(data).folds(count, seed)
    assert len(splits) == min(count, 100)
    assert sorted(np.concatenate([held for _, held in splits])) == list(range(100))
    assert all(sorted([*train, *held]) == list(range(100)) for train, held in splits)
    by_class = [np.bincount(data.labels[held], minlength=3) for _, held in splits]
    assert np.ptp(by_class, axis=0).max() <= 1


def test_the_seed_settles_the_test_rows_whatever_the_validation_rows():
    def test_rows(validation, seed):
        return Resampler(dataset(FRAME)).parts(Holdout(validation, 20, seed))["test"].tolist()

    assert test_rows(0, seed=1) == test_rows(30, seed=1) != test_rows(0, seed=2)


def test_the_random_keys_that_saved_trees_depend_on_are_splitmix64():
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert random_keys(3, seed=0).tolist() == published


def test_nothing_is_learned_from_held_out_rows():
    settings = {"missing": "impute", "class_weight": "balanced", "two_valued": "a=best,b=half-max"}
    frame = random_table(5, 300, gaps=0.1, levels=40)
    tree = grown(frame, test_fraction=0.3, validation_fraction=0.2, **settings)
    alone = grown(
        frame.iloc[Resampler(dataset(frame)).parts(tree.training.holdout)["train"]], **settings
    )
    assert tree.schema == alone.schema
    assert outline(tree) == outline(alone)


@pytest.fixture
def split_tree(cli):
    written(FRAME)
    return cli.json(
        "grow data.csv -t y --validation-fraction 0.25 --test-fraction 0.1 -o tree.json"
    )


@pytest.fixture
def whole_tree(cli):
    written(FRAME)
    cli("grow data.csv -t y -o tree.json")


def test_prune_and_evaluate_find_the_recorded_parts(cli, split_tree):
    result = cli.json("prune tree.json -m rep")
    assert result["before"] == split_tree["after"]
    parts = {"train": 65, "validation": 25, "test": 10}
    assert rows_scored(result["after"]) == evaluated(cli, "data.csv") == parts


def test_pruning_in_the_same_run_equals_pruning_later(cli):
    written(FRAME)
    at_once = cli("grow data.csv -t y --prune rep -o -").stdout
    cli("grow data.csv -t y --validation-fraction 0.25 -o tree.json")
    assert cli("prune tree.json -m rep -o -").stdout == at_once


def test_a_tree_moved_with_its_data_still_finds_it(cli, split_tree):
    Path("moved").mkdir()
    for name in ("data.csv", "tree.json"):
        Path(name).rename(f"moved/{name}")
    assert cli.json("prune moved/tree.json -m rep")["before"] == split_tree["after"]


def test_a_training_file_that_moved_is_asked_for(cli, split_tree):
    Path("data.csv").rename("elsewhere.csv")
    assert "--train" in cli.refusal("prune tree.json -m rep")
    assert rows_scored(cli.json("prune tree.json -m pep")["after"]) == {"train": 65}
    assert cli.json("prune tree.json -m rep --train elsewhere.csv")["before"] == split_tree["after"]


@pytest.mark.parametrize("changed", [FRAME[::-1], FRAME[1:], FRAME.assign(a=FRAME.a + 1)])
def test_a_training_file_that_changed_gives_no_hold_outs(cli, split_tree, changed):
    written(changed)
    assert "differs" in cli.refusal("prune tree.json -m rep")


DISGUISES = {
    "a copy": FRAME,
    "reversed rows": FRAME[::-1],
    "reversed columns": FRAME[FRAME.columns[::-1]],
    "one more column": FRAME.assign(note="x"),
    "one value edited": FRAME.assign(a=[99, *FRAME.a[1:]]),
}


@pytest.mark.parametrize("frame", DISGUISES.values(), ids=DISGUISES)
def test_training_rows_are_known_in_disguise(cli, whole_tree, frame):
    written(frame, "other.csv")
    assert evaluated(cli, "other.csv") == {"train": 100}
    assert "training rows" in cli.refusal("prune tree.json -m rep --validation other.csv")
    assert "test" not in cli.json("prune tree.json -m pep --test other.csv")["after"]["scores"]


def test_the_training_file_is_known_by_its_path_however_it_changed(cli, whole_tree):
    written(FRAME[10:])
    assert evaluated(cli, "data.csv") == {"train": 90}
    assert "training rows" in cli.refusal("prune tree.json -m rep --validation data.csv")
    assert "test" not in cli.json("prune tree.json -m pep --test data.csv")["after"]["scores"]


def test_shuffled_rows_are_not_taken_for_the_held_out_ones(cli, split_tree):
    written(FRAME[::-1], "other.csv")
    assert evaluated(cli, "other.csv") == {"train": 100}


def test_rows_appended_since_are_new(cli, whole_tree):
    written(pd.concat([FRAME, random_table(6, 30, classes=3)]))
    assert evaluated(cli, "data.csv") == {"train": 100, "test": 30}


def test_a_resample_of_the_training_rows_is_no_test(cli, whole_tree):
    written(FRAME.sample(100, replace=True, random_state=0), "other.csv")
    assert evaluated(cli, "other.csv") == {"train": 100}


def test_a_table_with_the_same_counts_in_each_column_is_new(cli):
    written(table(p="uuvvuv", q="rrsssr", y="aaaabb"))
    written(table(p="uvuvvu", q="rssrsr", y="aaaabb"), "other.csv")
    cli("grow data.csv -t y -o tree.json")
    assert evaluated(cli, "other.csv") == {"test": 6}


@pytest.mark.parametrize("command", ["grow data.csv -t y --prune rep", "compare data.csv -t y"])
def test_the_data_cannot_be_its_own_validation_file(cli, command):
    written(FRAME)
    assert "training rows" in cli.refusal(command, "--validation data.csv")


def test_validation_rows_give_no_test_score(cli, whole_tree):
    written(random_table(6, 30, classes=3), "held.csv")
    result = cli.json("prune tree.json -m rep --validation held.csv --test held.csv")
    assert rows_scored(result["after"]) == {"train": 100, "validation": 30}


def test_a_score_on_training_rows_comes_with_a_warning(cli, whole_tree):
    assert "flatter" in cli("evaluate tree.json --data data.csv").stderr
