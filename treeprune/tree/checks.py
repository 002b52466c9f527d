"""What a loaded tree must satisfy beyond its types."""

from collections.abc import Sequence

import numpy as np

from treeprune.data.copies import SKETCH_ROWS
from treeprune.data.schema import Schema
from treeprune.errors import Damaged
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.methods import METHODS
from treeprune.support.arrays import Ints, Mask
from treeprune.tree.history import Recipe, Step, Training
from treeprune.tree.nodes import Nodes


def check_header(
    schema: Schema, recipe: Recipe, training: Training | None, steps: Sequence[Step]
) -> None:
    target, count = schema.target, schema.n_classes
    Damaged.unless(_distinct(target.classes), "a class is repeated")
    Damaged.unless((schema.task == "classification") == (count > 0), "the task and classes differ")
    Damaged.unless(target.exposure is None or schema.task == "count", "only counts have exposure")
    Damaged.unless((target.event is None) != (schema.task == "survival"), "the event is misplaced")
    Damaged.unless((target.quantile is None) != (schema.task == "quantile"), "no quantile fits")
    baseline = target.baseline_times, target.baseline_hazards
    rises = all(np.all(np.diff(own) >= 0) for own in baseline) and all(baseline[1])
    Damaged.unless(rises and len(baseline[0]) == len(baseline[1]), "the baseline is impossible")
    Damaged.unless(
        _distinct([target.name, *(c.name for c in schema.columns)]), "a column is repeated"
    )
    for weights in (target.class_weights, target.counted_class_weights):
        Damaged.unless(len(weights) in (0, count), "class weights and classes differ")
    Damaged.unless(target.positive in (None, *target.classes), "the event is not a class")
    if target.cutoff is not None:
        fits = count == 2 and target.positive is not None and 0 <= target.cutoff <= 1
        Damaged.unless(fits, "the cut-off is impossible")
    square = len(target.costs) == count and all(len(row) == count for row in target.costs)
    Damaged.unless(not target.costs or square, "costs and classes differ")
    for amounts in (target.class_weights, target.counted_class_weights, *target.costs):
        Damaged.unless(
            all(0 <= amount <= 1e300 for amount in amounts), "a weight or cost is impossible"
        )
    for column in schema.columns:
        Damaged.unless(_distinct(column.levels + column.pooled), f"{column.name!r} repeats a level")
        if column.kind == "category":
            fits = column.cut is None and column.fill in (None, *range(column.n_codes))
        else:
            fits = column.n_codes == 0
        Damaged.unless(fits, f"{column.name!r} has fields that do not fit its kind")
    Damaged.unless(recipe.algorithm in ALGORITHMS, "the algorithm is unknown")
    criteria = ALGORITHMS[recipe.algorithm].criteria
    Damaged.unless(schema.task in criteria, "the algorithm does not fit the task")
    Damaged.unless(recipe.criterion in criteria[schema.task], "the criterion does not fit the task")
    Damaged.unless(all(step.method in METHODS for step in steps), "a pruning method is unknown")
    if training is not None:
        mark, held = training.fingerprint, training.holdout
        sized = len(mark.ordered) == len(mark.unordered) == len(schema.columns) + 1
        Damaged.unless(sized, "the fingerprint and the columns differ")
        Damaged.unless(
            held.validation + held.test < mark.rows, "more rows are held out than there are"
        )
        Damaged.unless(
            len(training.profiles) in (0, len(schema.columns)),
            "the profiles and the columns differ",
        )
        if training.part_map is not None:
            training.mapped_parts()
        for sketch in filter(None, (training.sketch, training.group_sketch)):
            Damaged.unless(len(sketch.places()) <= SKETCH_ROWS, "a sketch is too large")
        paths = (training.path, training.validation_path, training.test_path)
        Damaged.unless(not any("\0" in path for path in paths if path), "a path is impossible")


def check_nodes(nodes: Nodes, children: Ints, schema: Schema) -> None:
    """Check that the nodes form a tree. `children` holds the ids that they list, in order."""

    def forbid(faulty: Mask, fault: str) -> None:
        Damaged.unless(not faulty.any(), f"node {nodes.ids[np.argmax(faulty)]} {fault}")

    inner = ~nodes.is_leaf
    Damaged.unless(np.all(np.diff(np.sort(nodes.ids))), "a node id is repeated")
    Damaged.unless(
        np.array_equal(children, nodes.ids[1:]), "the children do not form a tree, breadth first"
    )
    forbid(inner & (nodes.first_child <= np.arange(len(nodes))), "is its own ancestor")
    forbid(nodes.n_children == 1, "has only one child")
    forbid(inner != (nodes.reason == 0), "must be either a leaf or a split")
    forbid(
        inner & (np.maximum(nodes.gap, nodes.fallback) >= nodes.n_children), "has no such branch"
    )

    n_codes = np.array([*(column.n_codes for column in schema.columns), 0])[nodes.column]
    is_category = np.array([*(c.kind == "category" for c in schema.columns), False])[nodes.column]
    numeric = inner & ~is_category
    forbid(numeric == np.isnan(nodes.threshold), "has a threshold that does not fit its column")
    forbid(numeric & (nodes.n_children != 2), "must have two children")
    forbid(is_category != (nodes.n_codes > 0), "has levels that do not fit its column")
    owner = np.repeat(np.arange(len(nodes)), nodes.n_codes)
    Damaged.unless(
        np.all(nodes.codes < n_codes[owner]), "a split lists a level that its column lacks"
    )
    Damaged.unless(np.all(np.diff(nodes.codes) | np.diff(owner)), "a split lists a level twice")

    forbid((nodes.weight == 0) & (inner | (nodes.parent < 0)), "has no training weight")
    adds_up = np.isclose(nodes.sum_children(nodes.weight), nodes.weight, rtol=1e-6, atol=0)
    forbid(inner & ~adds_up, "does not weigh as much as its children")


def _distinct(names: Sequence[str]) -> bool:
    return len(set(names)) == len(names)
