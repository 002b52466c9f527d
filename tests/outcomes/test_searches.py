"""The searches for counts and quantiles, against trying every split and against the peers."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from builders import SAMPLES, count_table, grown, random_table, seeds
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.tree import DecisionTreeRegressor

import treeprune


def deviance(rows):
    expected = rows.t * (rows.w @ rows.y) / (rows.w @ rows.t)
    some = rows.y > 0
    return 2 * np.sum(rows.w[some] * rows.y[some] * np.log(rows.y[some] / expected[some]))


def pinball(rows):
    misses = rows.y.to_numpy() - rows.y.to_numpy()[:, None]
    return (np.maximum(0.8 * misses, -0.2 * misses) @ rows.w.to_numpy()).min()


def left_sides(column):
    """Every way to split on a column, with its gaps on either side."""
    values = sorted(column.dropna().unique())
    if column.name in "ab":
        sides = [column <= value for value in values]
    else:
        subsets = (own for size in range(len(values)) for own in combinations(values, size + 1))
        sides = list(map(column.isin, subsets))
    return [*sides, *(side | column.isna() for side in sides)]


@pytest.mark.parametrize("loss", [deviance, pinball])
@given(seeds, st.sampled_from("abc"), st.sampled_from([0, 6]), st.booleans())
def test_a_column_gains_the_most_that_any_split_of_it_does(loss, seed, name, least, shares):
    frame = count_table(seed, 24, gaps=0.15, weights=True)
    settings = {"exposure": "t"} if loss is deviance else {"quantile": 0.8}
    missing = "fractional" if shares else "direction"
    tree = grown(frame, features=[name], max_depth=1, min_leaf=least, missing=missing, **settings)
    rows = frame.dropna(subset=name) if shares else frame
    gains = [
        loss(rows) - loss(rows[left]) - loss(rows[~left])
        for left in left_sides(rows[name])
        if min(rows.w[left].sum(), rows.w[~left].sum()) >= max(least, 1)
    ]
    assert tree.candidate_splits().gain[0] * frame.w.sum() == approx(max(gains), abs=1e-8)
    if not shares:  # and the split that is made is the one that was rated
        sides = frame.groupby(tree.apply(frame))
        assert loss(frame) - sum(loss(own) for _, own in sides) == approx(max(gains), abs=1e-8)


def test_many_levels_are_ordered_by_their_medians():
    level = np.arange(240) % 12
    frame = pd.DataFrame({"c": [f"c{code}" for code in level], "y": level % 2 * 10 + level / 100})
    frame.loc[0, "y"] = 1e6
    sides = grown(frame, criterion="absolute", max_depth=1).root.split.categories
    assert sorted(sorted(int(name[1:]) % 2 for name in side) for side in sides) == [
        [0] * 6,
        [1] * 6,
    ]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [({"criterion": "absolute"}, "absolute_error"), ({"task": "count"}, "poisson")],
)
def test_trees_match_scikit_learn(ours, theirs):
    rng = np.random.default_rng(3)
    x = pd.DataFrame(rng.normal(size=(600, 3)).astype(np.float32), columns=list("abc"))
    # Uneven weights break the ties that absolute error has between neighbouring cuts.
    y, w = np.exp(x.a + x.b * x.c / 2 + rng.normal(size=600) / 2), rng.integers(100, 9999, 600)
    peer = DecisionTreeRegressor(criterion=theirs, max_depth=3).fit(x, y, sample_weight=w)
    tree = grown(x.assign(y=y, w=w), max_depth=3, **ours)
    assert tree.predict(x.assign(y=0)) == approx(peer.predict(x), rel=1e-4)


def test_count_trees_match_rpart():
    """The figures are those of rpart 4.1.19, with method = "poisson"."""
    tree = treeprune.grow(SAMPLES / "generated/claims.csv", "claims", exposure="years", max_depth=2)
    leaves = [node for node in tree.walk() if node.is_leaf]
    assert tree.root.split.threshold == 25.5
    assert [leaf.weight for leaf in leaves] == [289, 546, 1723, 3442]
    rates = [0.591726793763, 0.264944887861, 0.182027700695, 0.100379207033]
    assert [leaf.prediction for leaf in leaves] == approx(rates, rel=0.01)
    assert tree.outcome.impurities()[0] == approx(4635.901922650)


def test_survival_trees_match_rpart():
    """The figures are those of rpart 4.1.19, which interpolates the cumulative hazard."""
    data = SAMPLES / "generated/patients.csv"
    tree = treeprune.grow(data, "months", event="died", drop="marker", max_depth=2, min_leaf=20)
    leaves = [node for node in tree.walk() if node.is_leaf]
    assert [leaf.weight for leaf in leaves] == [490, 307, 261, 142]
    assert [leaf.prediction for leaf in leaves] == approx([0.451, 1.025, 1.469, 3.21], rel=0.02)
    assert tree.root.prediction == approx(1)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_median_is_not_moved_by_an_outlier_or_an_offset(offset):
    frame = random_table(1, 80, classes=0)
    tree = grown(frame, criterion="absolute", max_depth=2, min_leaf=10)
    moved = frame.y.mask(frame.y == frame.y.max(), 1e5) + offset
    other = grown(frame.assign(y=moved), criterion="absolute", max_depth=2, min_leaf=10)
    assert tree.root.prediction == approx(frame.y.median())
    assert other.root.prediction - offset == approx(frame.y.median(), abs=1e-6)
    assert other.root.split.column.name == tree.root.split.column.name
