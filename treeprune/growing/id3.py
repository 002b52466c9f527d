"""ID3: the largest information gain, and a branch for each category."""

from treeprune.growing.splitter import Splitter


class Id3(Splitter):
    splits_at_zero_gain = False
