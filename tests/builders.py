"""Tables and trees for the tests. The target is `y`, and any weights are in `w`."""

from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from msgspec import structs

from treeprune import api
from treeprune.settings.config import make_settings
from treeprune.tree.routing import predict
from treeprune.workflows.parts import read_for
from treeprune.workflows.prune import prune

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
TITANIC = SAMPLES / "titanic.csv"

seeds = st.integers(0, 2**32 - 1)


def table(**columns):
    """A string stands for its characters."""
    return pd.DataFrame({name: list(values) for name, values in columns.items()})


def written(frame, name="data.csv"):
    frame.to_csv(name, index=False)
    return Path(name)


def toy():
    """Its full Gini tree cuts at 7.5, then 4.5, then 5.5."""
    return table(x=range(1, 11), y="0000100111")


def weather():
    """Quinlan's fourteen days."""
    days = """
        sunny hot high calm no, sunny hot high windy no, overcast hot high calm yes,
        rain mild high calm yes, rain cool normal calm yes, rain cool normal windy no,
        overcast cool normal windy yes, sunny mild high calm no, sunny cool normal calm yes,
        rain mild normal calm yes, sunny mild normal windy yes, overcast mild high windy yes,
        overcast hot normal calm yes, rain mild high windy no"""
    names = ["outlook", "temperature", "humidity", "wind", "y"]
    return pd.DataFrame([day.split() for day in days.split(",")], columns=names)


def counted_table(**branches):
    """Column x takes each keyword, with so many rows of classes a, b and so on."""
    rows = [
        (branch, label)
        for branch, counts in branches.items()
        for label, count in zip("abc", counts, strict=False)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["x", "y"])


def random_table(seed, rows=40, classes=2, gaps=0.0, weights=False, levels=4):
    """Numbers a and b, categories c and d, and a noisy target. No classes means regression."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=rows).round(2), rng.integers(0, 5, rows).astype(float)
    c, d = rng.integers(0, levels, rows), rng.integers(0, 3, rows)
    y = a + b / 3 + c % 2 + rng.normal(size=rows)
    frame = table(a=a, b=b, c=[f"c{code}" for code in c], d=[f"d{code}" for code in d])
    frame = frame.mask(rng.random(frame.shape) < gaps)
    ranks = y.argsort().argsort()
    frame["y"] = [f"k{rank * classes // rows}" for rank in ranks] if classes else y.round(3)
    return frame.assign(w=rng.integers(1, 4, rows)) if weights else frame


def count_table(seed, rows=40, **options):
    """The same columns, with a count y over an exposure t."""
    frame, rng = random_table(seed, rows, classes=0, **options), np.random.default_rng(seed)
    exposures = rng.uniform(0.2, 3, rows).round(3)
    return frame.assign(y=rng.poisson(exposures * np.exp(frame.y / 2)), t=exposures)


def survival_table(seed, rows=40, **options):
    """The same columns, with times y, some tied, and e for an event."""
    frame, rng = random_table(seed, rows, classes=0, **options), np.random.default_rng(seed)
    ends, followed = rng.exponential(40 * np.exp(-frame.y)), rng.uniform(0, 40, rows)
    return frame.assign(y=np.minimum(ends, followed).round(1), e=(ends < followed).astype(int))


def outcome_table(task, seed, rows, **options):
    """A table for a task of numbers, and the settings that ask for that task."""
    if task == "count":
        return count_table(seed, rows, **options), {"exposure": "t"}
    if task == "survival":
        return survival_table(seed, rows, **options), {"event": "e", "at": [5, 12.5]}
    return random_table(seed, rows, classes=0, **options), {"quantile": 0.7}


def configured(**values):
    """Settings as a config gives them, which may be for methods that do not run."""
    return structs.replace(make_settings(**values), explicit=frozenset())


def grown(frame, **settings):
    weight = "w" if "w" in frame else None
    return api.grown(configured(data=frame, target="y", weight=weight, **settings))


def pruning(tree, method, **settings):
    return prune(tree, configured(method=method, **settings), getattr(tree, "_rows", None))


def pruned(tree, method, **settings):
    return pruning(tree, method, **settings).tree


def predictions(tree, frame):
    return predict(tree, read_for(tree, frame, make_settings().reading).values)


def predicted(tree, frame):
    """Each row's class, or value."""
    made = predictions(tree, frame)
    if tree.schema.n_classes:
        return [tree.schema.target.classes[label] for label in made.values]
    return made.values.tolist()


def leaves(node):
    return [below for below in node.walk() if below.is_leaf]


def leaf_ids(tree):
    return {leaf.id for leaf in leaves(tree.root)}


def outline(tree):
    """Every node's split and statistics, rounded so that the order of a sum does not show."""
    return [
        (
            node.split and (node.split.column.name, node.split.threshold, node.split.categories),
            node.split and node.split.gap_branch,
            [
                _rounded(figure)
                for figure in (node.weight, *tree.outcome.outputs[node.index].tolist())
            ],
        )
        for node in tree.walk()
    ]


def _rounded(figure):
    # In binary, since a mean of decimals often lies just halfway between two shorter decimals.
    return round(figure * 2**22) / 2**22
