"""The SQL and Python exports give what `predict` gives, in the engines that run them."""

import csv
import io
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import ROOT, TITANIC, random_table, seeds, table, written
from engines import AWKWARD, awkward_table, in_duckdb, in_python, in_sqlite, read_frame
from hypothesis import example, given, settings
from hypothesis import strategies as st

import treeprune
from treeprune import InputError
from treeprune.export.python.bundle import bundled
from treeprune.export.sql.literals import number_literal

ALGORITHMS = ["cart", "c45", "id3", "oblivious", "distilled"]


def answers(tree, frame, path=None):
    """By engine. With a path, also by those that read the file themselves."""
    query, program = tree.export("sql"), tree.export("python")
    found = {
        "sqlite": in_sqlite(query, frame),
        "duckdb": in_duckdb(query, frame),
        "python": in_python(program, frame),
    }
    if path:
        found |= {"duckdb csv": in_duckdb(query, path), "python csv": in_python(program, path)}
    return found


def assert_all_give(expected, tree, frame, path=None):
    if not tree.schema.n_classes and tree.recipe.missing == "fractional":
        expected = pytest.approx(list(expected), rel=1e-12, abs=1e-12)
    else:
        expected = [str(label) for label in expected] if tree.schema.n_classes else list(expected)
    for engine, found in answers(tree, frame, path).items():
        assert found == expected, engine


def assert_match_predict(tree, frame):
    assert_all_give(tree.predict(frame), tree, frame)


def assert_match_on_file(tree, path):
    assert_all_give(tree.predict(path), tree, read_frame(path), path)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_titanic_matches_the_predict_command(cli, algorithm):
    cli("grow", TITANIC, f"-t Survived --algorithm {algorithm} --test-fraction 0.3 -o tree.json")
    printed = cli("predict tree.json --data", TITANIC).stdout
    expected = [row["prediction"] for row in csv.DictReader(io.StringIO(printed))]
    assert_all_give(expected, treeprune.load("tree.json"), pd.read_csv(TITANIC), TITANIC)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@settings(max_examples=5)
@given(seed=seeds, classes=st.integers(2, 4), trained_gaps=st.sampled_from([0, 0.15]))
def test_random_tables_match(tmp_path_factory, algorithm, seed, classes, trained_gaps):
    tree = treeprune.grow(awkward_table(seed, classes, trained_gaps), "y", algorithm=algorithm)
    later = awkward_table(seed + 1, classes, levels=len(AWKWARD))
    assert_match_predict(tree, later)
    assert_match_on_file(tree, written(later, tmp_path_factory.mktemp("rows") / "later.csv"))


@pytest.mark.parametrize("missing", ["direction", "fractional", "impute"])
@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {}),
        (0, {"prune": "shrink", "shrinkage": 5}),
        (3, {"prune": "shrink", "shrinkage": 20}),
        (3, {"costs": {"dir\\": {"[/red]": 6}}, "min_leaf": 4}),
        (2, {"cutoff": 0.2, "min_leaf": 8}),
        (2, {"two_valued": {"b": "half-max"}, "class_weight": {"dir\\": 3}}),
    ],
)
def test_settings_that_change_predictions_match(missing, classes, options):
    tree = treeprune.grow(awkward_table(1, classes), "y", missing=missing, **options)
    assert_match_predict(tree, awkward_table(2, classes, levels=len(AWKWARD)))


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_pooled_levels_differ_from_unseen_ones(algorithm):
    frame = table(x=["common"] * 60 + [f"r{n}" for n in range(40)], y="a" * 60 + "b" * 40)
    tree = treeprune.grow(frame, "y", algorithm=algorithm)
    assert tree.schema.columns[0].pooled
    assert_all_give("baa", tree, table(x=["r7", "r99", "common"]))


def test_a_value_at_the_threshold_goes_left():
    tree = treeprune.grow(table(x=[2, 4], y="ab"), "y")
    assert_all_give("ab", tree, table(x=[3, np.nextafter(3, 4)]))


@pytest.mark.parametrize(
    "x",
    [
        [20240103, 20240104, 20240105],
        [0.0011, 0.0013, 0.0015],
        [1.0000000000000002, 1.0000000000000004, 1.0000000000000007],
        [5e-324, 1e-323, 1.5e-323],
        [-1.7e308, 1.6e308, 1.7e308],
    ],
)
def test_no_scale_loses_a_split(x):
    assert_all_give("aba", treeprune.grow(table(x=x, y="aba"), "y"), table(x=x))


