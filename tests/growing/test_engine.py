"""Every node of a grown tree holds the split that trying them all would find."""

import naive
import numpy as np
import pytest
from builders import grown, outline, random_table, seeds, table
from hypothesis import given
from hypothesis import strategies as st

import treeprune
from treeprune.growing.algorithms import grow, grow_subsets, recipe_for
from treeprune.settings.config import make_settings
from treeprune.workflows.training import read_training

MISSING = ["direction", "fractional", "impute"]
CRITERIA = [("gini", 2), ("gini", 4), ("entropy", 2), ("entropy", 3), ("sse", 0)]


@st.composite
def tables(draw, classes, rows=30):
    gaps, weights = draw(st.sampled_from([0.2, 0.0])), draw(st.booleans())
    return random_table(draw(seeds), rows, classes, gaps, weights)


def filled(frame):
    rows = naive.rows_of(frame)
    means = {name: round(naive.mean(naive.known(rows, name), name), 12) for name in "ab"}
    tallies = {name: naive.tally(naive.known(rows, name), name) for name in "cd"}
    return frame.fillna(means | {name: max(sorted(t), key=t.get) for name, t in tallies.items()})


def check_splits(tree, frame, stakes=None, columns_at=None):
    """`stakes` weighs the classes in the search; `columns_at` limits the columns by depth."""
    recipe = tree.recipe
    multiway, shares = recipe.algorithm != "cart", recipe.missing == "fractional"
    names = [column.name for column in tree.schema.columns]

    def gain(branches):
        weighed = (
            [[(r, w * stakes[r["y"]]) for r, w in b] for b in branches] if stakes else branches
        )
        return naive.gain(weighed, recipe.criterion)

    for node, rows in naive.reaching(tree.root, naive.rows_of(frame)).items():
        check_statistics(node, rows)
        gains = {
            name: max(map(gain, allowed))
            for name in (columns_at(node.depth) if columns_at else names)
            if (
                allowed := [
                    branches
                    for branches in naive.partitions(rows, name, multiway, shares)
                    if min(map(naive.weight, branches)) >= recipe.min_leaf - 1e-9
                ]
            )
        }
        best = max(gains.values(), default=-1)
        splittable = len(naive.tally(rows)) > 1 and naive.weight(rows) > 2 - 1e-9
        assert node.is_leaf != (splittable and best > (1e-9 if multiway else -0.5))
        if split := node.split:
            column = split.column.name
            searched = naive.known(rows, column) if shares else rows
            assert gain(naive.divide(split, len(node.children), searched)) == pytest.approx(
                best, abs=1e-9
            )
            assert column == next(name for name in gains if gains[name] > best - 1e-9)
            if split.threshold is not None and split.threshold < 1e300:
                assert pytest.approx(split.threshold) in naive.midpoints(rows, column)


def check_statistics(node, rows):
    assert node.weight == pytest.approx(naive.weight(rows))
    if node.tree.schema.n_classes:
        assert {name: n for name, n in node.counts.items() if n} == pytest.approx(naive.tally(rows))
    else:
        expected = naive.mean(rows), naive.impurity(rows, "sse")
        assert (node.prediction, node.sse) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("missing", MISSING)
@pytest.mark.parametrize(("criterion", "classes"), CRITERIA)
@given(data=st.data())
def test_cart(criterion, classes, missing, data):
    frame = data.draw(tables(classes, rows=16))
    tree = grown(frame, criterion=criterion, missing=missing)
    check_splits(tree, filled(frame) if missing == "impute" else frame)


@pytest.mark.parametrize("missing", MISSING)
@given(tables(classes=3), st.sampled_from(["entropy", "gini"]))
def test_id3(missing, frame, criterion):
    tree = grown(frame, algorithm="id3", criterion=criterion, missing=missing)
    check_splits(tree, filled(frame) if missing == "impute" else frame)


@given(st.data(), st.sampled_from(CRITERIA), st.sampled_from(MISSING[:2]), st.integers(2, 6))
def test_cart_with_a_least_leaf(data, task, missing, min_leaf):
    # Numbers alone: cart tries only the prefixes of ordered categories, allowed or not.
    frame = data.draw(tables(task[1])).drop(columns=["c", "d"])
    check_splits(grown(frame, criterion=task[0], missing=missing, min_leaf=min_leaf), frame)


