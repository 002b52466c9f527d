"""The shell command that saves a tree of the pruning path."""

import csv
import io
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from treeprune.data.resampling import share_of
from treeprune.settings.run import Settings, names_in
from treeprune.support.files import STANDARD_STREAM
from treeprune.workflows.curve import Run

_DEFAULTS = Settings()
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


def save_command(run: Run, output: Path | None) -> SaveCommand:
    """`output` is where the run saved its own tree."""
    settings, was_loaded = run.parts.settings, run.original.memory is None
    pruning = ["ccp", *_flags(settings, ["loss"])]
    source = settings.tree if was_loaded else settings.data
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
        words = ["grow", _argument(source), *_growth_flags(run), "--prune", *pruning]
    piped = "" if _is_file(source) else " Give it the same input."
    return SaveCommand(
        ["treeprune", *words], f"Run it in the folder where this report was made.{piped}"
    )


def _growth_flags(run: Run) -> list[str]:
    settings, training = run.parts.settings, run.original.training
    assert training is not None
    rows, held = training.fingerprint.rows, training.holdout.validation
    if held:  # a method may have held them out unasked
        fractions = (round(held / rows, digits) for digits in range(2, 17))
        fraction = next(share for share in fractions if share_of(rows, share) == held)
        settings = structs.replace(settings, validation_fraction=fraction)
    distilled = settings.algorithm == "distilled"
    return _flags(settings, _GROWTH + ["max_leaves", "folds"] * distilled)


def _flags(settings: Settings, names: list[str]) -> list[str]:
    words = []
    for name in names:
        if (value := getattr(settings, name)) != getattr(_DEFAULTS, name):
            words += ["--" + name.replace("_", "-"), *([] if value is True else [_written(value)])]
    return words


def _written(value: object) -> str:
    """A setting's value as its flag takes it."""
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