def test_long_whole_numbers_round_as_in_predict():
    tree = treeprune.grow(table(x=[2**53, 2**53 + 2], y="ab"), "y")
    assert_all_give("aab", tree, table(x=[2**53, 2**53 + 1, 2**53 + 2]))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=50))
@example([n / 1e6 for n in range(1, 60_000, 61)] + [0.002877, 0.005754, 0.011227])
def test_engines_read_number_literals_exactly(numbers):
    query = "VALUES " + ", ".join(f"({number_literal(number)})" for number in numbers)
    assert in_sqlite(query, table(x=[0])) == in_duckdb(query, table(x=[0])) == numbers


def test_a_gap_is_blended():
    frame = table(x=[1] * 4 + [9] * 6, y="bbbbaaaabb")
    tree = treeprune.grow(frame, "y", algorithm="c45")
    # The heavier branch alone would say a.
    assert_all_give("bba", tree, table(x=[np.nan, 1, 9]))


@pytest.mark.parametrize("classes", ["abc", "cba"])
def test_a_blended_tie_goes_to_the_first_class(classes):
    frame = table(
        x=list("pqqr") * 3 + list("pprr") + ["p", "r"], y=list("abbc") * 3 + list("aaccac")
    )
    tree = treeprune.grow(frame, "y", algorithm="id3", classes=list(classes))
    assert_all_give([classes[0], classes[0], "b"], tree, table(x=[None, "new", "q"]))


def test_many_classes_are_blended():
    tree = treeprune.grow(random_table(0, 300, classes=25, gaps=0.1), "y", algorithm="c45")
    assert "utility_24" in tree.export("sql")
    assert_match_predict(tree, random_table(1, 100, gaps=0.3, levels=6))


def test_a_split_of_over_a_thousand_branches_is_blended():
    frame = table(x=[f"v{n}" for n in range(1100)] * 2, y=list("abb" * 366 + "ab") * 2)
    tree = treeprune.grow(frame, "y", algorithm="id3", min_level=0)
    assert_all_give("abb", tree, table(x=["v0", "v1", None]))


@pytest.mark.parametrize(("y", "expected"), [("abbb", "bab"), ("aaab", "baa")])
def test_infinity_is_beyond_every_threshold(y, expected):
    tree = treeprune.grow(table(x=[1, 2, 3, 4], y=y), "y")
    assert_all_give(expected, tree, table(x=[np.inf, -np.inf, np.nan]))


def test_infinity_in_training_is_split_off():
    frame = table(x=[-np.inf, 1, np.inf, None], y="abcd")
    assert_all_give("abcd", treeprune.grow(frame, "y"), frame)


def test_python_reads_times_durations_and_units_as_they_were_written(tmp_path):
    rows = table(
        at=["9:30 am"] * 4 + ["5:30 pm"] * 4,
        took=["45m", "45m", "1h 30m", "1h 30m"] * 2,
        load=["7 kg", "12 kg"] * 4,
        y="abcdefgh",
    )
    path = written(rows, tmp_path / "rows.csv")
    tree = treeprune.grow(path, "y")
    assert {column.kind for column in tree.schema.columns} == {"time", "duration", "number"}
    assert in_python(tree.export("python"), path) == list("abcdefgh")


def test_a_split_on_whether_the_value_is_known():
    tree = treeprune.grow(table(x=[1, 2, None, None], y="aabb"), "y")
    assert_all_give("aab", tree, table(x=[-5, 1e308, None]))


@pytest.mark.parametrize(
    "levels",
    [
        ["yes", "no"], ["T", "F"], ["True", "False"], ["TRUE", "FALSE"], ["1", "2"],
        ["1.50", "2.25"], ["01", "02"], ["9:30", "10:00"],
    ],
)  # fmt: skip
def test_categories_survive_a_loader_that_types_them(tmp_path, levels):
    rows = table(x=[*levels, None] * 2, z=range(6), y="abcabc")
    path = written(rows, tmp_path / "rows.csv")
    tree = treeprune.grow(path, "y", features="x", categorical="x")
    assert_all_give("abcabc", tree, read_frame(path), path)


def test_codes_that_differ_by_a_leading_zero_stay_apart():
    frame = table(x=["01", "1", "A", "A", "A"], y="abccc")
    assert_all_give("abc", treeprune.grow(frame, "y"), table(x=["01", "1", "001"]))


