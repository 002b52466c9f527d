"""New files are compared with training, and gates judge only what they can."""

import numpy as np
import pytest
from builders import table, written
from pytest import approx

import treeprune


def population(seed, rows):
    rng = np.random.default_rng(seed)
    income = rng.lognormal(10, 1, rows).round()
    frame = table(
        income=np.where(rng.random(rows) < 0.05, np.nan, income),
        age=rng.integers(18, 90, rows),
        town=[f"t{n}" for n in rng.zipf(1.5, rows) % 500],
    )
    score = np.log(income) + frame.age / 30 + (frame.town == "t1") + rng.normal(size=rows) / 2
    return frame.assign(y=np.where(score > 12.2, "yes", "no"))


@pytest.fixture
def saved(cli):
    written(population(0, 2000))
    cli("grow data.csv -t y --max-leaves 12 --costs yes:no=2 -o tree.json")
    return cli


@pytest.mark.parametrize("settings", [{"max_leaves": 10}, {}])
@pytest.mark.parametrize("trained", [200, 3000])
def test_ordinary_samples_draw_no_notice_at_any_size(caplog, settings, trained):
    tree = treeprune.grow(population(0, trained), "y", **settings)
    caplog.clear()
    sizes = [1, 2, 5, 10, 30, 100, 1000] * 20 + [50_000]
    for seed, rows in enumerate(sizes, 1):
        tree.predict(population(seed, rows))
    assert [record.message for record in caplog.records if "may be wrong" in record.message] == []


SHIFTS = {
    "income is beyond training's range": lambda f: f.assign(income=f.income * 60),
    "income is below training's median": lambda f: f.assign(income=f.income / 8),
    "income is missing in": lambda f: f.assign(income=f.income.where(f.index % 2 == 0)),
    "town is new to the tree": lambda f: f.assign(town=f.town + "x"),
    "other leaves": lambda f: f.assign(town="t1"),
}


@pytest.mark.parametrize("told", SHIFTS)
def test_a_shift_is_named_and_refused_under_strict(saved, told):
    written(SHIFTS[told](population(1, 400)), "new.csv")
    for command in ("predict", "evaluate"):
        [warning] = saved(command, "tree.json --data new.csv").stderr.splitlines()
        assert told in warning
        saved.refusal(command, "tree.json --data new.csv --strict")


def test_an_empty_column_is_refused_but_a_row_with_a_gap_is_not(saved):
    written(population(1, 50).assign(income=None), "new.csv")
    assert "'income' is empty" in saved.refusal("predict tree.json --data new.csv")
    written(population(1, 1).assign(income=None), "new.csv")
    assert saved("predict tree.json --data new.csv").stderr == ""


def test_drift_is_the_stability_index_of_the_leaves():
    tree = treeprune.grow(table(x=[0] * 50_000 + [1] * 50_000, y="a" * 50_000 + "b" * 50_000), "y")
    new = table(x=[0] * 12_000 + [1] * 3_000, y="a" * 15_000)
    expected = 0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5)
    assert treeprune.evaluate(tree, new).scores["test"].drift == approx(expected, abs=0.002)


def test_each_gate_fails_just_past_its_figure(saved):
    written(population(1, 500).query("age > 50"), "new.csv")
    score = saved.json("evaluate tree.json --data new.csv")["trees"][0]["scores"]["test"]
    for gate in ("min-recall", "min-precision", "max-cost", "max-drift"):
        value = score[gate[4:]]
        saved(f"evaluate tree.json --data new.csv --{gate} {value}")
        past = value * (1.001 if gate.startswith("min") else 0.999)
        assert gate in saved(f"evaluate tree.json --data new.csv --{gate} {past}", status=1).stderr


def test_a_gate_on_training_rows_is_refused(saved):
    assert "nothing to judge" in saved.refusal(
        "evaluate tree.json --data data.csv --min-accuracy 0.1"
    )
    written(population(0, 2000)[1:], "most.csv")
    assert "nothing to judge" in saved.refusal(
        "evaluate tree.json --data most.csv --baseline tree.json"
    )
    saved("evaluate tree.json --data data.csv --max-leaves 12")


def test_only_a_significantly_worse_tree_fails_its_baseline(saved):
    written(population(1, 1500), "new.csv")
    saved("grow data.csv -t y --max-leaves 2 -o poor.json")
    saved("grow data.csv -t y --max-leaves 11 --costs yes:no=2 -o alike.json")
    assert (
        "worse than"
        in saved("evaluate poor.json --data new.csv --baseline tree.json", status=1).stderr
    )
    saved("evaluate tree.json --data new.csv --baseline poor.json")
    saved("evaluate alike.json --data new.csv --baseline tree.json")
    saved("grow new.csv -t y -o leaked.json")
    assert "nothing to judge" in saved.refusal(
        "evaluate tree.json --data new.csv --baseline leaked.json"
    )


@pytest.mark.parametrize("target", ["y", "age"])
def test_intervals_hold_the_truth_about_19_times_in_20(target):
    def rows(seed, count):
        frame = population(seed, count)
        return frame.assign(stage=frame.age // 25) if target == "age" else frame

    tree = treeprune.grow(rows(0, 1000), target, max_leaves=6, drop="town")
    truth = treeprune.evaluate(tree, rows(1, 200_000)).scores["test"]
    samples = [treeprune.evaluate(tree, rows(seed, 400)).scores["test"] for seed in range(2, 152)]
    assert len(truth.intervals) >= 3
    for name in truth.intervals:
        covered = [
            low <= getattr(truth, name) <= high
            for low, high in (s.intervals[name] for s in samples)
        ]
        assert 0.89 <= np.mean(covered) < 0.995, name
