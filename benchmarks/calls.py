"""The time of calls that take little of it, beside a peer's, as JSON.

Usage: python -m benchmarks.calls small | amounts EXPORT.csv
"""

import json
import logging
import sys
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import treeprune
from benchmarks.learners import as_matrix
from benchmarks.shapes import table


def in_turns(*calls, number):
    """Each call's least time. They take turns, so that a busy moment slows them alike."""
    rounds = [[timeit(call, number=number) / number for call in calls] for _ in range(15)]
    return np.min(rounds, axis=0).tolist()


def small():
    frame = table("binary", 300)
    y, models = frame["y"].cat.codes.to_numpy(), (treeprune.TreeClassifier, DecisionTreeClassifier)
    for width in (10, 20):
        named = frame.iloc[:, :width]
        for form, x in (("an array", np.ascontiguousarray(named)), ("a frame", named)):
            fitted = [model().fit(x, y) for model in models]
            fits = (partial(model.fit, x, y) for model in fitted)
            yield f"fit, 300 rows of {width} numbers in {form}", in_turns(*fits, number=20)
            predictions = (partial(model.predict, x[:1]) for model in fitted)
            yield f"predict, one row of {width} in {form}", in_turns(*predictions, number=200)


def amounts(path):
    """The export's root is grown from its file, and from one whose amounts are plain numbers."""
    frame, plain = pd.read_csv(path), Path(path).with_suffix(".plain.csv")
    numbers = as_matrix(frame)[:, frame.columns.get_loc("amount")]
    frame.assign(amount=numbers).to_csv(plain, index=False)
    roots = (partial(treeprune.grow, file, "y", max_depth=0) for file in (path, plain))
    return in_turns(*roots, number=1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(json.dumps(dict(small()) if sys.argv[1] == "small" else amounts(sys.argv[2])))