def test_spellings_of_one_word_are_one_category():
    tree = treeprune.grow(table(x=["Élan", "Aa", "rest", "rest", "rest"], y="abccc"), "y")
    assert_all_give("aaabcc", tree, table(x=["ÉLAN", "élan", " Élan ", "Aa", "AA", " "]))


def test_every_spelling_that_training_merged_is_known(tmp_path):
    spellings = ["dark red", "dark red", "dark  red", "ｄａｒｋ red", "dark red.", "dark red\t"]
    frame = table(x=[*spellings, "dark red\xa0", *["blue"] * 9], y="a" * 7 + "b" * 9)
    treeprune.grow(frame, "y").save(tmp_path / "tree.json")
    assert_all_give(frame.y, treeprune.load(tmp_path / "tree.json"), frame)


@given(st.lists(st.text("aAbB.01 é１’'", max_size=4), min_size=2, max_size=12))
def test_python_reads_any_category_as_predict_does(texts):
    frame = table(x=[*texts[::2], "Abba", "1.0"], y=[f"k{n}" for n in range(len(texts[::2]) + 2)])
    tree = treeprune.grow(frame, "y", categorical="x")
    later = table(x=[*texts, "ABBA.", "１", "1.00"])
    assert in_python(tree.export("python"), later) == list(tree.predict(later))


def test_python_reads_numbers_and_dates_as_they_were_written(tmp_path):
    rows = table(
        price=["1.234,5", "1.200", "7,25", "?"] * 2,
        day=["01/13/2024"] * 4 + ["02/01/2024"] * 4,
        y="abcdefgh",
    )
    path = written(rows, tmp_path / "rows.csv")
    assert in_python(treeprune.grow(path, "y").export("python"), path) == list("abcdefgh")


def test_times_are_compared_to_the_microsecond():
    times = pd.to_datetime(["2024-01-01", "2024-01-03"])
    tree = treeprune.grow(table(x=times, y="ab"), "y")
    middle = pd.Timestamp("2024-01-02")
    assert_all_give("ab", tree, table(x=[middle, middle + pd.Timedelta(1, "us")]))
    texts = ["2024-01-02", "2024-01-02T00:00:00Z", "2024-01-02 00:00:00+00:00", "2024-01-02T00:01"]
    assert_all_give("aaab", tree, table(x=texts))


def test_unreadable_values_get_no_prediction():
    tree = treeprune.grow(table(x=[2, 10], y="ab"), "y")
    assert in_sqlite(tree.export("sql"), table(x=["10", "many"])) == ["b", None]
    with pytest.raises(ValueError, match="'many' in column 'x'"):
        in_python(tree.export("python"), table(x=["many"]))
    tree = treeprune.grow(table(x=["2024-01-01", "2024-01-03"], y="ab"), "y")
    days = table(x=["13/01/2024", "2024-01-01 23:00-05:00", "2024-01-03"])
    assert in_sqlite(tree.export("sql"), days) == [None, None, "b"]


def test_a_name_with_a_line_break_or_doubled_spaces(tmp_path):
    frame = table(**{"Age\n(years)": [1, 1, 2], "home  town": "pqp"}, y="abc")
    path = written(frame, tmp_path / "rows.csv")
    treeprune.grow(path, "y").save(tmp_path / "tree.json")
    assert_all_give("abc", treeprune.load(tmp_path / "tree.json"), frame, path)


def test_a_missing_column_is_an_error():
    tree = treeprune.grow(table(x="pq", y="ab"), "y")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(tree.export("sql"), table(z="p"))
    with pytest.raises(KeyError, match="x"):
        in_python(tree.export("python"), table(z="p"))


def test_column_names_hide_nothing_in_python():
    names = ["row", "class", "read_number", "1st", "年龄", "身高", "A b", "a-b"]
    frame = pd.DataFrame(np.eye(len(names) + 1)[:, 1:], columns=names).assign(y=list("abcdefghi"))
    assert_all_give("abcdefghi", treeprune.grow(frame, "y"), frame)


