"""Each Python learner at each job. Run as a script, it times one and prints the result as JSON.

A learner gets its rows in the form that it likes best, and only its own call is timed.
"""

import json
import os
import sys
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.shapes import OUTCOME_SHAPES, merit, table

TEST_ROWS = 20_000
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def as_matrix(frame):
    """Categories as their codes, for learners that take only numbers."""
    features = frame.drop(columns="y")
    if "amount" in features:  # the export
        features["amount"] = features["amount"].str.replace("[$,]", "", regex=True).astype(float)
        features["opened"] = pd.to_datetime(features["opened"], dayfirst=True).astype("int64")
        kinds = features.filter(like="kind")
        features[kinds.columns] = kinds.astype("category")
    for name in features.select_dtypes("category"):
        features[name] = features[name].cat.codes.replace(-1, np.nan)
    return features.to_numpy(np.float64)


# A learner returns what to time, and a function that gives its model's leaves and predictions.


def treeprune(job, frame):
    import treeprune

    settings = {
        "depth8": {"max_depth": 8},
        "ctree": {"algorithm": "ctree"},
        "ccp": {"prune": "ccp", "folds": 10},
        "default_ccp": {"prune": "ccp"},
        "c45": {"algorithm": "c45", "prune": "ebp"},
        "count": {"task": "count"},
        "survival": {"event": "event"},
        "absolute": {"criterion": "absolute"},
    }.get(job, {})
    grow = treeprune.fit if job == "fit" else treeprune.grow
    if job == "predict":
        tree, features = grow(frame, "y"), frame.drop(columns="y")
        return lambda: tree.predict(features), lambda _, new: (tree.n_leaves, tree.predict(new))
    return lambda: grow(frame, "y", **settings), lambda tree, new: (
        tree.n_leaves,
        tree.predict(new),
    )


def sklearn(job, frame):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    classifies = frame["y"].dtype == "category"
    model = (DecisionTreeClassifier if classifies else DecisionTreeRegressor)(random_state=0)
    if job in OUTCOME_SHAPES:
        model.set_params(criterion={"count": "poisson", "absolute": "absolute_error"}[job])
    x, y = as_matrix(frame), frame["y"].cat.codes if classifies else frame["y"]

    def describe(_, new):
        predicted = model.predict(as_matrix(new))
        names = frame["y"].cat.categories[predicted] if classifies else predicted
        return int(model.get_n_leaves()), names

    if job == "predict":
        model.fit(x, y)
        x = np.ascontiguousarray(x)
        return lambda: model.predict(x), describe
    return lambda: model.fit(x, y), describe


def ydf(job, frame):
    import ydf

    ydf.verbose(0)
    classifies = frame["y"].dtype == "category"
    learner = ydf.CartLearner(
        label="y",
        task=ydf.Task.CLASSIFICATION if classifies else ydf.Task.REGRESSION,
        max_depth=-1,
        min_examples=1,
        validation_ratio=0.0,
        num_threads=CORES,
    )

    def columns(rows):
        return {
            name: column.astype(object).fillna("").to_numpy(str)
            if column.dtype == "category"
            else column.to_numpy()
            for name, column in rows.items()
        }

    def describe(model, new):
        predict = model.predict_class if classifies else model.predict
        return (model.num_nodes() + 1) // 2, predict(columns(new))

    data = columns(frame)
    return lambda: learner.train(data), describe


def _boosted(frame, train, leaves, predict):
    """One tree at full rate on 0/1 targets, whose squared error is the Gini criterion."""
    x, y = np.ascontiguousarray(as_matrix(frame)), frame["y"].cat.codes.to_numpy(np.float32)
    names = frame["y"].cat.categories
    return lambda: train(x, y), lambda model, new: (
        leaves(model),
        names[(predict(model, as_matrix(new)) > 0.5).astype(int)],
    )


def lightgbm(job, frame):
    import lightgbm

    settings = {"max_depth": 8, "num_leaves": 256, "min_data_in_leaf": 1, "learning_rate": 1}
    settings |= {"objective": "l2", "num_threads": CORES, "verbose": -1}
    return _boosted(
        frame,
        lambda x, y: lightgbm.train(settings, lightgbm.Dataset(x, y), 1),
        lambda model: model.dump_model()["tree_info"][0]["num_leaves"],
        lambda model, x: model.predict(x),
    )


def xgboost(job, frame):
    import xgboost

    settings = {"max_depth": 8, "eta": 1, "lambda": 0, "tree_method": "hist", "nthread": CORES}
    return _boosted(
        frame,
        lambda x, y: xgboost.train(settings, xgboost.QuantileDMatrix(x, y, nthread=CORES), 1),
        lambda model: model.get_dump()[0].count("leaf="),
        lambda model, x: model.inplace_predict(x),
    )


LEARNERS = {learner.__name__: learner for learner in (treeprune, sklearn, ydf, lightgbm, xgboost)}


def best_time(work, budget=3.0, most=5):
    """The least time of a few runs, fewer if they are long, and the last result."""
    times, result = [], None
    while len(times) < most and sum(times) < budget:
        result = None  # so that two results never count towards the peak memory
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return min(times), result


if __name__ == "__main__":
    name, job, shape, rows = sys.argv[1:]
    work, describe = LEARNERS[name](job, table(shape, int(rows)))
    seconds, model = best_time(work)
    new = table(shape, TEST_ROWS, seed=1)
    leaves, predicted = describe(model, new)
    score = None if job == "survival" else merit(predicted, new["y"])  # a hazard is no time
    print(json.dumps({"seconds": seconds, "leaves": leaves, "score": score}))
