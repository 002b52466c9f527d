import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from builders import TITANIC, table
from scipy import sparse
from sklearn import config_context
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import RFE
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from treeprune import InputError, TreeClassifier, TreeRegressor

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:treeprune")


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
def test_scikit_learn_checks_of_column_names(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())


def test_a_search_over_a_pipeline_on_raw_titanic():
    frame = pd.read_csv(TITANIC)
    pipeline = make_pipeline(FunctionTransformer(), TreeClassifier(prune="ccp"))
    search = GridSearchCV(pipeline, {"treeclassifier__alpha": [0.005, 0.9]}, cv=3)
    search.fit(frame.drop(columns="Survived"), frame.Survived)
    assert search.best_params_ == {"treeclassifier__alpha": 0.005}
    assert search.best_score_ > 0.76
    assert search.best_estimator_[-1].tree_.root.split.column.name == "Sex"


@pytest.mark.parametrize("y", [["Yes", "yes", ""], ["0", "1", "1.0"], list(range(12, 0, -1))])
def test_labels_come_back_untouched(y):
    rows = table(y=range(len(y)))
    assert TreeClassifier().fit(rows, y).predict(rows).tolist() == y


def test_weights_and_costs_go_by_label():
    rows, y = np.zeros((4, 1)), [10, 10, 10, 5]
    assert TreeClassifier().fit(rows, y).predict(rows[:1]) == [10]
    assert TreeClassifier().fit(rows, y, sample_weight=[1, 1, 1, 4]).predict(rows[:1]) == [5]
    assert TreeClassifier(class_weight={5: 4}).fit(rows, y).predict(rows[:1]) == [5]
    assert TreeClassifier(costs={5: {10: 4}}).fit(rows, y).predict(rows[:1]) == [5]
    with pytest.raises(InputError, match="no class 0"):
        TreeClassifier(class_weight={0: 4}).fit(rows, y)


def test_a_regressor_takes_whole_numbers_and_text_with_gaps():
    rows = pd.DataFrame({"c": ["p", "p", None, "q"]}, index=[3, 3, 1, 0])
    model = TreeRegressor().fit(rows, pd.Series([0, 1, 2, 3]), sample_weight=[1, 3, 1, 1])
    assert model.predict(rows).tolist() == [0.75, 0.75, 2, 3]


def test_other_settings_pass_through():
    rows, y = table(a=[0, 1], b=[0, 1]), [0, 1]
    assert TreeClassifier(settings={"drop": "a"}).fit(rows, y).tree_.root.split.column.name == "b"
    with pytest.raises(InputError, match="target"):
        TreeClassifier(settings={"target": "a"}).fit(rows, y)


def test_without_scikit_learn_the_error_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; from treeprune import TreeRegressor"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "treeprune[sklearn]" in result.stderr


def titanic():
    frame = pd.read_csv(TITANIC)
    numbers = frame[["PassengerId", "Pclass", "Fare", "SibSp"]].assign(male=frame.Sex == "male")
    return numbers.astype(float), frame.Survived


def test_recursive_elimination_keeps_the_columns_that_matter():
    X, y = titanic()
    model = TreeClassifier(max_depth=2).fit(X, y)
    peer = DecisionTreeClassifier(max_depth=2).fit(X, y)
    assert model.feature_importances_ == pytest.approx(peer.feature_importances_)
    assert (
        "male"
        in X.columns[RFE(TreeClassifier(max_depth=3), n_features_to_select=2).fit(X, y).support_]
    )


def test_no_column_is_dropped_unasked():
    X = table(
        id=range(40), patient_id=[n // 2 for n in range(40)], name=[f"n{n}" for n in range(40)]
    )
    tree = TreeClassifier().fit(X, X.id >= 13).tree_
    assert {column.name for column in tree.schema.columns} == set(X)
    assert tree.n_leaves == 2


def test_adaboost_boosts_although_its_weights_sum_to_one():
    X, y = titanic()
    weak = TreeClassifier(min_leaf=5, max_depth=1)
    boosted = AdaBoostClassifier(weak, n_estimators=20, random_state=0).fit(X, y)
    assert [model.tree_.n_leaves for model in boosted.estimators_] == [2] * 20
    assert boosted.score(X, y) > weak.fit(X, y).score(X, y)


def test_a_grouped_search_does_not_learn_the_groups():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 5)
    X = np.column_stack([rng.random(60)[groups], rng.random(300)])
    y = rng.integers(0, 2, 60)[groups]
    with (
        config_context(enable_metadata_routing=True),
        pytest.warns(UserWarning, match="Only the root"),
    ):
        model = TreeClassifier(prune="ccp", settings={"se": 1}).set_fit_request(groups=True)
        search = GridSearchCV(model, {"min_leaf": [1, 3]}, cv=GroupKFold(3)).fit(
            X, y, groups=groups
        )
    assert (
        search.best_estimator_.tree_.n_leaves
        < 5
        < TreeClassifier(prune="ccp").fit(X, y).tree_.n_leaves
    )


def test_alpha_alone_prunes_and_takes_a_loss():
    X, y = titanic()
    peer = DecisionTreeClassifier(ccp_alpha=0.01).fit(X, y)
    assert (
        TreeClassifier(alpha=0.01, loss="impurity").fit(X, y).tree_.n_leaves == peer.get_n_leaves()
    )


def test_paths_end_at_the_leaves_that_apply_gives():
    X, y = titanic()
    model = TreeClassifier(alpha=0.005).fit(sparse.csr_matrix(X), y, sample_weight=2)
    assert model.tree_.root.weight == 2 * len(y)
    paths, leaves = model.decision_path(X.to_numpy()).toarray(), model.apply(X.to_numpy())
    for node in model.tree_.walk():
        below = [other.id for other in node.walk()]
        assert np.array_equal(paths[:, node.id] == 1, np.isin(leaves, below))


def test_random_state_is_the_seed():
    X, y = titanic()
    assert (
        TreeClassifier(random_state=3, settings={"test_fraction": 0.2})
        .fit(X, y)
        .tree_.training.holdout.seed
        == 3
    )


def test_a_shift_is_a_python_warning():
    X, y = titanic()
    with pytest.warns(UserWarning, match="Fare is beyond"):
        TreeClassifier().fit(X, y).predict(X.assign(Fare=X.Fare * 60))
