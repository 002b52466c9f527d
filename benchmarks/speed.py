"""Times treeprune beside its peers, and prints the tables of docs/benchmarks.md."""

import argparse
import json
import sys
from pathlib import Path

from benchmarks import runs
from benchmarks.commands import SIZES, awkward, commands, everyday, small
from benchmarks.runs import FOLDER, TREEPRUNE, csv_file, in_memory, is_installed, process
from benchmarks.shapes import OUTCOME_SHAPES, SHAPES
from benchmarks.tables import print_table

HERE = Path(__file__).resolve().parent
TITANIC = HERE.parent / "sample_data" / "titanic.csv"
EXACT_PEERS = ("ydf", "sklearn", "rpart")
HEADER = ["work", "learner", "seconds", "× treeprune", "leaves", "test score", "peak MB"]


def rows_for(work, results):
    """A row for each learner. The first is treeprune, and None is a run that was cut off."""
    ours = next(iter(results.values()))
    for at, (learner, result) in enumerate(results.items()):
        label = "" if at else work
        if result is None:
            yield label, learner, f"over {runs.limit:g}", f"over {runs.limit / ours.seconds:.0f}"
            continue
        ratio = f"{result.seconds / ours.seconds:.1f}" if at else ""
        leaves = f"{result.leaves:,}" if result.leaves else ""
        score = "" if result.score is None else f"{result.score:.3f}"
        seconds = f"{result.seconds:.3g}"
        yield label, learner, seconds, ratio, leaves, score, f"{result.megabytes:,.0f}"


def race(work, job, shape, rows, peers):
    learners = ["treeprune", *filter(is_installed, peers)]
    return rows_for(work, {name: in_memory(name, job, shape, rows) for name in learners})


def growth():
    """Full growth in memory"""
    for rows in (1000, 100_000):
        for shape, about in SHAPES.items():
            yield from race(f"{rows:,} rows: {about}", "grow", shape, rows, EXACT_PEERS)


def million():
    """Full growth in memory, on a million rows"""
    # Without the wide table and rpart, to keep the run short.
    for shape in [shape for shape in SHAPES if shape != "wide"]:
        yield from race(SHAPES[shape], "grow", shape, 1_000_000, ("ydf", "sklearn"))


def jobs():
    """Other work in memory, on 20 numbers and 2 classes"""
    rows, binned = 1_000_000, ("lightgbm", "xgboost")
    yield from race("depth 8, 1,000,000 rows", "depth8", "binary", rows, binned)
    yield from race("10-fold ccp, 100,000 rows", "ccp", "binary", 100_000, ["rpart"])
    yield from race("c45 with ebp, 100,000 rows", "c45", "binary", 100_000, ["c50", "j48"])
    yield from race("predict, 1,000,000 rows", "predict", "binary", rows, ["sklearn"])
    yield from race("fit, 1,000,000 rows", "fit", "binary", rows, [])


def outcomes():
    """Full growth in memory for other targets and by ctree, on 100,000 rows"""
    peers = {"count": ["rpart", "sklearn"], "survival": ["rpart"], "absolute": ["sklearn"]}
    for shape, about in OUTCOME_SHAPES.items():
        yield from race(about, shape, shape, 100_000, peers[shape])
    yield from race("ctree, 2 classes", "ctree", "binary", 100_000, ["partykit"])


def processes():
    """Whole processes, from a CSV file to a saved tree"""
    output = FOLDER / "tree.json"
    for work, data, target, dropped, repeats in (
        ("Titanic", TITANIC, "Survived", ["PassengerId", "Name", "Ticket", "Cabin"], 5),
        ("1,000,000 rows", csv_file("binary", 1_000_000), "y", [], 1),
    ):
        arguments = [data, target, FOLDER / "model", *dropped]
        commands = {
            "treeprune": [TREEPRUNE, "grow", "-q", data, "--target", target, "-o", output],
            "sklearn": [sys.executable, HERE / "script.py", *arguments],
            "rpart": ["Rscript", HERE / "script.R", *arguments],
        }
        results = {
            name: fastest(command, repeats)
            for name, command in commands.items()
            if is_installed(name) and (name != "rpart" or data == TITANIC)
        }
        yield from rows_for(work, results)
    yield from rows_for("--help", {"treeprune": fastest([TREEPRUNE, "--help"], 5)})


def fastest(command, repeats):
    results = [process(*command)[0] for _ in range(repeats)]
    return min(filter(None, results), key=lambda result: result.seconds, default=None)


def scale():
    """Ten times the rows, on 20 numbers and 2 classes"""
    works = {"grow": "full growth", "default_ccp": "growth and ccp", "ccp": "with --folds 10"}
    for job, work in works.items():
        sizes = (1_000_000, 10_000_000)
        results = {f"{n:,} rows": in_memory("treeprune", job, "binary", n) for n in sizes}
        yield from rows_for(work, results)


def large_tree():
    """A large tree, through the Python API"""
    command = sys.executable, "-m", "benchmarks.large_tree", 1_350_000, FOLDER / "large.json"
    timings = json.loads(process(*command, patient=True)[1])
    growing = next(iter(timings.values()))
    for work, seconds in timings.items():
        yield work, f"{seconds:.3f}", f"{seconds / growing:.2f}"


# Each part's header.
HEADERS = {
    everyday: ["work", "seconds", "× scikit-learn", "leaves", "test score", "peak MB"],
    small: ["work", "treeprune, ms", "scikit-learn, ms", "ratio"],
    **dict.fromkeys((growth, million, jobs, outcomes, processes, scale), HEADER),
    large_tree: ["work", "seconds", "× growing"],
    awkward: ["work", "seconds", "peak MB"],
    commands: ["command", *(f"{unit}, {n:,} rows" for unit in ("seconds", "MB") for n in SIZES)],
}
PARTS = {part.__name__: part for part in HEADERS}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of: {', '.join(PARTS)}. Default: all.")
    parser.add_argument("--limit", type=float, default=120, help="Seconds allowed to a peer.")
    options = parser.parse_args()
    runs.limit = options.limit
    FOLDER.mkdir(parents=True, exist_ok=True)
    for part in (PARTS[name] for name in options.parts or PARTS):
        print_table(part.__doc__, HEADERS[part], part(), labels=2 if HEADERS[part] is HEADER else 1)
