"""The source of some functions and of all that they use, for a program without treeprune."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any


def standalone(functions: Iterable[Callable[..., Any]]) -> tuple[list[str], list[str]]:
    """The imports, all from the standard library, and the definitions."""
    imports, definitions = set(), []
    waiting: list[tuple[str, Any]] = [(function.__name__, function) for function in functions]
    seen = {name for name, _ in waiting}
    for name, value in waiting:
        if isinstance(value, ModuleType):
            imports.add(f"import {name}")
        elif not callable(value):
            definitions.append(_constant(name, value))
        elif not value.__module__.startswith("treeprune."):
            imports.add(f"from {value.__module__} import {name}")
        else:
            source = inspect.getsource(value).rstrip()
            definitions.append(source)
            scope = vars(sys.modules[value.__module__])
            used = [word for word in _names_in(source) if word in scope and word not in seen]
            seen.update(used)
            waiting += [(word, scope[word]) for word in used]
    imports.add("import re")  # for the patterns among the constants
    return sorted(imports, key=lambda line: (line.startswith("from"), line)), definitions


def _names_in(source: str) -> list[str]:
    names = [node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
    return list(dict.fromkeys(names))


def _constant(name: str, value: object) -> str:
    if isinstance(value, frozenset):  # sorted, so that the same tree gives the same bytes
        return f"{name} = frozenset({sorted(value)!r})"
    if isinstance(value, re.Pattern):
        return f"{name} = {_pattern(value)}"
    if isinstance(value, tuple | list) and all(isinstance(item, re.Pattern) for item in value):
        return "\n".join([f"{name} = [", *(f"    {_pattern(item)}," for item in value), "]"])
    return f"{name} = {value!r}"


def _pattern(pattern: re.Pattern[str]) -> str:
    """A pattern's own repr is cut short."""
    return f"re.compile({pattern.pattern!r}, {re.RegexFlag(pattern.flags)!r})"
