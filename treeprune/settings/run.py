"""Every setting, defined once for flags, YAML and Python."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

if TYPE_CHECKING:
    import pandas as pd

    Source: TypeAlias = Path | pd.DataFrame
else:
    Source = Any  # naming a frame here would make --help import pandas

Task = Literal["classification", "regression"]
Algorithm = Literal["cart", "c45", "id3", "oblivious", "distilled"]
Criterion = Literal["gini", "entropy", "sse"]
Missing = Literal["direction", "fractional", "impute"]
Loss = Literal["errors", "brier", "log", "impurity"]
Format = Literal["svg", "png", "html", "dot", "mermaid", "rules", "sql", "python"]

Count = Annotated[int, Meta(ge=1, le=10**9)]
Whole = Annotated[int, Meta(ge=0, le=2**32)]
Amount = Annotated[float, Meta(ge=0, le=1e300)]
Fraction = Annotated[float, Meta(gt=0, lt=1)]
Names = tuple[str, ...]

METHODS = {
    "pre": "pre-pruning",
    "rep": "reduced error",
    "pep": "pessimistic",
    "ebp": "error-based",
    "ccp": "cost-complexity",
    "mep": "minimum error",
    "cvp": "critical value",
    "mdl": "description length",
    "chi2": "chi-squared",
    "budget": "leaf budget",
    "small": "small nodes",
    "merge": "equal leaves",
    "manual": "chosen nodes",
    "shrink": "shrinkage",
}
_METHOD_LIST = ", ".join(f"{name} ({title})" for name, title in METHODS.items())


def about(group: str, description: str, *, path: bool = False) -> Meta:
    """A setting's help. Paths in a config are relative to it."""
    return Meta(description=description, extra={"group": group, "path": path})


