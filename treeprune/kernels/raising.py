# cython: boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Error-based pruning with subtree raising, which sends the training rows down again."""

import cython
import numpy as np
from cython import Py_ssize_t as index
from cython import bint, cfunc, double, exceptval, longlong, nogil
from cython import int as int32
from cython.cimports.libc.math import isnan, pow, sqrt

if cython.compiled:
    from cython.cimports.treeprune.kernels.routing import Router
else:
    from treeprune.kernels.routing import Router

# A simpler form wins unless it is worse by this many errors.
MARGIN = cython.declare(cython.const[double], 0.1 + 1e-6)
# What a node is waiting for.
ENTER = cython.declare(cython.const[index], 0)
JUDGE = cython.declare(cython.const[index], 1)


@cfunc
@nogil
@exceptval(check=False)
def error_bound(n: double, errors: double, confidence: double, z: double) -> double:
    """Find the upper confidence limit of the errors in a leaf of weight n."""
    if n <= 0:
        return 0
    if errors < 1:
        none = n * (1 - pow(confidence, 1 / n))
        if errors <= 0:
            return none
        return errors + none + errors * (error_bound(n, 1, confidence, z) - 1 - none)
    if errors + 0.5 >= n:
        return max(n, errors)
    h = errors + 0.5
    return n * (h + z * z / 2 + z * sqrt(h * (1 - h / n) + z * z / 4)) / (n + z * z)


def error_bounds(
    sizes: cython.const[double][::1],
    errors: cython.const[double][::1],
    confidence: double,
    z: double,
) -> np.ndarray:
    bounds = np.empty(sizes.shape[0])
    bound: double[::1] = bounds
    i: index
    for i in range(sizes.shape[0]):
        bound[i] = error_bound(sizes[i], errors[i], confidence, z)
    return bounds


def with_margin(
    parent: cython.const[cython.int][::1], as_leaf: double[::1]
) -> tuple[np.ndarray, np.ndarray]:
    """Prune without raising. Returns the cut nodes, and each node's estimate as a subtree."""
    cuts, subtrees = np.ones(len(as_leaf), np.uint8), np.zeros(len(as_leaf))
    cut: cython.uchar[::1] = cuts
    as_tree: double[::1] = subtrees
    node: index
    for node in range(len(as_leaf) - 1, -1, -1):
        if as_tree[node] > 0:  # an inner node, since a leaf with rows never has an estimate of 0
            cut[node] = as_leaf[node] <= as_tree[node] + MARGIN
        if node:
            as_tree[parent[node]] += as_leaf[node] if cut[node] else as_tree[node]
    return cuts.view(np.bool_), subtrees


