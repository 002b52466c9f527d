"""The settings that each command takes, for its flags, its help and its Python call."""

from treeprune.settings.run import names_in

_COLUMNS, _GROWTH, _PRUNING, _READING, _RUNNING = map(
    names_in, ("Columns", "Growth", "Pruning", "Reading", "Running")
)
_HOLD_OUTS = names_in("Hold-outs", "Splitting")
_NEW_ROWS = ["strict", "numeric", *_READING]

# By the heading that they have in the command's help.
COMMANDS: dict[str, dict[str, list[str]]] = {
    "fit": {
        "Output": ["output", "report"],
        "Fitting": ["favor", "max_leaves", "max_depth", "min_leaf", "missing"],
        "Scoring": ["estimate", "test", "test_fraction"],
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
        "Reading": _READING,
        "Running": _RUNNING,
    },
    "prune": {
        "Output": ["output", "report", "explain"],
        "Pruning": ["method", "max_leaves", *_PRUNING],
        "Rows": ["train", "validation", "test"],
        "Reading": _READING,
        "Running": _RUNNING,
    },
    "compare": {
        "Output": ["output", "report", "results"],
        "Comparing": names_in("Comparing"),
        "Columns": _COLUMNS,
        "Growth": _GROWTH,
        "Hold-outs": _HOLD_OUTS,
        "Pruning": ["max_leaves", *_PRUNING],
        "Reading": _READING,
        "Running": _RUNNING,
    },
    "evaluate": {
        "Output": ["by_leaf"],
        "Gates": [*names_in("Gates"), "max_leaves"],
        "Reading": ["data", *_NEW_ROWS],
        "Running": ["jobs"],
    },
    "predict": {
        "Output": ["output", "keep", "explain", "raw"],
        "Reading": ["data", *_NEW_ROWS],
        "Running": ["jobs"],
    },
    "show": {"Output": ["node", "depth"]},
    "export": {"Output": ["to", "output", "node", "depth", "table"]},
    "splits": {"Output": ["node", "criterion"], "Reading": ["train", *_READING]},
    "columns": {
        "Columns": ["target", "task", "features", "drop", "categorical", "numeric", "weight"],
        "Reading": _READING,
    },
}


def settings_of(command: str) -> list[str]:
    """All but its argument."""
    return [name for names in COMMANDS[command].values() for name in names]
