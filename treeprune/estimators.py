"""Trees as scikit-learn estimators, for its pipelines and searches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import ArrayLike, NDArray

from treeprune.api import Tree, grown
from treeprune.errors import InputError, quiet
from treeprune.outcomes.base import Predictions
from treeprune.reading.cells import cell_text
from treeprune.reading.names import folded
from treeprune.settings.config import make_settings
from treeprune.support.arrays import Floats, Ints
from treeprune.support.text import listing
from treeprune.workflows.predict import predict

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError(
        "TreeClassifier and TreeRegressor need scikit-learn. Run: pip install 'treeprune[sklearn]'"
    ) from error

# The arguments of `fit` and the choice of estimator decide these.
_DECIDED = (
    "data",
    "target",
    "task",
    "weight",
    "classes",
    "validation",
    "test",
    "class_weight",
    "costs",
)


@dataclass(kw_only=True, eq=False, repr=False)
class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """The parameters are treeprune's settings. None leaves one at its default."""

    algorithm: str = "cart"
    prune: str | Sequence[str] | None = None
    criterion: str | None = None
    missing: str | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    # scikit-learn's name for `min_leaf` as a share of the total weight.
    min_weight_fraction_leaf: float = 0.0
    min_split: float | None = None
    min_gain: float | None = None
    max_leaves: int | None = None
    alpha: float | None = None
    categorical: Sequence[str] | None = None
    seed: int = 0
    jobs: int | None = None
    # Any other settings of `treeprune.grow`.
    settings: Mapping[str, object] | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def apply(self, X: Any) -> Ints:
        """Find the id of each row's leaf."""
        reached = self._predictions(X).reached
        return self.tree_.nodes.ids[reached]

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self, "tree_")
        (batch,) = predict(self.tree_, make_settings(data=self._frame(X), jobs=self.jobs))
        return batch.predictions

    def _frame(self, X: Any, fitting: bool = False) -> pd.DataFrame:
        """X with its columns named as in the tree: as they came, or else x0, x1 and so on."""
        if isinstance(X, pd.DataFrame) and X.size:  # as an array, it would lose its column types
            validate_data(self, X, reset=fitting, skip_check_array=True)
        else:
            X = validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)
            X = pd.DataFrame(X, copy=False).infer_objects()
        numbered = [f"x{at}" for at in range(X.shape[1])]
        return X.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)

    def _targets(self, X: Any, y: Any, dtype: type | None) -> NDArray[Any]:
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        targets = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=dtype, input_name="y"
        )
        check_consistent_length(X, targets)
        return targets

    def _grow(
        self,
        frame: pd.DataFrame,
        name: object,
        targets: NDArray[Any],
        sample_weight: ArrayLike | None,
        class_weights: Floats | float = 1.0,
        **decided: object,
    ) -> Tree:
        """Grow the tree. `class_weights` are by row, and `name` is that of y, if it has one."""
        target = _unused_name(name if isinstance(name, str) and name.strip() else "y", frame)
        added, weight = {target: targets}, None
        weights = np.ones(len(frame))
        if sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, dtype=float)
            if weights.shape != targets.shape:
                raise InputError(f"sample_weight has shape {weights.shape}, not {targets.shape}.")
            weight = _unused_name(f"{target} weight", frame)
            added[weight] = weights
        data = pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)
        settings = self._settings(total_weight=float(np.sum(weights * class_weights))) | decided
        with quiet():  # a search would repeat every notice for every fold
            checked = make_settings(**settings, data=data, target=target, weight=weight)
            # A grid may mix methods, so the settings of those that do not run are no mistake.
            return grown(structs.replace(checked, explicit=frozenset()))

    def _settings(self, total_weight: float) -> dict[str, object]:
        values = self.get_params()
        more = dict(values.pop("settings") or {})
        if taken := [name for name in more if name in (*values, *_DECIDED)]:
            raise InputError(f"settings cannot hold {listing(taken)}: the estimator sets that.")
        if share := values.pop("min_weight_fraction_leaf"):
            if not 0 < share <= 0.5:
                raise InputError(f"min_weight_fraction_leaf must be from 0 to 0.5, not {share}.")
            values["min_leaf"] = max(share * total_weight, self.min_leaf or 0)
        return values | more


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A decision tree for classes. X may hold text, dates and gaps. `tree_` is the fitted Tree."""

    class_weight: Mapping[Any, float] | str | None = None
    # By actual label, then predicted label.
    costs: Mapping[Any, Mapping[Any, float]] | None = None

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        frame = self._frame(X, fitting=True)
        targets = self._targets(frame, y, dtype=None)
        check_classification_targets(targets)
        # The tree grows on indices, since it would read labels such as "Yes" and "yes" as one.
        self.classes_, labels = np.unique(targets, return_inverse=True)
        by_index = self._costs_and_weights()
        by_class = by_index["class_weight"] if isinstance(by_index["class_weight"], dict) else {}
        by_row = np.array([by_class.get(at, 1.0) for at in range(len(self.classes_))])[labels]
        name = getattr(y, "name", None)
        tree = self._grow(
            frame, name, labels, sample_weight, by_row, task="classification", **by_index
        )
        target = structs.replace(tree.schema.target, classes=tuple(map(cell_text, self.classes_)))
        self.tree_ = replace(tree, schema=structs.replace(tree.schema, target=target))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the likeliest class or, given `costs`, the cheapest."""
        labels = self._predictions(X).values
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        return self._predictions(X).probabilities

    def _costs_and_weights(self) -> dict[str, object]:
        """Class weights and costs, by index in place of label."""
        indices = {label: at for at, label in enumerate(self.classes_.tolist())}

        def indexed(by_label: Any) -> Any:
            if by_label in (None, "balanced"):
                return by_label
            if not isinstance(by_label, Mapping):
                raise InputError("Give class_weight and costs as mappings from the labels in y.")
            unknown = by_label.keys() - indices.keys()
            # A fold may lack a rare class. Beside an unlisted one, it is more likely a slip.
            if unknown and indices.keys() - by_label.keys():
                raise InputError(f"y has no class {listing(map(repr, unknown))}.")
            return {indices[label]: by_label[label] for label in by_label if label in indices}

        costs = indexed(self.costs)
        if isinstance(costs, dict):
            costs = {actual: indexed(row) for actual, row in costs.items()}
        return {"class_weight": indexed(self.class_weight), "costs": costs}


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A decision tree for numbers. X may hold text, dates and gaps. `tree_` is the fitted Tree."""

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        frame = self._frame(X, fitting=True)
        targets = self._targets(frame, y, dtype=float)
        name = getattr(y, "name", None)
        self.tree_ = self._grow(frame, name, targets, sample_weight, task="regression")
        return self

    def predict(self, X: Any) -> Floats:
        return self._predictions(X).values


def _unused_name(name: str, frame: pd.DataFrame) -> str:
    taken = {folded(column) for column in frame.columns}
    while folded(name) in taken:
        name += "'"
    return name
