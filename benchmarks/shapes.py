"""Seeded tables in several shapes. The target is the column `y`."""

from functools import partial
from statistics import NormalDist

import numpy as np
import pandas as pd

SHAPES = {
    "binary": "20 numbers, 2 classes",
    "regression": "20 numbers, regression",
    "multiclass": "20 numbers, 20 classes",
    "mixed": "10 numbers, 10 categories, 10% gaps",
    "wide": "500 numbers, 2 classes",
}
# These have the regression table's columns. Survival adds the column `event`.
OUTCOME_SHAPES = {
    "count": "20 numbers, counts",
    "survival": "20 numbers, survival",
    "absolute": "20 numbers, absolute error",
}
_LEVELS = (2, 3, 4, 5, 6, 8, 10, 12, 20, 30)
_EXPORT_LEVELS = (3, 8, 25, 60, 400)
# The signal's quantiles come from the normal curve, so that every seed has the same classes.
_SIGNAL_SD = 1.75


def table(shape: str, rows: int, seed: int = 0) -> pd.DataFrame:
    """Five columns carry a signal with an interaction and a curve. The rest are noise."""
    if shape in _OTHER_TABLES:
        return _OTHER_TABLES[shape](rows, seed)
    random = np.random.default_rng(seed)
    x = random.standard_normal(({"wide": 500, "mixed": 10}.get(shape, 20), rows))
    signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + x[4] / 2 + random.standard_normal(rows) / 2
    if shape == "mixed":
        x[random.random(x.shape) < 0.1] = np.nan
    frame = pd.DataFrame(x.T, columns=[f"x{at:03}" for at in range(len(x))], copy=False)
    if shape == "mixed":
        for count in _LEVELS:
            codes = random.integers(count, size=rows)
            signal += np.cos(2.0 * codes) * (count in (4, 12))
            codes[random.random(rows) < 0.1] = -1
            names = [f"level {code}" for code in range(count)]
            frame[f"c{count:02}"] = pd.Categorical.from_codes(codes, names)
    if shape in ("regression", "absolute"):
        return frame.assign(y=signal)
    if shape == "count":
        return frame.assign(y=random.poisson(np.exp(signal / 2)))
    if shape == "survival":
        ends, followed = random.exponential(np.exp(-signal / 2)), random.uniform(0, 3, rows)
        return frame.assign(y=np.minimum(ends, followed), event=(ends < followed).astype(int))
    count = 20 if shape == "multiclass" else 2
    bounds = [NormalDist(0, _SIGNAL_SD).inv_cdf(k / count) for k in range(1, count)]
    names = [f"k{k:02}" for k in range(count)]
    frame["y"] = pd.Categorical.from_codes(np.searchsorted(bounds, signal), names)
    return frame


def merit(predicted: object, truth: pd.Series) -> float:
    """Accuracy, or R²."""
    if truth.dtype == "category":
        return float(np.mean(np.asarray(predicted) == truth.to_numpy()))
    return float(1 - np.mean((predicted - truth) ** 2) / np.var(truth))


def export(rows: int, seed: int = 0) -> pd.DataFrame:
    """Ten numbers, five categories, a day-first date and an amount, as a business writes them."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((10, rows))
    days, amounts = random.integers(3650, size=rows), random.lognormal(6.5, 1, rows)
    signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + x[4] / 2 + random.standard_normal(rows)
    signal += np.log(amounts) / 2 - 3.25 + (days > 2500) / 2
    frame = pd.DataFrame(x.T.round(3), columns=[f"x{at}" for at in range(len(x))])
    for count in _EXPORT_LEVELS:
        codes = (count * random.random(rows) ** 2).astype(int)
        signal += np.cos(2.0 * codes) * (count in (8, 400)) / 2
        frame[f"kind{count}"] = np.array([f"type {code}" for code in range(count)], object)[codes]
    dates = pd.date_range("2015-01-01", periods=3650).strftime("%d/%m/%Y")
    frame["opened"] = dates.to_numpy(object)[days]
    frame["amount"] = [f"${amount:,.2f}" for amount in amounts]
    for name in ("x1", "x4", "x7", "kind25", "amount"):
        frame[name] = frame[name].mask(random.random(rows) < 0.05)
    return frame.assign(y=pd.Categorical(np.where(signal > 0, "yes", "no")))


def targets(rows: int, seed: int = 0) -> pd.DataFrame:
    """The export with a column for each other kind of target, an exposure and a group."""
    frame, random = export(rows, seed), np.random.default_rng([seed, 1])
    level = frame["x0"] + (frame["y"] == "yes") + random.standard_normal(rows)
    years, ends = random.uniform(0.1, 1, rows).round(2), random.exponential(np.exp(-level / 2))
    followed = random.uniform(0, 3, rows)
    return frame.drop(columns="y").assign(
        rare=level > 3, value=level.round(3), years=years,
        claims=random.poisson(years * np.exp(level / 3)),
        days=np.ceil(365 * np.fmin(ends, followed)),
        ended=ends < followed, site=random.integers(rows // 4, size=rows),
    )  # fmt: skip


def many_classes(rows: int, seed: int, classes: int, levels: int = 0) -> pd.DataFrame:
    """Four numbers and any category. Two rows in five have a class that is mere noise."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.standard_normal((rows, 4)).round(3)).add_prefix("x")
    codes = np.argsort(np.argsort(frame["x1"])) * classes // rows
    if levels:
        codes = random.integers(levels, size=rows)
        frame["kind"] = [f"type {code}" for code in codes]
    labels = np.where(random.random(rows) < 0.4, random.integers(classes, size=rows), codes)
    return frame.assign(y=[f"k{label}" for label in (labels + (frame["x0"] > 0)) % classes])


_OTHER_TABLES = {
    "export": export,
    "targets": targets,
    "classes": partial(many_classes, classes=100),
    "levels": partial(many_classes, classes=100, levels=300),
    "thousands": partial(many_classes, classes=2000),
    # Its full tree parts one row from the rest at each level.
    "chain": lambda rows, seed: pd.DataFrame({"x": range(rows), "y": np.arange(rows) % 2}),
}
