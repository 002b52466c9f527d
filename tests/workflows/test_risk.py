"""Rare outcomes: the default loss, real counts, segments and cut-offs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import SAMPLES, counted_table, grown, table, written
from pytest import approx
from scipy import stats
from sklearn import metrics

import treeprune

DEFAULTS = SAMPLES / "generated" / "defaults.csv"
LATER = SAMPLES / "generated" / "defaults_later.csv"


def claims(seed, rows=800):
    """The risk goes from 2% to 35% at a usage of 85."""
    rng = np.random.default_rng(seed)
    frame = table(usage=rng.uniform(0, 100, rows).round(1), age=rng.uniform(18, 90, rows).round(1))
    return frame.assign(
        y=np.where(rng.random(rows) < np.where(frame.usage > 85, 0.35, 0.02), "yes", "no")
    )


@pytest.mark.parametrize(
    "command", ["fit --no-estimate", "grow --prune ccp", "compare --methods ccp,pep"]
)
def test_a_rare_class_gets_its_split_unless_errors_are_asked_for(cli, command):
    written(claims(0))
    assert "sized by log loss" in cli(command, "data.csv -t y -o risk.json").stderr
    split = treeprune.load("risk.json").root.split
    assert (split.column.name, split.threshold) == ("usage", approx(85, abs=1.5))
    told = cli(command, "data.csv -t y --loss errors -o errors.json").stderr
    assert treeprune.load("errors.json").n_leaves == 1
    assert "--loss" not in told


def test_two_thirds_is_not_yet_rare():
    losses = [
        grown(counted_table(u=(count, 0), v=(0, 10)), prune="budget", max_leaves=2)
        .steps[0]
        .settings["loss"]
        for count in (20, 21)
    ]
    assert losses == ["errors", "log"]


def test_tables_set_the_base_rate_beside_accuracy(cli):
    written(counted_table(u=(45, 0), v=(45, 10)))
    lines = [" ".join(line.split()) for line in cli("grow data.csv -t y").stdout.splitlines()]
    assert {"train base rate 0.9000", "train AUC 0.7500"} <= set(lines)


@pytest.mark.parametrize("given", [{"class_weight": "balanced"}, {"costs": {"b": {"a": 9}}}])
def test_class_weights_and_costs_move_the_decision_and_no_figure(given):
    frame = counted_table(u=(88, 2), v=(22, 3))
    tree = grown(frame, **given)
    assert tree.predict(table(x="uv")).tolist() == ["a", "b"]
    assert tree.predict_proba(table(x="v"))[0] == approx([0.88, 0.12])
    score = treeprune.evaluate(tree, frame).scores["train"]
    assert (score.weight, score.precision, score.accuracy) == approx((115, 0.12, 91 / 115))


@pytest.mark.parametrize("method", ["pep", "ebp", "mdl", "small"])
def test_the_scale_of_fractional_weights_changes_nothing(method):
    frame = claims(1, 300).assign(w=np.random.default_rng(0).uniform(0.5, 2, 300))
    sizes = {
        grown(frame.assign(w=frame.w * scale), prune=method, min_leaf=3).n_leaves
        for scale in (1e-4, 1, 1e4)
    }
    assert len(sizes) == 1
    tiny, whole = (grown(frame.assign(w=w), prune=method) for w in (1 / 300, 1))
    assert [node.counts for node in tiny.walk()] == [node.counts for node in whole.walk()]


def test_only_the_root_names_its_cause(cli):
    written(claims(0))
    assert "under --min-leaf 500" in cli("fit data.csv -t y --min-leaf 500 --no-estimate").stderr
    assert "--max-leaves 1 allows" in cli("grow data.csv -t y --max-leaves 1").stderr
    written(claims(0).assign(usage=1.5))
    told = cli("fit data.csv -t y --favor accuracy --no-estimate").stderr
    assert "Only the root" in told
    assert "--favor" not in told


def test_segments_and_ranking_scores_are_those_of_the_predictions():
    tree, new = treeprune.grow(DEFAULTS, "default", prune="ccp"), pd.read_csv(LATER)
    is_event, risk = new.default == "yes", tree.predict_proba(new)[:, 1]
    by_leaf = is_event.groupby(tree.apply(new))
    segments = tree.segments(new).set_index("leaf")
    assert segments.risk.is_monotonic_decreasing
    assert segments.test_rows.to_dict() == by_leaf.size().to_dict()
    assert segments.test_events.to_dict() == by_leaf.sum().to_dict()
    assert segments.test_lift.to_dict() == approx((by_leaf.mean() / is_event.mean()).to_dict())
    top = segments.iloc[0]
    interval = stats.binomtest(int(top.test_events), int(top.test_rows)).proportion_ci(
        method="wilson"
    )
    assert (top.test_rate_low, top.test_rate_high) == approx(interval)
    assert segments.test_cumulative_events.iloc[1] == approx(
        is_event[risk >= segments.risk.iloc[1]].sum() / is_event.sum()
    )
    score = treeprune.evaluate(tree, new).scores["test"]
    assert score.ks == approx(stats.ks_2samp(risk[is_event], risk[~is_event]).statistic)
    assert score.average_precision == approx(metrics.average_precision_score(is_event, risk))


def test_results_hold_the_segments_and_keep_text_as_text(cli):
    written(counted_table(**{"=1|*a*": (30, 10), "v": (60, 0)}).rename(columns={"x": "=x"}))
    cli("grow data.csv -t y -o tree.json")
    cli("evaluate tree.json --data data.csv --results leaves.csv")
    first = pd.read_csv("leaves.csv").iloc[0]
    assert (first.train_rows, first.train_events, first.train_lift) == (40, 10, 2.5)
    cli("evaluate tree.json --data data.csv --results leaves.md")
    assert r"=1\|\*a\*" in Path("leaves.md").read_text(encoding="utf-8")
    assert "input file" in cli.refusal("evaluate tree.json --data data.csv --results data.csv")


def test_positive_names_the_event_and_nodes_give_its_count(cli):
    written(counted_table(u=(0, 6), v=(30, 0)))
    cli("grow data.csv -t y -o rare.json")
    cli("grow data.csv -t y --positive a -o common.json")
    for command in ("show {}", "export {} --to rules", "export {} --to svg"):
        assert "6 of 6" in cli(command.format("rare.json")).stdout
        assert "30 of 30" in cli(command.format("common.json")).stdout
    assert "no class 'c'" in cli.refusal("grow data.csv -t y --positive c")


def test_a_cutoff_is_saved_and_a_risk_equal_to_it_is_an_event(cli):
    written(counted_table(u=(9, 1), v=(8, 2), w=(20, 0)))
    cli("grow data.csv -t y --cutoff 0.2 -o tree.json")
    assert treeprune.load("tree.json").predict(table(x="uvw")).tolist() == ["a", "b", "a"]
    cli("prune tree.json --cutoff 0.1 -o lower.json")
    assert treeprune.load("lower.json").predict(table(x="uvw")).tolist() == ["b", "b", "a"]
    assert "not both" in cli.refusal("grow data.csv -t y --cutoff 0.2 --recall 0.5")
    written(table(x=[1, 2, 3], y="abc"))
    assert "needs two classes" in cli.refusal("grow data.csv -t y --cutoff 0.2")


@pytest.mark.parametrize(
    "settings", [{"min_leaf": 40}, {"min_leaf": 40, "validation_fraction": 0.3}]
)
def test_a_recall_holds_on_new_rows_although_training_flatters_it(settings):
    def rows(seed, count):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(count, 5)), columns=list("abcde"))
        return frame.assign(y=np.where(frame.a + rng.normal(size=count) > 1.8, "yes", "no"))

    new, recalls = rows(99, 20_000), []
    for seed in range(5):
        tree = treeprune.grow(rows(seed, 3000), "y", recall=0.6, **settings)
        score = treeprune.evaluate(tree, new).scores["test"]
        recalls.append(score.recall)
        assert score.precision > 2 * (new.y == "yes").mean()
    assert 0.6 <= np.mean(recalls) < 0.75
