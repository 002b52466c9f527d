"""Groups, times and copies: no score comes from rows that the tree has in effect seen."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import grown, seeds, table, written
from hypothesis import given
from pytest import approx

import treeprune
from treeprune.data.parts import Holdout
from treeprune.data.resampling import Resampler
from treeprune.settings.config import make_settings
from treeprune.workflows.training import read_training


def noise(seed, rows=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((rows, 4)).round(3), columns=list("abcd"))
    return frame.assign(y=rng.choice(["no", "yes"], rows))


def visits(seed, patients=60):
    """Labels are random by patient, whose height and weight give them away."""
    rng = np.random.default_rng(seed)
    people = noise(seed, patients).assign(patient_id=[f"P{n}" for n in range(patients)])
    frame = people.loc[people.index.repeat(rng.integers(3, 9, patients))].reset_index(drop=True)
    return frame.assign(d=rng.random(len(frame)))


def sales(days=200):
    rng = np.random.default_rng(0)
    dates = pd.date_range("2022-01-01", periods=days).strftime("%Y-%m-%d")
    return table(date=dates, promo=rng.random(days), y=np.arange(days) + rng.normal(size=days))


def resampler(frame, **settings):
    return Resampler(read_training(make_settings(data=frame, target="y", **settings)).data)


def held_out(result):
    return result["after"]["scores"]["test"]


@given(seeds)
def test_a_group_and_the_copies_of_its_rows_stay_on_one_side(seed):
    frame = visits(seed)
    frame = pd.concat([frame, frame[:3].assign(patient_id="P1")], ignore_index=True)
    family = frame.patient_id.replace("P1", "P0")
    drawn = resampler(frame)
    parts = drawn.parts(Holdout(60, 80, seed))
    bag = drawn.bag(0.5, np.random.default_rng(seed))
    for sides in [
        *drawn.folds(5, seed),
        parts.values(),
        (np.flatnonzero(bag), np.flatnonzero(~bag)),
    ]:
        assert sorted(np.concatenate(list(sides))) == list(range(len(frame)))
        assert sum(family[rows].nunique() for rows in sides) == family.nunique()
    assert len(parts["test"]) == approx(80, abs=16)


@given(seeds)
def test_held_out_rows_are_later_than_all_that_were_learned_from(seed):
    frame = noise(seed).assign(t=np.random.default_rng(seed).integers(0, 40, 300))
    drawn = resampler(frame, time="t", drop="t")
    train, validation, test = drawn.parts(Holdout(50, 50, seed)).values()
    folds = drawn.folds(5, seed)
    assert len(folds) == 5
    for earlier, later in [*folds, (train, validation), (validation, test)]:
        assert frame.t[earlier].max() < frame.t[later].min()


def test_groups_and_time_hold_together():
    frame = visits(0).assign(t=lambda f: f.index + np.random.default_rng(0).integers(0, 30, len(f)))
    for earlier, later in resampler(frame, time="t").folds(3, 0):
        assert frame.t[earlier].max() < frame.t[later].min()
        assert set(frame.patient_id[earlier]).isdisjoint(frame.patient_id[later])


@pytest.mark.parametrize("flags", ["", "--drop patient_id"])
def test_repeated_patients_are_found_unasked(cli, flags):
    written(visits(0))
    assert held_out(cli.json("fit data.csv -t y -o tree.json", flags))["accuracy"] < 0.65
    tree = treeprune.load("tree.json")
    assert tree.schema.target.group == "patient_id"
    assert "patient_id" not in [column.name for column in tree.schema.columns]


def test_none_turns_the_defaults_off(cli):
    written(visits(0))
    assert (
        held_out(cli.json("grow data.csv -t y --test-fraction 0.3 --group none"))["accuracy"] > 0.85
    )
    written(sales())
    assert held_out(cli.json("grow data.csv -t y --test-fraction 0.3 --time none"))["r2"] > 0.9


@pytest.mark.parametrize("name", ["store_id", "subject"])
def test_a_category_is_no_group(name):
    frame = noise(0).assign(**{name: ["art", "law", "maths", "music", "physics", "poetry"] * 50})
    assert grown(frame).schema.target.group is None


def test_a_saved_tree_finds_its_grouped_parts_again(cli):
    written(visits(1))
    first = cli.json("grow data.csv -t y --test-fraction 0.3 --prune ccp -o whole.json")
    cli("grow data.csv -t y --test-fraction 0.3 -o tree.json")
    assert cli.json("prune tree.json")["after"] == first["after"]
    written(visits(1).drop(columns="patient_id"), "bare.csv")
    scores = cli.json("evaluate tree.json --data bare.csv")["trees"][0]["scores"]
    assert scores["test"]["accuracy"] == first["before"]["scores"]["test"]["accuracy"]
    written(visits(1).assign(d=0.5).sample(frac=0.5, random_state=0), "again.csv")
    assert "patient_id that training had" in cli("evaluate tree.json --data again.csv").stderr


def test_a_trend_is_estimated_on_later_rows(cli):
    written(sales(300)[:200])
    written(sales(300)[200:], "later.csv")
    assert held_out(cli.json("fit data.csv -t y -o tree.json"))["r2"] < 0
    assert treeprune.load("tree.json").root.split.column.name == "date"
    assert "date is beyond training's range" in cli("predict tree.json --data later.csv").stderr


def test_copies_do_not_flatter_noise(cli):
    written(pd.concat([noise(0)] * 2))
    result = cli.json("compare data.csv -t y --methods ccp,fit --folds 3")
    assert max(entry["scores"]["test"]["accuracy"] for entry in result["methods"]) < 0.58
    assert result["methods"][-1]["leaves"] <= 3


@pytest.mark.parametrize("kind", ["few categories", "related columns", "mostly zeros"])
def test_rows_that_are_equal_by_chance_change_nothing(kind):
    def rows(seed, count):
        rng = np.random.default_rng(seed)
        values = {
            "few categories": rng.integers(0, 4, (count, 4)),
            "related columns": rng.integers(0, 5, (count, 1)) + (rng.random((count, 14)) < 0.15),
            "mostly zeros": rng.random((count, 5)) * (rng.random((count, 1)) < 0.6),
        }[kind]
        return pd.DataFrame(values).add_prefix("x").assign(y=rng.choice(["no", "yes"], count))

    for seed in range(5):
        assert resampler(rows(seed, 600)).blocks is None
        scores = treeprune.evaluate(grown(rows(seed, 600)), rows(seed + 9, 300)).scores
        assert {part: score.rows for part, score in scores.items()} == {"test": 300}


def parts_of(cli, frame):
    written(frame, "other.csv")
    scores = cli.json("evaluate tree.json --data other.csv")["trees"][0]["scores"]
    return {part: score["rows"] for part, score in scores.items()}


def test_training_rows_are_known_in_any_file(cli):
    written(noise(0))
    cli("grow data.csv -t y --max-depth 1 -o tree.json")
    mixed = pd.concat([noise(1, 100), noise(0)[40:47]])
    unused = sorted(set("abcd") - {treeprune.load("tree.json").root.split.column.name})[0]
    assert parts_of(cli, mixed.drop(columns=unused)) == {"train": 7, "test": 100}
    Path("data.csv").unlink()
    assert parts_of(cli, mixed) == {"train": 7, "test": 100}
    assert parts_of(cli, noise(0)[1:]) == {"train": 299}
    assert parts_of(cli, pd.concat([noise(0), noise(0)[:5], noise(1, 9)])) == {
        "train": 305,
        "test": 9,
    }


@pytest.mark.parametrize("flag", ["--test", "--validation"])
def test_copies_in_a_held_out_file_are_not_scored(cli, flag):
    written(noise(0))
    written(pd.concat([noise(1, 100), noise(0)[:50]]), "held.csv")
    scores = cli.json("grow data.csv -t y", flag, "held.csv")["after"]["scores"]
    assert scores[flag[2:]]["rows"] == 100


def test_a_large_table_keeps_a_small_file_and_still_knows_its_rows(cli):
    frame = noise(0, 100_000)
    written(frame)
    cli("grow data.csv -t y --max-depth 1 -o tree.json")
    assert Path("tree.json").stat().st_size < 40_000
    mixed = pd.concat([noise(1, 300), frame[:200]])
    assert parts_of(cli, mixed) == {"train": 200, "test": 300}
    Path("data.csv").unlink()
    assert parts_of(cli, mixed)["test"] < 50
    assert parts_of(cli, noise(1, 300)) == {"test": 300}


def test_a_new_file_at_the_training_path_is_new_rows(cli):
    written(noise(0))
    cli("grow data.csv -t y -o tree.json")
    written(noise(1))
    assert list(cli.json("evaluate tree.json --data data.csv")["trees"][0]["scores"]) == ["test"]
