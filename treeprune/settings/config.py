"""Checks settings from flags, a YAML config or Python, all in one way."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, get_origin

from msgspec import structs

from treeprune.errors import InputError
from treeprune.settings.commands import COMMANDS
from treeprune.settings.conversion import convert, spelling, split_list
from treeprune.settings.edits import Edit
from treeprune.settings.methods import METHODS
from treeprune.settings.run import DEFINITIONS, Settings, settings_from
from treeprune.support.advice import flag, near_miss, suggestion
from treeprune.support.files import STANDARD_STREAM
from treeprune.support.text import listing

# These mean something else to the other commands, which take them only from their own section.
_TOP_LEVEL_REACH = {
    "data": ("grow", "compare", "fit", "columns"),
    "keep": ("predict",),
    "max_leaves": ("grow", "prune", "fit", "compare"),
    "output": ("grow", "prune", "fit", "compare"),
}
# What a column that is named without a value stands for.
_BARE = {"two_valued": "best", "ordered": ()}
# Two ways to say one thing: either overrides the other.
_RIVALS = [("validation", "validation_fraction"), ("test", "test_fraction"), ("cutoff", "recall")]
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "pipe": "|"}

Values = dict[str, Any]


def load_settings(command: str, config: Path | None, flags: dict[str, object]) -> Settings:
    """Combine the config's top level, its section for the command and the flags, in that order."""
    layers = [] if config is None else _config_layers(config, command)
    return _combined([*layers, _layer(flags, label=flag, split_text=True)], flags)


def make_settings(**values: object) -> Settings:
    """Check settings from Python. A single string stands for a list of one."""
    return _combined([_layer(values, label=str, split_text=False)], values)


def _config_layers(path: Path, command: str) -> list[Values]:
    from treeprune.settings.plain_yaml import read_yaml

    document = read_yaml(path) or {}
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold settings, one a line, such as 'target: Survived'.")
    sections = {}
    for key in list(document):
        name = key.casefold()
        if name in COMMANDS and _is_section(name, document[key]):
            if name in sections:
                raise InputError(f"{path}: the section {name} is given twice. Keep one.")
            sections[name] = _config_layer(document.pop(key) or {}, path, f", section {name}")
    top_level = {
        name: value
        for name, value in _config_layer(document, path, "").items()
        if command in _TOP_LEVEL_REACH.get(name, [command])
    }
    return [top_level, sections.get(command, {})]


def _is_section(name: str, value: object) -> bool:
    """Tell a command's section from a setting of the same name, as `prune` and `columns` are."""
    return name not in DEFINITIONS or isinstance(value, dict)


def _config_layer(written: object, path: Path, section: str) -> Values:
    def located(value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(located, value))
        if isinstance(value, Path) and value != STANDARD_STREAM:
            return path.parent / value
        return value

    try:
        if not isinstance(written, dict):
            raise InputError("a section holds settings, each on an indented line.")
        layer = _layer(written, label=str, split_text=True)
    except InputError as error:
        raise InputError(f"{path}{section}: {error}") from None
    return {name: located(value) for name, value in layer.items()}


def _layer(written: Mapping[str, object], label: Callable[[str], str], split_text: bool) -> Values:
    """Check the values of one source. None asks for the default."""
    layer: Values = {}
    for key, value in written.items():
        name = re.sub(r"[- ]", "_", key.casefold())
        if name not in DEFINITIONS:
            raise InputError(
                f"{key!r} is not a setting. {suggestion(name, [*DEFINITIONS, *COMMANDS])}"
            )
        if name in layer:
            raise InputError(f"{label(name)} is given twice. Keep one.")
        layer[name] = None if value is None else _checked(name, value, label(name), split_text)
    for one, other in _RIVALS:
        if layer.get(one) is not None and layer.get(other) is not None:
            raise InputError(f"Give {label(one)} or {label(other)}, not both.")
    return layer


def _checked(name: str, value: object, label: str, split_text: bool) -> object:
    if name == "edits":
        return _edits(value, label)
    hint, names = DEFINITIONS[name].hint, tuple(DEFINITIONS[name].among)
    is_list = get_origin(hint) is tuple
    if name in ("class_weight", "costs", "monotone", *_BARE):
        value = _mapping(name, value, label)
    elif split_text and isinstance(value, str) and is_list:
        value = [value] if name == "trees" else split_list(value)
    if names:
        choice: Any = Literal[names]
        hint = tuple[choice, ...] if is_list else choice
    converted = convert(value, hint, label)
    match name:
        case "prune" | "method":
            return _chain(",".join(converted), label, may_be_none=name == "prune")
        case "methods":
            chains = split_list(",".join(converted))
            return tuple(dict.fromkeys(_compared(chain, label) for chain in chains))
        case "encoding":
            return _encoding(converted, label)
        case "separator":
            return _separator(converted, label)
        case "features" | "classes" if len(set(converted)) < len(converted):
            repeated = next(item for item in converted if converted.count(item) > 1)
            raise InputError(f"{label} names {repeated!r} twice. Keep one.")
    return converted


