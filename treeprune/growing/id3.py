"""ID3: the largest information gain, and a branch for each category."""

from treeprune.growing.splitter import Rules


class Id3(Rules):
    multiway = True
    splits_at_zero_gain = False
