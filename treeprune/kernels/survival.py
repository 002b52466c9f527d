# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Loops over survival times: Kaplan–Meier curves, and the pairs behind Harrell's C."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import double, longlong


def kaplan_meier(curve: longlong[::1], events: double[::1], censored: double[::1]) -> np.ndarray:
    """Find the share that outlasts each entry. Entries come in order of curve, and then of time."""
    shares = np.empty(curve.shape[0])
    share: double[::1] = shares
    i: index
    at_risk = 0.0
    with cython.nogil:
        for i in range(curve.shape[0] - 1, -1, -1):
            at_risk = at_risk if i + 1 < curve.shape[0] and curve[i + 1] == curve[i] else 0.0
            at_risk += events[i] + censored[i]
            share[i] = 1 - events[i] / at_risk
        for i in range(1, curve.shape[0]):
            if curve[i] == curve[i - 1]:
                share[i] *= share[i - 1]
    return shares


def pair_weights(
    times: double[::1], ranks: longlong[::1], events: double[::1], censored: double[::1]
) -> tuple[float, float]:
    """Weigh the pairs whose first to end had an event: those ranked rightly, and all of them.

    Entries come latest first, with the ranks of their risks. Tied risks count half.
    """
    size: index = np.max(ranks) + 1
    # The weight that has outlasted the present time: by rank, and as a Fenwick tree of ranks.
    by_rank: double[::1] = np.zeros(size)
    sums: double[::1] = np.zeros(size + 1)
    start: index = 0
    stop: index
    i: index
    place: index
    step: index
    right = pairs = later = 0.0
    with cython.nogil:
        while start < times.shape[0]:
            stop = start
            while stop < times.shape[0] and times[stop] == times[start]:
                stop += 1
            # A row censored at the time of an event outlasts it, and another event does not.
            for step in range(2):
                for i in range(start, stop):
                    weight = events[i] if step else censored[i]
                    later += weight
                    by_rank[ranks[i]] += weight
                    place = ranks[i] + 1
                    while place <= size:
                        sums[place] += weight
                        place += place & -place
                for i in range(start, start if step else stop):
                    lower, place = by_rank[ranks[i]] / 2, ranks[i]
                    while place:
                        lower += sums[place]
                        place -= place & -place
                    right += events[i] * lower
                    pairs += events[i] * later
            start = stop
    return right, pairs
