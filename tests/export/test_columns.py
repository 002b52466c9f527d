"""The columns that exports give, and the settings that choose them and the dialect."""

import csv
import io
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sqlglot
from builders import TITANIC, random_table, table, written
from engines import AWKWARD, assert_same_columns, awkward_table, in_sqlite, predicted_columns
from hypothesis import example, given
from hypothesis import strategies as st
from sqlglot import exp

import treeprune
from treeprune import InputError
from treeprune.settings.formats import DIALECTS


def read_sql(query, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        return pd.read_sql(query, database)


def python_columns(tree, frame, **settings):
    scope = {}
    exec(tree.export("python", **settings), scope)
    rows = [scope["predict_columns"](row) for row in frame.to_dict("records")]
    return {name: [row[name] for row in rows] for name in rows[0]}


def test_the_query_gives_the_table_that_the_predict_command_writes(cli):
    cli("grow", TITANIC, "-t Survived --algorithm c45 --max-leaves 12 -o tree.json")
    printed = cli("predict tree.json --keep PassengerId,Name --data", TITANIC).stdout
    flags = "--columns prediction,probability,leaf --keep PassengerId,Name"
    found = read_sql(cli(f"export tree.json --to sql {flags}").stdout, pd.read_csv(TITANIC))
    expected = pd.read_csv(io.StringIO(printed), dtype={"prediction": str})
    pd.testing.assert_frame_equal(found, expected, rtol=1e-12)


def test_columns_come_in_the_order_given_and_a_kept_one_gives_way():
    frame = table(x=[1, 1, 1, 2], leaf="pqrs", y="aabb")
    tree = treeprune.grow(frame, "y", features="x")
    query = tree.export("sql", columns=["leaf", "probability_b", "leaf"], keep="leaf")
    assert list(read_sql(query, frame).to_dict("list").items()) == [
        ("input_leaf", list("pqrs")),
        ("leaf", [1, 1, 1, 2]),
        ("probability_b", [1 / 3, 1 / 3, 1 / 3, 1]),
    ]


def test_a_key_and_a_filter_can_be_added_to_the_query():
    frame = table(key="pq", x=[1, 2], y="ab")
    query = treeprune.grow(frame, "y", features="x").export("sql")
    edited = query.replace("SELECT", "SELECT key,", 1) + "WHERE x > 1"
    assert read_sql(edited, frame).to_dict("list") == {"key": ["q"], "prediction": ["b"]}


def test_a_small_tree_reads_like_a_handwritten_case():
    frame = table(Sex=["male"] * 3 + ["female"] * 3, Age=[3, 30, 40] * 2, y="abbccc")
    query = treeprune.grow(frame, "y", algorithm="id3", missing="direction").export("sql")
    assert " ".join(query.partition("\nFROM")[0].split()) == (
        "SELECT CASE WHEN is_unreadable = 1 THEN NULL WHEN sex_value = 'male' THEN CASE "
        "WHEN age_value <= 16.5 THEN 'a' ELSE 'b' END ELSE 'c' END AS prediction"
    )


@given(st.lists(st.text("aAbBß.01 \té\u0301１ａ’'-", max_size=4), min_size=2, max_size=12))
@example(["0", "", ".0"])
def test_sql_never_takes_a_text_for_another_category_than_predict_does(texts):
    frame = table(x=[*texts[::2], "Abba", "1.0"], y=[f"k{n}" for n in range(len(texts[::2]) + 2)])
    tree = treeprune.grow(frame, "y", categorical="x", algorithm="id3", missing="direction")
    cells = [form for text in [*texts, "abba"] for form in (text, text.upper(), f"{text}.")]
    later = table(x=[*cells, *(f"{text}0" for text in texts)])
    found = in_sqlite(tree.export("sql"), later)
    for text, label, expected in zip(later.x, found, tree.predict(later), strict=True):
        assert label == expected or (label is None and text not in set(frame.x)), text
        assert label is not None or not re.fullmatch("[A-Za-z .-]*", text), text


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (3, {}),
        (3, {"algorithm": "c45", "costs": {"dir\\": {"[/red]": 6}}}),
        (0, {"missing": "fractional"}),
    ],
)
def test_python_gives_the_columns_of_predict(classes, options):
    tree = treeprune.grow(awkward_table(1, classes), "y", **options)
    later = awkward_table(2, classes, levels=len(AWKWARD))
    assert_same_columns(python_columns(tree, later), predicted_columns(tree, later))


