"""Writing files so that a failure leaves the earlier ones whole."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from treeprune.errors import InputError

STANDARD_STREAM = Path("-")


def write_file(path: Path, content: bytes | str | Iterable[bytes | str]) -> None:
    """Write all of the content or, to a regular file, none of it. Text is written as UTF-8."""
    pieces = [content] if isinstance(content, bytes | str) else content
    try:
        with _opened(path) as file:
            for piece in pieces:
                file.write(piece if isinstance(piece, bytes) else _encoded(piece))
            file.flush()
    except OSError as error:
        # A reader that has seen enough is nobody's mistake, and the session owns its stream.
        if isinstance(error, BrokenPipeError) or _is_standard_output(path):
            raise
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Refuse now what would fail, or destroy an input, after the work is done."""
    paths = (path for path in inputs if isinstance(path, Path))
    # The shell may have opened a file as standard input.
    sources = [Path("/dev/stdin") if path == STANDARD_STREAM else path for path in paths]
    checked: list[Path] = []
    for path in filter(None, outputs):
        try:
            if problem := _problem_with(path, sources, checked):
                raise InputError(f"Cannot write {path}: {problem}. Choose another path.")
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error
        checked.append(path)


def check_not_replaced(source: Path | None, outputs: Iterable[Path | None]) -> None:
    """Refuse only those outputs that are this input file."""
    for path in filter(None, outputs):
        with suppress(OSError):  # an output that does not exist yet
            if source and path.samefile(source):
                check_outputs([path], [source])


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # it may quote a file name that is not UTF-8


def _problem_with(path: Path, inputs: list[Path], outputs: list[Path]) -> str | None:
    if _is_standard_output(path):
        return "another output goes there too" if any(map(_is_standard_output, outputs)) else None
    if _is_device(path):
        return None
    if path.is_dir():
        return "it is a folder"
    if any(_is_same_file(path, other) for other in inputs):
        return "that would replace an input file"
    if any(_is_same_file(path, other) for other in outputs):
        return "another output goes there too"
    if path.exists() and not os.access(path, os.W_OK):
        return "the file is read-only"
    folder = next(parent for parent in _real(path).parents if parent.exists())
    if not folder.is_dir():
        return f"{folder} is not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"{folder} is not writable"


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    if _is_standard_output(path):
        sys.stdout.flush()
        yield sys.stdout.buffer
    elif _is_device(path):
        with path.open("wb") as file:
            yield file
    else:
        with _replacing(_real(path)) as file:
            yield file


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not from tempfile, whose files only their owner may read.
    draft = path.with_name(f".treeprune-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a loop of links


def _is_standard_output(path: Path) -> bool:
    # By name, since /dev/stdout leads to a regular file when the shell redirects it.
    return path in (STANDARD_STREAM, Path("/dev/stdout"), Path("/dev/fd/1"))


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


def _is_same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else _real(one) == _real(other)
