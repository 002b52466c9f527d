"""The settings that each layer may know. Each is defined once, for flags, YAML and Python."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.fields import (
    Amount,
    Count,
    CriterionName,
    Finite,
    Fraction,
    Loss,
    Missing,
    Names,
    Share,
    Task,
    Whole,
    about,
)


class Options(Struct, frozen=True):
    """A group of settings. None means that the default depends on the data or the algorithm."""


# fmt: off
class ReadingOptions(Options, frozen=True):
    encoding: Annotated[str | None, about(
        "Reading", "The text encoding. Default: detected.")] = None
    separator: Annotated[str | None, about(
        "Reading", "The separator. Default: comma, semicolon, tab or space, as found.")] = None
    sheet: Annotated[str | None, about(
        "Reading", "The sheet to read in a workbook. Default: the first with data.")] = None
    header_line: Annotated[Count | None, about(
        "Reading", "The line that names the columns. Default: the first below any title.")] = None
    header: Annotated[bool, about(
        "Reading", "Look for a header. Without one, columns are named 1, 2 and so on.")] = True
    names: Annotated[Names, about(
        "Reading", "The names of all the columns, in order, for a file with no header.")] = ()
    all_rows: Annotated[bool, about(
        "Reading", "Keep rows that look like units, totals, headers or slips.")] = False
    decimal: Annotated[Literal["point", "comma"] | None, about(
        "Reading", "The decimal mark, where numbers such as 1,234 leave it open.")] = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, about(
        "Reading", "Day or month first, where dates such as 01/02/2024 leave it open.")] = None
    categorical: Annotated[Names, about(
        "Columns", "Read these columns as categories.")] = ()
    numeric: Annotated[Names, about(
        "Columns", "Read these columns as numbers, in any unit; other text is a gap.")] = ()
    strict: Annotated[bool, about(
        "Output", "Refuse unseen categories, and columns that have shifted.")] = False


class ColumnOptions(Options, frozen=True):
    target: Annotated[str | None, about(
        "Columns", "The column to predict.")] = None
    task: Annotated[Task | None, about(
        "Columns", "The kind of tree. Default: inferred from the target.")] = None
    exposure: Annotated[str | None, about(
        "Columns", "A column of what each count is per, such as years insured.")] = None
    event: Annotated[str | None, about(
        "Columns", "For survival times, the column that is 1 or yes at an event, and 0 or no if "
        "censored. COL=VALUE names another value.")] = None
    at: Annotated[tuple[Amount, ...], about(
        "Columns", "The times at which a survival tree gives the share without an event.")] = ()
    quantile: Annotated[Fraction | None, about(
        "Columns", "Predict this quantile of the target, such as 0.9. 0.5 is the median.")] = None
    features: Annotated[Names, about(
        "Columns", "Use only these columns. Equal splits go to the first named.")] = ()
    drop: Annotated[Names, about(
        "Columns", "Leave these columns out.")] = ()
    classes: Annotated[Names, about(
        "Columns", "The classes in order. Equal votes go to the first named.")] = ()
    weight: Annotated[str | None, about(
        "Columns", "A column of row weights.")] = None
    class_weight: Annotated[dict[str, Amount] | Literal["balanced"] | None, about(
        "Columns", "Weights by class, as yes=5,no=1, or balanced.")] = None
    costs: Annotated[dict[str, dict[str, Amount]] | None, about(
        "Columns", "Costs as actual:predicted=cost,... Other mistakes cost 1.")] = None
    ordered: Annotated[dict[str, Names] | None, about(
        "Columns", "Cut these categories only between neighbours: grade, or 'size=S<M<L'.")] = None
    monotone: Annotated[dict[str, Literal["up", "down"]] | None, about(
        "Columns", "How the prediction may move as a column rises: debt=up,income=down.")] = None


class SamplingOptions(Options, frozen=True):
    validation_fraction: Annotated[Fraction | None, about(
        "Splitting", "Hold out this share of all the rows for validation.")] = None
    test_fraction: Annotated[Fraction | None, about(
        "Splitting", "Hold out this share of all the rows for testing.")] = None
    group: Annotated[str | None, about(
        "Splitting", "Keep the rows that share this column's value on one side of every hold-out "
        "and fold, or none. Default: a repeating column such as patient_id.")] = None
    time: Annotated[str | None, about(
        "Splitting", "Hold out the latest rows by this column, or none. Default: a date by which "
        "the rows are sorted.")] = None
    folds: Annotated[Annotated[int, Meta(ge=2, le=1000)] | None, about(
        "Running", "Cross-validation folds. Default: 10, or 5 for fit. A large table holds out "
        "only enough rows.")] = None
    seed: Annotated[Whole, about(
        "Running", "Seeds hold-outs, folds and sampling.")] = 0


class SizeOptions(Options, frozen=True):
    """What pruning shares with the algorithms that size their own trees."""

    max_leaves: Annotated[Count | None, about(
        "Size", "The most leaves that the tree may have.")] = None
    loss: Annotated[Loss | None, about(
        "Pruning", "what to minimise. Errors means cost under --costs, and SSE in regression. "
        "Default: log if one class has over two thirds of the rows, else errors.")] = None
    significance: Annotated[Fraction | None, about(
        "Pruning", "keep splits whose p-value is below this. Default: 0.01 for chi2, and 0.05 for "
        "ctree.")] = None


class DecisionOptions(Options, frozen=True):
    positive: Annotated[str | None, about(
        "Decision", "The class that is the event. Default: the rarer of two.")] = None
    cutoff: Annotated[Share | None, about(
        "Decision", "Predict the event from this probability up.")] = None
    recall: Annotated[Fraction | None, about(
        "Decision", "Choose the cut-off that finds this share of held-out events.")] = None


class GrowthOptions(SizeOptions, frozen=True):
    two_valued: Annotated[dict[str, Finite | Literal["best", "half-max"]] | None, about(
        "Columns", "Allow a numeric column one cut: Age=best, Fare=half-max or Fare=30.")] = None
    min_level: Annotated[Whole, about(
        "Columns", "In a column of over 32 levels, pool those with fewer rows and, but for c45 "
        "and ctree, charge its splits for their luck. 0 turns this guard off.")] = 10
    algorithm: Annotated[str, about(
        "Growth", "How to grow the tree.", among=ALGORITHMS)] = "cart"
    criterion: Annotated[CriterionName | None, about(
        "Growth", "The impurity that splits lower. Default: for classes, gini for cart and "
        "ctree, and entropy for the others. For numbers, sse, or absolute for medians.")] = None
    missing: Annotated[Missing | None, about(
        "Growth", "What gaps do. Default: fractional for c45, id3 and oblivious, else "
        "direction.")] = None
    max_depth: Annotated[Whole | None, about(
        "Growth", "Stop at this depth. The root has depth 0.")] = None
    min_leaf: Annotated[Amount | None, about(
        "Growth", "The least weight in a branch. Default: any, 2 for c45, or 7 for ctree.")] = None
    min_split: Annotated[Amount | None, about(
        "Growth", "The least weight in a node that is split. Default: 20 for ctree.")] = None
    min_gain: Annotated[Amount | None, about(
        "Growth", "The least fall in impurity, per row of the node, for a split.")] = None
    favor: Annotated[Literal["size", "accuracy"], about(
        "Growth", "Whether fit aims for a small tree or for accuracy.")] = "size"


class PruningOptions(SizeOptions, frozen=True):
    ties: Annotated[Literal["prune", "keep"], about(
        "Pruning", "what to do when a leaf is as good as its subtree.")] = "prune"
    order: Annotated[Literal["bottom-up", "best-first"], about(
        "Pruning", "the order in which subtrees go.")] = "bottom-up"
    alpha: Annotated[Amount | None, about(
        "Pruning", "the strength, as loss per row per leaf. Default: chosen.")] = None
    choose_by: Annotated[Literal["folds", "validation"], about(
        "Pruning", "what chooses the strength.")] = "folds"
    se: Annotated[Amount | None, about(
        "Pruning", "take the smallest tree within this many standard errors. Default: 0.5, or "
        "0.25 under log loss.")] = None
    confidence: Annotated[Annotated[float, Meta(gt=0, le=0.5)], about(
        "Pruning", "the confidence factor. Lower prunes more.")] = 0.25
    raising: Annotated[bool, about(
        "Pruning", "let a branch replace its parent.")] = True
    m: Annotated[Amount, about(
        "Pruning", "the weight of the prior.")] = 2.0
    prior: Annotated[Literal["root", "uniform"], about(
        "Pruning", "the prior class shares.")] = "root"
    critical_value: Annotated[Amount | None, about(
        "Pruning", "prune splits that score at most this. Default: chosen.")] = None
    split_score: Annotated[Literal["chi2", "gain"] | None, about(
        "Pruning", "a split's score. Default: chi2, or gain in regression.")] = None
    min_rows: Annotated[Amount, about(
        "Pruning", "collapse nodes with less training weight.")] = 10.0
    nodes: Annotated[tuple[Whole, ...], about(
        "Pruning", "the ids of the nodes to collapse.")] = ()
    shrinkage: Annotated[Amount | None, about(
        "Pruning", "the strength λ, in rows. Default: chosen.")] = None


class Gates(Options, frozen=True):
    min_accuracy: Annotated[Share | None, about(
        "Gates", "Fail below this accuracy, from 0 to 1.")] = None
    min_auc: Annotated[Share | None, about(
        "Gates", "Fail below this AUC.")] = None
    min_recall: Annotated[Share | None, about(
        "Gates", "Fail below this recall of the event.")] = None
    min_precision: Annotated[Share | None, about(
        "Gates", "Fail below this precision for the event.")] = None
    min_r2: Annotated[Annotated[float, Meta(ge=-1e300, le=1)] | None, about(
        "Gates", "Fail below this R².")] = None
    max_sse: Annotated[Amount | None, about(
        "Gates", "Fail above this SSE.")] = None
    max_rmse: Annotated[Amount | None, about(
        "Gates", "Fail above this RMSE.")] = None
    max_mae: Annotated[Amount | None, about(
        "Gates", "Fail above this mean absolute error.")] = None
    max_pinball: Annotated[Amount | None, about(
        "Gates", "Fail above this mean pinball loss.")] = None
    max_deviance: Annotated[Amount | None, about(
        "Gates", "Fail above this mean Poisson deviance.")] = None
    min_concordance: Annotated[Share | None, about(
        "Gates", "Fail below this Harrell's C.")] = None
    min_d2: Annotated[Annotated[float, Meta(ge=-1e300, le=1)] | None, about(
        "Gates", "Fail below this D², the share of the loss that the tree explains.")] = None
    max_cost: Annotated[Amount | None, about(
        "Gates", "Fail above this total cost, under the tree's costs.")] = None
    max_drift: Annotated[Amount | None, about(
        "Gates", "Fail above this population stability index of the leaves.")] = None
# fmt: on
