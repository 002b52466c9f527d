"""Holds c45 to Weka's J48 on a folder of data sets, unpruned and with ebp.

The folder holds NAME.csv for each set, and `j48_full.csv` with the columns `dataset`, `peer`
(weka_j48_unpruned or weka_j48), `leaves`, `size` and `train_accuracy`.
"""

import logging
import sys
from pathlib import Path

import pandas as pd

import treeprune
from benchmarks.tables import print_table


def rows(folder):
    for theirs in pd.read_csv(folder / "j48_full.csv").itertuples():
        path = folder / f"{theirs.dataset}.csv"
        features = pd.read_csv(path, nrows=0).columns.drop("target").tolist()
        prune = "ebp" if theirs.peer == "weka_j48" else "none"
        tree = treeprune.grow(path, "target", algorithm="c45", features=features, prune=prune)
        ours = tree.n_leaves, tree.n_nodes, round(tree.score(path), 6)
        same = ours == (theirs.leaves, theirs.size, theirs.train_accuracy)
        yield theirs.dataset, prune, *map(str, ours), "same" if same else "DIFFERENT"


if __name__ == "__main__":
    logging.disable()
    header = ["set", "pruning", "leaves", "nodes", "training accuracy", "J48"]
    print_table("c45 beside J48", header, rows(Path(sys.argv[1])), labels=2)
