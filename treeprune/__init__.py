"""Grow decision trees from tables, prune them, and see what pruning did."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treeprune.api import (
        Tree,
        compare,
        diff,
        edit,
        evaluate,
        fit,
        from_sklearn,
        grow,
        load,
        prune,
        refit,
    )
    from treeprune.errors import InputError
    from treeprune.estimators import TreeClassifier as TreeClassifier
    from treeprune.estimators import TreeRegressor as TreeRegressor

__version__ = "0.2.0"
# Without the estimators, so that `import *` works without scikit-learn.
__all__ = [
    "InputError",
    "Tree",
    "compare",
    "diff",
    "edit",
    "evaluate",
    "fit",
    "from_sklearn",
    "grow",
    "load",
    "prune",
    "refit",
]

_HOMES = dict.fromkeys(__all__, "api") | {
    "InputError": "errors",
    "TreeClassifier": "estimators",
    "TreeRegressor": "estimators",
}

if not TYPE_CHECKING:  # a type checker would take any misspelled name for a lazy one

    def __getattr__(name):
        """Names are imported on first use, so that --help loads no numerical library."""
        if name not in _HOMES:
            raise AttributeError(f"module 'treeprune' has no attribute {name!r}")
        return getattr(import_module(f"treeprune.{_HOMES[name]}"), name)

    def __dir__():
        return [*__all__, "__version__"]