@given(tables(classes=2), st.integers(2, 5))
def test_id3_with_a_least_leaf(frame, min_leaf):
    check_splits(grown(frame, algorithm="id3", min_leaf=min_leaf), frame)


@given(tables(classes=3), st.sampled_from(["cart", "id3"]), st.sampled_from(MISSING[:2]))
def test_costs_weigh_each_class_by_what_missing_it_costs(frame, algorithm, missing):
    tree = grown(frame, algorithm=algorithm, missing=missing, costs="k0:k1=7,k2:k0=2")
    check_splits(tree, frame, stakes={"k0": 7 + 1, "k1": 1 + 1, "k2": 2 + 1})


@given(tables(classes=2))
def test_oblivious_takes_the_columns_in_the_order_of_their_gains_at_the_root(frame):
    rows = naive.rows_of(frame)

    def root_gain(name):
        options = naive.partitions(rows, name, multiway=True, share_gaps=True)
        return round(max(naive.gain(option, "entropy") for option in options), 9)

    ranked = sorted("abcd", key=root_gain, reverse=True)
    tree = grown(frame, algorithm="oblivious")
    check_splits(tree, frame, columns_at=lambda depth: ranked[depth : depth + 1])


@given(tables(classes=3, rows=70))
def test_c45(frame):
    tree = grown(frame, algorithm="c45")
    for node, rows in naive.reaching(tree.root, naive.rows_of(frame)).items():
        check_statistics(node, rows)
        if split := node.split:
            assert split.column.name == naive.c45_column(rows, "abcd", n_classes=3)
            assert split.threshold is None or split.threshold in set(frame[split.column.name])


@given(seeds)
def test_many_levels_of_many_classes_are_ordered_once_for_each_class(seed):
    frame = random_table(seed, rows=120, classes=3, levels=14)[["c", "y"]]
    rows = naive.rows_of(frame)
    root = grown(frame, max_depth=1).root
    found = naive.gain(naive.divide(root.split, 2, rows), "gini")
    for label in ("k0", "k1", "k2"):
        share = frame.y.eq(label).groupby(frame.c).mean()
        ordered = naive.rows_of(frame.assign(c=frame.c.map(share)))
        options = naive.partitions(ordered, "c", multiway=False, share_gaps=False)
        assert found >= max(naive.gain(option, "gini") for option in options) - 1e-9


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c45", "oblivious"])
@given(frame=tables(classes=2, rows=60), missing=st.sampled_from(MISSING[:2]))
def test_trees_grown_side_by_side_equal_those_grown_alone(algorithm, frame, missing):
    weight = "w" if "w" in frame else None
    settings = make_settings(
        data=frame, target="y", weight=weight, algorithm=algorithm, missing=missing
    )
    data = read_training(settings).data
    recipe = recipe_for(settings.growth, data.schema.task)
    subsets = [np.flatnonzero(np.arange(60) % 3 != fold) for fold in range(3)]
    for rows, tree in zip(subsets, grow_subsets(data, recipe, subsets), strict=True):
        assert outline(tree) == outline(grow(data.take(rows), recipe))


@given(tables(classes=2), st.integers(0, 4))
def test_a_depth_limit_cuts_the_full_tree(frame, depth):
    full = grown(frame)
    expected = full.collapse(full.nodes.depth == depth, "manual")
    assert outline(grown(frame, max_depth=depth)) == outline(expected)


@given(tables(classes=0), st.integers(3, 20))
def test_a_least_split_cuts_the_full_tree(frame, least):
    full = grown(frame)
    expected = full.collapse(full.nodes.weight < least, "manual")
    assert outline(grown(frame, min_split=least)) == outline(expected)


@given(st.data(), st.sampled_from(CRITERIA))
def test_a_least_gain_cuts_the_full_tree(data, task):
    criterion, frame = task[0], data.draw(tables(task[1]))
    full = grown(frame, criterion=criterion)
    rows = naive.reaching(full.root, naive.rows_of(frame))
    weak = np.zeros(full.n_nodes, bool)
    for node in rows:
        gain = naive.gain([rows[child] for child in node.children], criterion)
        weak[node.index] = gain < 0.1234 * node.weight
    expected = full.collapse(weak, "manual")
    assert outline(grown(frame, criterion=criterion, min_gain=0.1234)) == outline(expected)


