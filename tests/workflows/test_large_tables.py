"""The short cuts that a large table takes, and that they leave its results the same."""

import logging
from functools import cache

import numpy as np
import pandas as pd
import pytest
from builders import outline, random_table, written
from pytest import approx
from scipy import stats
from sklearn.metrics import r2_score

import treeprune
from treeprune.data.resampling import Resampler
from treeprune.growing import greedy
from treeprune.growing.distilled import effort, grower
from treeprune.growing.distilled.effort import Effort
from treeprune.growing.distilled.teacher import teach
from treeprune.render.report.standings import standings
from treeprune.settings.config import make_settings
from treeprune.tree.history import Recipe
from treeprune.workflows.compare import compare
from treeprune.workflows.curve import curve
from treeprune.workflows.training import read_training

SAMPLES_NOTICE = "the teacher learned from samples"


@cache
def smooth_table(rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    return frame.assign(y=frame.a + np.sin(2 * frame.b) + random.normal(size=rows))


def resampler(frame, **settings):
    return Resampler(read_training(make_settings(data=frame, target="y", **settings)).data)


@pytest.mark.parametrize(
    ("columns", "settings", "worth"),
    [
        ({}, {}, 1000),
        ({"y": [1] * 10 + [0] * 990}, {}, 200),
        ({"y": [3] * 10 + [0] * 990}, {"task": "count"}, 200),
        ({"g": np.arange(1000) % 50 + 1}, {"group": "g"}, 50),
        # Kish: (500 · 1 + 500 · 3)² / (500 · 1 + 500 · 9)
        ({"w": [1, 3] * 500}, {"weight": "w"}, 800),
    ],
)
def test_rows_are_worth_less_with_rare_events_groups_or_uneven_weights(columns, settings, worth):
    assert resampler(smooth_table(1000).assign(**columns), **settings).worth() == approx(worth)


@pytest.mark.parametrize(
    ("rows", "asked", "held_out"),
    [
        (29_000, None, [2900] * 10),
        (60_000, None, [12_000] * 2),
        (100_000, None, [20_000]),
        (60_000, 3, [20_000] * 3),
    ],
)
def test_a_large_table_holds_out_only_enough_rows_unless_folds_are_asked_for(rows, asked, held_out):
    folds = resampler(smooth_table(rows)).folds_for(asked, 10, seed=0)
    assert [len(fold.held_out) for fold in folds] == held_out
    for train, held in folds:
        assert np.array_equal(np.sort(np.append(train, held)), np.arange(rows))


def test_compare_scores_and_tests_on_the_held_out_rows_alone(cli):
    frame = smooth_table(100_000)
    [(train, held)] = resampler(frame).folds_for(None, 10, seed=0)
    train, held = frame.iloc[train], frame.iloc[held]
    full = treeprune.grow(train, "y", max_depth=9)
    predicted = [
        tree.predict(held) for tree in (full, treeprune.prune(full, "small", min_rows=300))
    ]

    found = treeprune.compare(frame, "y", max_depth=9, methods="small", min_rows=300)
    assert found.test_r2.tolist() == approx([r2_score(held.y, own) for own in predicted])
    # Nadeau and Bengio's variance, from ten portions of 2,000 rows beside 80,000 that trained.
    excess = ((predicted[0] - held.y) ** 2 - (predicted[1] - held.y) ** 2).to_numpy()
    portions = excess.reshape(-1, 10).mean(axis=0)
    t = portions.mean() / np.sqrt((1 / 10 + 2000 / 80_000) * portions.var(ddof=1))
    assert found.p_value.min() == approx(2 * stats.t.sf(abs(t), 9))

    result = cli("compare -t y --max-depth 2 --methods small", written(frame.round(3)))
    assert "compared on 20,000 held-out rows" in result.stdout
    assert "--folds 10 runs every fold" in result.stderr
    result = cli("compare -t y --max-depth 2 --methods ccp --folds 2 data.csv")
    assert "compared on 2 folds" in result.stdout
    assert "--folds" not in result.stderr


def test_portions_keep_groups_whole_and_follow_time():
    frame, rows = smooth_table(600), np.arange(0, 600, 2)
    frame = frame.assign(g=np.arange(600) % 50 + 1, t=-np.arange(600))
    by_group = resampler(frame, group="g").portions(rows, 5)
    assert (pd.Series(by_group).groupby(rows % 50).nunique() == 1).all()
    assert np.bincount(by_group).tolist() == [60] * 5
    assert (
        resampler(frame, time="t").portions(rows, 3).tolist() == [2] * 100 + [1] * 100 + [0] * 100
    )


def test_a_reports_baseline_is_of_the_rows_that_were_held_out():
    settings = make_settings(data=smooth_table(90_000), target="y", methods="none", max_depth=0)
    run = compare(settings).entries[0].run
    found = [own for own in standings(run, curve(run, settings)) if own.part == "cross-validated"]
    assert found
    for standing in found:
        assert (standing.rows, standing.baseline) == (18_000, approx(standing.after, abs=1e-4))


def test_ccp_does_as_well_on_one_hold_out_as_on_ten_folds():
    frame, new = smooth_table(100_000), smooth_table(50_000, seed=1)
    full = treeprune.grow(frame, "y", max_depth=13)
    quick, thorough = (treeprune.prune(full, folds=folds).score(new) for folds in (None, 10))
    assert quick == approx(thorough, abs=0.006)
    assert quick > full.score(new) + 0.02


def test_sorting_again_for_each_fold_changes_nothing(monkeypatch):
    frame = random_table(0, 300, gaps=0.1, weights=True)
    frame.loc[::7, "w"] = 0
    kept = treeprune.grow(frame, "y", weight="w", prune="ccp").decisions()
    monkeypatch.setattr(greedy, "_MOST_KEPT", 0)
    assert treeprune.grow(frame, "y", weight="w", prune="ccp").decisions().equals(kept)


def test_fit_does_as_well_from_samples_and_counts_every_row(monkeypatch, caplog):
    frame, new = smooth_table(130_000), smooth_table(50_000, seed=1)
    with caplog.at_level(logging.INFO):
        quick = treeprune.fit(frame, "y", max_leaves=24)
    assert SAMPLES_NOTICE in caplog.text
    leaves = [node for node in quick.walk() if node.is_leaf]
    assert {leaf.id: leaf.weight for leaf in leaves} == pd.Series(
        quick.apply(frame)
    ).value_counts().to_dict()
    monkeypatch.setattr(effort, "LARGE", np.inf)
    assert quick.score(new) > treeprune.fit(frame, "y", max_leaves=24).score(new) - 0.005


def test_real_lessons_follow_the_weights():
    frame = smooth_table(4000).assign(w=lambda rows: np.where(rows.c > 0, 9, 1))
    data = resampler(frame, weight="w").data
    small, recipe = (
        Effort(forest_trees=2, sample_rows=3000),
        Recipe("distilled", "sse", "direction"),
    )
    c = teach(data, recipe, small, lambda amount: None).values[2]
    assert np.isin(c, frame.c).all()
    assert np.mean(c > 0) == approx(0.9, abs=0.02)


def test_a_tree_too_large_for_samples_gets_the_whole_effort(monkeypatch, caplog):
    frame = smooth_table(1000)
    whole = treeprune.fit(frame, "y")
    monkeypatch.setattr(effort, "LARGE", 0)
    monkeypatch.setattr(grower, "MOST_SAMPLED_LEAVES", 2)
    with caplog.at_level(logging.INFO):
        assert outline(treeprune.fit(frame, "y")) == outline(whole)
    assert SAMPLES_NOTICE not in caplog.text
