"""Seeded tables in several shapes. The target is the column `y`."""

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


def export(rows: int, seed: int = 0, classes: int = 2) -> pd.DataFrame:
    """A table as a business system writes it, with every cell of text as it is in the file.

    Ten numbers, five categories, a day-first date and an amount. With no classes, y is a number.
    """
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
    if not classes:
        return frame.assign(y=signal.round(3))
    bounds = [NormalDist(0, _SIGNAL_SD).inv_cdf(k / classes) for k in range(1, classes)]
    return frame.assign(y=[f"k{k:02}" for k in np.searchsorted(bounds, signal)])
