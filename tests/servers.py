"""SQL engines that a test can load a frame into, each in a session that is not on UTC.

PostgreSQL and MariaDB run from a temporary folder, and listen only on a socket inside it.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from datetime import time as clock
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
import pytest

ZONE = "America/New_York"
_TYPES = {
    "text": "TEXT", "float": "DOUBLE PRECISION", "float32": "REAL", "whole": "BIGINT",
    "decimal": "DECIMAL(9, 3)", "boolean": "BOOLEAN", "date": "DATE", "naive": "TIMESTAMP",
    "zoned": "TIMESTAMPTZ", "time": "TIME", "duration": "INTERVAL",
}  # fmt: skip
_KINDS = {
    bool: "boolean", int: "whole", float: "float", Decimal: "decimal", datetime: "naive",
    date: "date", clock: "time", timedelta: "duration", str: "text",
}  # fmt: skip


@dataclass
class Engine:
    name: str
    # The `dialect` of the queries that it is given.
    dialect: str | None
    # Takes a query, each column's kind by name, and the rows. Gives the names and the rows.
    run: Callable

    def answers(self, query, frame):
        """Run a query on a frame as the table `data`. The result is a list for each column."""
        cells = {name: list(map(_plain, column)) for name, column in frame.items()}
        kinds = {name: _kind(frame[name], cells[name]) for name in frame}
        names, rows = self.run(query, kinds, list(zip(*cells.values(), strict=True)))
        return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def _plain(value):
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime()
    if isinstance(value, pd.Timedelta):
        return value.to_pytimedelta()
    return None if pd.isna(value) else value


def _kind(column, cells):
    first = next((cell for cell in cells if cell is not None), "")
    if isinstance(first, datetime) and first.tzinfo:
        return "zoned"
    return "float32" if column.dtype == np.float32 else _KINDS[type(first)]


def _runner(cursor, types=_TYPES, quote='"', mark="?", stored=lambda cell: cell, around=()):
    """`around` holds a statement to run before the query, and one that undoes it."""

    def run(query, kinds, rows):
        columns = (
            f"{quote}{name.replace(quote, quote * 2)}{quote} {types[kind]}"
            for name, kind in kinds.items()
        )
        cursor.execute("DROP TABLE IF EXISTS data")
        cursor.execute(f"CREATE TABLE data ({', '.join(columns)})")
        values = ", ".join([f"({', '.join([mark] * len(kinds))})"] * len(rows))
        cursor.execute(f"INSERT INTO data VALUES {values}", [stored(c) for r in rows for c in r])
        for statement in around[:1]:
            cursor.execute(statement)
        try:
            cursor.execute(query)
            return [column[0] for column in cursor.description], cursor.fetchall()
        finally:
            for statement in around[1:]:
                cursor.execute(statement)

    return run


@contextmanager
def _sqlite():
    def stored(cell):
        if isinstance(cell, Decimal):
            return float(cell)
        return str(cell) if isinstance(cell, date | clock | timedelta) else cell

    types = _TYPES | {"text": "TEXT COLLATE NOCASE"}
    with closing(sqlite3.connect(":memory:")) as database:
        yield _runner(database.cursor(), types, stored=stored)


@contextmanager
def _duckdb():
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(f"SET TimeZone = '{ZONE}'")
        yield _runner(database, _TYPES | {"text": "TEXT COLLATE NOCASE"})


def _program(name, *folders):
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)])):
        return found
    stop = pytest.fail if os.environ.get("TREEPRUNE_NEEDS_SERVERS") else pytest.skip
    return stop(f"{name} is not installed")


@contextmanager
def _folder():
    """A folder with a short path, as a socket needs, and the user who may run a server in it."""
    user = "nobody" if os.geteuid() == 0 else None  # both servers refuse to run as root
    with TemporaryDirectory(prefix="treeprune-", dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)
        yield Path(folder), {"user": user, "cwd": folder}


@contextmanager
def _serving(command, how, connect, not_ready):
    log = Path(how["cwd"], "log")
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, **how)
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                connection = connect()
                break
            except not_ready:
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
        with closing(connection):
            yield connection.cursor()
    finally:
        server.terminate()
        server.wait()


@contextmanager
def _postgres():
    initdb = _program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    import psycopg

    with _folder() as (folder, how):
        options = ["-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, "-D", "db", *options], check=True, capture_output=True, **how)
        command = [Path(initdb).with_name("postgres"), "-D", "db", "-F", "-h", "", "-k", folder]
        command += ["-p", "5432", "-c", f"TimeZone={ZONE}"]

        def connect():
            return psycopg.connect(
                host=str(folder), port=5432, user="tests", dbname="postgres", autocommit=True
            )

        with _serving(command, how, connect, psycopg.OperationalError) as cursor:
            yield _runner(cursor, mark="%s")


@contextmanager
def _mariadb():
    mariadbd = _program("mariadbd", "/usr/sbin")
    import pymysql

    with _folder() as (folder, how):
        socket = folder / "socket"
        command = [mariadbd, "--no-defaults", f"--datadir={folder}", f"--socket={socket}"]
        command += ["--skip-networking", "--skip-grant-tables", "--skip-innodb"]
        command += ["--default-storage-engine=Aria", "--default-time-zone=-05:00"]

        def connect():
            return pymysql.connect(unix_socket=str(socket), user="tests", autocommit=True)

        def stored(cell):  # no type holds an offset
            return str(cell) if isinstance(cell, datetime) else cell

        with _serving(command, how, connect, pymysql.OperationalError) as cursor:
            cursor.execute("CREATE DATABASE tests CHARACTER SET utf8mb4")
            cursor.execute("USE tests")
            types = {"float32": "FLOAT", "naive": "DATETIME(6)", "zoned": "TEXT"}
            types |= {"time": "TIME(6)", "duration": "TIME(6)"}
            # Clients often connect in a narrower character set than the table's.
            around = [f"SET character_set_connection = {name}" for name in ("latin1", "utf8mb4")]
            yield _runner(cursor, _TYPES | types, "`", "%s", stored, around)


@contextmanager
def _spark():
    from pyspark.sql import SparkSession

    types = _TYPES | {"text": "STRING", "float": "DOUBLE", "naive": "TIMESTAMP_NTZ"}
    types |= {"zoned": "TIMESTAMP", "time": "STRING", "duration": "INTERVAL DAY TO SECOND"}

    def run(query, kinds, rows):
        schema = ", ".join(f"`{name.replace('`', '``')}` {types[k]}" for name, k in kinds.items())
        rows = [[str(cell) if isinstance(cell, clock) else cell for cell in row] for row in rows]
        session.createDataFrame(rows, schema).createOrReplaceTempView("data")
        result = session.sql(query)
        return result.columns, result.collect()

    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {"spark.ui.enabled": "false", "spark.sql.session.timeZone": ZONE}
        settings |= {"spark.sql.warehouse.dir": folder, "spark.driver.host": "127.0.0.1"}
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield run


_ENGINES = {
    "default in sqlite": (None, _sqlite),
    "default in duckdb": (None, _duckdb),
    "sqlite": ("sqlite", _sqlite),
    "duckdb": ("duckdb", _duckdb),
    "postgres": ("postgres", _postgres),
    "mariadb": ("mysql", _mariadb),
}
if os.environ.get("TREEPRUNE_SPARK"):
    _ENGINES = {"spark": ("spark", _spark)}
ENGINES = list(_ENGINES)


@contextmanager
def started(name):
    dialect, start = _ENGINES[name]
    with start() as run:
        yield Engine(name, dialect, run)
