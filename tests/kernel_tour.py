"""Runs commands that visit every kernel, in the current folder, and prints all that they give."""

import json
import sys
from pathlib import Path

from builders import count_table, random_table, survival_table, written
from typer.testing import CliRunner

from treeprune import kernels
from treeprune.cli import app

BANDS = {"c0": "<1", "c1": "1-2", "c2": "3", "c3": "4+"}
TABLES = {
    "plain": random_table(1, 70),
    "numbers": random_table(2, 60, classes=0, gaps=0.15, weights=True),
    "classes": random_table(3, 90, classes=3, gaps=0.15, weights=True, levels=12),
    "levels": random_table(4, 120, classes=3, levels=40),
    "counts": count_table(6, 80, gaps=0.15),
    "times": survival_table(7, 80, gaps=0.15),
    "bands": random_table(5, 60, gaps=0.15).replace(BANDS),
}
GROWTH = [
    "plain.csv --prune ccp,ebp",
    "plain.csv --criterion entropy --prune rep --order best-first",
    "plain.csv --algorithm c45 --prune ebp --no-raising",
    "classes.csv --algorithm ctree --significance 0.9",
    "plain.csv --algorithm distilled",
    "numbers.csv --weight w --min-leaf 3 --prune ccp,shrink",
    "numbers.csv --weight w --missing fractional --prune rep,budget --max-leaves 4",
    "numbers.csv --weight w --algorithm distilled",
    "classes.csv --weight w --costs k0:k1=3 --prune ebp,mep",
    "classes.csv --weight w --algorithm c45 --prune ebp",
    "classes.csv --weight w --algorithm id3 --missing direction --prune pep,mdl",
    "classes.csv --algorithm oblivious --missing impute --two-valued a=best --prune cvp",
    "levels.csv --min-level 2 --max-leaves 9",
    "levels.csv --min-level 2 --class-weight k0=3 --max-depth 2",
    "counts.csv --exposure t --prune ccp",
    "times.csv --event e --max-depth 3",
    "numbers.csv --weight w --criterion absolute --max-depth 3 --prune ccp",
    "classes.csv --features c,d,b --quantile 0.8 --target a --max-depth 2 --missing fractional",
    "bands.csv --features c,d",
    "classes.csv --criterion entropy --max-depth 2",
]


def tour():
    for name, frame in TABLES.items():
        written(frame, f"{name}.csv")
    found = {}
    for flags in GROWTH:
        command = f"grow -t y {flags} --folds 2 --jobs 1 --json -o tree.json"
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        shown = CliRunner().invoke(app, "show tree.json --json", catch_exceptions=False)
        found[flags] = [Path("tree.json").read_text(), result.stdout, shown.stdout]
    return found


if __name__ == "__main__":
    called = set()
    sys.settrace(lambda frame, event, arg: called.add(frame.f_code))
    results = tour()
    sys.settrace(None)
    folder = Path(kernels.__file__).parent
    names = [
        f"{Path(code.co_filename).stem}.{code.co_name}"
        for code in called
        if Path(code.co_filename).parent == folder
    ]
    json.dump({"compiled": kernels.compiled(), "called": names, "results": results}, sys.stdout)
