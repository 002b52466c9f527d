"""Trees as scikit-learn estimators, for its pipelines and searches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from treeprune.api import Tree, grown
from treeprune.data.targets import in_rows
from treeprune.errors import InputError, as_warnings
from treeprune.outcomes.base import Predictions
from treeprune.reading.cells import cell_text
from treeprune.reading.names import folded
from treeprune.reading.table import column_names
from treeprune.settings.config import make_settings
from treeprune.support.arrays import Floats, Ints
from treeprune.support.text import listing
from treeprune.tree.importance import importances
from treeprune.workflows.predict import predict
from treeprune.workflows.scikit import unused_name

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        check_random_state,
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
    loss: str | None = None
    categorical: Sequence[str] | None = None
    seed: int = 0
    # scikit-learn's name for `seed`, which its ensembles set.
    random_state: int | np.random.RandomState | None = None
    jobs: int | None = None
    # Any other settings of `treeprune.grow`.
    settings: Mapping[str, object] | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def apply(self, X: Any) -> Ints:
        """Find the id of each row's leaf."""
        reached = self._predictions(X).reached
        return self.tree_.nodes.ids[reached]

    def decision_path(self, X: Any) -> Any:
        """Mark the nodes that each row passes, in a sparse matrix with a column for each id."""
        reached, nodes = self._predictions(X).reached, self.tree_.nodes
        shape = len(reached), nodes.ids.max() + 1
        rows, steps = np.arange(len(reached)), []
        while len(rows):
            steps.append((rows, nodes.ids[reached]))
            rows, reached = rows[reached > 0], nodes.parent[reached[reached > 0]]
        places = np.concatenate(steps, axis=1)
        return sparse.csr_matrix((np.ones(places.shape[1], np.int64), tuple(places)), shape)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in training impurity, in the order of X."""
        check_is_fitted(self, "tree_")
        shares = {entry.column: entry.importance for entry in importances(self.tree_)}
        return np.array([shares.get(name, 0.0) for name in self._columns])

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self, "tree_")
        with as_warnings():
            (batch,) = predict(self.tree_, make_settings(data=self._frame(X), jobs=self.jobs))
        return batch.predictions

    def _frame(self, X: Any, fitting: bool = False) -> pd.DataFrame:
        """X with its columns named as in the tree: as they came, or else x0, x1 and so on."""
        if isinstance(X, pd.DataFrame) and X.size:  # as an array, it would lose its column types
            validate_data(self, X, reset=fitting, skip_check_array=True)
        else:
            X = X.toarray() if sparse.issparse(X) else X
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
        self, frame: pd.DataFrame, name: object, targets: NDArray[Any],
        sample_weight: ArrayLike | None, groups: ArrayLike | None, **decided: object,
    ) -> Tree:  # fmt: skip
        """Grow the tree on every column of the frame. `name` is that of y, if it has one."""
        target = unused_name(name, frame.columns)
        added, weights = {target: targets}, np.ones(len(frame))
        if sample_weight is not None:
            given = (
                np.full(len(frame), sample_weight) if np.isscalar(sample_weight) else sample_weight
            )
            weights = check_array(given, ensure_2d=False, dtype=float)
        for role, values in {
            "weight": None if sample_weight is None else weights,
            "group": groups,
        }.items():
            if values is not None:
                if (column := np.asarray(values)).shape != targets.shape:
                    argument = "groups" if role == "group" else "sample_weight"
                    raise InputError(f"{argument} has shape {column.shape}, not {targets.shape}.")
                decided[role] = own_name = unused_name(f"{target} {role}", frame.columns)
                added[own_name] = column
        data = pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)
        self._columns = column_names(frame.columns, "X")
        # Named, so that none is left out as an identifier; by name, as ties go in `grow`.
        features = sorted(self._columns, key=lambda name: (folded(name), name))
        settings = {"features": features} | self._settings(float(in_rows(weights).sum())) | decided
        checked = make_settings(**settings, data=data, target=target)
        with as_warnings():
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
        if (state := values.pop("random_state")) is not None:
            values["seed"] = (
                state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
            )
        if self.alpha is not None and not self.prune:
            values["prune"] = "ccp"
        return values | more


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A decision tree for classes. X may hold text, dates and gaps. `tree_` is the fitted Tree."""

    class_weight: Mapping[Any, float] | str | None = None
    # By actual label, then predicted label.
    costs: Mapping[Any, Mapping[Any, float]] | None = None

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        frame = self._frame(X, fitting=True)
        targets = self._targets(frame, y, dtype=None)
        check_classification_targets(targets)
        # The tree grows on indices, since it would read labels such as "Yes" and "yes" as one.
        self.classes_, labels = np.unique(targets, return_inverse=True)
        by_index, name = self._costs_and_weights(), getattr(y, "name", None)
        if (positive := (self.settings or {}).get("positive")) is not None:
            if positive not in self.classes_.tolist():
                raise InputError(f"y has no class {positive!r}.")
            by_index["positive"] = self.classes_.tolist().index(positive)
        if self.min_weight_fraction_leaf and isinstance(by_class := by_index["class_weight"], dict):
            # scikit-learn defines that share with the class weights in, so they become row weights.
            factors = np.array([by_class.get(at, 1.0) for at in range(len(self.classes_))])
            given = 1.0 if sample_weight is None else np.asarray(sample_weight, float)
            sample_weight, by_index["class_weight"] = factors[labels] * given, None
        tree = self._grow(
            frame, name, labels, sample_weight, groups, task="classification", **by_index
        )
        names, event = tuple(map(cell_text, self.classes_)), tree.schema.target.positive
        self.tree_ = tree.with_target(classes=names, positive=event and names[int(event)])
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

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        frame = self._frame(X, fitting=True)
        targets = self._targets(frame, y, dtype=float)
        name = getattr(y, "name", None)
        self.tree_ = self._grow(frame, name, targets, sample_weight, groups, task="regression")
        return self

    def predict(self, X: Any) -> Floats:
        return self._predictions(X).values
