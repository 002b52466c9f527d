"""A Parquet file, or a folder of them as Spark and Arrow write, as frames."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from treeprune.errors import InputError
from treeprune.reading.sources import require, signature
from treeprune.support import progress, threads

_MAGIC = b"PAR1\x15"


def is_parquet(path: Path) -> bool:
    return path.is_dir() or signature(path).startswith(_MAGIC)


def parquet_frames(path: Path, name: str, chunk_cells: int | None) -> Iterator[pd.DataFrame]:
    """Read at least one frame: all the rows, or else about so many cells at a time."""
    if path.is_dir() and not any(is_parquet(part) for part in path.rglob("*") if part.is_file()):
        raise InputError(f"{name} is a folder with no Parquet files. Name a file in it.")
    require("pyarrow", "parquet", name)
    import pyarrow

    try:
        frames = _frames(path, name, chunk_cells)
        yield from frames if chunk_cells else [pd.concat(list(frames), ignore_index=True)]
    except pyarrow.ArrowException as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from error


def _frames(path: Path, name: str, chunk_cells: int | None) -> Iterator[pd.DataFrame]:
    import pyarrow.parquet

    columns = None
    is_threaded = threads.allowed() >= threads.usable_cores()  # Arrow's pool has one fixed size
    for part, keys in progress.steps("Reading", _parts(path)):
        # In nanoseconds, the year 9999 would overflow.
        with (
            part.open("rb") as stream,
            pyarrow.parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us") as file,
        ):
            if set(file.schema_arrow.names) != (columns := columns or set(file.schema_arrow.names)):
                raise InputError(f"{name}: {part.name} has other columns than the files before it.")
            rows = max((chunk_cells or 0) // max(file.metadata.num_columns, 1), 1)
            if chunk_cells and file.metadata.num_rows > rows:
                pieces = file.iter_batches(rows, use_threads=is_threaded)
            else:
                pieces = [file.read(use_threads=is_threaded)]
            with progress.task("Reading", file.metadata.num_rows) as advance:
                for number, piece in enumerate(pieces):
                    frame = _frame(piece, number * rows)
                    yield frame.assign(**{key: keys[key] for key in keys if key not in frame})
                    advance(len(frame))


def _parts(path: Path) -> list[tuple[Path, dict[str, Any]]]:
    """List the files, each with the values that folders such as year=2024 give its rows."""
    if not path.is_dir():
        return [(path, {})]
    from pyarrow import dataset

    found = dataset.dataset(path, format="parquet", partitioning="hive")
    parts = list(found.get_fragments())
    keys = dict.fromkeys(set(found.schema.names) - set(parts[0].physical_schema.names))
    return [
        (Path(part.path), keys | dataset.get_partition_keys(part.partition_expression))
        for part in parts
    ]


def _frame(piece: Any, first_row: int) -> pd.DataFrame:
    """Convert rows, with a named index as a column and whole numbers exact beside gaps."""
    import pyarrow

    exact = {pyarrow.int64(): pd.Int64Dtype(), pyarrow.uint64(): pd.UInt64Dtype()}
    frame: pd.DataFrame = piece.to_pandas(types_mapper=exact.get, use_threads=False)
    for index in (piece.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict):  # a range, which is stored only as its bounds
            whole = pd.RangeIndex(index["start"], index["stop"], index["step"], name=index["name"])
            if len(rows := whole[first_row : first_row + len(frame)]) == len(frame):
                frame.index = rows
    named = [level for level in frame.index.names if level is not None and level not in frame]
    return frame.reset_index(named) if named else frame
