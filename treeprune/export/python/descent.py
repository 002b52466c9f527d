"""What an exported table of nodes needs to name a row's leaf. Exports copy this source."""

from typing import Any


def descend(nodes: list[Any], values: list[Any]) -> int:
    """Find the node at which a row stops: its leaf, or the first split that shares it out."""
    node = 0
    while len(nodes[node]) > 2:
        _, column, test, first, _, gap, other = nodes[node]
        if (value := values[column]) is None:
            branch = gap
        else:
            branch = test.get(value, other) if isinstance(test, dict) else int(value > test)
        if branch < 0:
            break
        node = first + branch
    return node
