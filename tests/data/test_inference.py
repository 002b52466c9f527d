"""The task, the classes, the weights and the features that a table implies."""

import logging

import numpy as np
import pandas as pd
import pytest
from builders import SAMPLES

from treeprune.data.inference import infer_dataset
from treeprune.data.new_tables import encode, encode_features
from treeprune.errors import InputError
from treeprune.reading.table import read_table
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.config import make_settings


def learn(source, target="y", **options):
    settings = make_settings(target=target, **options)
    source = pd.DataFrame(source) if isinstance(source, dict) else source
    return infer_dataset(
        read_table(source, settings.reading),
        settings.column_options,
        settings.reading,
        ALGORITHMS[settings.growth.algorithm],
    )


def later(trained, columns, needed=()):
    table = read_table(pd.DataFrame(columns), make_settings().reading, trained.schema.expected())
    return encode(table, trained.schema, make_settings().reading, needed)


def names(dataset):
    return [column.name for column in dataset.schema.columns]


def test_raw_titanic(caplog):
    caplog.set_level(logging.INFO)
    dataset = learn(SAMPLES / "titanic.csv", "survived")
    assert names(dataset) == [
        "Age", "Cabin", "Embarked", "Fare", "Parch", "Pclass", "Sex", "SibSp", "Ticket",
    ]  # fmt: skip
    assert np.isnan(dataset.values).sum(axis=1).tolist() == [177, 687, 2, 0, 0, 0, 0, 0, 0]
    assert np.bincount(dataset.labels).tolist() == [549, 342]
    assert "identifiers: Name, PassengerId" in caplog.text
    assert "Task: classification" in caplog.text


@pytest.mark.parametrize(
    ("targets", "options", "classes"),
    [
        ([0, 0, 1, 1], {}, ("0", "1")),
        (["10", "9.0", "9", "NA"], {}, ("9", "10")),
        (["01", "1"], {}, ("01", "1")),
        (["b", "NA", "?", "B"], {}, ("B", "b")),
        (["b", "NA", "B"], {"classes": ["NA"]}, ("NA", "B", "b")),
        (["+", "-", "none"], {}, ("+", "-", "none")),
        (["36 months", "60 months"], {}, ("36 months", "60 months")),
        ([f"{kilos} kg" for kilos in range(11)], {}, ()),
        ([True, False], {}, ("False", "True")),
        (range(10), {}, tuple("0123456789")),
        (range(11), {}, ()),
        (range(11), {"algorithm": "c45"}, (*"0123456789", "10")),
        ([0.5, 1.5], {}, ()),
        ([0.5, 1.5], {"task": "classification"}, ("0.5", "1.5")),
        (["5%", "10%"], {"task": "classification"}, ("10%", "5%")),
        ([0, 1], {"task": "regression"}, ()),
        (["a", "b", "c"], {"classes": ["c", "a"]}, ("c", "a", "b")),
        ([1.0], {"classes": [0, 1]}, ("0", "1")),
    ],
)
def test_task_and_classes(targets, options, classes):
    dataset = learn({"y": targets}, **options)
    assert dataset.schema.target.classes == classes
    assert dataset.values.shape == (0, len(dataset))
    assert later(dataset, {"y": targets}).targets.tolist() == dataset.targets.tolist()


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"y": [0.5, 1.5]}, {"algorithm": "id3"}, "id3 only classifies"),
        ({"y": ["1", "b"]}, {"task": "regression"}, "row 2: 'b' in column 'y' is not a number"),
        ({"y": [0.5, 1e151]}, {}, "row 2: the target 'y' is beyond"),
        ({"y": [None, None]}, {}, "No row"),
        ({"y": range(2001)}, {"task": "classification"}, "2,001 classes"),
        ({"y": ["yes", "no"]}, {"classes": ["yess", "no"]}, "Did you mean 'yes'"),
        ({"y": ["yes", "no"]}, {"class_weight": {"maybe": 2}}, "no class 'maybe'"),
        ({"y": ["yes", "no"]}, {"class_weight": {"yes": 0, "no": 0}}, "all zero"),
        ({"y": ["yes", "no"]}, {"costs": {"yes": {"n": 2}}}, "no class 'n'"),
        ({"y": [0, 1]}, {"task": "regression", "class_weight": "balanced"}, "not apply"),
        ({"y": [0, 1], "w": [1, -1]}, {"weight": "w"}, "row 2: the weight in column 'w' is -1"),
        ({"y": [0, 1], "w": [1, None]}, {"weight": "w"}, "is missing"),
        ({"y": [0, 1]}, {"costs": {"0": {"1": 1e60}}}, "costs= must be"),
        ({"y": [0, 1], "w": [0, 0]}, {"weight": "w"}, "every weight"),
        ({"y": [0, 1], "age": [0, 0]}, {"drop": "agee"}, "Did you mean 'age'"),
        ({"y": [0, 1]}, {"features": "y"}, "is the target"),
        ({"y": [0, 1]}, {"target": None}, "target="),
    ],
)
def test_refusals(columns, options, message):
    with pytest.raises(InputError, match=message):
        learn(columns, **options)


