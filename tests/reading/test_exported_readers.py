"""Exported Python reads each kind of column as `predict` does."""

import datetime as dt

import numpy as np
import pytest
from builders import table

import treeprune


def exported(tree):
    namespace = {}
    exec(tree.export(to="python"), namespace)
    return lambda cell: namespace["predict"]({"x": cell})


@pytest.mark.parametrize(
    ("low", "high", "later_low", "later_high"),
    [
        ("08:00", "17:00", "11:15 am", dt.time(13)),
        ("0:10:00", "30:00:00", "2h", dt.timedelta(days=1)),
        ("5 kg", "95 kg", "40kg", "60 KG"),
        ("15/03/40", "15/03/99", "20/01/55", "1980-01-01"),
        ("1", "9", "-inf", np.inf),
        ("<=9K", ">9K", "'<=9K'", ">9K."),
    ],
)
def test_both_agree(low, high, later_low, later_high):
    between = [f"15/03/{year}" for year in range(41, 99)] if "/" in low else []
    labels = "a" + "a" * (len(between) // 2) + "b" * (len(between) // 2) + "b"
    tree = treeprune.grow(table(x=[low, *between, high], y=labels), "y")
    assert [exported(tree)(cell) for cell in (later_low, later_high)] == ["a", "b"]
    assert tree.predict(table(x=[later_low, later_high])).tolist() == ["a", "b"]


def test_float32_meets_its_own_threshold():
    tree = treeprune.grow(table(x=[7.925, 7.925, 9, 9], y="aabb"), "y", algorithm="c45")
    assert exported(tree)(np.float32(7.925)) == "a"


def test_another_currency_is_refused():
    tree = treeprune.grow(table(x=["$1", "$9"], y="ab"), "y")
    with pytest.raises(ValueError, match=r"not in \$"):
        exported(tree)("¥900")
