"""The shell command that saves a tree of the pruning path."""

import csv
import io
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from treeprune.data.resampling import share_of
from treeprune.settings.run import DEFINITIONS, Settings, names_in, value_of
from treeprune.support.advice import flag
from treeprune.support.files import STANDARD_STREAM
from treeprune.workflows.runs import Run

_GROWTH = [*names_in("Columns", "Growth", "Hold-outs", "Splitting", "Reading"), "seed"]


@dataclass(frozen=True)
class SaveCommand:
    """How to come by the grown tree again and prune it. With no words, that cannot be done."""

    words: list[str]
    note: str

    def command(self, alpha: float, leaves: int) -> str:
        if not self.words:
            return ""
        return shlex.join([*self.words, "--alpha", repr(alpha), "-o", f"pruned-{leaves}.json"])


def save_command(run: Run, settings: Settings) -> SaveCommand:
    output, was_loaded = settings.output, run.procedure is None
    pruning = ["ccp", *_flags({"loss": run.loss})]
    source = settings.tree if was_loaded else settings.tables.data
    if not isinstance(source, Path):
        return SaveCommand(
            [], "This tree came from Python. Prune it there, by ccp with this alpha."
        )
    if was_loaded and _is_file(source) and _is_file(output) and source.samefile(str(output)):
        return SaveCommand(
            [], f"This run replaced {source}, so the other sizes must be grown again."
        )
    if not was_loaded and not run.verdicts and _is_file(output):
        source, was_loaded = Path(str(output)), True
    if was_loaded:
        words = ["prune", _argument(source), "--method", *pruning]
    else:
        words = ["grow", _argument(source), *_growth_flags(run, settings), "--prune", *pruning]
    piped = "" if _is_file(source) else " Give it the same input."
    return SaveCommand(
        ["treeprune", *words], f"Run it in the folder where this report was made.{piped}"
    )


def _growth_flags(run: Run, settings: Settings) -> list[str]:
    training, procedure = run.original.training, run.procedure
    assert training is not None and procedure is not None
    settings = structs.replace(settings, growth=procedure.growth)
    values = {name: value_of(settings, name) for name in (*_GROWTH, *procedure.algorithm.options)}
    if "favor" not in procedure.algorithm.options:
        del values["favor"]
    rows, held = training.fingerprint.rows, training.holdout.validation
    if held:  # a method may have held them out unasked
        fractions = (round(held / rows, digits) for digits in range(2, 17))
        values["validation_fraction"] = next(f for f in fractions if share_of(rows, f) == held)
    return _flags(values)


def _flags(values: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in values.items():
        if value != DEFINITIONS[name].default:
            words += [flag(name), *([] if value is True else [_written(value)])]
    return words


def _written(value: object) -> str:
    """Write a setting's value as its flag takes it."""
    if isinstance(value, tuple):
        return _listed(value)
    if isinstance(value, dict):
        return _listed(pair for key, item in value.items() for pair in _pairs(key, item))
    return "tab" if value == "\t" else str(value)


def _pairs(key: str, item: object) -> list[str]:
    if isinstance(item, dict):
        return [f"{key}:{predicted}={cost}" for predicted, cost in item.items()]
    return [f"{key}={item}"]


def _listed(items: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(items)
    return line.getvalue()


def _argument(path: Path) -> str:
    looks_like_flag = str(path).startswith("-") and path != STANDARD_STREAM
    return f"./{path}" if looks_like_flag else str(path)


def _is_file(path: Path | None) -> bool:
    return path is not None and path != STANDARD_STREAM and path.is_file()
