"""`fit` and its distilled trees."""

import numpy as np
import pandas as pd
import pytest
from builders import SAMPLES, TITANIC, leaves, random_table, seeds, table, written
from hypothesis import given, settings
from pytest import approx

import treeprune


def noise(seed, rows, task):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 6)), columns=list("abcdef"))
    frame["g"] = rng.choice(list("pqrstu"), rows)
    return frame.assign(
        y=rng.choice(["no", "yes"], rows) if task == "classes" else rng.normal(size=rows)
    )


def risky(seed, rows):
    """The chance of "bad" is 0.05, 0.3 or 0.85, by two columns of four."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 10, (rows, 4)), columns=list("abcd"))
    chance = np.select([frame.a < 4, frame.b < 5], [0.05, 0.3], 0.85)
    return frame.assign(y=np.where(rng.random(rows) < chance, "bad", "good")), chance


def test_raw_titanic_gives_a_small_tree_and_an_honest_estimate(cli):
    after = cli.json("fit", TITANIC, "--target Survived -o tree.json")["after"]
    estimate = after["scores"]["test"]
    assert after["leaves"] <= 12
    assert (estimate["rows"], estimate["folds"]) == (891, 5)
    assert 0.78 <= estimate["accuracy"] < after["scores"]["train"]["accuracy"]


def test_the_estimate_does_not_flatter_a_tree_that_has_fitted_noise(cli):
    def rows(seed, count):
        frame = noise(seed, count, "numbers")
        signal = frame[list("abcdef")].sum(axis=1)
        return frame.assign(y=np.where(signal + 2 * frame.y > 0, "yes", "no"))

    rows(0, 300).to_csv("noisy.csv", index=False)
    scores = cli.json("fit noisy.csv -t y --favor accuracy -o tree.json")["after"]["scores"]
    truth = treeprune.load("tree.json").score(rows(1, 5000))
    assert scores["train"]["accuracy"] > truth + 0.1
    assert scores["test"]["accuracy"] == pytest.approx(truth, abs=0.08)


@pytest.mark.parametrize("task", ["classes", "numbers"])
@pytest.mark.parametrize("favor", ["size", "accuracy"])
def test_noise_leaves_the_root_or_nearly(task, favor):
    sizes = [treeprune.fit(noise(seed, 300, task), "y", favor=favor).n_leaves for seed in range(6)]
    assert sum(size == 1 for size in sizes) >= 5
    assert max(sizes) <= 6


def test_it_finds_an_interaction_that_greedy_growth_cannot_see():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 2, (600, 4)), columns=list("abcd"))
    frame["y"] = np.where(frame.c != frame.d, "odd", "even")
    tree = treeprune.fit(frame, "y")
    assert (tree.n_leaves, tree.score(frame)) == (4, 1)


def test_probabilities_are_those_of_the_source():
    train, new, chance = risky(0, 3000)[0], *risky(1, 1000)
    tree = treeprune.fit(train, "y", loss="log")
    assert tree.predict_proba(new)[:, 0] == pytest.approx(chance, abs=0.04)


@pytest.mark.parametrize(
    ("stakes", "called_bad_above"),
    [({}, 0.5), ({"costs": {"bad": {"good": 5}}}, 1 / 6), ({"class_weight": {"bad": 5}}, 1 / 6)],
)
def test_stakes_move_the_line_between_the_classes(stakes, called_bad_above):
    train, new, chance = risky(0, 2000)[0], *risky(1, 500)
    predicted = treeprune.fit(train, "y", **stakes).predict(new)
    assert np.array_equal(predicted == "bad", chance > called_bad_above)


def test_weights_decide_which_rows_are_believed():
    x = np.random.default_rng(0).random(200) * 100
    frame = table(x=x, y=np.where((x < 50) == (np.arange(200) < 100), "a", "b"))
    tree = treeprune.fit(frame.assign(w=[9] * 100 + [1] * 100), "y", weight="w")
    assert tree.predict(table(x=[10, 90])).tolist() == ["a", "b"]


def test_a_rare_class_that_can_be_found_gets_its_leaves():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 10, (3000, 4)), columns=list("abcd"))
    frame["y"] = np.where((frame.a == 9) & (frame.b == 9), "fraud", "fine")
    assert treeprune.fit(frame, "y").score(frame) == 1


@settings(max_examples=8)
@given(seeds, seeds.map(lambda seed: (0, 2, 3)[seed % 3]))
def test_nodes_hold_real_rows_and_splits_lie_among_real_values(seed, classes):
    frame = random_table(seed, rows=150, classes=classes, gaps=0.1, weights=True)
    tree = treeprune.fit(frame, "y", weight="w", favor="accuracy", min_leaf=4)
    reached = frame.groupby(tree.apply(frame))
    assert {leaf.id: leaf.weight for leaf in leaves(tree.root)} == reached.w.sum().to_dict()
    assert reached.w.sum().min() >= 4
    for node in tree.walk():
        split = node.split
        if split and split.threshold is not None and split.threshold < 1e300:
            values = frame[split.column.name].dropna().unique()
            assert np.isclose(np.add.outer(values, values) / 2, split.threshold).any()


@pytest.mark.parametrize("most", [1, 2, 5, 12])
def test_max_leaves_is_a_limit_that_a_rich_signal_fills(most):
    x = np.random.default_rng(0).random((500, 2))
    frame = table(a=x[:, 0], b=x[:, 1], y=x.sum(axis=1))
    assert treeprune.fit(frame, "y", max_leaves=most).n_leaves == most


def test_the_seed_alone_decides_the_tree(cli):
    def saved(flags):
        return cli("fit", TITANIC, "--target Survived --no-estimate -o -", flags).stdout

    assert saved("--jobs 1") == saved("--jobs 3") != saved("--seed 1")


def test_a_few_leaves_that_remove_the_last_errors_are_kept():
    rng = np.random.default_rng(0)
    frame = table(
        smell=rng.choice(list("pqrs"), 4000),
        cap=rng.choice(list("uvwxyz"), 4000),
        stem=rng.integers(0, 16, 4000),
    )
    is_toxic = frame.smell.isin(["p", "q"]) | (
        (frame.smell == "r") & (frame.cap == "z") & (frame.stem < 2)
    )
    tree = treeprune.fit(frame.assign(y=np.where(is_toxic, "toxic", "safe")), "y")
    assert tree.n_leaves == 5
    assert np.array_equal(tree.predict(frame) == "toxic", is_toxic)


def test_arbitrary_codes_are_learned_as_plain_pruning_learns_them():
    rng = np.random.default_rng(1)
    code = rng.integers(0, 24, 500)
    frame = table(code=code, other=rng.random(500), y=np.array(["a", "b"])[code % 2])
    tree = treeprune.fit(frame, "y")
    assert (tree.n_leaves, tree.score(frame)) == (24, 1)


def noisy_table(rows, seed):
    """Many weak signals, an interaction that no small tree can use, and 300 idle levels."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((8, rows))
    signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + x[4:7].sum(axis=0) / 2 + x[7]
    shops = [f"s{code}" for code in random.integers(300, size=rows)]
    return pd.DataFrame(x[:7].T, columns=list("abcdefg")).assign(shop=shops, y=signal > 0)


