"""Write docs/reference.md from the command line and the settings: `make reference`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import fill
from typing import Any, Literal, get_origin

import typer

from treeprune.cli import app, session
from treeprune.cli.help import command_sections, sections
from treeprune.settings.commands import COMMANDS, MAIN_OPTIONS, settings_of
from treeprune.settings.conversion import described
from treeprune.settings.run import DEFINITIONS, Definition

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"

# Each object that --json prints, with its keys. A test holds them to the real output.
JSON_OBJECTS = {
    "grow, prune": {
        "task": "`classification`, `regression`, `count`, `survival` or `quantile`",
        "before": "The *summary* before pruning, or null if no method ran",
        "after": "The *summary* of the tree that is saved",
        "steps": "A *step* for each method that ran",
    },
    "fit": {
        "task, before, after, steps": "As above",
        "sizes": "The held-out `score` at some numbers of `leaves`, the tree's own among them",
        "teacher": "The teacher's *score* on out-of-bag rows",
        "stability": "If cross-validated: the `folds`; how many use each of the tree's `columns`; "
        "and the `column` of its `first_split`, with the `folds` and `thresholds` that it had",
    },
    "edit": {
        "task, before, after": "As above",
        "edits": "Each edit that was made: its `node`, `split`, `regrow` and `round`",
        "moved_rows": "The training rows that changed leaf",
        "splits, predictions": "As in `diff`",
    },
    "refit": {
        "task": "As above",
        "before, after": "The *score* of each tree on the new table",
        "splits, predictions": "As in `diff`",
    },
    "diff": {
        "task": "As above",
        "splits": "Each `change` (`added`, `removed` or `moved`), with the `old` and the `new` "
        "split or null: its `node`, `rule`, `split`, `column` and `threshold`",
        "predictions": "Each leaf of both trees that changed: its `shift`, and the `old` and the "
        "`new` leaf's `node`, `rule`, `weight`, `prediction` and any probabilities",
        "data": "With `--data`: its `rows`, those `changed`, their mean `shift`, and the same for "
        "each of the `segments`, with its `rule` and both leaves",
    },
    "evaluate": {"task": "As above", "trees": "An *evaluation* for each tree"},
    "compare": {
        "task": "As above",
        "methods": "An *entry* for each row of the table",
        "best, recommended": "Indices into `methods`: the least loss, and the tree that is saved",
    },
    "predict": {
        "task": "As above",
        "predictions": "An object for each row: see [predictions](using.md#predictions)",
    },
    "show": {
        "task, target, classes": "What the tree predicts",
        "depth, nodes, leaves": "Its size",
        "importances": "Each column's share of the fall in impurity",
        "tree": "A flat list of [nodes](seeing.md#in-the-terminal)",
    },
    "splits": {
        "node, weight": "The node's id and its training weight",
        "criterion, impurity": "What rates the splits, and its value at the node",
        "candidates": "A *candidate* for each column",
    },
    "columns": {
        "task, rows": "The task, and the rows that have a target",
        "columns": "A *column* for each feature",
    },
    "summary": {
        "depth, nodes, leaves": "The tree's size. The root has depth 0",
        "scores": "A *score* under `train`, `validation` and `test`, where there are such rows",
    },
    "score": {
        "rows, weight": "The rows scored, and their total weight",
        "accuracy, log_loss": "Classification",
        "r2, rmse, mae": "Regression. The `train` score of `grow` and `prune` may lack `mae`",
        "sse": "The summed squared error; in classification, that of the class probabilities",
        "deviance, actual_to_expected, d2, concordance, pinball, coverage": "For "
        "[counts, survival and quantiles](outcomes.md)",
        "cost": "The total cost, under `--costs`",
        "folds, spread": "If cross-validated: the folds, and the standard deviation of accuracy "
        "or R² over them",
        "base_rate": "The accuracy of always predicting the commonest training class",
        "auc": "The mean over the classes of each one's AUC against the rest. With over two "
        "classes of similar size, only from `evaluate`",
        "precision, recall, ks, average_precision": "Of the [event](risk.md#the-event)",
        "drift": "From `evaluate`: the leaves' [stability index](held-out.md#drift)",
        "intervals": "From `evaluate`: the 95% interval of each main figure, by name",
        "classes": "From `evaluate`: each class's `name`, `support`, `precision` and `recall`",
        "confusion": "From `evaluate`: weights by actual class, then predicted class",
    },
    "step": {
        "method, rule": "The method, and its test in words",
        "leaves_before, leaves_after": "Its effect",
        "settings": "Those that it used or chose",
        "path": "If `ccp` or `cvp` chose a strength: the lists `strengths`, `leaves`, `training`, "
        "`held_out` and `standard_errors`, and the index `chosen`",
        "decisions": "With `--explain`: the `node`, `action` and `figures` of each",
    },
    "evaluation": {
        "path": "The tree file",
        "depth, nodes, leaves, scores": "Its *summary*. New rows are scored as `test`",
        "failures": "A sentence for each gate that failed",
        "by_leaf": "With `--by-leaf`: each `leaf`, with its `rule`, `prediction`, any `risk`, and "
        "`scores` by part: see [segments](risk.md#segments)",
    },
    "entry": {
        "algorithm, method": "The procedure",
        "seconds": "The time to grow and prune its final tree",
        "depth, nodes, leaves, scores": "Its *summary*. The `test` score may be cross-validated",
        "p_value, like_best": "The test against `best`, and whether p is at least 0.05",
    },
    "candidate": {
        "column, split, threshold": "The column's best split in words, and any threshold",
        "gain, split_info, gain_ratio": "Its figures, per unit of the node's weight",
        "luck": "What was taken from the gain of a column of many levels",
        "p_value": "In ctree, in place of those: its test's, adjusted for the number of columns",
        "best": "Whether it is the best, or tied for that",
    },
    "column": {
        "column, kind": "Its name, and `number`, `date` or `category`",
        "values": "Its range, or its first levels",
        "distinct, gaps": "Its distinct values, and the rows without one",
    },
}

EXIT_STATUSES = {
    0: "Done",
    session.GATE_FAILED: "A gate of `evaluate` failed",
    session.BAD_INPUT: "Bad input or usage, an output that could not be written, or no memory left",
    session.INTERRUPTED: "Interrupted by Ctrl-C",
    session.PIPE_CLOSED: "The reader of standard output closed it",
}

OPENING = """\
# Reference

