"""Advice in messages: settings spelled as the user would type them, and near misses."""

import shlex
from collections.abc import Iterable
from contextvars import ContextVar
from difflib import get_close_matches

from treeprune.support.text import listing

# The command line sets this. Python users get keywords.
uses_flags = ContextVar("uses_flags", default=False)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def option(name: str, value: object = None) -> str:
    """Spell a setting for a message: `--max-leaves 8` in a shell, and `max_leaves=8` in Python."""
    if not uses_flags.get():
        return f"{name}=" if value is None else f"{name}={value!r}"
    if value is False:
        return flag(f"no_{name}")
    if value is None or value is True:
        return flag(name)
    word = str(value)
    return f"{flag(name)} {word if word.isalnum() else shlex.quote(word)}"


def near_miss(wrong: str, choices: Iterable[str]) -> str:
    """Offer the choice that was probably meant, in a sentence, or return an empty string."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(wrong.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[close[0]]!r}?" if close else ""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """Offer the nearest choice in a sentence, or else list them."""
    names = list(choices)
    return near_miss(wrong, names) or f"Choose from: {listing(names, 16)}."