def test_idle_levels_win_few_splits_however_the_lessons_are_weighed():
    tree = treeprune.fit(noisy_table(3000, 0), "y", max_leaves=64)
    assert tree.importances().query("column == 'shop'").splits.sum() <= 5


def test_a_large_table_gives_no_worse_a_tree_than_a_small_part_of_it():
    frame, new = noisy_table(40_000, 0), noisy_table(30_000, 1)
    assert treeprune.fit(frame, "y").score(new) > treeprune.fit(frame[:10_000], "y").score(new)


def test_a_textbook_table_gets_its_first_split():
    assert treeprune.fit(SAMPLES / "watermelon_2.csv", "好瓜").root.split.column.name == "纹理"


def test_costs_and_a_rare_class_give_a_tree_no_dearer_than_a_stump():
    train, new = (SAMPLES / "generated" / f"{name}.csv" for name in ("defaults", "defaults_later"))
    costs = {"yes": {"no": 20}}
    trees = (
        treeprune.fit(train, "default", costs=costs),
        treeprune.grow(train, "default", costs=costs, max_depth=1),
    )
    ours, stump = (treeprune.evaluate(tree, new).scores["test"].cost for tree in trees)
    assert ours < stump


def test_a_rare_one_of_several_classes_gets_its_risk():
    rng = np.random.default_rng(0)
    frame = table(a=rng.random(2000), b=rng.random(2000))
    chance = rng.random(2000)
    frame["y"] = np.select([chance < 0.3 * (frame.a > 0.8), chance > 0.95], ["bad", "odd"], "fine")
    assert treeprune.fit(frame, "y").predict_proba(table(a=[0.2, 0.9], b=[0.5] * 2))[
        :, 0
    ] == approx([0, 0.3], abs=0.06)


def test_it_prints_its_tree_and_the_price_of_its_size(cli):
    x = np.random.default_rng(0).random((1500, 2))
    written(table(a=x[:, 0], b=x[:, 1], y=x.sum(axis=1)))
    command = "fit data.csv -t y --max-leaves 8 --test-fraction 0.3"
    result = cli.json(command)
    sizes = {size["leaves"]: size["score"]["r2"] for size in result["sizes"]}
    assert list(sizes) == [2, 4, 8, 16, 32]
    assert [*sizes.values(), result["teacher"]["r2"]] == sorted(
        [*sizes.values(), result["teacher"]["r2"]]
    )
    assert sizes[8] == result["after"]["scores"]["test"]["r2"]
    printed = cli(command).stdout
    assert printed.index("all rows") < printed.index("◀ this tree") < printed.index("teacher")
