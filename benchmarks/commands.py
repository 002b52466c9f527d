"""The parts of the benchmark that time what people wait for: whole commands, and small calls."""

import json
import sys

from benchmarks.runs import FOLDER, command_line, csv_file, in_memory, process

EXPORT_ROWS = 200_000
SIZES = (50_000, 500_000)
_TARGETS = ("rare", "value", "years", "claims", "days", "ended", "site")
# In order, as later ones use the trees of earlier ones. {name} is a file of the run.
COMMANDS = (
    "grow {data} -t rare -o {full}",
    "grow {data} -t rare --prune ccp --recall 0.7 -o {small}",
    "grow {data} -t rare --algorithm ctree",
    "grow {data} -t value --monotone x0=up --prune ccp",
    "grow {data} -t value --quantile 0.9 --prune ccp",
    "grow {data} -t claims --exposure years --prune ccp",
    "grow {data} -t days --event ended --prune ccp --report {page}",
    "fit {data} -t rare",
    "fit {data} -t value --group site",
    "fit {data} -t value --time opened",
    "fit {data} -t claims --exposure years",
    "fit {data} -t days --event ended",
    "evaluate {small} --data {new} --by-leaf --baseline {full}",
    "predict {full} --data {new} --explain",
    "edit {full} --node 1 --split x5 --regrow --round -o {edited}",
    "refit {full} --data {new}",
    "diff {full} {edited} --data {new}",
    "export {full} --to sql --dialect postgres",
)


def _calls(*words):
    return json.loads(process(sys.executable, "-m", "benchmarks.calls", *words, patient=True)[1])


def everyday():
    """An everyday export"""
    data, peer = (
        csv_file("export", EXPORT_ROWS),
        in_memory("sklearn", "grow", "export", EXPORT_ROWS),
    )
    results = {
        "one unpruned scikit-learn tree, in memory": peer,
        "grow, in memory": in_memory("treeprune", "grow", "export", EXPORT_ROWS),
        "fit without its estimate, in memory": in_memory("treeprune", "fit", "export", EXPORT_ROWS),
        "fit, whole process": command_line(["fit", data, "-t", "y"], repeats=2),
        "compare, whole process": command_line(["compare", data, "-t", "y"], repeats=2),
    }
    for work, own in results.items():
        tree = (f"{own.leaves:,}", f"{own.score:.3f}") if own.leaves else ("", "")
        ratio = f"{own.seconds / peer.seconds:.2f}"
        yield work, f"{own.seconds:.3g}", ratio, *tree, f"{own.megabytes:,.0f}"
    written, plain = _calls("amounts", data)
    extra = written - plain
    yield "reading amounts, not plain numbers", f"{extra:.2f}", f"{extra / peer.seconds:.2f}"


def small():
    """Small calls of an estimator"""
    for work, (ours, theirs) in _calls("small").items():
        yield work, f"{1000 * ours:.3g}", f"{1000 * theirs:.3g}", f"{ours / theirs:.2f}"


def awkward():
    """Awkward shapes, as whole processes"""
    tree, quick = FOLDER / "thousands.json", ("-t", "y", "--no-estimate")
    command_line(["grow", csv_file("thousands", 12_000), "-t", "y", "-o", tree])
    size = f"a {tree.stat().st_size / 1e6:.1f} MB tree of 2,000 classes"
    commands = {
        "fit, 5,000 rows of the export": ["fit", csv_file("export", 5000), *quick],
        "fit, 5,000 rows, 100 classes": ["fit", csv_file("classes", 5000), *quick],
        "the same, with a column of 300 levels": ["fit", csv_file("levels", 5000), *quick],
        "grow and ebp, 20,000 levels deep": [
            "grow", csv_file("chain", 20_000), "-t", "y", "--prune", "ebp",
        ],
        f"show, {size}": ["show", tree],
        "the same, with --json": ["show", tree, "--json"],
    }  # fmt: skip
    for work, words in commands.items():
        result = command_line(words)
        yield work, f"{result.seconds:.2g}", f"{result.megabytes:,.0f}"


def commands():
    """Commands at two sizes"""
    for command in COMMANDS:
        results = [command_line(_words(command, rows)) for rows in SIZES]
        seconds = (f"{result.seconds:.1f}" for result in results)
        shown = command.split(" -o ")[0].replace("{", "").replace("}", "")
        yield f"`{shown}`", *seconds, *(f"{result.megabytes:,.0f}" for result in results)


def _words(command, rows):
    files = {name: FOLDER / f"{name}_{rows}.json" for name in ("full", "small", "edited")}
    files |= {"data": csv_file("targets", rows), "new": csv_file("targets", rows, seed=1)}
    words = [word.format(**files, page=FOLDER / "page.html") for word in command.split()]
    if "{data}" in command:
        words += ["--drop", ",".join(name for name in _TARGETS if name not in words)]
    return words
