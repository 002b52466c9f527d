"""Trees from scikit-learn, held to its own predictions."""

import numpy as np
import pandas as pd
import pytest
from builders import seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeprune
from treeprune import InputError


def rows(seed, gaps=0.0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(80, 3)) * [1, 1e6, 1e-3]
    y = values[:, 0] + values[:, 1] / 1e6 + rng.normal(size=80)
    return pd.DataFrame(values, columns=list("abc")).mask(rng.random(values.shape) < gaps), y


def probes(model, X):
    """Each row with one column at a gap, or just beside a point where float32 rounds over."""
    made = [X.assign(**{name: np.nan}) for name in X]
    for at, threshold in zip(model.tree_.feature, model.tree_.threshold, strict=True):
        if at >= 0 and np.isfinite(threshold):
            near = np.float32(threshold)
            halves = [
                (float(near) + float(np.nextafter(near, e))) / 2 for e in np.float32([-9e9, 9e9])
            ]
            beside = [np.nextafter(half, end) for half in halves for end in (-np.inf, np.inf)]
            made += [X.assign(**{X.columns[at]: v}) for v in (threshold, *halves, *beside)]
    return pd.concat(made, ignore_index=True)


@given(seeds, st.sampled_from([0, 0.2]), st.sampled_from([None, "balanced"]))
@settings(max_examples=10)
def test_classes_are_predicted_alike(seed, gaps, class_weight):
    X, y = rows(seed, gaps)
    y = np.array(["low", "mid", "top"])[np.digitize(y, [0, 1.5])]
    model = DecisionTreeClassifier(max_depth=3, class_weight=class_weight, random_state=0).fit(X, y)
    tree, new = treeprune.from_sklearn(model, X, y), probes(model, X)
    assert np.array_equal(tree.apply(new), model.apply(new))
    assert np.allclose(tree.predict_proba(new), model.predict_proba(new))
    assert np.array_equal(tree.predict(new), model.predict(new))


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error"])
def test_numbers_are_predicted_alike_once_saved(criterion, tmp_path):
    X, y = rows(0)
    model = DecisionTreeRegressor(criterion=criterion, max_leaf_nodes=6).fit(X, y)
    treeprune.from_sklearn(model, X[["c", "a", "b"]], y).save(tmp_path / "tree.json")
    new = probes(model, X)
    assert np.allclose(treeprune.load(tmp_path / "tree.json").predict(new), model.predict(new))


def test_pruning_gives_what_scikit_learn_gives():
    X, y = rows(1)
    model = DecisionTreeRegressor(random_state=0).fit(X, y)
    theirs = DecisionTreeRegressor(random_state=0, ccp_alpha=0.05).fit(X, y)
    ours = treeprune.prune(treeprune.from_sklearn(model, X, y), "ccp", alpha=0.05)
    assert np.allclose(ours.predict(X), theirs.predict(X))


def test_its_rows_are_known_as_training_rows():
    X, y = rows(2)
    X, y = X.assign(d=X.a > 0), pd.Series(y > 0, name="up")
    tree = treeprune.from_sklearn(DecisionTreeClassifier(random_state=0).fit(X, y), X, y)
    scores = treeprune.evaluate(tree, X.assign(up=y)).scores
    assert {part: score.accuracy for part, score in scores.items()} == {"train": 1}


def test_what_does_not_fit_the_model_is_refused():
    X, y = rows(3)
    model = DecisionTreeClassifier(random_state=0).fit(X, y > 0)
    for arguments, message in [
        ((DecisionTreeClassifier(), X, y > 0), "Expected a fitted"),
        ((model, X[["a", "b"]], y > 0), "X lacks c"),
        ((model, X, y[:5] > 0), "y has 5"),
        ((model, X, y), "not one of the model's classes"),
        ((model, X[:2], y[:2] > 0), "No row of X reaches"),
    ]:
        with pytest.raises(InputError, match=message):
            treeprune.from_sklearn(*arguments)
