"""A value as written in a flag, a config or Python, converted to the type of its setting."""

import csv
import math
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import inspect as types

from treeprune.errors import InputError, suggestion

_SWITCHES = {
    **dict.fromkeys(["true", "yes", "on", "y", "1"], True),
    **dict.fromkeys(["false", "no", "off", "n", "0"], False),
}


class _WrongType(Exception):
    """The value is not of this type, though it may be of another in the same union."""


def convert(value: object, kind: types.Type, label: str) -> Any:
    """The value as that type. Messages call it `label`."""
    while isinstance(kind, types.Metadata):
        kind = kind.type
    options = kind.types if isinstance(kind, types.UnionType) else (kind,)
    options = tuple(option for option in options if not isinstance(option, types.NoneType))
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # a numpy scalar
        value = value.item()
    for option in options:
        with suppress(_WrongType):
            return _as(option, value, label)
    words = [str(word) for o in options if isinstance(o, types.LiteralType) for word in o.values]
    advice = suggestion(value, words) if words and isinstance(value, str) else ""
    wanted = " or ".join(map(_description, options))
    message = f"{label} must be {wanted}, not {_shown(value)}."
    raise InputError(f"{message} {advice}" if advice.endswith("?") else message)


def split_list(text: str) -> list[str]:
    """'a, "b, c"' as its two items."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    try:
        return [item.strip() for row in rows for item in row if item.strip()]
    except csv.Error as error:
        raise InputError(f"{_shown(text)} is not a list such as a,b: {error}.") from error


def _as(kind: types.Type, value: object, label: str) -> object:
    match kind:
        case types.BoolType() if (word := str(value).strip().lower()) in _SWITCHES:
            return _SWITCHES[word]
        case types.IntType() | types.FloatType():
            return _number(kind, value)
        case types.StrType() if isinstance(value, str | int | float):
            return _name(value)
        case types.LiteralType() if isinstance(value, str):
            for choice in kind.values:
                if spelling(str(choice)) == spelling(value):
                    return choice
        case types.AnyType() if _is_frame(value):
            return value
        case types.AnyType() | types.CustomType() if isinstance(value, str | os.PathLike):
            if (text := os.fsdecode(value)) and "\0" not in text:
                return Path(os.path.expanduser(text))  # noqa: PTH111 (the method can raise)
        case types.VarTupleType() if not isinstance(value, Mapping):
            items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            return tuple(convert(item, kind.item_type, f"each item of {label}") for item in items)
        case types.DictType() if isinstance(value, Mapping):
            return {
                _name(key): convert(item, kind.value_type, f"{key!s} in {label}")
                for key, item in value.items()
            }
    raise _WrongType


def spelling(word: str) -> str:
    """A keyword without its case and punctuation, so that C4.5 is c45."""
    return "".join(filter(str.isalnum, word.casefold()))


def _name(value: object) -> str:
    # Under an ASCII locale, Python hands over the bytes of a UTF-8 argument as surrogates.
    return str(value).encode(errors="surrogateescape").decode(errors="replace")


def _number(kind: types.IntType | types.FloatType, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise _WrongType
    try:
        number = float(value)
    except (ValueError, OverflowError):
        raise _WrongType from None
    is_whole = isinstance(kind, types.IntType)
    if (
        not math.isfinite(number)
        or (is_whole and not number.is_integer())
        or (kind.gt is not None and number <= kind.gt)
        or (kind.ge is not None and number < kind.ge)
        or (kind.lt is not None and number >= kind.lt)
        or (kind.le is not None and number > kind.le)
    ):
        raise _WrongType
    return int(number) if is_whole else number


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
                if bound is not None and bound < 1e100
            ]
            noun = "a whole number" if isinstance(kind, types.IntType) else "a number"
            return f"{noun} ({' and '.join(stated)})" if stated else noun
        case types.LiteralType():
            *others, last = map(str, kind.values)
            return f"{', '.join(others)} or {last}" if others else last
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
