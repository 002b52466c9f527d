"""Scores `fit` on a folder of data sets, and prints the tables of docs/fit.md.

The folder holds `index.csv`, with the columns `name` and `task`, and NAME.csv for each set, whose
target column is `target`. A row's fold is its index mod 5. An optional `peers.csv` has the columns
`dataset`, `task`, `peer`, `score` and `leaves`. The task `rare` is classification, scored by AUC.
A `survival` set has the column `event` too.
"""

import argparse
import logging
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter
from unittest import mock

import numpy as np
import pandas as pd

import treeprune
from benchmarks.learners import as_matrix
from benchmarks.tables import print_table
from treeprune.growing.distilled.effort import EFFORTS

FOLDS = 5
TASKS = ("classification", "regression", "rare", "count", "survival")
SETTINGS = {"rare": {"task": "classification"}, "survival": {"event": "event"}}
LEARNERS = {
    "fit": treeprune.fit,
    "fit --favor accuracy": partial(treeprune.fit, favor="accuracy"),
    "fit --loss errors": partial(treeprune.fit, loss="errors"),
    "grow --prune ccp": partial(treeprune.grow, prune="ccp"),
}
WITHOUT = {
    "without look-ahead": {"tries": 1},
    "without boosting": {"boosting_rounds": 0},
    "without the smooth member": {"smooth": False},
    "without mixing": {"swap_chance": 0},
    "without the teacher's estimates": {"teacher_rows": 0},
}


def data_sets(folder):
    for name, task in pd.read_csv(folder / "index.csv")[["name", "task"]].to_numpy():
        if task in TASKS:
            path = folder / f"{name}.csv"
            yield name, task, pd.read_csv(path, keep_default_na=False, na_values="")


def folds(frame):
    fold = np.arange(len(frame)) % FOLDS
    return [(frame[fold != k], frame[fold == k]) for k in range(FOLDS)]


def measured(folder, label, learn, seeds):
    """A row for each set: the mean over seeds and folds of the test score, leaves and seconds."""
    rows = []
    for name, task, frame in data_sets(folder):
        figures = []
        for seed, (train, test) in product(range(seeds), folds(frame)):
            start = perf_counter()
            tree = learn(train, "target", seed=seed, **SETTINGS.get(task, {"task": task}))
            seconds = perf_counter() - start
            score = (
                treeprune.evaluate(tree, test).held_out.auc if task == "rare" else tree.score(test)
            )
            figures.append((score, tree.n_leaves, seconds))
        rows.append((name, task, label, *np.mean(figures, axis=0)))
    return pd.DataFrame(rows, columns=["dataset", "task", "peer", "score", "leaves", "seconds"])


def summary_rows(results):
    """The mean score and the geometric mean of the leaves."""
    for peer, own in results.groupby("peer", sort=False):
        by_task = (own[own["task"] == task] for task in TASKS)
        yield (
            peer,
            *(
                f"{sets['score'].mean():.4f} / {np.exp(np.log(sets['leaves']).mean()):.1f}"
                if len(sets)
                else ""
                for sets in by_task
            ),
        )


def set_rows(results):
    """Each set beside the peer with the best mean on its task, among single trees."""
    peers = results[~results["peer"].isin(LEARNERS)].dropna(subset="leaves")
    best = peers.groupby(["task", "peer"])["score"].mean().groupby("task").idxmax()
    for (name, task), own in results.groupby(["dataset", "task"], sort=False):
        own, rival = own.set_index("peer"), best[task][1]
        cells = (f"{own.at[p, 'score']:.3f} / {own.at[p, 'leaves']:.0f}" for p in (rival, "fit"))
        yield name, rival, *cells, f"{own.at['fit', 'score'] - own.at[rival, 'score']:+.3f}"


def ingredients(folder, seeds):
    for label, change in WITHOUT.items():
        with mock.patch.dict(EFFORTS, size=replace(EFFORTS["size"], **change)):
            yield from summary_rows(measured(folder, label, treeprune.fit, seeds))


def grid_search_seconds(folder, jobs):
    """Choosing scikit-learn's ccp_alpha among 25 values by 5 folds, on each set's first fold."""
    from sklearn.model_selection import GridSearchCV, KFold
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    total = 0
    for _, task, frame in data_sets(folder):
        texts = frame.select_dtypes(exclude="number")
        train = folds(frame.astype(dict.fromkeys(texts, "category")))[0][0]
        x, y = as_matrix(train.rename(columns={"target": "y"})), train["target"]
        classifies = task in ("classification", "rare")
        y = pd.factorize(y)[0] if classifies else y
        model = (DecisionTreeClassifier if classifies else DecisionTreeRegressor)(random_state=0)
        start = perf_counter()
        alphas = model.cost_complexity_pruning_path(x, y).ccp_alphas.clip(0)
        grid = {"ccp_alpha": np.quantile(alphas, np.linspace(0, 1, 25))}
        GridSearchCV(model, grid, cv=KFold(5, shuffle=True, random_state=0), n_jobs=jobs).fit(x, y)
        total += perf_counter() - start
    return total


def time_rows(folder, fitting):
    yield "fit, without the estimate", f"{fitting:.1f}"
    for label, jobs in (("one process", None), ("a process for each core", -1)):
        seconds = grid_search_seconds(folder, jobs)
        yield f"scikit-learn's grid search, {label}", f"{seconds:.1f}", f"{seconds / fitting:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="How many to average over.")
    parser.add_argument("--only", nargs="+", choices=LEARNERS, default=LEARNERS)
    parser.add_argument("--ingredients", action="store_true", help="Leave out each in turn.")
    parser.add_argument("--time", action="store_true", help="Time scikit-learn's grid search.")
    options = parser.parse_args()
    folder = options.folder

    logging.disable()  # notices would only repeat for each fold
    ours = [measured(folder, label, LEARNERS[label], options.seeds) for label in options.only]
    published = [pd.read_csv(path) for path in folder.glob("peers.csv")]
    results = pd.concat(ours + published)
    print_table("Mean score / geometric mean of leaves", ["", *TASKS], summary_rows(results))
    if published and "fit" in options.only:
        header = ["set", "best peer", "its score / leaves", "fit", "fit − peer"]
        print_table("Each set", header, set_rows(results[results["task"].isin(TASKS)]), labels=2)
    if options.ingredients:
        print_table("What each ingredient adds", ["", *TASKS], ingredients(folder, options.seeds))
    if options.time:
        rows = time_rows(folder, ours[0]["seconds"].sum())
        print_table("Time, summed over the sets", ["", "seconds", "× fit"], rows)
