# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Passes over a level's slots: summing up each node, and moving its rows to its children.

The split searches see every task alike. A slot adds an *amount* to one *channel* of a tally.
In classification the channels are the classes present in the node, and amounts are weights.
In regression there is one channel, and amounts are weighted, centred targets. Two classes get
such amounts too, from a 0/1 target, since they are the quickest to scan.
"""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import double, longlong
from cython import int as int32
from cython.cimports.libc.math import log2, sqrt


def sum_numbers(
    first: index, stop: index, *, starts: longlong[::1], targets: double[::1], sizes: double[::1],
    amounts: double[::1], totals: double[::1], stats: double[:, ::1], size: double[::1],
    impurity: double[::1], scale: double[::1],
) -> None:  # fmt: skip
    """Sum up regression nodes."""
    node: index
    slot: index
    with cython.nogil:
        for node in range(first, stop):
            start, end = starts[node], starts[node + 1]
            if start == end:
                continue
            # Sums are taken from the first target and scaled to the range, so that no offset
            # or unit of the target can drown a split.
            origin = low = high = targets[start]
            weight = shift = total = squares = 0.0
            for slot in range(start, end):
                weight += sizes[slot]
                shift += sizes[slot] * (targets[slot] - origin)
                low, high = min(low, targets[slot]), max(high, targets[slot])
            shift /= weight
            size[node], stats[node, 0] = weight, origin + shift
            if low == high:
                continue
            span = high - low
            for slot in range(start, end):
                deviation = (targets[slot] - origin - shift) / span
                amounts[slot] = sizes[slot] * deviation
                total += amounts[slot]
                squares += amounts[slot] * deviation
            totals[start], impurity[node], scale[node] = total, squares, span * span
            stats[node, 1] = squares * span * span


def sum_counts(
    first: index, stop: index, *, starts: longlong[::1], targets: double[::1], sizes: double[::1],
    weights: double[::1], amounts: double[::1], totals: double[::1], stats: double[:, ::1],
    size: double[::1], impurity: double[::1],
) -> None:  # fmt: skip
    """Sum up each node's events and exposure, which are the weights, and its deviance in bits."""
    node: index
    slot: index
    with cython.nogil:
        for node in range(first, stop):
            start, end = starts[node], starts[node + 1]
            weight = events = exposure = bits = 0.0
            for slot in range(start, end):
                amounts[slot] = sizes[slot] * targets[slot]
                weight += sizes[slot]
                events += amounts[slot]
                exposure += weights[slot]
            size[node], stats[node, 0], stats[node, 1] = weight, events, exposure
            if events == 0:
                continue
            for slot in range(start, end):
                if amounts[slot] > 0:
                    bits += amounts[slot] * log2(amounts[slot] / weights[slot] * exposure / events)
            totals[start] = events
            if bits > 1e-13 * events:  # any less is rounding
                impurity[node] = bits


def sum_classes(
    first: index, stop: index, *, starts: longlong[::1], targets: double[::1], sizes: double[::1],
    weights: double[::1], amounts: double[::1], channels: int32[::1], totals: double[::1],
    counts: double[:, ::1], size: double[::1], width: int32[::1], impurity: double[::1],
    cost_factors: double[::1], entropy: cython.bint,
) -> None:  # fmt: skip
    """Sum up classification nodes. `cost_factors` multiplies each class's weight in the search."""
    channel_of: int32[::1] = np.empty(counts.shape[1], np.int32)
    node: index
    slot: index
    label: index
    present: index
    with cython.nogil:
        for node in range(first, stop):
            start, end = starts[node], starts[node + 1]
            if counts.shape[1] == 2:  # two sums fit in registers
                former = latter = 0.0
                for slot in range(start, end):
                    former += sizes[slot] * (1 - targets[slot])
                    latter += sizes[slot] * targets[slot]
                counts[node, 0], counts[node, 1] = former, latter
            else:
                for slot in range(start, end):
                    counts[node, cython.cast(index, targets[slot])] += sizes[slot]
            present = 0
            weight = mixed = 0.0
            for label in range(counts.shape[1]):
                if counts[node, label] > 0:
                    channel_of[label] = present
                    totals[start + present] = counts[node, label] * cost_factors[label]
                    weight += totals[start + present]
                    size[node] += counts[node, label]
                    present += 1
            if present < 2:
                continue
            for slot in range(start, start + present):
                share = totals[slot] / weight
                mixed += totals[slot] * (-log2(share) if entropy else 1 - share)
            impurity[node] = mixed
            share = totals[start + 1] / weight
            if present == 2 and not entropy:
                # Gini on two classes is twice the squared error of a 0/1 target.
                totals[start] = 0
                for slot in range(start, end):
                    deviation = channel_of[cython.cast(index, targets[slot])] - share
                    amounts[slot] = weights[slot] * deviation * sqrt(2.0)
                continue
            width[node] = present
            for slot in range(start, end):
                channels[slot] = channel_of[cython.cast(index, targets[slot])]
                amounts[slot] = weights[slot] * (channels[slot] - share if present == 2 else 1)


