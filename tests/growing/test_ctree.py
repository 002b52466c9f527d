"""Conditional inference trees, against the textbook tests and against partykit."""

import numpy as np
import pandas as pd
import pytest
from builders import TITANIC, grown, leaves, random_table, seeds, table, written
from hypothesis import given
from pytest import approx
from scipy import stats

import treeprune


def plain_p(x, y):
    """The permutation test's p-value, from the ordinary statistics that it equals."""
    known = x.notna()
    x, y, n = x[known], y[known], known.sum()
    kinds = [own.dtype.kind == "f" for own in (x, y)]
    if all(kinds):
        return stats.chi2.sf((n - 1) * stats.pearsonr(x, y).statistic ** 2, 1)
    if not any(kinds):
        test = stats.chi2_contingency(pd.crosstab(x, y), correction=False)
        return stats.chi2.sf(test.statistic * (n - 1) / n, test.dof)
    numbers, groups = (x, y) if kinds[0] else (y, x)
    explained = numbers.groupby(groups).transform("mean").var() / numbers.var()
    return stats.chi2.sf((n - 1) * explained, groups.nunique() - 1)


@pytest.mark.parametrize("classes", [0, 2, 3])
@given(seed=seeds)
def test_each_column_gets_its_adjusted_p_value(classes, seed):
    frame = random_table(seed, 120, classes, gaps=0.1)
    tree = grown(frame, algorithm="ctree")
    expected = {name: 1 - (1 - plain_p(frame[name], frame.y)) ** 4 for name in "abcd"}
    found = tree.candidate_splits().set_index("column").p_value
    assert found.to_dict() == approx(expected, rel=1e-6, abs=1e-13)
    assert tree.root.is_leaf == (found.min() >= 0.05)
    assert tree.root.is_leaf or tree.root.split.column.name == found.idxmin()
    assert min(leaf.weight for leaf in leaves(tree.root)) >= 7


@given(seeds)
def test_the_cut_has_the_largest_chi_squared(seed):
    frame = random_table(seed, 90, classes=3)[["a", "y"]]
    frame["y"] = frame.y.where(frame.index % 3 > 0, "k1")
    cuts = [cut for cut in np.unique(frame.a) if 7 <= (frame.a <= cut).sum() <= 83]
    best = max(
        stats.chi2_contingency(pd.crosstab(frame.a <= cut, frame.y)).statistic for cut in cuts
    )
    threshold = grown(frame, algorithm="ctree", significance=0.999999).root.split.threshold
    assert stats.chi2_contingency(pd.crosstab(frame.a <= threshold, frame.y)).statistic == approx(
        best
    )


def test_noise_is_split_once_in_twenty_and_many_values_win_no_more_often():
    chosen = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        frame = table(few=rng.choice(["p", "q"], 100), many=rng.random(100), y=rng.normal(size=100))
        chosen.append(
            (
                grown(frame, algorithm="ctree", max_depth=1).n_leaves,
                grown(
                    frame, algorithm="ctree", significance=0.999999, max_depth=1
                ).root.split.column.name,
            )
        )
    sizes, columns = zip(*chosen, strict=True)
    assert 3 <= sizes.count(2) <= 19
    assert 80 <= columns.count("many") <= 120


def test_show_and_splits_give_the_p_values_of_a_saved_tree(cli):
    written(pd.read_csv(TITANIC, usecols=["Survived", "Pclass", "Sex", "SibSp", "Fare"]))
    cli("grow data.csv -t Survived --algorithm ctree -o tree.json")
    nodes = cli.json("show tree.json")["tree"]
    # As partykit 1.2 gives them.
    assert [node["p_value"] for node in nodes if node["split"]] == approx(
        [1.7218e-58, 9.4386e-17, 0.00035211, 3.5736e-07], rel=1e-3
    )
    assert "not significant" in cli("show tree.json").stdout
    assert "p-value" in cli("splits tree.json").stdout


@pytest.mark.parametrize("levels", [0, 20])
def test_relative_weights_do_not_make_noise_significant(levels):
    def splits(seed):
        random = np.random.default_rng(seed)
        x = map("k{}".format, random.integers(levels, size=600)) if levels else random.random(600)
        frame = table(x=x, w=random.lognormal(0, 1, 600), y=random.random(600) < 0.5)
        return treeprune.grow(frame, "y", algorithm="ctree", weight="w").n_leaves > 1

    # At 5%, over 9 of 60 would happen less than once in a thousand.
    assert sum(map(splits, range(60))) <= 9
