"""The shell commands that save a run's tree, and the other trees of its pruning path."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from treeprune.data.parts import share_of
from treeprune.reading.numbers import number_text
from treeprune.render.report.shells import user_shell
from treeprune.settings.algorithms import DISTILLED
from treeprune.settings.commands import COMMANDS, settings_of
from treeprune.settings.methods import METHODS
from treeprune.settings.run import DEFINITIONS, Settings, names_in, value_of
from treeprune.support.advice import flag
from treeprune.support.files import STANDARD_STREAM
from treeprune.workflows.curve import UNPRUNED
from treeprune.workflows.runs import Run


class SaveCommand(NamedTuple):
    """A command, or none if the tree cannot be made again, and what to know about it."""

    text: str
    note: str


@dataclass(frozen=True)
class SaveCommands:
    run: Run
    settings: Settings

    def own(self) -> SaveCommand:
        """Make the run's own tree again, by the run's own methods."""
        run, name = self.run, f"tree-{self.run.tree.n_leaves}.json"
        chain = tuple(step.method for step, _ in run.steps)
        read = [option for method in chain for option in METHODS[method].options]
        read += ["folds", "seed", *names_in("Decision")]
        if "budget" in chain:
            read.append("max_leaves")
        if run.procedure is None:
            headings = COMMANDS["prune"]
            pruning = self._values([*read, *headings["Rows"], *headings["Reading"]])
            return self._command("prune", self.settings.tree, {"method": chain} | pruning, name)
        return self._grow({"prune": chain} | self._values(read), name)

    def on_path(self, alpha: float, leaves: int) -> SaveCommand:
        """Prune the grown tree's file if there is one, and otherwise grow the tree again."""
        run, settings, name = self.run, self.settings, f"pruned-{leaves}.json"
        decision = self._values(["positive", "cutoff"])
        if alpha == UNPRUNED:
            if run.procedure is None:
                return SaveCommand("", "This is the tree as it was before this run.")
            return self._grow(decision, f"tree-{leaves}.json")
        pruning = {"loss": run.loss, "alpha": alpha} | decision
        if run.procedure is None:
            return self._command("prune", settings.tree, {"method": "ccp"} | pruning, name)
        if run.tree is run.original and _is_file(settings.output):
            return self._command("prune", settings.output, {"method": "ccp"} | pruning, name)
        return self._grow({"prune": "ccp"} | pruning, name)

    def _grow(self, pruning: Mapping[str, object], name: str) -> SaveCommand:
        values = _given(self._growth() | dict(pruning))
        for_fit = {name: value for name, value in values.items() if name != "algorithm"}
        if values.get("algorithm") == DISTILLED.name and set(for_fit) <= set(settings_of("fit")):
            return self._command("fit", self.settings.tables.data, for_fit, name)
        return self._command("grow", self.settings.tables.data, values, name)

    def _growth(self) -> dict[str, object]:
        """Gather the settings that grow the run's original tree."""
        training, procedure = self.run.original.training, self.run.procedure
        assert training is not None and procedure is not None
        settings = structs.replace(self.settings, growth=procedure.growth)
        headings = ("Columns", "Growth", "Hold-outs", "Reading")
        names = [name for at in headings for name in COMMANDS["grow"][at] if name != "favor"]
        values = {
            name: value_of(settings, name)
            for name in (*names, "seed", *procedure.algorithm.options)
        }
        rows, held = training.fingerprint.rows, training.holdout.validation
        if held:  # a method may have held them out unasked
            fractions = (round(held / rows, digits) for digits in range(2, 17))
            values["validation_fraction"] = next(f for f in fractions if share_of(rows, f) == held)
        return values

    def _values(self, names: Iterable[str]) -> dict[str, object]:
        return {name: value_of(self.settings, name) for name in names}

    def _command(
        self, verb: str, source: object, values: Mapping[str, object], name: str
    ) -> SaveCommand:
        output, shell = self.settings.output, user_shell()
        if not isinstance(source, Path):
            return SaveCommand("", "This tree came from Python, and has no command.")
        is_own_input = self.run.procedure is None and _is_file(source) and _is_file(output)
        if is_own_input and source.samefile(str(output)):
            return SaveCommand("", f"This run replaced {source}, so there is no command.")
        words = ["treeprune", verb, _argument(source), *_flags(values), "-o", name]
        piped = "" if _is_file(source) else " Give it the same input."
        where = f"in {shell.name}, in the folder where this report was made"
        return SaveCommand(shell.join(words), f"To save this tree, run that {where}.{piped}")


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value != DEFINITIONS[name].default}


def _flags(values: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in _given(values).items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            words += [flag(name), _written(value)]
    return words


def _written(value: object) -> str:
    """Write a setting's value as its flag takes it."""
    if isinstance(value, tuple):
        return _listed(value)
    if isinstance(value, dict):
        return _listed(pair for key, item in value.items() for pair in _pairs(key, item))
    if isinstance(value, float):
        return number_text(value)
    return "tab" if value == "\t" else str(value)


def _pairs(key: str, item: object) -> list[str]:
    if isinstance(item, dict):
        return [f"{key}:{predicted}={cost}" for predicted, cost in item.items()]
    return [f"{key}={item}"]


def _listed(items: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(items)
    return line.getvalue()


def _argument(path: Path) -> str:
    looks_like_flag = str(path).startswith("-") and path != STANDARD_STREAM
    return f"./{path}" if looks_like_flag else str(path)


def _is_file(path: Path | None) -> bool:
    return path is not None and path != STANDARD_STREAM and path.is_file()
