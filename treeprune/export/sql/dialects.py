"""What each engine needs in order to read a column exactly, where sqlglot has no translation.

Each template is in its engine's own SQL. `{x}` is a column, and `{text}` is that column as text.
"""

from dataclasses import dataclass, replace

# A time with an offset from UTC. It has no backslash, which engines escape in different ways.
_ZONED = "'^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}[ T][0-9:.]+ ?[-+][0-9:]+$'"
_NO_LIMIT = f"LIMIT {2**62 - 1} OFFSET 0"


@dataclass(frozen=True)
class Dialect:
    # The name that sqlglot has for it.
    base: str
    # A column as a 64-bit float, or NULL for NaN. A 32-bit float goes by its digits, as in a file.
    number: str
    # Whether a column has a type other than text.
    is_typed: str
    # Where `number` would misread text. Other engines stop with an error.
    is_not_number: str | None = None
    # A column as text, where sqlglot's cast would lose characters.
    text: str | None = None
    # A text that is compared character by character, whatever the table's collation.
    exact: str = "{x}"
    # A date or a time as ISO text, moved to UTC if it has a zone.
    utc_text: tuple[str, ...] = ("{text}",)
    # An interval as text such as 2 days 01:30:00.
    interval_text: str = "{text}"
    # A number that must be a 64-bit float, where an exponent does not make it one.
    double: str = "{x}"
    # Keeps a subquery apart from its parent, which would repeat its expressions at every use.
    fence: str = ""
    # The CASEs that may lie inside one another, less the room that a blend and its guard take.
    nesting: int = 10


