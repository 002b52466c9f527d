"""A YAML file as plain mappings, lists and text. Nothing in it is ever constructed or run."""

import re
from pathlib import Path

import yaml

from treeprune.errors import InputError
from treeprune.limits import MAX_CONFIG_BYTES, MAX_CONFIG_DEPTH, MAX_CONFIG_VALUES
from treeprune.support.decoding import detect_encoding

_NULLS = ("", "~", "null", "Null", "NULL")
_PLAIN_TAG = re.compile(r"tag:yaml\.org,2002:(str|seq|map|int|float|bool|null)")
_TOO_DEEP = f"is nested more than {MAX_CONFIG_DEPTH} deep, or an alias contains itself"


def read_yaml(path: Path) -> object:
    """Read a file. Scalars stay text, so `yes` and `010` can be names; only null is None."""
    try:
        root = yaml.compose(_text_of(path), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise InputError(f"{path}{line} is not valid YAML: {problem}.") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {str(error).splitlines()[0]}.") from error
    except RecursionError:
        raise InputError(f"{path} {_TOO_DEEP}.") from None
    return None if root is None else _Expansion(path).value(root, depth=0)


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}.") from error
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_CONFIG_BYTES:,} bytes for a config.")
    if (encoding := detect_encoding(content)) is None:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    # Text copied from a web page has no-break spaces, which YAML does not take for spaces.
    return content.decode(encoding).replace("\xa0", " ")


class _Expansion:
    """Follows aliases within a budget, since a few nested ones can stand for billions of values."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.budget = MAX_CONFIG_VALUES

    def value(self, node: yaml.Node, depth: int) -> object:
        self.budget -= 1
        if self.budget < 0:
            raise self.refusal(node, f"the config expands to over {MAX_CONFIG_VALUES:,} values")
        if depth > MAX_CONFIG_DEPTH:
            raise self.refusal(node, f"the config {_TOO_DEEP}")
        if not _PLAIN_TAG.fullmatch(node.tag):
            raise self.refusal(node, f"the tag {node.tag} is not allowed. Write a plain value")
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        return node.value

    def mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, object]:
        entries: dict[str, object] = {}
        for key_node, child in node.value:
            key = self.value(key_node, depth)
            if not isinstance(key, str):
                raise self.refusal(key_node, "a key must be a name")
            if key in entries:
                raise self.refusal(key_node, f"{key!r} is given twice. Keep one")
            is_null = (
                isinstance(child, yaml.ScalarNode) and not child.style and child.value in _NULLS
            )
            value = self.value(child, depth)
            entries[key] = None if is_null else value
        merged = entries.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self.refusal(node, "<< takes a mapping")
            entries = defaults | entries
        return entries

    def refusal(self, node: yaml.Node, problem: str) -> InputError:
        return InputError(f"{self.path}, line {node.start_mark.line + 1}: {problem}.")
