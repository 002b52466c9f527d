"""A record for each export format. Code is named, not imported, so that --help stays fast."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    # A function of the tree and the values of `options`, which returns the file's content.
    writer: str
    options: tuple[str, ...] = ()


_PART = ("node", "depth")
_QUERY = ("table", "dialect", "columns", "keep", "unquoted")
FORMATS = {
    "svg": Format((".svg",), "treeprune.render.pictures.svg:to_svg", _PART),
    "png": Format((".png",), "treeprune.render.pictures.png:to_png", _PART),
    "html": Format((".html", ".htm"), "treeprune.render.report.html:to_html", _PART),
    "dot": Format((".dot", ".gv"), "treeprune.render.pictures.dot:to_dot", _PART),
    "mermaid": Format((".mmd", ".mermaid"), "treeprune.render.pictures.mermaid:to_mermaid", _PART),
    "rules": Format((".txt",), "treeprune.export.rules:to_rules"),
    "sql": Format((".sql",), "treeprune.export.sql.query:to_sql", _QUERY),
    "python": Format((".py",), "treeprune.export.python.program:to_python", ("columns",)),
}

# The SQL dialects, each with the name that sqlglot has for it.
DIALECTS = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgres": "postgres",
    "postgresql": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "spark": "spark",
    "bigquery": "bigquery",
    "snowflake": "snowflake",
    "sqlserver": "tsql",
    "tsql": "tsql",
}