def count_branches(
    first: index, stop: index, *, starts: longlong[::1], sizes: double[::1],
    first_child: longlong[::1], branches: int32[::1], known: double[::1], n_shared: longlong[::1],
    unweighted: cython.bint, counts: longlong[::1],
) -> None:  # fmt: skip
    """Count the slots and the weight that go whole to each child, and the slots to be shared."""
    node: index
    slot: index
    with cython.nogil:
        for node in range(first, stop):
            if first_child[node] == first_child[node + 1]:
                continue
            eldest, start, end = first_child[node], starts[node], starts[node + 1]
            if unweighted and first_child[node + 1] - eldest == 2:
                right: int32 = 0
                signs: int32 = 0
                for slot in range(start, end):
                    right += branches[slot]
                    signs |= branches[slot]
                if signs >= 0:
                    known[eldest] = counts[eldest] = end - start - right
                    known[eldest + 1] = counts[eldest + 1] = right
                    continue
            for slot in range(start, end):
                if branches[slot] < 0:
                    n_shared[node] += 1
                else:
                    counts[eldest + branches[slot]] += 1
                    known[eldest + branches[slot]] += sizes[slot]


def heaviest_branches(first_child: longlong[::1], known: double[::1], branch: int32[::1]) -> None:
    """Find each node's heaviest branch: the first, on ties."""
    node: index
    child: index
    with cython.nogil:
        for node in range(branch.shape[0]):
            most = 0.0
            for child in range(first_child[node], first_child[node + 1]):
                if known[child] > most * (1 + 1e-9):
                    most, branch[node] = known[child], child - first_child[node]


def move_slots(
    first: index, stop: index, *, starts: longlong[::1], rows: int32[::1], sizes: double[::1],
    targets: double[::1], first_child: longlong[::1], child_starts: longlong[::1],
    branches: int32[::1], known: double[::1], moves: int32[::1], new_rows: int32[::1],
    new_sizes: double[::1], new_targets: double[::1], most_children: index,
) -> None:  # fmt: skip
    """Fill the children's slots, and record each slot's move.

    A shared slot goes to every child that has rows. Its move is negative, and counts back from
    the end of each of them.
    """
    cursors: longlong[::1] = np.empty(most_children, np.int64)
    node: index
    slot: index
    child: index
    new: index
    back: index
    with cython.nogil:
        for node in range(first, stop):
            eldest, end = first_child[node], first_child[node + 1]
            if eldest == end:
                continue
            back = 0
            all_known = 0.0
            for child in range(eldest, end):
                cursors[child - eldest] = child_starts[child]
                all_known += known[child]
            for slot in range(starts[node], starts[node + 1]):
                if branches[slot] >= 0:
                    new = cursors[branches[slot]]
                    cursors[branches[slot]] = new + 1
                    moves[slot] = new
                    new_rows[new], new_targets[new] = rows[slot], targets[slot]
                    new_sizes[new] = sizes[slot]
                    continue
                back -= 1
                moves[slot] = back
                for child in range(eldest, end):
                    if known[child] > 0:
                        new = child_starts[child + 1] + back
                        new_rows[new], new_targets[new] = rows[slot], targets[slot]
                        new_sizes[new] = sizes[slot] * (known[child] / all_known)
