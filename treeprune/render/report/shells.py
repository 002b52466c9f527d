"""The user's shell, and how it wants a command's words quoted."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from subprocess import list2cmdline
from typing import NamedTuple

_BARE = re.compile(r"[\w./\\][\w./\\:-]*|-[\w-]*", re.ASCII)
# One of Windows' shells reads these even between double quotes.
_SPECIAL = re.compile(r'["“”„$`%!]|\\$')


class Shell(NamedTuple):
    name: str
    quote: Callable[[str], str]

    def join(self, words: Iterable[str]) -> str:
        return " ".join(map(self.quote, words))


def _for_windows(escape: Callable[[str], str]) -> Callable[[str], str]:
    """Quote in the way that both of Windows' shells read, and failing that by `escape`."""

    def quote(word: str) -> str:
        if _BARE.fullmatch(word):
            return word
        return escape(word) if _SPECIAL.search(word) else f'"{word}"'

    return quote


def _powershell(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _cmd(word: str) -> str:
    """Quote for the program's own parser, and then hide all of that from cmd."""
    return re.sub(r'[()%!^"<>&|]', r"^\g<0>", list2cmdline([word]))


POSIX = Shell("a terminal", shlex.quote)
POWERSHELL = Shell("PowerShell", _for_windows(_powershell))
CMD = Shell("Command Prompt", _for_windows(_cmd))


def user_shell() -> Shell:
    """Tell the shell by the variables that it sets: Git Bash has MSYSTEM, and cmd has PROMPT."""
    if sys.platform != "win32" or "MSYSTEM" in os.environ:
        return POSIX
    return CMD if "PROMPT" in os.environ else POWERSHELL
