"""Numbers that skip reading give what the same numbers give when they are read."""

import numpy as np
import pandas as pd
import pytest
from builders import seeds
from hypothesis import given
from hypothesis import strategies as st

import treeprune
from treeprune import TreeClassifier, TreeRegressor

TYPES = st.sampled_from([np.float64, np.float32, np.int64, np.uint8])


def numbers(seed, dtype, rows=60):
    """Twelve columns, so that x10 sorts before x2. The first holds shares."""
    random = np.random.default_rng(seed)
    X = (
        (random.random((rows, 12)) * np.append(1, random.integers(2, 99, 11)))
        .round(2)
        .astype(dtype)
    )
    if X.dtype.kind == "f":
        X[random.random(X.shape) < 0.05] = np.nan
    return X, random.integers(3, size=rows)


def named(X):
    return pd.DataFrame(X).add_prefix("x")


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(seeds, TYPES, st.sampled_from([TreeClassifier, TreeRegressor]))
def test_an_estimator_saves_the_same_tree_either_way(seed, dtype, kind):
    X, y = numbers(seed, dtype)
    short, long = (kind(settings=own).fit(X, y).tree_ for own in (None, {"min_level": 10}))
    assert short.__reduce__() == long.__reduce__()


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(seeds, TYPES, st.sampled_from([1, 5, 1000]))
def test_typed_rows_reach_the_leaves_that_their_texts_do(seed, dtype, rows):
    model, new = TreeClassifier().fit(*numbers(seed, dtype)), numbers(seed + 1, dtype, rows)[0]
    expected = model.tree_.apply(named(new.astype(str)))
    assert np.array_equal(model.apply(new), expected)
    assert np.array_equal(model.tree_.apply(named(new).iloc[:, ::-1].assign(note="a")), expected)


def test_a_tree_does_not_keep_the_callers_array():
    X, y = numbers(0, np.float64)
    model = TreeClassifier().fit(X, y)
    before = model.tree_.candidate_splits()
    X[:] = 0
    assert model.tree_.candidate_splits().equals(before)


def test_infinity_in_an_array_is_above_every_threshold():
    model = TreeClassifier().fit(np.array([[1.0], [2.0], [np.nan]]), ["low", "high", "low"])
    with pytest.warns(UserWarning, match="beyond training's range"):
        assert model.predict(np.array([[np.inf]])).tolist() == ["high"]


def test_one_row_far_out_of_range_is_still_named(recwarn):
    X = np.arange(100.0)[:, None]
    model = TreeRegressor().fit(X, np.sin(X[:, 0]))
    model.predict(np.array([[300.0]]))
    assert not recwarn
    with pytest.warns(UserWarning, match="x0 is beyond training's range, 0 to 99"):
        model.predict(np.array([[1000.0]]))
    with pytest.raises(treeprune.InputError, match="beyond"):
        model.tree_.predict(named([[1000.0]]), strict=True)


def test_an_estimator_follows_a_tree_that_is_put_in_its_place():
    X = np.random.default_rng(0).normal(size=(200, 3))
    model = TreeRegressor(max_depth=1).fit(X, 3 * X[:, 0] + X[:, 2])
    model.tree_ = treeprune.edit(model.tree_, 0, "x2 <= 0")
    assert np.array_equal(model.apply(X) == model.tree_.root.children[0].id, X[:, 2] <= 0)


def test_categorical_may_be_an_index_and_numbers_big_endian():
    X, y = numbers(0, np.int64)
    model = TreeRegressor(categorical=named(X).columns[1:3]).fit(named(X), y)
    assert [c.name for c in model.tree_.schema.columns if c.kind == "category"] == ["x1", "x2"]
    model = TreeRegressor(max_depth=2).fit(X, y)
    assert np.array_equal(model.predict(X.astype(">f8")), model.predict(X))
