"""Compiled loops: arrays in, arrays out. Without a compiler the same files run interpreted.

Growth goes one depth at a time. The rows of each node of a level fill a run of *slots*, and
each column has a list of *words*, `rank << 32 | mark << 31 | slot`, sorted by value within each
node. Gaps have the highest rank, so they come last. With two classes, the mark is the class.
"""

from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path


@cache
def compiled() -> bool:
    """Tell whether every kernel has been built for this Python."""
    sources = [path for path in Path(__file__).parent.glob("*.py") if path.stem != "__init__"]
    return all(
        any(source.with_suffix(suffix).exists() for suffix in EXTENSION_SUFFIXES)
        for source in sources
    )