@pytest.mark.parametrize("settings", [{"prune": "ccp"}, {"algorithm": "distilled"}])
@pytest.mark.parametrize("telling", ["kind", "x"])
def test_many_levels_are_used_among_many_classes_only_if_they_tell(settings, telling):
    def rows(seed):
        random = np.random.default_rng(seed)
        codes = dict(zip(["kind", "x"], random.integers(150, size=(2, 4000)), strict=True))
        told = codes["kind"] % 50 if telling == "kind" else codes["x"] // 3
        y = np.where(random.random(4000) < 0.4, random.integers(50, size=4000), told)
        return table(kind=map("t{}".format, codes["kind"]), x=codes["x"], y=map("k{}".format, y))

    tree = grown(rows(0), **settings)
    # A tree that knew the rule would be right on 0.6 + 0.4 / 50 of new rows.
    assert tree.score(rows(1)) > 0.57


def rare_events(seed, rows, telling):
    """One row in twenty is an event. The 300 shops matter only if they are `telling`."""
    random = np.random.default_rng(seed)
    (a, b, noise), shops = random.standard_normal((3, rows)), random.integers(300, size=rows)
    risk = a + b / 2 + noise + telling * (shops % 2 - 0.75) * 2
    names = map("s{}".format, shops)
    return table(a=a, b=b, shop=names, size=random.lognormal(6, 0.7, rows), y=risk > 2.5)


@pytest.mark.parametrize("telling", [False, True])
@pytest.mark.parametrize(
    "uneven", [{"weight": "size"}, {"class_weight": "balanced"}, {"costs": {"True": {"False": 15}}}]
)
def test_uneven_weights_let_many_levels_split_only_if_they_tell(uneven, telling):
    frame = rare_events(0, 30_000 if telling else 8000, telling)
    tree = treeprune.grow(frame, "y", features=["a", "b", "shop"], max_depth=3, **uneven)
    assert ("shop" in tree.importances().query("splits > 0").column.tolist()) == telling


def test_levels_are_pooled_by_their_rows_and_not_by_relative_weight():
    frame = rare_events(0, 3000, False)
    rows = frame.shop.value_counts()
    column = treeprune.grow(frame, "y", features=["shop"], weight="size").schema.columns[0]
    assert set(column.pooled) == set(rows.index[rows < 10])


def test_a_rare_heavy_class_leaves_a_perfect_column_of_many_levels_its_gain():
    random = np.random.default_rng(0)
    shops = random.integers(500, size=20_000)
    frame = table(shop=map("s{}".format, shops), noise=random.random(len(shops)), y=shops < 2)
    tree = treeprune.grow(frame, "y", class_weight="balanced", max_depth=1)
    assert tree.score(frame) == 1


def test_a_few_heavy_rows_leave_a_telling_column_of_many_levels_its_gain():
    frame = rare_events(0, 10_000, False)
    frame["y"] = frame.a / 4 + frame.shop.str[1:].astype(int) % 2
    frame["size"] = np.where(frame.index < 3, 1000.5, 1)
    tree = treeprune.grow(frame, "y", features=["a", "shop"], weight="size", max_depth=1)
    assert tree.root.split.column.name == "shop"


def test_a_candidate_gives_its_true_gain_as_gain_and_luck():
    frame = rare_events(0, 6000, True)
    tree = treeprune.grow(frame, "y", features=["a", "shop"], min_level=1, max_depth=0)
    found = tree.candidate_splits().set_index("column")
    by_shop = frame.groupby("shop").y.agg(["sum", "size", "mean"]).sort_values("mean")
    events, rows = (by_shop[name].cumsum().to_numpy()[:-1] for name in ("sum", "size"))
    n, rate = len(frame), frame.y.mean()
    best = np.max(2 * (events - rate * rows) ** 2 / (rows * (n - rows)))
    assert found.luck["shop"] == pytest.approx(2 * rate * (1 - rate) * 299 / (n - 1))
    assert found.gain["shop"] + found.luck["shop"] == pytest.approx(best)
    assert np.isnan(found.luck["a"])
