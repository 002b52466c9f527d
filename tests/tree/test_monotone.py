"""Monotone columns and ordered categories."""

import pickle

import numpy as np
import pandas as pd
import pytest
from builders import grown, seeds, table, written
from hypothesis import given, settings
from hypothesis import strategies as st

import treeprune
from treeprune.errors import InputError
from treeprune.settings.methods import methods_for
from treeprune.tree import monotone

SIZES = ["S", "M", "L", "XL"]
WAYS = {"up": "up", "down": "down", "size": "up"}


def rows(seed, count, task="numbers"):
    """The truth goes against the constraints in places, and there are gaps."""
    rng = np.random.default_rng(seed)
    frame = table(
        up=rng.random(count).round(2), down=rng.random(count).round(2), free=rng.random(count),
        size=rng.choice(SIZES, count), kind=rng.choice(list("pqr"), count),
    )  # fmt: skip
    signal = np.sin(7 * frame.up) + frame.up - frame.down * np.where(frame.kind == "p", -1, 3)
    signal += 2 * frame.free + (frame["size"] == "M") + rng.normal(size=count) / 2
    targets = {
        "numbers": {"y": signal},
        "classes": {"y": np.where(signal > signal.median(), "yes", "no")},
        "count": {"y": rng.poisson(np.exp(signal / 2))},
        "survival": {"y": rng.exponential(np.exp(-signal)), "event": rng.random(count) < 0.8},
    }
    return frame.mask(rng.random(frame.shape) < 0.05).assign(**targets[task])


TASKS = {
    "numbers": {},
    "classes": {"positive": "no"},
    "count": {"task": "count"},
    "survival": {"event": "event"},
}


def constrained(seed, task, **given):
    return grown(
        rows(seed, 250, task), monotone=WAYS, ordered={"size": SIZES}, **TASKS[task], **given
    )


def assert_monotone(tree, seed):
    base = rows(seed + 1, 60).drop(columns="y")
    for name, steps in {
        "up": np.linspace(0, 1, 15),
        "down": np.linspace(1, 0, 15),
        "size": SIZES,
    }.items():
        moved = pd.concat([base.assign(**{name: step}) for step in steps])
        said = tree.predict_proba(moved)[:, 0] if tree.schema.n_classes else tree.predict(moved)
        assert np.diff(said.reshape(len(steps), -1), axis=0).min() >= -1e-12


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=8)
@given(seeds, st.sampled_from(["direction", "fractional", "impute"]), st.data())
def test_no_row_moves_the_wrong_way_after_any_method(task, seed, missing, data):
    tree = constrained(seed, task, missing=missing, validation_fraction=0.2)
    assert_monotone(tree, seed)
    method = data.draw(st.sampled_from(methods_for(tree.task)))
    needs = {"budget": {"max_leaves": 9}, "manual": {"nodes": [1]}}.get(method, {})
    pruned = treeprune.prune(tree, method, folds=2, **needs)
    assert_monotone(pickle.loads(pickle.dumps(pruned)), seed)


@pytest.mark.parametrize("task", TASKS)
def test_fit_an_edit_and_a_refit_keep_the_order(task):
    tree = constrained(0, task, algorithm="distilled", favor="accuracy")
    assert tree.n_leaves > 4
    assert_monotone(tree, 0)
    assert_monotone(treeprune.edit(tree, split="free <= 0.5", regrow=True), 0)
    reversed_rows = rows(5, 250, task).assign(
        up=lambda frame: 1 - frame.up, down=lambda frame: 1 - frame.down
    )
    assert_monotone(treeprune.refit(tree, reversed_rows), 0)


def test_a_tree_too_large_to_pair_its_leaves_is_in_order_too(monkeypatch):
    monkeypatch.setattr(monotone, "_MOST_PAIRED", 5)
    assert_monotone(constrained(0, "numbers"), 0)


def test_the_check_fails_without_the_constraint():
    with pytest.raises(AssertionError):
        assert_monotone(grown(rows(0, 250)), 0)


@pytest.mark.parametrize("given", [{}, {"prune": "ccp"}, {"algorithm": "distilled"}])
def test_a_true_constraint_costs_nothing(given):
    def sample(seed, count):
        rng = np.random.default_rng(seed)
        a, b, c = rng.random((3, count))
        return table(a=a, b=b, c=c, y=2 * a - b + np.sin(6 * c) + rng.normal(size=count) / 2)

    new, gains = sample(99, 3000), []
    for seed in range(4):
        free, held = (
            grown(sample(seed, 500), monotone=ways, **given)
            for ways in (None, {"a": "up", "b": "down"})
        )
        gains.append(held.score(new) - free.score(new))
    assert np.mean(gains) > -0.003


@pytest.mark.parametrize(
    ("flag", "order"),
    [("x", ["g1", "g2", "g10"]), ("x", ["low", "Medium", "high"]), ("'x=q<a<m'", ["q", "a", "m"])],
)
def test_ordered_levels_are_cut_only_between_neighbours(cli, flag, order):
    written(table(x=order * 4, y="aba" * 4))
    cli("grow data.csv -t y -o tree.json --ordered", flag)
    tree = treeprune.load("tree.json")
    assert (list(tree.schema.columns[0].levels), tree.n_leaves) == (order, 3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--monotone kind=up", "--ordered kind"),
        ("--monotone upp=up", "Did you mean 'up'"),
        ("--monotone up=sideways", "down or up"),
        ("--monotone up=up --algorithm c45", "cannot keep"),
        ("--ordered 'size=S<M'", "lacks L, XL"),
    ],
)
def test_bad_constraints_are_refused(cli, flags, message):
    written(rows(0, 50, "classes"))
    assert message in cli.refusal("grow data.csv -t y", flags)


def test_an_edit_against_a_constraint_is_refused():
    tree = grown(table(x=[1, 2, 3] * 5, y=[1.5, 9.5, 4.5] * 5), monotone={"x": "up"}, max_depth=1)
    with pytest.raises(InputError, match="monotone"):
        treeprune.edit(tree, split="x <= 2.5")
