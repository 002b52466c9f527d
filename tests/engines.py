"""Running exports, each on a table loaded as its users would load it."""

import csv
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from builders import random_table

AWKWARD = [
    "O'Neil, Jr",
    "dir\\",
    "[/red]",
    "</script>",
    "=1+1",
    "東京",
    '"""',
    "a\nb",
    "*/ --",
    "NA",
]
PIPE = 'pipe 3" <R&D>'


def awkward_table(seed, classes, gaps=0.15, levels=6):
    frame = random_table(seed, rows=60, classes=classes, gaps=gaps, levels=levels)
    rng = np.random.default_rng(seed)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9, len(frame)), "D")
    frame["c"] = frame["c"].map(lambda level: AWKWARD[int(level[1:])], na_action="ignore")
    frame["select"] = pd.Series(days).mask(rng.random(len(frame)) < gaps)
    frame["is new"] = pd.Series(rng.random(len(frame)) < 0.5, dtype=object)
    frame["is new"] = frame["is new"].mask(rng.random(len(frame)) < gaps, None)
    if classes:
        frame["y"] = frame["y"].map(lambda label: AWKWARD[int(label[1:])])
    return frame.rename(columns={"a": PIPE})


def predicted_columns(tree, frame):
    """What the predict command writes, by column."""
    predictions = tree.predict(frame).tolist()
    columns = {"prediction": list(map(str, predictions)) if tree.schema.n_classes else predictions}
    if tree.schema.n_classes:
        names = (f"probability_{name}" for name in tree.schema.target.classes)
        columns |= zip(names, tree.predict_proba(frame).T.tolist(), strict=True)
    return columns | {"leaf": tree.apply(frame).tolist()}


def assert_same_columns(found, expected):
    assert list(found) == list(expected)
    for name, values in expected.items():
        near = pytest.approx(values, rel=1e-12, abs=1e-12) if type(values[0]) is float else values
        assert found[name] == near, name
        assert {type(value) for value in found[name]} == {type(values[0])}, name


def read_frame(path):
    """Only an empty cell is a gap, as in treeprune's own reading of text."""
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def in_sqlite(query, frame, table="data"):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql(table, database, index=False)
        return [prediction for (prediction,) in database.execute(query)]


def in_duckdb(query, source):
    """On a frame, or on a CSV file that DuckDB reads itself."""
    with duckdb.connect(config={"threads": 1}) as database:
        if isinstance(source, pd.DataFrame):
            database.from_df(source).create("data")
        else:
            database.read_csv(str(source), header=True, sep=",", quotechar='"').create("data")
        return [prediction for (prediction,) in database.execute(query).fetchall()]


def in_python(program, source):
    """On a frame's records, or on the rows of a CSV file as text."""
    scope = {}
    exec(program, scope)
    if isinstance(source, pd.DataFrame):
        return [scope["predict"](row) for row in source.to_dict("records")]
    with source.open(encoding="utf-8", newline="") as file:
        return [scope["predict"](row) for row in csv.DictReader(file)]
