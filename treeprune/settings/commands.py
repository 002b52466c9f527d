"""The settings that each command takes, for its flags, its help and its Python call."""

from collections.abc import Iterable

from treeprune.errors import InputError
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.fields import Names
from treeprune.settings.methods import METHODS, methods_reading
from treeprune.settings.run import Settings, names_in
from treeprune.support.advice import option
from treeprune.support.text import either

_GROWTH, _PRUNING, _READING, _RUNNING = map(names_in, ("Growth", "Pruning", "Reading", "Running"))
# Those of reading come first in the definitions, but --target belongs at the top.
_COLUMNS = sorted(names_in("Columns"), key=lambda name: name in ("categorical", "numeric"))
_HOLD_OUTS = names_in("Hold-outs", "Splitting")
_DECISION = names_in("Decision")
_NEW_ROWS = ["strict", "numeric", *_READING]

# By the heading that they have in the command's help, unless they are among its MAIN_OPTIONS.
COMMANDS: dict[str, dict[str, list[str]]] = {
    "fit": {
        "Output": ["output", "report"],
        "Fitting": ["favor", "max_leaves", "max_depth", "min_leaf", "loss", "missing"],
        "Decision": _DECISION,
        "Scoring": ["estimate", "test", "test_fraction", "group", "time"],
        "Columns": _COLUMNS,
        "Reading": _READING,
        "Running": _RUNNING,
    },
    "grow": {
        "Output": ["output", "report", "explain"],
        "Columns": _COLUMNS,
        "Growth": _GROWTH,
        "Hold-outs": _HOLD_OUTS,
        "Pruning": ["prune", "max_leaves", *_PRUNING],
        "Decision": _DECISION,
        "Reading": _READING,
        "Running": _RUNNING,
    },
    "prune": {
        "Output": ["output", "report", "explain"],
        "Pruning": ["method", "max_leaves", *_PRUNING],
        "Decision": _DECISION,
        "Rows": ["train", "validation", "test"],
        "Reading": _READING,
        "Running": _RUNNING,
    },
    "edit": {
        "Editing": ["node", "split", "regrow", "round"],
        "Output": ["output"],
        "Rows": ["train", "validation", "test"],
        "Reading": _READING,
        "Running": ["jobs"],
    },
    "refit": {"Output": ["output"], "Reading": ["data", *_NEW_ROWS], "Running": ["jobs"]},
    "diff": {"Reading": ["data", *_NEW_ROWS], "Running": ["jobs"]},
    "compare": {
        "Output": ["output", "report", "results"],
        "Comparing": names_in("Comparing"),
        "Columns": _COLUMNS,
        "Growth": _GROWTH,
        "Hold-outs": _HOLD_OUTS,
        "Pruning": ["max_leaves", *_PRUNING],
        "Decision": ["positive", "cutoff"],
        "Reading": _READING,
        "Running": _RUNNING,
    },
    "evaluate": {
        "Output": ["by_leaf", "results", "positive"],
        "Gates": [*names_in("Gates"), "max_leaves"],
        "Reading": ["data", *_NEW_ROWS],
        "Running": ["jobs"],
    },
    "predict": {
        "Output": ["output", "keep", "at", "explain", "raw"],
        "Reading": ["data", *_NEW_ROWS],
        "Running": ["jobs"],
    },
    "show": {"Output": ["node", "depth", "at"]},
    "export": {
        "Output": ["to", "output", "node", "depth", "columns", "at"],
        "SQL": ["dialect", "table", "keep", "unquoted"],
    },
    "splits": {"Output": ["node", "criterion"], "Reading": ["train", *_READING]},
    "columns": {
        "Columns": [
            "target",
            "task",
            "exposure",
            "event",
            "quantile",
            "features",
            "drop",
            "categorical",
            "numeric",
            "weight",
        ],
        "Reading": _READING,
    },
}

# What most people need, in the order in which the help puts it first. Each option keeps its
# heading in COMMANDS, by which the Python calls and the report choose settings.
MAIN_COMMANDS = ("fit", "grow", "prune", "compare", "show", "evaluate", "predict", "export")
MAIN_OPTIONS: dict[str, Names] = {
    "fit": ("target", "output", "max_leaves", "favor", "drop", "report"),
    "grow": ("target", "output", "prune", "max_leaves", "max_depth", "test_fraction", "drop"),
    "prune": ("method", "output", "max_leaves", "validation", "explain", "report"),
    "edit": ("node", "split", "regrow", "round", "output"),
    "refit": ("data", "output"),
    "diff": ("data",),
    "compare": ("target", "methods", "output", "max_leaves", "drop", "report"),
    "evaluate": ("data", "by_leaf", "results"),
    "predict": ("data", "output", "keep", "explain"),
    "show": ("node", "depth"),
    "export": ("to", "output", "node", "depth"),
    "splits": ("node", "criterion"),
    "columns": ("target", "drop", "categorical", "numeric"),
}


def settings_of(command: str) -> list[str]:
    """List the settings that a command takes as flags."""
    return [name for names in COMMANDS[command].values() for name in names]


def refuse_idle(
    settings: Settings, chain: Iterable[str], algorithms: Iterable[str] = (), also: Names = ()
) -> None:
    """Refuse flags and keywords that only other methods or algorithms read, apart from `also`."""
    read = {name for method in chain for name in METHODS[method].options}
    read.update(also, *(ALGORITHMS[algorithm].options for algorithm in algorithms))
    if settings.report:  # its chart shows the loss
        read.add("loss")
    for name in sorted(settings.explicit - read):
        uses = [f"when pruning by {either(methods)}"] if (methods := methods_reading(name)) else []
        if name in _GROWTH or (uses and algorithms):
            growers = (a.name for a in ALGORITHMS.values() if name in a.options)
            uses += [f"with {option('algorithm', grower)}" for grower in growers]
        if uses:
            raise InputError(f"{option(name)} applies only {', or '.join(uses)}.")