def test_a_python_table_of_nodes_gives_them_too():
    tree = treeprune.grow(random_table(0, 3000, classes=3), "y", missing="fractional")
    tree = treeprune.prune(tree, "manual", nodes=[9])  # so that ids are not positions
    assert "descend(NODES" in tree.export("python")
    later = random_table(1, 100, gaps=0.1, levels=6)
    assert_same_columns(python_columns(tree, later), predicted_columns(tree, later))


def test_python_gives_the_prediction_and_the_chosen_columns():
    frame = table(x=[1, 2], y="ab")
    found = python_columns(treeprune.grow(frame, "y"), frame, columns="leaf")
    assert found == {"prediction": ["a", "b"], "leaf": [1, 2]}


@pytest.mark.parametrize("dialect", sorted(set(DIALECTS.values())))
def test_each_dialect_parses_and_holds_the_names_and_classes_of_the_tree(dialect):
    frame = awkward_table(1, 4).assign(took=pd.to_timedelta(np.arange(60), "m"))
    tree = treeprune.grow(frame, "y", missing="fractional")
    query = tree.export("sql", dialect=dialect, columns=["prediction", "probability", "leaf"])
    parsed = sqlglot.parse_one(query, dialect)
    classes = tree.schema.target.classes
    assert parsed.named_selects == ["prediction", *(f"probability_{c}" for c in classes), "leaf"]
    read = {column.name for column in parsed.find_all(exp.Column) if column.table == "data"}
    assert read - {"*"} == {tree.schema.columns[at].name for at in tree.used_columns}
    texts = {node.name for node in parsed.selects[0].find_all(exp.Literal, exp.National)}
    assert texts >= set(classes)


def test_sql_server_gets_no_more_than_ten_nested_cases():
    frame = table(x=range(2**10), y=np.arange(2**10) / 4)
    query = treeprune.grow(frame, "y", missing="fractional").export("sql", dialect="sqlserver")
    depths = np.cumsum([1 if word == "CASE" else -1 for word in re.findall("CASE|END", query)])
    assert depths.max() + 1 <= 10  # its COALESCE is a CASE too


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--to sql --columns probability", "a regression tree has no 'probability'. Choose from"),
        ("--to python --columns lef", "Did you mean 'leaf'?"),
        ("--to sql --dialect postgre", "Did you mean 'postgres'?"),
        ("--to svg --dialect mysql", "--dialect applies only to an export to sql."),
        ("--to python --keep x", "--keep applies only to an export to sql."),
    ],
)
def test_settings_that_do_not_fit_are_refused(cli, flags, message):
    treeprune.grow(table(x=[1, 2], y=[0.5, 1.5]), "y").save("tree.json")
    assert message in cli.refusal(f"export tree.json {flags}")


def test_spark_is_given_no_name_that_it_would_expand():
    tree = treeprune.grow(table(**{"${x}": [1, 2]}, y="ab"), "y")
    with pytest.raises(InputError, match="for a variable"):
        tree.export("sql", dialect="spark")


def test_columns_in_a_config_is_a_setting_or_a_section(cli):
    frame = table(x=[1, 2], y="ab")
    written(frame)
    cli("grow data.csv -t y -o tree.json")
    Path("setting.yaml").write_text("columns: [leaf]\nkeep: [y]\nexport:\n  to: sql\n")
    assert list(read_sql(cli("export tree.json -c setting.yaml").stdout, frame)) == ["leaf"]
    printed = cli("predict tree.json --data data.csv -c setting.yaml").stdout
    assert next(csv.reader(io.StringIO(printed)))[0] == "y"
    Path("section.yaml").write_text("columns:\n  target: y\n")
    assert cli.json("columns data.csv -c section.yaml") == cli.json("columns data.csv -t y")
