"""Trees, pruning paths and scores against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from builders import grown, predicted, predictions, pruned, pruning, random_table, seeds
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from treeprune.settings.config import make_settings
from treeprune.workflows.evaluate import evaluate

FEATURES = ["a", "b", "c"]


def untied_table(seed, classes):
    """Random weights leave no two gains equal. Every number is exact, even as a float32."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.permutation(200) / 4 for name in FEATURES})
    signal = frame.a - frame.b + rng.normal(0, 15, 200)
    frame["y"] = pd.qcut(signal, classes, labels=False).map("k{}".format) if classes else signal
    return frame.assign(w=rng.integers(2**14, 2**15, 200) / 2**14)


def peer_for(criterion, **options):
    if criterion == "sse":
        return DecisionTreeRegressor(random_state=0, **options)
    return DecisionTreeClassifier(criterion=criterion, random_state=0, **options)


def fitted(peer, frame):
    return peer.fit(frame[FEATURES], frame.y, sample_weight=frame.w)


TASKS = pytest.mark.parametrize(
    ("criterion", "classes"), [("gini", 2), ("gini", 4), ("entropy", 3), ("sse", 0)]
)


@TASKS
@pytest.mark.parametrize("seed", range(3))
def test_cart_divides_the_rows_as_scikit_learn_does(criterion, classes, seed):
    frame = untied_table(seed, classes)
    tree, peer = grown(frame, criterion=criterion), fitted(peer_for(criterion), frame)
    ours, theirs = predictions(tree, frame).reached, peer.apply(frame[FEATURES])
    assert (tree.depth, tree.n_leaves) == (peer.get_depth(), peer.get_n_leaves())
    assert len(set(zip(ours, theirs, strict=True))) == tree.n_leaves
    root = tree.root.split
    assert root.column.name == FEATURES[peer.tree_.feature[0]]
    assert root.threshold == peer.tree_.threshold[0]


@TASKS
@pytest.mark.parametrize("seed", range(3))
def test_the_impurity_path_is_that_of_scikit_learn(criterion, classes, seed):
    frame = untied_table(seed, classes)
    tree = grown(frame, criterion=criterion)
    theirs = peer_for(criterion).cost_complexity_pruning_path(frame[FEATURES], frame.y, frame.w)
    path = pruning(tree, "ccp", loss="impurity", folds=2).verdicts[0].path
    assert path.strengths == approx(theirs.ccp_alphas, abs=1e-9)

    alpha = float(np.mean(theirs.ccp_alphas[-8:-6]))
    expected = fitted(peer_for(criterion, ccp_alpha=alpha), frame).predict(frame[FEATURES])
    found = predicted(pruned(tree, "ccp", loss="impurity", alpha=alpha), frame)
    assert found == approx(expected.tolist())


def score_of(tree, frame):
    return evaluate([("tree", tree)], make_settings(data=frame))[0].summary.scores["test"]


@given(seeds, st.sampled_from([2, 3]), st.sampled_from(["cart", "id3"]))
def test_classification_scores(seed, classes, algorithm):
    frame = random_table(seed, 120, classes, gaps=0.1, weights=True)
    tree, test = grown(frame[:60], algorithm=algorithm, max_depth=2), frame[60:]
    score, made = score_of(tree, test), predictions(tree, test)
    names = list(tree.schema.target.classes)
    truth, guesses, weighted = test.y, predicted(tree, test), {"sample_weight": test.w}
    one_hot = truth.to_numpy()[:, None] == np.array(names, object)

    assert score.accuracy == approx(metrics.accuracy_score(truth, guesses, **weighted))
    assert score.sse == approx(test.w @ ((one_hot - made.probabilities) ** 2).sum(axis=1))
    assert score.auc == approx(metrics.roc_auc_score(one_hot, made.probabilities, **weighted))
    matrix = metrics.confusion_matrix(truth, guesses, labels=names, **weighted)
    assert score.confusion == matrix.tolist()
    precision, recall, _, support = metrics.precision_recall_fscore_support(
        truth, guesses, labels=names, zero_division=np.nan, **weighted
    )
    found = np.array([[c.precision, c.recall, c.support] for c in score.classes], float)
    np.testing.assert_allclose(found.T, [precision, recall, support])
    rows = made.support[made.entry][:, None]
    smoothed = (rows * made.probabilities + 1 / classes) / (rows + 1)
    assert score.log_loss == approx(metrics.log_loss(one_hot, smoothed, **weighted))


@given(seeds, st.sampled_from(["direction", "fractional"]))
def test_regression_scores(seed, missing):
    frame = random_table(seed, 120, classes=0, gaps=0.1, weights=True)
    tree, test = grown(frame[:60], missing=missing, max_depth=3), frame[60:]
    score, pair, weighted = (
        score_of(tree, test),
        (test.y, predicted(tree, test)),
        {"sample_weight": test.w},
    )
    assert score.r2 == approx(metrics.r2_score(*pair, **weighted))
    assert score.mae == approx(metrics.mean_absolute_error(*pair, **weighted))
    assert score.rmse == approx(metrics.root_mean_squared_error(*pair, **weighted))
    assert score.sse == approx(metrics.mean_squared_error(*pair, **weighted) * test.w.sum())
