"""95% intervals for rates and means."""

from math import sqrt

import numpy as np

from treeprune.support.arrays import Floats, Mask

# The standard errors either side of a 95% interval.
Z95 = 1.959963984540054


def wilson_interval(events: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Bound each rate at 95%, by Wilson's score interval. It is NaN without rows."""
    rows = np.where(rows > 0, rows, np.nan)
    middle = (events + Z95**2 / 2) / (rows + Z95**2)
    half = Z95 * np.sqrt(np.maximum(events * (1 - events / rows), 0) + Z95**2 / 4) / (rows + Z95**2)
    return np.where(events > 0, middle - half, 0 * rows), np.where(
        events < rows, middle + half, rows / rows
    )


def mean_interval(values: Floats, weights: Floats) -> tuple[float, float]:
    """Bound a weighted mean at 95%, by the normal approximation."""
    scale, mean = float(abs(values).max()) or 1.0, float(np.average(values, weights=weights))
    variance = np.average(((values - mean) / scale) ** 2, weights=weights)
    half = Z95 * scale * sqrt(variance / max(effective_rows(weights) - 1, 1e-9))
    return mean - half, mean + half


def explained_interval(losses: Floats, null: Floats, weights: Floats) -> tuple[float, float]:
    """Bound the share of the null losses that is explained, by the delta method."""
    mean = np.average(null, weights=weights)
    left = np.average(losses, weights=weights) / mean
    low, high = mean_interval(1 - left + (left * null - losses) / mean, weights)
    return low, min(high, 1.0)


def poisson_interval(events: Floats, exposure: Floats) -> tuple[Floats, Floats]:
    """Bound each rate at 95%, by Garwood's exact interval. It is NaN without exposure."""
    from scipy.special import gammaincinv

    distinct, place = np.unique(events, return_inverse=True)
    low, high = np.nan_to_num(gammaincinv(distinct, 0.025)), gammaincinv(distinct + 1, 0.975)
    exposure = np.where(exposure > 0, exposure, np.nan)
    return low[place] / exposure, high[place] / exposure


def share_interval(hits: Mask, weights: Floats) -> tuple[float, float]:
    rows = np.array(effective_rows(weights))
    low, high = wilson_interval(np.average(hits, weights=weights) * rows, rows)
    return float(low), float(high)


def effective_rows(weights: Floats) -> float:
    """Count whole weights as rows, and others by Kish's effective sample size."""
    total = float(weights.sum())
    return total / float(weights @ weights) * total if np.any(weights % 1) else total