def _edits(value: object, label: str) -> tuple[Edit, ...]:
    """Check a list of edits, each of which has the settings that the flags of `edit` give."""
    keys, edits = Edit.__struct_fields__, []
    if not isinstance(value, list | tuple):
        raise InputError(
            f"{label} must be a list, in which each edit has some of: {listing(keys)}."
        )
    for number, item in enumerate(value, 1):
        written = structs.asdict(item) if isinstance(item, Edit) else item
        try:
            if not isinstance(written, Mapping):
                raise InputError(f"it must have some of: {listing(keys)}.")
            if strange := [str(key) for key in written if key not in keys]:
                raise InputError(f"it cannot have {strange[0]!r}. {suggestion(strange[0], keys)}")
            given = _layer(written, label=str, split_text=False)
            edits.append(Edit(**{key: own for key, own in given.items() if own is not None}))
            if edits[-1].does_nothing:
                raise InputError("it needs split, regrow or round.")
        except InputError as error:
            raise InputError(f"{label}, number {number}: {error}") from None
    return tuple(edits)


def _mapping(name: str, value: object, label: str) -> object:
    """Parse text such as yes=5,no=1. Anything else is left to the check of its type."""
    if name in _BARE and isinstance(value, Mapping):
        return {column: _entry(name, given) for column, given in value.items()}
    if isinstance(value, str) and ("=" in value or name != "class_weight"):
        value = split_list(value)
    if not isinstance(value, list | tuple):
        return value
    pairs: Values = {}
    for item in map(str, value):
        key, equals, amount = map(str.strip, item.rpartition("="))
        if not equals and name in _BARE:
            key = item
        entries = pairs
        if name == "costs":
            actual, colon, key = map(str.strip, key.partition(":"))
            if not colon:
                raise InputError(f"{label} takes actual:predicted=cost, not {item!r}.")
            entries = pairs.setdefault(actual, {})
        if not key:
            raise InputError(f"{label} takes name=value, not {item!r}.")
        if key in entries:
            raise InputError(f"{label} gives {item.rpartition('=')[0] or item!r} twice. Keep one.")
        entries[key] = _entry(name, amount if equals else None)
    return pairs


def _entry(name: str, given: object) -> object:
    if given is None:
        return _BARE.get(name)
    return given.split("<") if name == "ordered" and isinstance(given, str) else given


def _chain(text: str, label: str, may_be_none: bool = False) -> tuple[str, ...]:
    """Parse 'small+merge' or 'pessimistic,merge' into the methods' short names."""
    words = split_list(text.replace("+", ","))
    if may_be_none and [spelling(word) for word in words] in (["none"], ["no"], ["false"]):
        return ()
    names = {spelling(word): m.name for m in METHODS.values() for word in (m.name, m.title)}
    for word in words:
        if spelling(word) not in names:
            titles = [method.title.replace(" ", "-") for method in METHODS.values()]
            advice = near_miss(word, [*METHODS, *titles]) or suggestion(word, METHODS)
            raise InputError(f"{label}: {word!r} is not a pruning method. {advice}")
    return tuple(names[spelling(word)] for word in words)


def _compared(text: str, label: str) -> str:
    if spelling(text) in ("none", "fit"):
        return spelling(text)
    return "+".join(_chain(text, label)) or "none"


def _encoding(name: str, label: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        advice = suggestion(name, ["utf-8", "utf-16", "gbk", "big5", "cp1252", "shift_jis"])
        raise InputError(f"{label}: {name!r} is not a text encoding. {advice}") from None
    return name


def _separator(text: str, label: str) -> str:
    separator = _SEPARATORS.get(text.casefold(), text)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"{label} must be one ASCII character, or tab, not {text!r}.")
    return separator


def _combined(layers: list[Values], explicit: Mapping[str, object]) -> Settings:
    """Merge the layers, of which later ones override earlier ones."""
    values: Values = {}
    for layer in layers:
        for rivals in _RIVALS:
            if any(layer.get(name) is not None for name in rivals):
                values |= dict.fromkeys(rivals)
        values |= layer
    values = {name: value for name, value in values.items() if value is not None}
    if values.get("validation_fraction", 0) + values.get("test_fraction", 0) >= 1:
        raise InputError("validation_fraction and test_fraction leave no rows for training.")
    if both := set(values.get("categorical", ())) & set(values.get("numeric", ())):
        raise InputError(f"{min(both)!r} is in both categorical and numeric. Keep one.")
    return settings_from(values, explicit.keys() & values.keys())
