"""Column names, matched in spite of case, spacing and Unicode form."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

# What pandas calls a column with no name, and writes back into files.
UNNAMED = "Unnamed: "

# numpy writes its header as a comment.
_FILLER = re.compile(r"^#\s*(?=\w)|[\s_\u200b\ufeff]")


def folded(name: str) -> str:
    return _FILLER.sub("", unicodedata.normalize("NFKC", name).casefold())


class NameIndex:
    """Finds the names that someone may have meant."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_folded: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_folded[folded(name)].append(name)

    def matches(self, name: str) -> list[str]:
        """Find the name itself if it is there, or else all that differ from it only in form."""
        alike = self._by_folded.get(folded(name), [])
        return [name] if name in alike else alike


def unused_name(wanted: object, taken: Iterable[str]) -> str:
    """Name an added column as is wanted, or y, with primes until no other column has that name."""
    name = " ".join(wanted.split()) if isinstance(wanted, str) and wanted.strip() else "y"
    folded_names = set(map(folded, taken))
    while folded(name) in folded_names:
        name += "'"
    return name