def test_rows_without_a_target_are_counted_and_do_not_decide_kinds(caplog):
    dataset = learn({"x": ["1", "note", "3", "4"], "y": ["a", None, "b", " "]})
    assert dataset.values.tolist() == [[1, 3]]
    assert "left out 2 rows without a target" in caplog.text


def test_weights_and_costs():
    dataset = learn(
        {"x": [1, 2, 9], "W": [1, 0, 2], "y": ["bad", "good", "good"]},
        weight="w",
        class_weight={"bad": 5},
        costs={"bad": {"good": 10}},
    )
    assert names(dataset) == ["x"]
    assert dataset.weights.tolist() == [1, 0, 2]
    assert dataset.schema.target.costs == ((0, 10), (1, 0))
    assert later(dataset, {"w": [3], "y": ["bad"]}).weights.tolist() == [3]
    assert later(dataset, {"y": ["good"]}).weights.tolist() == [1]


@pytest.mark.parametrize("name", ["id", "PassengerId", "row_no", "编号", "序号", "", "user id"])
def test_identifiers_are_left_out_unless_named(name):
    columns = {name: [3, 1, 2], "y": list("aab")}
    assert names(learn(columns)) == []
    assert len(names(learn(columns, features=[name or "Unnamed: 0"]))) == 1


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", range(1, 31)),
        ("paid", range(1, 31)),
        ("store_id", [1, 2, 2]),
        ("id", [0.5, 1.5, 2.5]),
        ("word", list("abcdefgh")),
        ("day", pd.date_range("2024-01-01", periods=30).astype(str)),
    ],
)
def test_other_distinct_columns_are_features(name, values):
    assert names(learn({name: values, "y": "a"})) == [name]


def test_an_empty_column_is_left_out(caplog):
    caplog.set_level(logging.INFO)
    assert names(learn({"x": [None, None], "z": [np.nan, np.nan], "y": [0, 1]})) == []
    assert "Left out as empty: x, z" in caplog.text


def test_column_order():
    columns = {"b": [1], "C": [2], 7: [3], "a": [4], "y": [0]}
    assert names(learn(columns)) == ["7", "a", "b", "C"]
    assert learn(columns, features=["c", 7, "a"], drop="a").values.tolist() == [[2], [3]]


@pytest.mark.parametrize("order", "CF")
def test_a_frame_of_floats_is_not_copied(order):
    array = np.arange(12.0).reshape(3, 4).copy(order) + 0.5
    frame = pd.DataFrame(array, columns=list("abcy"), copy=False)
    values = learn(frame).values
    assert np.shares_memory(values, array)
    np.testing.assert_array_equal(values, array.T[:3])
    np.testing.assert_array_equal(learn(frame, features=list("acb")).values, array.T[[0, 2, 1]])


def test_only_needed_columns_must_be_there(caplog):
    trained = learn({"p": [1, 2], "q": [3, 4], "r": ["u", "v"], "y": ["a", "b"]})
    columns = {"Q": [5], "note": ["hello"], "r": ["new"], "y": ["a"]}
    np.testing.assert_array_equal(later(trained, columns, [1]).values, [[np.nan], [5], [-1]])
    assert not caplog.messages
    with pytest.raises(InputError, match="no column 'p'"):
        later(trained, columns, [0, 1])


def test_one_column_does_not_stand_in_for_its_namesake():
    schema = learn({"X": [1], "x": [2], "y": ["a"]}).schema
    table = read_table(pd.DataFrame({"x": [3]}), make_settings().reading)
    with pytest.raises(InputError, match="no column 'X'"):
        encode_features(table, schema, make_settings().reading, [0])


def test_later_classes(caplog):
    trained = learn({"y": [0, 1]})
    assert later(trained, {"y": ["1.0", "0", "7", "NA", "1,0"]}).targets.tolist() == [1, 0, 2, 1]
    assert "classes that training never saw: 1 in y (7)" in caplog.text


def test_labels_match_in_spite_of_a_final_period():
    trained = learn({"y": ["<=9K", ">9K"]})
    assert later(trained, {"y": [">9K.", "<=9K."]}).targets.tolist() == [1, 0]


def test_a_table_with_none_of_the_classes_is_refused():
    with pytest.raises(InputError, match=r"no label .* It has 1, 2, and the tree has bad, good"):
        later(learn({"y": ["bad", "good"]}), {"y": [1, 2]})


def test_a_prefix_and_a_count_make_an_identifier():
    days = [f"D{day}" for day in range(1, 15)]
    assert names(learn({"Day": days, "y": "a"})) == []
    assert names(learn({"Day": days[:7] * 2, "y": "a"})) == ["Day"]


def test_whole_numbers_beyond_floats_are_pointed_out(caplog):
    learn({"x": [2**60, 2**60 + 1], "y": [0, 1]})
    assert "too long to tell apart" in caplog.text
