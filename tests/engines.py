"""Running exports, each on a table loaded as its users would load it."""

import csv
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd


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
