"""Converts a value, as written in a flag, a config or Python, to the type of its setting."""

import csv
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import inspect as types

from treeprune.errors import InputError
from treeprune.support.advice import near_miss
from treeprune.support.text import either

_SWITCHES = dict.fromkeys(["yes", "on", "y"], True) | dict.fromkeys(["no", "off", "n"], False)
_Path = Annotated[str, msgspec.Meta(pattern="^[^\0]+$")]


def convert(value: object, hint: Any, label: str) -> Any:
    """Convert a value to the type that a hint describes. Messages call it `label`."""
    options = alternatives(hint)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # a numpy scalar
        value = value.item()
    for option in options:
        with suppress(msgspec.ValidationError):
            return _converted(value, option, label)
    words = [word for o in options if get_origin(o) is Literal for word in get_args(o)]
    advice = near_miss(value, words) if isinstance(value, str) else ""
    raise InputError(f"{label} must be {described(hint)}, not {_shown(value)}. {advice}".strip())


def alternatives(hint: Any) -> list[Any]:
    """List the types that a hint allows, other than None."""
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    return [option for option in options if option is not NoneType]


def described(hint: Any) -> str:
    """Say in words what a hint allows."""
    return " or ".join(_description(types.type_info(option)) for option in alternatives(hint))


def split_list(text: str) -> list[str]:
    """Split a comma-separated list, in which quotes protect a comma."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    try:
        return [item.strip() for row in rows for item in row if item.strip()]
    except csv.Error as error:
        raise InputError(f"{_shown(text)} is not a list such as a,b: {error}.") from error


def _converted(value: Any, hint: Any, label: str) -> object:
    """Read the forms that people type. msgspec then checks the type and the range."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is tuple and not isinstance(value, Mapping):
        items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return tuple(convert(item, arguments[0], f"each item of {label}") for item in items)
    if origin is dict and isinstance(value, Mapping):
        return {
            _name(key): convert(item, arguments[1], f"{key!s} in {label}")
            for key, item in value.items()
        }
    if origin in (Path, Any):
        return value if origin is Any and _is_frame(value) else _path(value)
    if origin is bool:
        value = _SWITCHES.get(str(value).strip().lower(), str(value).strip())
    elif origin is Literal:
        value = next((word for word in arguments if spelling(word) == spelling(str(value))), value)
    elif origin is str and isinstance(value, str | int | float):
        value = _name(value)
    elif isinstance(value, str):
        with suppress(ValueError):  # msgspec alone would refuse .25 and +3
            value = float(value)
    return msgspec.convert(value, hint, strict=False)


def _path(value: object) -> Path:
    text = msgspec.convert(os.fsdecode(value) if isinstance(value, os.PathLike) else value, _Path)
    return Path(os.path.expanduser(text))  # noqa: PTH111 (the method can raise)


def spelling(word: str) -> str:
    """Drop a keyword's case and punctuation, so that C4.5 is c45."""
    return "".join(filter(str.isalnum, word.casefold()))


def _name(value: object) -> str:
    # Under an ASCII locale, Python hands over the bytes of a UTF-8 argument as surrogates.
    return str(value).encode(errors="surrogateescape").decode(errors="replace")


def _is_frame(value: object) -> bool:
    pandas = sys.modules.get("pandas")  # whoever holds a frame has imported it
    return pandas is not None and isinstance(value, pandas.DataFrame)


def _description(kind: types.Type) -> str:
    match kind:
        case types.IntType() | types.FloatType():
            bounds = {"above": kind.gt, "at least": kind.ge, "below": kind.lt, "at most": kind.le}
            stated = [
                f"{word} {bound:,}"
                for word, bound in bounds.items()
                if bound is not None and abs(bound) < 10**9
            ]
            noun = "a whole number" if isinstance(kind, types.IntType) else "a number"
            return f"{noun} ({' and '.join(stated)})" if stated else noun
        case types.LiteralType():
            return either(list(map(str, kind.values)))
        case types.BoolType():
            return "true or false"
        case types.StrType():
            return "text"
        case types.VarTupleType():
            return "a list"
        case types.DictType():
            return "pairs of name and value"
        case types.AnyType():
            return "a path or a data frame"
    return "a path"


def _shown(value: object) -> str:
    if isinstance(value, str | int | float | None):
        return "nothing" if value is None else f"{value!r:.60}"
    return "a mapping" if isinstance(value, Mapping) else f"a {type(value).__name__}"
