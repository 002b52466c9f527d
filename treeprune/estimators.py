"""Trees as scikit-learn estimators, for its pipelines and searches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from treeprune.api import Tree, grown
from treeprune.data.blocking import names_a_case
from treeprune.data.matrix import as_numbers
from treeprune.data.schema import Target
from treeprune.data.targets import in_rows
from treeprune.errors import InputError, as_warnings
from treeprune.limits import MAX_CLASSES, MAX_MAGNITUDE
from treeprune.outcomes.base import Predictions
from treeprune.reading.cells import cell_text
from treeprune.reading.names import folded, unused_name
from treeprune.reading.table import column_names
from treeprune.settings.config import make_settings
from treeprune.support import threads
from treeprune.support.arrays import Floats, Ints
from treeprune.support.text import listing
from treeprune.tree.importance import importances
from treeprune.workflows.predict import Features, predict, predict_typed
from treeprune.workflows.training import typed_training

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

Rows: TypeAlias = NDArray[Any] | pd.DataFrame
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
        if not self._is_like_training(X):
            check_is_fitted(self, "tree_")
            X = self._validated(X)
        tree = self.tree_
        with as_warnings(), threads.limited_to(self.jobs):
            is_typed = tree.asks_only_numbers and not isinstance(X, pd.DataFrame)
            if is_typed and (values := as_numbers(X)) is not None:
                places = [self._columns[tree.schema.columns[at].name] for at in tree.used_columns]
                return predict_typed(tree, Features(values, np.array(places, np.int64)))
            (batch,) = predict(tree, make_settings(data=self._frame(X)))
        return batch.predictions

    def _is_like_training(self, X: Any) -> bool:
        """Tell an array that would pass scikit-learn's checks, which outlast a prediction."""
        is_plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "iuf"
        is_unnamed = hasattr(self, "tree_") and not hasattr(self, "feature_names_in_")
        return bool(is_plain and is_unnamed and X.shape[1] == self.n_features_in_)

    def _validated(self, X: Any, fitting: bool = False) -> Rows:
        if isinstance(X, pd.DataFrame) and X.size:  # as an array, it would lose its column types
            return validate_data(self, X, reset=fitting, skip_check_array=True)
        X = X.toarray() if sparse.issparse(X) else X
        return validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)

    def _labels(self) -> list[str]:
        """Name the columns of X as in the tree: as they came, or else x0, x1 and so on."""
        numbered = (f"x{at}" for at in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _frame(self, X: Rows) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, copy=False).infer_objects()
        return X if X.columns.tolist() == (labels := self._labels()) else X.set_axis(labels, axis=1)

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
        self, X: Rows, target: Target, targets: NDArray[Any], sample_weight: ArrayLike | None,
        groups: ArrayLike | None, **decided: object,
    ) -> Tree:  # fmt: skip
        """Grow the tree on every column of X. Any classes are named by their indices."""
        names = column_names(self._labels(), "X")
        self._columns = {name: at for at, name in enumerate(names)}
        # By name, as ties go in `grow`.
        order = sorted(range(len(names)), key=lambda at: (folded(names[at]), names[at]))
        features, weights, table = [names[at] for at in order], None, None
        target = structs.replace(target, name=unused_name(target.name, names))
        if sample_weight is not None:
            given = np.full(len(X), sample_weight) if np.isscalar(sample_weight) else sample_weight
            weights = check_array(given, ensure_2d=False, dtype=float)
        settings = self._settings(len(X) if weights is None else float(in_rows(weights).sum()))
        with as_warnings():
            given_none = weights is None and groups is None and not any(decided.values())
            if (
                given_none
                and self._needs_no_reading(targets)
                and (values := as_numbers(X)) is not None
            ):
                table = typed_training(values[order], features, target, targets.astype(np.float64))
            else:
                added = _added_columns(target.name, names, targets, weights, groups)
                frame = self._frame(X)
                data = pd.concat([frame, pd.DataFrame(dict(added.values()), frame.index)], axis=1)
                # The features are named, so that none is left out as an identifier.
                settings = {"features": features, "data": data, "task": target.task} | settings
                settings |= {role: name for role, (name, _) in added.items()} | decided
            # A grid may mix methods, so the settings of those that do not run are no mistake.
            return grown(structs.replace(make_settings(**settings), explicit=frozenset()), table)

    def _needs_no_reading(self, targets: NDArray[Any]) -> bool:
        """Tell whether columns of numbers would be read as they are, with no more to decide."""
        if (
            self.settings
            or self.categorical is not None
            or self.criterion in ("absolute", "poisson")
        ):
            return False
        most = MAX_CLASSES - 1 if isinstance(self, ClassifierMixin) else MAX_MAGNITUDE
        return bool(abs(targets).max() <= most) and not any(map(names_a_case, self._columns))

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
        return {name: value for name, value in values.items() if value is not None} | more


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
        X = self._validated(X, fitting=True)
        targets = self._targets(X, y, dtype=None)
        check_classification_targets(targets)
        # The tree grows on indices, since it would read labels such as "Yes" and "yes" as one.
        self.classes_, labels = np.unique(targets, return_inverse=True)
        by_index = self._costs_and_weights()
        if (positive := (self.settings or {}).get("positive")) is not None:
            if positive not in self.classes_.tolist():
                raise InputError(f"y has no class {positive!r}.")
            by_index["positive"] = self.classes_.tolist().index(positive)
        if self.min_weight_fraction_leaf and isinstance(by_class := by_index["class_weight"], dict):
            # scikit-learn defines that share with the class weights in, so they become row weights.
            factors = np.array([by_class.get(at, 1.0) for at in range(len(self.classes_))])
            given = 1.0 if sample_weight is None else np.asarray(sample_weight, float)
            sample_weight, by_index["class_weight"] = factors[labels] * given, None
        indices = tuple(map(str, range(len(self.classes_))))
        target = Target(getattr(y, "name", ""), indices, "classification")
        tree = self._grow(X, target, labels, sample_weight, groups, **by_index)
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
        X = self._validated(X, fitting=True)
        targets = self._targets(X, y, dtype=float)
        target = Target(getattr(y, "name", ""), task="regression")
        self.tree_ = self._grow(X, target, targets, sample_weight, groups)
        return self

    def predict(self, X: Any) -> Floats:
        return self._predictions(X).values


def _added_columns(
    target: str, taken: list[str], targets: NDArray[Any], weights: Floats | None,
    groups: ArrayLike | None,
) -> dict[str, tuple[str, NDArray[Any]]]:  # fmt: skip
    """Give the name and the values of each column that goes beside X, by its setting."""
    added = {"target": (target, targets)}
    for role, argument, values in (
        ("weight", "sample_weight", weights),
        ("group", "groups", groups),
    ):
        if values is None:
            continue
        if (column := np.asarray(values)).shape != targets.shape:
            raise InputError(f"{argument} has shape {column.shape}, not {targets.shape}.")
        added[role] = unused_name(f"{target} {role}", taken), column
    return added
