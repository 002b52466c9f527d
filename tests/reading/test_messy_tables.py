"""Random awkward tables go through grow, prune, save, load and evaluate, and the numbers agree."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from builders import configured, outline, seeds, written
from hypothesis import given
from pytest import approx

from treeprune.settings.config import make_settings
from treeprune.settings.methods import methods_for
from treeprune.tree import file
from treeprune.workflows.compare import compare
from treeprune.workflows.evaluate import evaluate
from treeprune.workflows.grow import grow
from treeprune.workflows.prune import prune

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

POOLS = [
    [0, 1],
    list(range(-20, 20)),
    [0.1, 0.30000000000000004, 0.3, -0.0, 1e-300, -1e300, 1e300, 20240103.5],
    ["same"],
    ["NA", "None", "yes", "東京", "O'Neil, Jr", 'pipe 3"', "=1+1", "[/red]", "two\nlines"],
    [f"level {number}" for number in range(45)],
    ["2024-01-31", "1999-12-01", "2024-02-29"],
    [True, False],
]
TARGETS = {
    "classification": [
        ["a"],
        ["a", "b"],
        ["a"] * 9 + ["b"],
        list("abcde"),
        list("abcdefghijklmnop"),
    ],
    "regression": [[0.5], [0.1, 0.2, 0.3], [1e8 + 0.5, 1e8 + 1.5], [-1e9, 1e-9, 0.5, 3.25]],
}
WEIGHTS = [[1], [1, 2, 3], [0.1, 0.7], [1e-6, 1, 1e6]]
# c45 and its kin only classify.
ALGORITHMS = {"classification": ["cart", "id3", "c45", "oblivious"], "regression": ["cart"]}


def messy_table(random, task):
    rows = random.choice([4, 7, 20, 120])
    columns = {}
    for name in "pqrs"[: random.randint(1, 4)]:
        pool, gaps = random.choice(POOLS), random.choice([0, 0, 0.1, 0.6, 1])
        columns[name] = [
            None if random.random() < gaps else random.choice(pool) for _ in range(rows)
        ]
    columns["y"] = random.choices(random.choice(TARGETS[task]), k=rows)
    columns["w"] = random.choices(random.choice(WEIGHTS), k=rows)
    return pd.DataFrame(columns)


def messy_settings(random, task, frame):
    settings = {
        "target": "y", "task": task, "weight": "w", "folds": 3, "seed": random.randrange(9),
        "algorithm": random.choice(ALGORITHMS[task]),
        "missing": random.choice(["direction", "fractional", "impute"]),
        "min_leaf": random.choice([None, None, 0.5, 3]),
        "min_level": random.choice([0, 2, 10]),
        "test_fraction": random.choice([None, 0.2]),
        "loss": random.choice(["errors", "impurity"]),
    }  # fmt: skip
    if task == "classification":
        settings["class_weight"] = random.choice([None, "balanced"])
        settings["loss"] = random.choice(["errors", "impurity", "brier", "log"])
        if frame.y.nunique() > 1 and random.random() < 0.3:
            actual, predicted = random.sample(sorted(set(frame.y)), 2)
            settings["costs"] = {actual: {predicted: random.choice([0, 5])}}
    return settings


@pytest.mark.parametrize("task", TARGETS)
@given(seeds)
def test_from_a_file_to_its_scores(task, seed):
    random = Random(seed)
    frame = messy_table(random, task)
    settings = messy_settings(random, task, frame)
    with TemporaryDirectory() as folder:
        data, saved = written(frame, f"{folder}/data.csv"), Path(folder) / "tree.json"
        result = grow(configured(data=data, validation_fraction=0.25, **settings))
        file.save(result.tree, saved)
        for method in random.sample(methods_for(task), 3):
            tree = file.load(saved)
            assert outline(tree) == outline(result.tree)
            own = {"budget": {"max_leaves": 3}, "manual": {"nodes": [tree.nodes.ids.max().item()]}}
            choices = {"method": method, "loss": settings["loss"], "folds": 3}
            result = prune(tree, configured(**choices, **own.get(method, {})))
            file.save(result.tree, saved)
            assert result.after.leaves <= tree.n_leaves

        [found] = evaluate([("tree", file.load(saved))], make_settings(data=data))
        assert sum(score.rows for score in found.summary.scores.values()) == len(frame)
        for part, score in result.after.scores.items():
            again = found.summary.scores[part]
            assert again.sse == approx(score.sse, rel=1e-6, abs=1e-7 * score.weight)
            assert again.accuracy == approx(score.accuracy)


@pytest.mark.parametrize("task", TARGETS)
@given(seeds)
def test_compare_scores_every_method_on_the_same_rows(task, seed):
    random = Random(seed)
    frame = messy_table(random, task)
    methods = random.sample(sorted(set(methods_for(task)) - {"budget", "manual"}), 2)
    settings = messy_settings(random, task, frame)
    result = compare(configured(data=frame, methods=methods, **settings))
    assert len({entry.run.after.held_out.rows for entry in result.entries}) == 1
    assert all(0 <= entry.p_value <= 1 for entry in result.entries)
    assert result.entries[result.recommended].like_best