<!-- Written by scripts/reference.py. Change that or the settings, and run `make reference`. -->

[Commands](#commands) · [Shared options](#shared-options) · [Config keys](#config-keys) ·
[JSON output](#json-output) · [Exit status](#exit-status) · [Shell completion](#shell-completion)

Each command's table starts with the options that most people need, as its `--help` does. As a file,
`-` is standard input or output. A list is `a,b`, or the flag repeated.

Results go to standard output, and notices and progress to standard error. Long work shows a bar or,
in a log, a line every 10 seconds with the time left. `predict`, `refit` and `diff` show how far
they have read their table. `-q` leaves only warnings and errors."""

CONFIG = """\
`-c FILE.yaml` can give every setting, and a command's argument too. A key is its flag with
underscores. [Configs](input.md#configs) has an example, and the rules for sections."""

COMPLETION = """\
```sh
treeprune --install-completion
```

This sets up bash, zsh or fish, whichever runs it, from the next shell on. `--show-completion`
prints the script instead. It completes commands, flags, choices, method names and file paths. In
zsh it starts with the second Tab of a session, since the first only loads the script."""


def table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in (header, *rows)]
    return "\n".join(
        [f"| {lines[0]} |", "|---" * len(header) + "|", *(f"| {x} |" for x in lines[1:])]
    )


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def options(rows: list[tuple[str, str]]) -> str:
    marked = ((f"`{term}`", re.sub(r"--[a-z-]+", r"`\g<0>`", meaning)) for term, meaning in rows)
    return table(["Option", "Meaning"], marked)


def commands() -> Iterator[str]:
    """A group of options that several commands share whole is given once, after them all.

    A command's main options lead its table, as in its help, even if they are in such a group.
    """
    group: Any = typer.main.get_command(app)
    helps = {name: sections(command.params) for name, command in group.commands.items()}
    shared = {
        heading: helps["grow"][heading]
        for heading in (
            "Columns",
            "Growth",
            "Hold-outs",
            "Pruning",
            "Decision",
            "Reading",
            "Running",
        )
    }
    shared["Pruning"] = [row for row in shared["Pruning"] if row in helps["compare"]["Pruning"]]
    yield "## Commands"
    purposes = [row for part in command_sections(group.commands).values() for row in part]
    yield table(["Command", "Purpose"], ((f"[`{name}`](#{name})", text) for name, text in purposes))
    for name, _ in purposes:
        listed = sections(group.commands[name].params, MAIN_OPTIONS[name])
        rows = [row for part in listed.values() for row in part]
        whole = [heading for heading, part in shared.items() if set(part) <= set(rows)]
        below = {row for heading in whole for row in shared[heading]} - set(listed["Main options"])
        yield f"### {name}"
        yield f"```\ntreeprune {name} {rows[0][0]} [OPTIONS]\n```"
        yield options([row for row in rows if row not in below])
        if whole:
            links = ", ".join(f"[{heading}](#{heading.lower()}-options)" for heading in whole)
            yield fill(f"And the options for: {links}.", 100, break_on_hyphens=False)
    yield "## Shared options"
    for heading, rows in shared.items():
        yield f"### {heading} options"
        yield options(rows)


def accepted(definition: Definition) -> str:
    """Say what a key takes, in the words with which a wrong value is refused."""
    if definition.among and get_origin(definition.hint) is not tuple:
        return described(Literal[tuple(definition.among)])
    return described(definition.hint).replace(" or a data frame", "")  # only Python has frames


def config_keys() -> str:
    group: Any = typer.main.get_command(app)
    takes = {name: [group.commands[name].params[0].name, *settings_of(name)] for name in COMMANDS}
    takes["edit"].append("edits")  # which has no flag
    rows = (
        (
            f"`{key}`",
            accepted(definition),
            ", ".join(name for name in takes if key in takes[name]),
        )
        for key, definition in DEFINITIONS.items()
    )
    return table(["Key", "Value", "Commands"], rows)


def blocks() -> Iterator[str]:
    yield OPENING
    yield from commands()
    yield from ("## Config keys", CONFIG, config_keys())
    yield "## JSON output"
    yield "`--json` gives one object in place of the tables. A figure that does not apply is null."
    for name, keys in JSON_OBJECTS.items():
        is_output = name.partition(",")[0] in COMMANDS
        yield f"### Output of {name}" if is_output else f"### The {name} object"
        yield table(["Key", "Holds"], ((code(key.split(", ")), text) for key, text in keys.items()))
    yield from ("## Exit status", table(["Status", "Meaning"], EXIT_STATUSES.items()))
    yield from ("## Shell completion", COMPLETION)


def page() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
