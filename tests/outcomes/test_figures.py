"""The scores, curves and intervals of counts, survival and quantiles, against outside values."""

import numpy as np
import pandas as pd
import pytest
from builders import SAMPLES, count_table, grown, outcome_table, random_table, seeds, survival_table
from hypothesis import given
from pytest import approx
from sklearn import metrics

import treeprune
from treeprune.outcomes.intervals import poisson_interval
from treeprune.settings.options import ReadingOptions
from treeprune.tree.scores import losses_on, row_losses
from treeprune.workflows.parts import read_for

PATIENTS = pd.read_csv(SAMPLES / "generated/patients.csv")
TASKS = ["count", "survival", "quantile"]


def held_out(tree, frame):
    return treeprune.evaluate(tree, frame).scores["test"]


def test_curves_and_concordance_match_r():
    """The figures are those of survfit and concordance, in R's survival 3.5."""
    tree = treeprune.grow(PATIENTS, "months", event="died", features="stage", at=[12, 36])
    leaves = [node.index for node in tree.walk() if node.is_leaf]
    found = tree.outcome.described(np.array([*leaves, 0]))
    assert found["median"] == approx([np.nan, 50.9, 20.2, 47], nan_ok=True, abs=0.051)
    assert found["survival_12"][:3] == approx([0.917995444191, 0.818435754190, 0.655086848635])
    assert found["survival_36"][:3] == approx([0.759795561592, 0.597608695484, 0.312375923555])
    assert tree.score(PATIENTS) == approx(0.656884036378)
    weighted = PATIENTS.assign(w=1 + PATIENTS.age % 3)
    tree = treeprune.grow(weighted, "months", event="died", features="stage", weight="w")
    assert tree.score(weighted) == approx(0.655625248088)


def test_a_curve_that_stays_at_a_half_has_its_median_in_the_middle():
    frame = pd.DataFrame({"x": 0, "y": [1, 2, 6, 8], "e": [1, 1, 1, 0]})
    assert grown(frame, event="e").outcome.described(np.array([0]))["median"] == [4]


@given(seeds)
def test_concordance_counts_the_pairs(seed):
    frame = survival_table(seed, 90, gaps=0.1, weights=True)
    frame["y"] = frame.y.round()
    tree, new = grown(frame[:50], event="e", max_depth=3, missing="fractional"), frame[50:]
    risk, (time, event, weight) = tree.predict(new).round(9), new[["y", "e", "w"]].to_numpy().T
    outlasts = (time > time[:, None]) | ((time == time[:, None]) & (event == 0))
    pairs = outlasts * (event * weight)[:, None] * weight
    right = (np.sign(risk[:, None] - risk) + 1) / 2
    assert tree.score(new) == approx(np.sum(pairs * right) / pairs.sum())


def test_pruning_a_saved_tree_gives_the_curves_of_growing_it_smaller(tmp_path):
    settings = {"event": "died", "at": [20], "missing": "fractional"}
    treeprune.grow(PATIENTS, "months", max_depth=4, **settings).save(tmp_path / "tree.json")
    cut = treeprune.prune(treeprune.load(tmp_path / "tree.json"), "manual", nodes=[1, 2])
    small = treeprune.grow(PATIENTS, "months", max_depth=1, **settings)
    for name, values in small.outcome.output_columns().items():
        assert cut.outcome.output_columns()[name] == approx(values, nan_ok=True)


def test_held_out_times_take_no_part_in_the_baseline():
    tree = treeprune.grow(PATIENTS, "months", event="died", max_depth=0, test_fraction=0.5)
    assert tree.outcome.exposure[0] == approx(tree.outcome.events[0], rel=1e-12)


def test_count_scores_match_scikit_learn():
    frame = count_table(2, 300, weights=True)
    tree, new = grown(frame[:200], exposure="t", max_depth=3), frame[200:]
    score, expected = held_out(tree, new), tree.predict(new)
    assert score.deviance == approx(
        metrics.mean_poisson_deviance(new.y, expected, sample_weight=new.w)
    )
    rates = new.y / new.t, expected / new.t
    assert score.d2 == approx(
        metrics.d2_tweedie_score(*rates, sample_weight=new.w * new.t, power=1)
    )
    assert score.actual_to_expected == approx(new.w @ new.y / (new.w @ expected))


def test_the_interval_of_a_rate_matches_r():
    """The figures are those of poisson.test."""
    low, high = poisson_interval(np.array([1154.0, 0]), np.array([6942.0, 1]))
    assert [*low, *high] == approx([0.156780618063, 0, 0.176109475826, -np.log(0.025)])


def test_a_rate_is_never_zero_and_is_its_own_with_hundreds_of_events():
    frame = pd.DataFrame({"x": [0, 1, 2], "y": [0, 200, 200], "t": [100, 10_000, 100]})
    none, low, high = grown(frame, exposure="t").predict(frame) / frame.t
    assert 0 < none < 0.01
    assert (low, high) == approx((0.02, 2), rel=0.01)


@pytest.mark.parametrize("quantile", [0.5, 0.9])
def test_quantile_scores_match_scikit_learn(quantile):
    frame = random_table(2, 300, classes=0)
    tree, new = grown(frame[:200], quantile=quantile, max_depth=2), frame[200:]
    score, pair = held_out(tree, new), (new.y, tree.predict(new))
    assert score.pinball == approx(metrics.mean_pinball_loss(*pair, alpha=quantile))
    assert score.d2 == approx(metrics.d2_pinball_score(*pair, alpha=quantile), abs=1e-3)
    assert score.mae == approx(metrics.mean_absolute_error(*pair))


@pytest.mark.parametrize("task", TASKS)
def test_the_losses_of_nodes_are_those_of_their_rows(task):
    frame, settings = outcome_table(task, 4, 200)
    tree = grown(frame[:120], max_depth=3, **settings)
    rows = read_for(tree, frame[120:], ReadingOptions())
    by_node, by_row = losses_on(tree, rows, unit=2.0), row_losses(tree, rows, "errors") / 2
    assert by_node.loss[tree.nodes.is_leaf].sum() == approx(by_row.sum())
    assert by_node.squares[tree.nodes.is_leaf].sum() == approx(by_row @ by_row)


def test_fit_finds_a_quantile_where_only_the_spread_differs():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(800), "noise": rng.random(800)})
    frame["y"] = rng.normal(size=800) * np.where(frame.x > 0.5, 4, 1)
    tree = treeprune.fit(frame, "y", quantile=0.9)
    assert (tree.root.split.column.name, tree.root.split.threshold) == ("x", approx(0.5, abs=0.06))


def test_fit_does_not_depend_on_the_unit_of_exposure():
    frame = count_table(5, 300)
    years, seconds = (frame.assign(t=frame.t * unit) for unit in (1, 2**25))
    one, other = (treeprune.fit(own, "y", exposure="t").predict(own) for own in (years, seconds))
    assert np.ptp(one / frame.t) > 1
    assert other == approx(one, rel=1e-3)
