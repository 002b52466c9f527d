import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from builders import TITANIC, table
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from treeprune import InputError, TreeClassifier, TreeRegressor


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
