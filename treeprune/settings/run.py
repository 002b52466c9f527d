"""All the settings of one run, which workflows hand out in parts."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from msgspec import Meta, structs

from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.edits import Edit
from treeprune.settings.fields import Names, Source, Whole, about
from treeprune.settings.formats import DIALECTS, FORMATS
from treeprune.settings.methods import METHODS
from treeprune.settings.options import (
    ColumnOptions,
    DecisionOptions,
    Gates,
    GrowthOptions,
    Options,
    PruningOptions,
    ReadingOptions,
    SamplingOptions,
)

_METHOD_LIST = ", ".join(map(str, METHODS.values()))


# fmt: off
class Tables(Options, frozen=True):
    """Where the rows come from."""

    data: Annotated[Source | None, about(
        "Files", "The table to read, or - for standard input.", path=True)] = None
    train: Annotated[Source | None, about(
        "Files", "The tree's training file, if it has moved.", path=True)] = None
    validation: Annotated[Source | None, about(
        "Hold-outs", "A file of validation rows.", path=True)] = None
    test: Annotated[Source | None, about(
        "Hold-outs", "A file of test rows.", path=True)] = None


class Settings(Options, frozen=True):
    tables: Tables = Tables()
    reading: ReadingOptions = ReadingOptions()
    column_options: ColumnOptions = ColumnOptions()
    sampling: SamplingOptions = SamplingOptions()
    growth: GrowthOptions = GrowthOptions()
    pruning: PruningOptions = PruningOptions()
    decision: DecisionOptions = DecisionOptions()
    gates: Gates = Gates()
    # Those given as flags or keywords, which must have an effect. A config may hold spare ones.
    explicit: frozenset[str] = frozenset()

    tree: Annotated[Path | None, about(
        "Files", "A saved tree.", path=True)] = None
    trees: Annotated[tuple[Path, ...], about(
        "Files", "One or more saved trees.", path=True)] = ()
    baseline: Annotated[Path | None, about(
        "Gates", "Fail if the tree is significantly worse than this one.", path=True)] = None
    output: Annotated[Path | None, about(
        "Files", "The file to write, or - for standard output.", path=True)] = None
    report: Annotated[Path | None, about(
        "Files", "Write a self-contained HTML report here.", path=True)] = None
    results: Annotated[Path | None, about(
        "Files", "Write the table to this .csv or .md file.", path=True)] = None

    prune: Annotated[Names, about(
        "Method", f"Prune in the same run, by these in turn: {_METHOD_LIST}.")] = ()
    method: Annotated[Names, about(
        "Method", f"Prune by these in turn: {_METHOD_LIST}. Default: ccp.")] = ()
    methods: Annotated[Names, about(
        "Comparing", "Methods to compare; none is the unpruned tree, and small+merge a chain. "
        "Default: all that apply, and fit.")] = ()
    algorithms: Annotated[Names, about(
        "Comparing", "Compare these algorithms.", among=ALGORITHMS)] = ()
    repeats: Annotated[Annotated[int, Meta(ge=1, le=100)], about(
        "Comparing", "Repeat the folds this many times.")] = 1
    estimate: Annotated[bool, about(
        "Fitting", "Cross-validate the whole procedure.")] = True

    split: Annotated[str | None, about(
        "Editing", "The node's new split: 'Age > 16', 'Port in C,Q', or a column, for its best "
        "cut.")] = None
    regrow: Annotated[bool, about(
        "Editing", "Grow the rest from the node down, with the tree's own settings and "
        "pruning.")] = False
    round: Annotated[bool, about(
        "Editing", "Move the thresholds from the node down to round numbers.")] = False
    edits: Annotated[tuple[Edit, ...], about(
        "Editing", "Edits to make in turn, each with a node, split, regrow or round.")] = ()

    explain: Annotated[bool, about(
        "Output", "Give the reason for each decision or prediction.")] = False
    by_leaf: Annotated[bool, about(
        "Output", "Give training and held-out figures for each leaf.")] = False
    node: Annotated[Whole | None, about(
        "Output", "The id of the node to start from. Default: the root.")] = None
    depth: Annotated[Whole | None, about(
        "Output", "Fold the tree below this many levels. Default: as many as fit.")] = None
    to: Annotated[str | None, about(
        "Output", "The format. Default: by the output's suffix.", among=FORMATS)] = None
    table: Annotated[str, about(
        "Output", "The table that exported SQL reads.")] = "data"
    dialect: Annotated[str | None, about(
        "Output", "The engine that runs exported SQL. Default: both SQLite and DuckDB.",
        among=DIALECTS)] = None
    unquoted: Annotated[bool, about(
        "Output", "The SQL table was made with unquoted names, so the engine changed their "
        "case.")] = False
    columns: Annotated[Names, about(
        "Output", "What exported SQL or Python gives, such as prediction,probability,leaf. "
        "Default: prediction in SQL, and all in Python.")] = ()
    keep: Annotated[Names, about(
        "Output", "Copy these input columns to the output.")] = ()
    raw: Annotated[bool, about(
        "Output", "Do not guard text that a spreadsheet would run as a formula.")] = False
    jobs: Annotated[Annotated[int, Meta(ge=1, le=1024)] | None, about(
        "Running", "Threads. Default: the cores that this process may use.")] = None
# fmt: on


@dataclass(frozen=True)
class Definition:
    """One setting, as flags, configs and the docs need to know it."""

    hint: Any
    default: Any
    description: str
    group: str
    path: bool
    among: Collection[str]
    # The field of Settings that holds it, or None if it is a field itself.
    owner: str | None


_GROUPS: dict[str, type[Options]] = {
    field.name: field.type
    for field in structs.fields(Settings)
    if isinstance(field.default, Options)
}


def _definitions() -> Iterator[tuple[str, Definition]]:
    groups: list[tuple[str | None, type[Options]]] = [*_GROUPS.items(), (None, Settings)]
    for owner, group in groups:
        for field in structs.fields(group):
            if get_origin(field.type) is Annotated:
                hint, *bounds, meta = get_args(field.type)
                hint = Annotated[hint, *bounds] if bounds else hint
                found = Definition(hint, field.default, meta.description, **meta.extra, owner=owner)
                yield field.name, found


DEFINITIONS = dict(_definitions())


def names_in(*groups: str) -> list[str]:
    """List the settings under these headings of the help."""
    return [name for name, definition in DEFINITIONS.items() if definition.group in groups]


def settings_from(values: Mapping[str, Any], explicit: Iterable[str] = ()) -> Settings:
    """Sort checked values into their groups."""

    def own(group: type[Options]) -> dict[str, Any]:
        return {name: values[name] for name in group.__struct_fields__ if name in values}

    groups: dict[str, Any] = {name: group(**own(group)) for name, group in _GROUPS.items()}
    return Settings(**groups, **own(Settings), explicit=frozenset(explicit))


def value_of(settings: Settings, name: str) -> Any:
    owner = DEFINITIONS[name].owner
    return getattr(getattr(settings, owner) if owner else settings, name)