@cython.final
@cython.cclass
class Raiser(Router):
    """Prunes depth first. The rows, or pieces of rows, of the waiting nodes lie on a stack.

    A position in the tree holds the split of the node `source[position]`, or is a leaf if that
    is -1. Raising a child gives its source to its parent.
    """

    labels: cython.const[int32][::1]
    cost_factors: cython.const[double][::1]
    confidence: double
    z: double
    has_shared: bint

    source: int32[::1]
    counts: double[:, ::1]
    size: double[::1]
    as_leaf: double[::1]
    as_tree: double[::1]
    as_branch: double[::1]
    estimate: double[::1]
    # What a position's shared pieces are multiplied by while its children are pruned.
    lent_share: double[::1]

    piece_rows: int32[::1]
    piece_weights: double[::1]
    # These two are of the node being divided.
    piece_values: double[::1]
    piece_branches: int32[::1]
    top: index
    # A frame is a position, its pieces' start and stop, its stage, and the stack top to restore.
    frames: longlong[:, ::1]
    n_frames: index
    cursors: longlong[::1]
    shares: double[::1]
    tally: double[::1]

    def __init__(
        self, values: cython.const[double][:, :], labels: cython.const[int32][::1],
        weights: np.ndarray, cost_factors: cython.const[double][::1], confidence: double,
        z: double, has_shared: bint, **splits: np.ndarray,
    ) -> None:  # fmt: skip
        Router.__init__(self, values, **splits)
        self.labels, self.cost_factors = labels, cost_factors
        self.confidence, self.z, self.has_shared = confidence, z, has_shared
        count, n_classes = len(self.column), len(cost_factors)
        self.source = np.where(splits["column"] < 0, -1, np.arange(count, dtype=np.int32))
        self.counts, self.tally = np.zeros((count, n_classes)), np.zeros(n_classes)
        self.size, self.estimate, self.lent_share = np.zeros((3, count))
        self.as_leaf, self.as_tree, self.as_branch = np.full((3, count), np.nan)
        self.piece_rows = np.flatnonzero(weights).astype(np.int32)
        self.piece_weights = weights[np.asarray(self.piece_rows)]
        self.piece_branches = np.empty(len(self.piece_rows), np.int32)
        self.piece_values = np.empty(len(self.piece_rows))
        self.top = len(self.piece_rows)
        self.frames = np.empty((2 * count + 2, 5), np.int64)
        self.cursors = np.empty(splits["n_children"].max() + 1, np.int64)
        self.shares = np.empty(len(self.cursors))
        self.n_frames = 0
        self._push(0, 0, self.top, ENTER)

    def advance(self, steps: index) -> bool:
        """Work for a while, so that the caller can hear Ctrl-C. Returns whether more is left."""
        while self.n_frames and steps > 0:
            position, start, stop, stage = self._pop()
            steps -= 1 + stop - start
            if stage == ENTER:
                self._enter(position, start, stop)
            else:
                self._judge(position, start, stop)
        return self.n_frames > 0

    def results(self) -> tuple[np.ndarray, ...]:
        """Give each position's source and counts, and its estimates as leaf, tree and branch."""
        results: tuple = self.source, self.counts, self.as_leaf, self.as_tree, self.as_branch
        return tuple([np.asarray(result) for result in results])

    @cfunc
    def _enter(self, position: index, start: index, stop: index) -> cython.void:
        k: index
        for k in range(self.tally.shape[0]):
            self.tally[k] = 0
        self.estimate[position] = self.as_leaf[position] = self._leaf_estimate(start, stop)
        self.size[position] = 0
        for k in range(self.tally.shape[0]):
            self.counts[position, k] = self.tally[k]
            self.size[position] += self.tally[k]
        if self.source[position] >= 0:
            self._push(position, start, stop, JUDGE)
            self.lent_share[position] = self._divide(self.source[position], start, stop)

    @cfunc
    def _judge(self, position: index, start: index, stop: index) -> cython.void:
        i: index
        child: index
        node: index = self.source[position]
        heaviest: index = self.first_child[node]
        as_tree = 0.0
        if self.lent_share[position] != 1:
            self._count(node, start, stop)
            for i in range(start, stop):
                if self.piece_branches[i - start] < 0:
                    self.piece_weights[i] /= self.lent_share[position]
        for child in range(self.first_child[node], self.first_child[node] + self.n_children[node]):
            as_tree += self.estimate[child]
            if self.size[child] >= self.size[heaviest] - 1e-6:
                heaviest = child
        as_branch = self.as_leaf[position]
        if self.source[heaviest] >= 0:
            as_branch = self._branch_estimate(node, heaviest, start, stop)
        if self.as_leaf[position] <= min(as_tree, as_branch) + MARGIN:
            self.source[position] = -1
        elif as_branch <= as_tree + MARGIN:
            self.source[position] = self.source[heaviest]
            self._push(position, start, stop, ENTER)
        else:
            self.estimate[position] = as_tree
            if node != position:  # the figures that raised it are the ones to show
                return
        self.as_tree[position], self.as_branch[position] = as_tree, as_branch

    @cfunc
    def _branch_estimate(self, node: index, heaviest: index, start: index, stop: index) -> double:
        """Estimate the errors if all the node's rows went through its heaviest child.

        Unless shares would change, that child's own rows stay put and only the others travel.
        """
        k: index
        floor, top = self.n_frames, self.top
        estimate = 0.0 if self.has_shared else self.estimate[heaviest]
        staying: index = -2 if self.has_shared else heaviest - self.first_child[node]
        self._count(node, start, stop)
        self.cursors[0] = self._reserve(stop - start)
        for k in range(start, stop):
            if self.piece_branches[k - start] != staying:
                self._place(k, 0, 1)
        self._push(heaviest, top, self.cursors[0], ENTER)
        while self.n_frames > floor:
            position, start, stop, _ = self._pop()
            if start == stop:
                continue
            if self.source[position] >= 0:
                self._divide(self.source[position], start, stop)
                continue
            for k in range(self.tally.shape[0]):
                self.tally[k] = 0 if self.has_shared else self.counts[position, k]
            estimate += self._leaf_estimate(start, stop)
            estimate -= 0 if self.has_shared else self.estimate[position]
        self.top = top
        return estimate

    @cfunc
    def _leaf_estimate(self, start: index, stop: index) -> double:
        """Add these pieces to the tally, and bound its errors."""
        i: index
        for i in range(start, stop):
            self.tally[self.labels[self.piece_rows[i]]] += self.piece_weights[i]
        weight = most = 0.0
        for i in range(self.tally.shape[0]):
            weight += self.tally[i] * self.cost_factors[i]
            most = max(most, self.tally[i] * self.cost_factors[i])
        return error_bound(weight, weight - most, self.confidence, self.z)

    @cfunc
    def _count(self, node: index, start: index, stop: index) -> index:
        """Find each piece's branch, and each branch's whole pieces. Returns the shared ones."""
        i: index
        branch: index
        n_shared: index = 0
        for branch in range(self.n_children[node]):
            self.cursors[branch] = 0
        # Fetched in a loop of their own, so that the cache misses overlap.
        column, threshold = self.column[node], self.threshold[node]
        for i in range(start, stop):
            self.piece_values[i - start] = self.values[column, self.piece_rows[i]]
        for i in range(start, stop):
            value = self.piece_values[i - start]
            branch = 1 if value > threshold else 0
            if isnan(value - threshold):
                branch = Router.branch(self, node, self.piece_rows[i])
            self.piece_branches[i - start] = branch
            if branch < 0:
                n_shared += 1
            else:
                self.cursors[branch] += 1
        return n_shared

    @cfunc
    def _divide(self, node: index, start: index, stop: index) -> double:
        """Push a frame for each child. Returns the share that the largest has of a shared piece.

        That child's pieces move to the front of the node's own, and only the others' are copied.
        So the stack stays small however deep the tree is.
        """
        i: index
        branch: index
        largest: index = 0
        n_branches: index = self.n_children[node]
        n_shared: index = self._count(node, start, stop)
        all_known = 0.0
        for branch in range(n_branches):
            self.shares[branch] = 0
            largest = branch if self.cursors[branch] > self.cursors[largest] else largest
        for i in range(start, stop if n_shared else start):
            if self.piece_branches[i - start] >= 0:
                self.shares[self.piece_branches[i - start]] += self.piece_weights[i]
        for branch in range(n_branches):
            all_known += self.shares[branch]
        for branch in range(n_branches):  # with no known rows to go by, the shares are equal
            self.shares[branch] = self.shares[branch] / all_known if all_known else 1.0 / n_branches
        eldest, kept = self.first_child[node], start
        self._push(eldest + largest, start, start + self.cursors[largest] + n_shared, ENTER)
        for branch in range(n_branches):
            if branch != largest:
                length = self.cursors[branch] + (n_shared if self.shares[branch] else 0)
                self.cursors[branch] = self._reserve(length)
                self._push(eldest + branch, self.cursors[branch], self.top, ENTER)
        for i in range(start, stop):
            branch = self.piece_branches[i - start]
            if branch >= 0 and branch != largest:
                self._place(i, branch, 1)
                continue
            if branch < 0:
                for branch in range(n_branches):
                    if self.shares[branch] and branch != largest:
                        self._place(i, branch, self.shares[branch])
                self.piece_weights[i] *= self.shares[largest]
            row, weight = self.piece_rows[i], self.piece_weights[i]
            self.piece_rows[i], self.piece_weights[i] = (
                self.piece_rows[kept],
                self.piece_weights[kept],
            )
            self.piece_rows[kept], self.piece_weights[kept] = row, weight
            kept += 1
        return self.shares[largest] if n_shared else 1

    @cfunc
    def _reserve(self, length: index) -> index:
        """Make room on the stack for so many pieces, and return where it starts."""
        self.top += length
        if self.top > self.piece_rows.shape[0]:
            self.piece_rows = np.resize(self.piece_rows, 2 * self.top)
            self.piece_weights = np.resize(self.piece_weights, 2 * self.top)
        return self.top - length

    @cfunc
    @cython.inline
    @exceptval(check=False)
    def _place(self, piece: index, branch: index, share: double) -> cython.void:
        new = self.cursors[branch]
        self.cursors[branch] = new + 1
        self.piece_rows[new] = self.piece_rows[piece]
        self.piece_weights[new] = self.piece_weights[piece] * share

    @cfunc
    @cython.inline
    @exceptval(check=False)
    def _push(self, position: index, start: index, stop: index, stage: index) -> cython.void:
        frame = self.n_frames
        self.frames[frame, 0], self.frames[frame, 1], self.frames[frame, 2] = position, start, stop
        self.frames[frame, 3], self.frames[frame, 4] = stage, self.top
        self.n_frames += 1

    @cfunc
    @cython.inline
    @exceptval(check=False)
    def _pop(self) -> tuple[index, index, index, index]:
        self.n_frames -= 1
        at = self.n_frames
        self.top = self.frames[at, 4]
        return self.frames[at, 0], self.frames[at, 1], self.frames[at, 2], self.frames[at, 3]
