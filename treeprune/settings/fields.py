"""The types that settings are made of, and the help that each setting carries."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from msgspec import Meta

if TYPE_CHECKING:
    import pandas as pd

    Source: TypeAlias = Path | pd.DataFrame
else:
    Source = Any  # naming a frame here would make --help import pandas

Task = Literal["classification", "regression", "count", "survival", "quantile"]
CriterionName = Literal["gini", "entropy", "sse", "poisson", "absolute"]
Missing = Literal["direction", "fractional", "impute"]
Loss = Literal["errors", "brier", "log", "impurity"]

Count = Annotated[int, Meta(ge=1, le=10**9)]
Whole = Annotated[int, Meta(ge=0, le=2**32)]
Amount = Annotated[float, Meta(ge=0, le=1e300)]
Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]
Share = Annotated[float, Meta(ge=0, le=1)]
Fraction = Annotated[float, Meta(gt=0, lt=1)]
Names = tuple[str, ...]


def about(group: str, description: str, path: bool = False, among: Collection[str] = ()) -> Meta:
    """Describe a setting. `among` is a registry that its value must be a name in."""
    return Meta(description=description, extra={"group": group, "path": path, "among": among})