@pytest.mark.parametrize("missing", ["direction", "fractional"])
def test_a_tree_of_depth_1499(missing):
    frame = table(x=range(1500), y="ab" * 750)
    tree = treeprune.grow(frame, "y", missing=missing)
    assert tree.depth == 1499
    rows = table(x=[*range(1500), None])
    expected = list(tree.predict(rows))
    assert expected[:-1] == list(frame.y)
    assert in_sqlite(tree.export("sql"), rows) == in_python(tree.export("python"), rows) == expected
    if missing == "direction":  # DuckDB takes many seconds to plan the blend
        assert in_duckdb(tree.export("sql"), rows) == expected
    assert tree.export("rules").count("\n  then ") == 1500


def test_a_bushy_tree_fits_the_parser_stack_of_sqlite():
    frame = table(x=range(2**15), y=np.arange(2**15) / 4)
    tree = treeprune.grow(frame, "y")
    assert (tree.depth, tree.n_leaves) == (15, 2**15)
    some = frame[::97]
    assert in_sqlite(tree.export("sql"), some) == list(some.y)
    assert in_python(tree.export("python"), some) == list(some.y)


@pytest.mark.parametrize("kind", ["date", "category"])
@pytest.mark.parametrize(("depth", "classes"), [(10, 0), (12, 0), (12, 7)])
def test_a_bushy_blend_of_the_longest_conditions_fits_too(kind, depth, classes):
    bits = np.arange(2**depth)[:, None] >> np.arange(depth) & 1
    values = {"date": ["2024-01-01", "2024-01-03"], "category": ["p", "q"]}[kind]
    frame = pd.DataFrame(np.array(values)[bits]).add_prefix("x")
    y = bits.sum(axis=1) % classes if classes else np.arange(2**depth) + 0.5
    tree = treeprune.grow(frame.assign(y=y), "y", missing="fractional")
    assert tree.n_leaves == 2**depth
    rows = frame[::97].mask(np.eye(len(frame[::97]), depth, dtype=bool))
    found = in_sqlite(tree.export("sql"), rows)
    assert list(map(float, found)) == pytest.approx(list(tree.predict(rows)))


def test_a_blend_of_too_many_classes_is_refused():
    frame = table(x=range(501), y=range(501))
    with pytest.raises(InputError, match="over 500 classes"):
        treeprune.grow(frame, "y", algorithm="id3", max_depth=1).export("sql")


@pytest.mark.parametrize("y", [["a"], [1.5]])
def test_a_tree_of_one_leaf(y):
    assert_all_give(y * 2, treeprune.grow(table(x=[1], y=y), "y"), table(x=[0, 5]))


@pytest.mark.parametrize("name", ["order", 'my "rows"; DROP TABLE x', "2024.csv"])
def test_the_table_can_be_named(name):
    frame = table(x=[1, 2], y="ab")
    assert in_sqlite(treeprune.grow(frame, "y").export("sql", table=name), frame, name) == [
        "a",
        "b",
    ]


def test_a_table_in_a_schema():
    frame = table(x=[1, 2], y="ab")
    query = treeprune.grow(frame, "y").export("sql", table="main.rows")
    assert in_sqlite(query, frame, "rows") == ["a", "b"]


@pytest.mark.parametrize(
    ("frame", "fault"),
    [
        (table(x=[1, 2], X=[0, 0], y="ab"), "differs only in case"),
        (table(x=["p\0q", "r"], y="ab"), "NUL"),
    ],
)
def test_what_sql_cannot_hold_is_refused(frame, fault):
    tree = treeprune.grow(frame, "y")
    with pytest.raises(InputError, match=fault):
        tree.export("sql")
    assert in_python(tree.export("python"), frame) == ["a", "b"]


def test_python_needs_only_the_standard_library(tmp_path):
    frame = awkward_table(0, classes=3)
    tree = treeprune.grow(frame, "y", algorithm="c45", min_leaf=1)
    assert {tree.schema.columns[at].kind for at in tree.used_columns} == {
        "number",
        "date",
        "category",
    }
    row = dict.fromkeys(frame, "")
    script = Path(tmp_path, "model.py")
    script.write_text(f"{tree.export('python')}\nprint(ascii(predict({row!r})))", "utf-8")
    printed = subprocess.check_output([sys.executable, "-I", "-S", script], text=True)
    assert printed.strip() == ascii(tree.predict(pd.DataFrame([row]))[0])


def test_what_a_python_export_carries_changes_only_on_purpose():
    imports, definitions = bundled(
        ["number", "date", "time", "duration", "category", "table", "descent"]
    )
    carried = "\n".join([*imports, *definitions]) + "\n"
    assert carried == (ROOT / "tests/export/bundled.txt").read_text("utf-8"), "make bundle"
