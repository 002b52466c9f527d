"""A mistyped target is left out and named. A long tail is kept."""

import numpy as np
import pytest
from builders import grown, table, written
from pytest import approx

import treeprune
from treeprune.errors import InputError


def houses(seed, rows=400):
    rng = np.random.default_rng(seed)
    size = rng.uniform(20, 100, rows).round(1)
    price = np.where(size > 60, 200, 100) * rng.lognormal(0, 0.1, rows)
    return table(size=size, other=rng.random(rows), y=price.round(1))


@pytest.mark.parametrize("factor", [10, 100])
@pytest.mark.parametrize("command", ["fit --no-estimate", "grow --prune ccp"])
def test_a_slip_is_named_and_steers_nothing(cli, command, factor):
    frame = houses(0)
    frame.loc[3, "y"] = None
    frame.loc[17, "y"] *= factor
    written(frame)
    assert "data.csv, line 19: y is" in cli(command, "data.csv -t y -o tree.json").stderr
    tree = treeprune.load("tree.json")
    assert tree.n_leaves == 2
    assert tree.root.prediction == approx(frame.y.drop(17).mean(), rel=1e-3)
    assert cli.json("prune tree.json")["after"]["scores"]["train"]["rows"] == 398
    assert cli.json("grow data.csv -t y --all-rows")["after"]["scores"]["train"]["rows"] == 399


@pytest.mark.parametrize("tail", ["lognormal", "pareto", "cauchy", "claims"])
def test_long_tails_keep_their_rows(tail):
    kept = 0
    for seed in range(30):
        rng, frame = np.random.default_rng(seed), houses(seed)
        noise = {
            "lognormal": rng.lognormal(0, 2, 400),
            "pareto": rng.pareto(1.2, 400) + 1,
            "cauchy": rng.standard_cauchy(400),
            "claims": rng.lognormal(0, 1.5, 400) * (rng.random(400) < 0.1),
        }[tail]
        kept += grown(frame.assign(y=frame.y * noise), max_depth=0).root.weight == 400
    assert kept >= 29


def test_a_few_large_values_that_a_column_explains_are_kept():
    frame = houses(0)
    frame.loc[:2, ["size", "y"]] = [[900, 9000], [910, 9100], [920, 9300]]
    assert grown(frame, max_depth=1).root.weight == 400


def test_squares_that_would_overflow_are_refused():
    with pytest.raises(InputError, match="overflow"):
        grown(table(x=[1, 2, 3], w=[1e10] * 3, y=[1e150, -1e150, 5.5]))
