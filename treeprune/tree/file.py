"""The tree file: versioned JSON with one node a line."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from treeprune.data.schema import Schema
from treeprune.errors import Damaged, InputError
from treeprune.limits import MAX_TREE_BYTES
from treeprune.settings.edits import Edit
from treeprune.support.files import STANDARD_STREAM, write_file
from treeprune.tree.checks import check_header
from treeprune.tree.history import Recipe, Step, Training
from treeprune.tree.model import Model
from treeprune.tree.records import Index, NodeRecord, from_records, to_records

VERSION = 2
_GLIMPSE = 4096
_NOT_A_TREE = "{} is not a tree file. Make one with `treeprune grow DATA --target COL -o TREE`."
_DAMAGED = "{} is damaged: {}. Restore it from a copy, or grow the tree again."
_PATHS = ("path", "validation_path", "test_path")


class TreeFile(Struct, kw_only=True, forbid_unknown_fields=True):
    """A treeprune decision tree."""

    format: Literal["treeprune"]
    version: Literal[1, 2]
    schema: Schema
    recipe: Recipe
    training: Training | None
    pruning: tuple[Step, ...]
    edits: tuple[Edit, ...] = ()
    fixed: tuple[Index, ...] = ()
    nodes: list[NodeRecord]


class _Label(Struct):
    """All that every version has in common."""

    format: Any = None
    version: Any = None


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(
        TreeFile
    )


def save(tree: Model, path: Path) -> None:
    folder = path.resolve().parent
    write_file(path, encoded(tree, lambda name: _relative(name, folder)))


def load(path: Path) -> Model:
    folder = path.resolve().parent
    return decoded(_read(path), str(path), lambda name: os.path.normpath(folder / name))


def decoded(content: str, name: str, locate: Callable[[str], str] = str) -> Model:
    """Read a file's content, and check it whole, since the kernels trust its indices."""
    try:
        file = _migrated(msgspec.json.decode(content, type=TreeFile))
        check_header(file.schema, file.recipe, file.training, file.pruning)
        for earlier in file.training.earlier if file.training else ():
            check_header(file.schema, file.recipe, earlier, ())
        nodes = from_records(file.nodes, file.schema)
        training = _with_paths(file.training, locate)
        tree = Model(
            file.schema, nodes, file.recipe, training, file.pruning, file.edits, file.fixed
        )
        tree.outcome.check(nodes.is_leaf)
    except (msgspec.DecodeError, Damaged, RecursionError) as error:
        raise InputError(_diagnosis(name, content, error)) from None
    return tree


def encoded(tree: Model, locate: Callable[[str], str] = str) -> Iterator[bytes]:
    """Write a file's content, in pieces. `locate` rewrites the paths of the tree's tables."""
    training = _with_paths(tree.training, locate)
    file = TreeFile(
        format="treeprune", version=2, schema=tree.schema, recipe=tree.recipe, training=training,
        pruning=tree.steps, edits=tree.edits, fixed=tree.fixed, nodes=[],
    )  # fmt: skip
    encoder = msgspec.json.Encoder()
    yield b"{\n"
    for name in TreeFile.__struct_fields__[:-1]:
        if name in ("edits", "fixed") and not tree.edits:
            continue
        yield b'"%s": %s,\n' % (name.encode(), encoder.encode(getattr(file, name)))
    separator = b'"nodes": [\n'
    for records in to_records(tree):
        yield separator + encoder.encode_lines(records)[:-1].replace(b"\n", b",\n")
        separator = b",\n"
    yield b"\n]\n}\n"


def _migrated(file: TreeFile) -> TreeFile:
    """Bring a file of an earlier version up to this one, with the same predictions."""
    if file.version == 1:
        target = file.schema.target
        file.schema = file.schema.with_target(
            unscaled_weights=target.weight is not None,
            counted_class_weights=target.class_weights,
            class_weights=(),
        )
    return file


def _read(path: Path) -> str:
    try:
        with sys.stdin.buffer if path == STANDARD_STREAM else path.open("rb") as file:
            start = file.read(_GLIMPSE)
            encoding = json.detect_encoding(start)
            # A data file given by mistake is turned away unread.
            if not start.decode(encoding, "ignore").lstrip().startswith("{"):
                raise InputError(_NOT_A_TREE.format(path))
            if path.is_file() and path.stat().st_size > MAX_TREE_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_TREE_BYTES:,} bytes.")
            return (start + file.read()).decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(_DAMAGED.format(path, error)) from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _diagnosis(path: str, content: str, error: Exception) -> str:
    try:
        label = msgspec.json.decode(content, type=_Label)
    except (msgspec.DecodeError, RecursionError):
        label = _Label("treeprune" if '"treeprune"' in content[:200] else None)
    if label.format != "treeprune":
        return _NOT_A_TREE.format(path)
    if isinstance(label.version, int) and label.version > VERSION:
        return (
            f"{path} has format version {label.version}, and this treeprune reads up to "
            f"{VERSION}. Upgrade treeprune."
        )
    return _DAMAGED.format(path, error)


def _with_paths(training: Training | None, change: Callable[[str], str]) -> Training | None:
    if training is None:
        return None
    paths = {name: change(path) for name in _PATHS if (path := getattr(training, name))}
    return replace(training, **paths)


def _relative(path: str, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another Windows drive
        return path