# SQLite reads any type's name, and never takes a branch that is meant for one of DuckDB's types.
SQLITE_AND_DUCKDB = Dialect(
    "sqlite",
    number="NULLIF(CASE TYPEOF({x}) WHEN 'FLOAT' THEN CAST({text} AS DOUBLE) "
    "ELSE CAST({x} AS DOUBLE) END, 'NaN')",
    is_typed="TYPEOF({x}) NOT IN ('text', 'VARCHAR') AND TYPEOF({x}) NOT LIKE 'ENUM%'",
    # The comparison turns the text into a number only if all of it is one.
    is_not_number="TYPEOF({x}) = 'text' AND {x} <> CAST({x} AS DOUBLE)",
    exact='{x} COLLATE "binary"',
    utc_text=(
        "CASE TYPEOF({x}) WHEN 'TIMESTAMP WITH TIME ZONE'",
        "  THEN CAST(CAST({x} AS TIMESTAMP)",
        "    - CAST(LTRIM(LTRIM(SUBSTR({text}, 20), '.0123456789'), '+') || ':00' AS INTERVAL) "
        "AS TEXT)",
        "  ELSE {text} END",
    ),
    fence=_NO_LIMIT,
)
_SQLITE = replace(
    SQLITE_AND_DUCKDB,
    number="CAST({x} AS REAL)",
    is_typed="TYPEOF({x}) <> 'text'",
    exact="{x}",  # a function's result has no collation
    # The seconds go around STRFTIME, which would round them.
    utc_text=(
        "CASE WHEN {x} GLOB '????-??-??[ T]??:??*[-+]??:??'",
        "  THEN STRFTIME('%Y-%m-%d %H:%M', SUBSTR({x}, 1, 16) || SUBSTR({x}, -6))",
        "    || SUBSTR({x}, 17, LENGTH({x}) - 22)",
        "  ELSE {text} END",
    ),
)
_IN_UTC = "  THEN CAST(CAST({text} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' AS TEXT)"
_DUCKDB = replace(
    SQLITE_AND_DUCKDB,
    base="duckdb",
    is_not_number=None,
    utc_text=(f"CASE WHEN REGEXP_MATCHES({{text}}, {_ZONED})", _IN_UTC, "  ELSE {text} END"),
    fence="",
)
_POSTGRES = Dialect(
    "postgres",
    number="NULLIF(CAST({text} AS DOUBLE PRECISION), 'NaN')",
    is_typed="CAST(PG_TYPEOF({x}) AS TEXT) ~ "
    "'^(smallint|integer|bigint|numeric|real|double precision|boolean|time without time zone)$'",
    exact='{x} COLLATE "C"',
    utc_text=(f"CASE WHEN {{text}} ~ {_ZONED}", _IN_UTC, "  ELSE {text} END"),
    double="{x}::FLOAT",
    fence="OFFSET 0",
)
_MYSQL = Dialect(
    "mysql",
    number="CAST({text} AS DOUBLE)",
    is_typed="CHARSET({x}) = 'binary'",
    is_not_number="{text} NOT REGEXP '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$'",
    text="CAST({x} AS CHAR CHARACTER SET utf8mb4)",
    exact="CONVERT({x} USING utf8mb4) COLLATE utf8mb4_bin",
    utc_text=(
        "CASE WHEN {text} REGEXP '^[0-9]{{4}}-[0-9-]{{5}}[ T][0-9:.]+[-+][0-9]{{2}}:[0-9]{{2}}$'",
        "  THEN COALESCE(CAST(CONVERT_TZ(LEFT({text}, CHAR_LENGTH({text}) - 6), RIGHT({text}, 6), "
        "'+00:00') AS CHAR), {text})",
        "  ELSE {text} END",
    ),
    fence=_NO_LIMIT,
)
_SPARK = Dialect(
    "spark",
    number="NANVL(TRY_CAST({text} AS DOUBLE), NULL)",
    is_typed="TYPEOF({x}) NOT RLIKE '^(string|char|varchar)'",
    is_not_number="{x} IS NOT NULL AND TRY_CAST({text} AS DOUBLE) IS NULL",
    # A TIMESTAMP is an instant, which is shown in the session's zone and without an offset.
    utc_text=(
        f"CASE WHEN TYPEOF({{x}}) = 'timestamp' OR {{text}} RLIKE {_ZONED}",
        "  THEN CAST(TIMESTAMP_NTZ '1970-01-01' + MAKE_DT_INTERVAL(0, 0, 0,",
        "    UNIX_MICROS(CAST({x} AS TIMESTAMP)) * 0.000001BD) AS STRING)",
        "  ELSE {text} END",
    ),
    interval_text="REGEXP_REPLACE({text}, \"^INTERVAL '([0-9]+) (.*)' DAY TO SECOND\", "
    "'$1 days $2')",
)
_BIGQUERY = Dialect(
    "bigquery",
    number="IF(IS_NAN(CAST({x} AS FLOAT64)), NULL, CAST({x} AS FLOAT64))",
    is_typed="TYPEOF({x}) <> 'STRING'",
    exact="COLLATE({x}, '')",
    utc_text=(
        f"CASE WHEN REGEXP_CONTAINS({{text}}, {_ZONED})",
        "  THEN CAST(DATETIME(CAST({text} AS TIMESTAMP), 'UTC') AS STRING)",
        "  ELSE {text} END",
    ),
)
_TO_MICROS = "'YYYY-MM-DD HH24:MI:SS.FF6'"
_SNOWFLAKE = Dialect(
    "snowflake",
    number="NULLIF(CAST({x} AS FLOAT), 'NaN'::FLOAT)",
    is_typed="TYPEOF(TO_VARIANT({x})) <> 'VARCHAR'",
    exact="COLLATE({x}, '')",
    utc_text=(
        f"CASE WHEN REGEXP_LIKE({{text}}, {_ZONED})",
        f"  THEN TO_VARCHAR(CONVERT_TIMEZONE('UTC', CAST({{x}} AS TIMESTAMP_TZ)), {_TO_MICROS})",
        "  WHEN TYPEOF(TO_VARIANT({x})) = 'TIMESTAMP_NTZ'",
        f"  THEN TO_VARCHAR(CAST({{x}} AS TIMESTAMP_NTZ), {_TO_MICROS})",
        "  ELSE {text} END",
    ),
    double="{x}::FLOAT",
)
_SQL_SERVER = Dialect(
    "tsql",
    number="CASE WHEN DATALENGTH({x}) = 4 AND CAST({text} AS REAL) = {x} "
    "THEN CAST({text} AS FLOAT) ELSE CAST({x} AS FLOAT) END",
    # COALESCE gives the text the column's type, and only text keeps the zero.
    is_typed="CAST(COALESCE(NULLIF({x}, {x}), '01') AS VARCHAR(50)) <> '01'",
    is_not_number="{text} = ''",  # it would be 0
    text="CAST({x} AS NVARCHAR(MAX))",
    exact="{x} COLLATE Latin1_General_100_BIN2",
    utc_text=(
        "CASE WHEN CONVERT(NVARCHAR(MAX), {x}, 126) LIKE '____-__-__%'",
        "  THEN CONVERT(NVARCHAR(26), SWITCHOFFSET(CAST({x} AS DATETIMEOFFSET), '+00:00'), 121)",
        "  ELSE {text} END",
    ),
    nesting=7,
)

BY_BASE = {
    dialect.base: dialect
    for dialect in (
        _SQLITE, _DUCKDB, _POSTGRES, _MYSQL, _SPARK, _BIGQUERY, _SNOWFLAKE, _SQL_SERVER
    )
}  # fmt: skip