# fmt: off
class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What to do. None means that the default depends on the data or the algorithm."""

    data: Annotated[Source | None, about(
        "Files", "The table to read, or - for standard input.", path=True)] = None
    tree: Annotated[Path | None, about(
        "Files", "A saved tree.", path=True)] = None
    trees: Annotated[tuple[Path, ...], about(
        "Files", "One or more saved trees.", path=True)] = ()
    train: Annotated[Source | None, about(
        "Files", "The tree's training file, if it has moved.", path=True)] = None
    output: Annotated[Path | None, about(
        "Files", "The file to write, or - for standard output.", path=True)] = None
    report: Annotated[Path | None, about(
        "Files", "Write a self-contained HTML report here.", path=True)] = None
    results: Annotated[Path | None, about(
        "Files", "Write the table to this .csv or .md file.", path=True)] = None

    encoding: Annotated[str | None, about(
        "Reading", "The text encoding. Default: detected.")] = None
    separator: Annotated[str | None, about(
        "Reading", "The field separator. Default: comma, semicolon or tab, as found.")] = None
    sheet: Annotated[str | None, about(
        "Reading", "The sheet to read in a workbook. Default: the first with data.")] = None
    header_line: Annotated[Count | None, about(
        "Reading", "The line that names the columns. Default: the first below any title.")] = None
    all_rows: Annotated[bool, about(
        "Reading", "Keep rows that look like units, totals, headers or stray quotes.")] = False
    decimal: Annotated[Literal["point", "comma"] | None, about(
        "Reading", "The decimal mark, where numbers such as 1,234 leave it open.")] = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, about(
        "Reading", "Day or month first, where dates such as 01/02/2024 leave it open.")] = None

    target: Annotated[str | None, about(
        "Columns", "The column to predict.")] = None
    task: Annotated[Task | None, about(
        "Columns", "The kind of tree. Default: inferred from the target.")] = None
    features: Annotated[Names, about(
        "Columns", "Use only these columns. Equal splits go to the first named.")] = ()
    drop: Annotated[Names, about(
        "Columns", "Leave these columns out.")] = ()
    categorical: Annotated[Names, about(
        "Columns", "Read these columns as categories.")] = ()
    numeric: Annotated[Names, about(
        "Columns", "Read these columns as numbers, in any unit; other text is a gap.")] = ()
    classes: Annotated[Names, about(
        "Columns", "The classes in order. Equal votes go to the first named.")] = ()
    weight: Annotated[str | None, about(
        "Columns", "A column of row weights.")] = None
    class_weight: Annotated[dict[str, Amount] | Literal["balanced"] | None, about(
        "Columns", "Weights by class, as yes=5,no=1, or balanced.")] = None
    costs: Annotated[dict[str, dict[str, Amount]] | None, about(
        "Columns", "Costs as actual:predicted=cost,... Other mistakes cost 1.")] = None
    two_valued: Annotated[dict[str, float | Literal["best", "half-max"]] | None, about(
        "Columns", "Allow a numeric column one cut: Age=best, Fare=half-max or Fare=30.")] = None
    min_level: Annotated[Whole, about(
        "Columns", "In a column of over 32 levels, pool those with fewer rows and charge its "
        "splits for their luck. 0 turns this guard off.")] = 10

    algorithm: Annotated[Algorithm, about(
        "Growth", "How to grow the tree.")] = "cart"
    criterion: Annotated[Criterion | None, about(
        "Growth", "The impurity that splits lower. Default: sse in regression, else gini for "
        "cart and entropy for the others.")] = None
    missing: Annotated[Missing | None, about(
        "Growth", "What gaps do. Default: fractional for c45, id3 and oblivious, else "
        "direction.")] = None
    max_depth: Annotated[Whole | None, about(
        "Growth", "Stop at this depth. The root has depth 0.")] = None
    min_leaf: Annotated[Amount | None, about(
        "Growth", "The least weight in a branch. Default: any, or 2 for c45.")] = None
    min_split: Annotated[Amount | None, about(
        "Growth", "The least weight in a node that is split.")] = None
    min_gain: Annotated[Amount | None, about(
        "Growth", "The least fall in impurity, per row of the node, for a split.")] = None
    favor: Annotated[Literal["size", "accuracy"], about(
        "Growth", "What a distilled tree favours.")] = "size"

    validation: Annotated[Source | None, about(
        "Hold-outs", "A file of validation rows.", path=True)] = None
    test: Annotated[Source | None, about(
        "Hold-outs", "A file of test rows.", path=True)] = None
    validation_fraction: Annotated[Fraction | None, about(
        "Splitting", "Hold out this share of all the rows for validation.")] = None
    test_fraction: Annotated[Fraction | None, about(
        "Splitting", "Hold out this share of all the rows for testing.")] = None

    prune: Annotated[Names, about(
        "Method", f"Prune in the same run, by these in turn: {_METHOD_LIST}.")] = ()
    method: Annotated[Names, about(
        "Method", f"Prune by these in turn: {_METHOD_LIST}. Default: ccp.")] = ()
    max_leaves: Annotated[Count | None, about(
        "Size", "The most leaves that the tree may have.")] = None
    loss: Annotated[Loss, about(
        "Pruning", "What pre, rep, ccp, cvp and budget minimise. Errors means cost under "
        "--costs, and SSE in regression.")] = "errors"
    ties: Annotated[Literal["prune", "keep"], about(
        "Pruning", "rep: what to do when a leaf is as good as its subtree.")] = "prune"
    order: Annotated[Literal["bottom-up", "best-first"], about(
        "Pruning", "rep: the order in which subtrees go.")] = "bottom-up"
    alpha: Annotated[Amount | None, about(
        "Pruning", "ccp: the strength, as loss per row per leaf. Default: chosen.")] = None
    choose_by: Annotated[Literal["folds", "validation"], about(
        "Pruning", "ccp and shrink: what chooses the strength.")] = "folds"
    se: Annotated[Amount, about(
        "Pruning", "ccp: take the smallest tree within this many standard errors.")] = 0.5
    confidence: Annotated[Annotated[float, Meta(gt=0, le=0.5)], about(
        "Pruning", "ebp: the confidence factor. Lower prunes more.")] = 0.25
    raising: Annotated[bool, about(
        "Pruning", "ebp: let a branch replace its parent.")] = True
    m: Annotated[Amount, about(
        "Pruning", "mep: the weight of the prior.")] = 2.0
    prior: Annotated[Literal["root", "uniform"], about(
        "Pruning", "mep: the prior class shares.")] = "root"
    critical_value: Annotated[Amount | None, about(
        "Pruning", "cvp: prune splits that score at most this. Default: chosen.")] = None
    split_score: Annotated[Literal["chi2", "gain"] | None, about(
        "Pruning", "cvp: a split's score. Default: chi2, or gain in regression.")] = None
    significance: Annotated[Fraction, about(
        "Pruning", "chi2: keep splits whose p-value is below this.")] = 0.01
    min_rows: Annotated[Amount, about(
        "Pruning", "small: collapse nodes with less training weight.")] = 10.0
    nodes: Annotated[tuple[Whole, ...], about(
        "Pruning", "manual: the ids of the nodes to collapse.")] = ()
    shrinkage: Annotated[Amount | None, about(
        "Pruning", "shrink: the strength λ, in rows. Default: chosen.")] = None

    methods: Annotated[Names, about(
        "Comparing", "Methods to compare; none is the unpruned tree, and small+merge a chain. "
        "Default: all that apply, and fit.")] = ()
    algorithms: Annotated[tuple[Algorithm, ...], about(
        "Comparing", "Compare these algorithms.")] = ()
    repeats: Annotated[Annotated[int, Meta(ge=1, le=100)], about(
        "Comparing", "Repeat the folds this many times.")] = 1
    estimate: Annotated[bool, about(
        "Fitting", "Cross-validate the whole procedure.")] = True

    min_accuracy: Annotated[Annotated[float, Meta(ge=0, le=1)] | None, about(
        "Gates", "Fail below this accuracy, from 0 to 1.")] = None
    min_auc: Annotated[Annotated[float, Meta(ge=0, le=1)] | None, about(
        "Gates", "Fail below this AUC.")] = None
    min_r2: Annotated[Annotated[float, Meta(le=1)] | None, about(
        "Gates", "Fail below this R².")] = None
    max_sse: Annotated[Amount | None, about(
        "Gates", "Fail above this SSE.")] = None
    max_rmse: Annotated[Amount | None, about(
        "Gates", "Fail above this RMSE.")] = None

    explain: Annotated[bool, about(
        "Output", "Give the reason for each decision or prediction.")] = False
    by_leaf: Annotated[bool, about(
        "Output", "Give training and held-out figures for each leaf.")] = False
    node: Annotated[Whole | None, about(
        "Output", "The id of the node to start from. Default: the root.")] = None
    depth: Annotated[Whole | None, about(
        "Output", "Fold the tree below this many levels. Default: as many as fit.")] = None
    to: Annotated[Format | None, about(
        "Output", "The format. Default: by the output's suffix.")] = None
    table: Annotated[str, about(
        "Output", "The table that exported SQL reads.")] = "data"
    keep: Annotated[Names, about(
        "Output", "Copy these input columns to the output.")] = ()
    raw: Annotated[bool, about(
        "Output", "Do not guard text that a spreadsheet would run as a formula.")] = False
    strict: Annotated[bool, about(
        "Output", "Refuse categories that training never saw.")] = False

    folds: Annotated[Annotated[int, Meta(ge=2, le=1000)] | None, about(
        "Running", "Cross-validation folds. Default: 10, or 5 for fit.")] = None
    seed: Annotated[Whole, about(
        "Running", "Seeds hold-outs, folds and sampling.")] = 0
    jobs: Annotated[Annotated[int, Meta(ge=1, le=1024)] | None, about(
        "Running", "Threads. Default: the cores that this process may use.")] = None
# fmt: on


def annotations() -> dict[str, Any]:
    """Each setting's annotated type. Its last item is the `about`."""
    return dict(Settings.__annotations__)


def names_in(*groups: str) -> list[str]:
    return [
        name
        for name, hint in annotations().items()
        if hint.__metadata__[-1].extra["group"] in groups
    ]
