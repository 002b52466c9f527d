"""Turning a function of the settings into a command, with a flag for each setting it takes."""

from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from treeprune.cli.session import session
from treeprune.settings import Settings, annotations, names_in

Run = Callable[[Settings, bool], None]

_DEFAULTS = Settings()
_CONFIG = typer.Option("--config", "-c", metavar="FILE", help="Read settings from this YAML file.")
_JSON = typer.Option("--json", help="Print one JSON object in place of the tables.")
_QUIET = typer.Option("--quiet", "-q", help="Show no notices or progress; only warnings.")
_SHORT = {"output": ["-o"], "target": ["-t"], "method": ["-m"], "jobs": ["-j"]}


def command(argument: str, *takes: str) -> Callable[[Run], Callable[..., None]]:
    """`takes` names settings and, with a capital, groups of them."""

    def decorate(run: Run) -> Callable[..., None]:
        def invoke(config: Path | None, as_json: bool, quiet: bool, **flags: object) -> None:
            from treeprune.config import load_settings

            with session(quiet):
                given = {
                    # A repeated list flag adds to the list.
                    name: ",".join(value) if isinstance(value, list) and name != "trees" else value
                    for name, value in flags.items()
                    if value not in (None, [])
                }
                run(load_settings(run.__name__, config, given), as_json)

        names = [name for item in takes for name in (names_in(item) or [item])]
        parameters = [
            _parameter(argument, *_argument(argument)),
            _parameter("config", Path | None, _CONFIG),
            *(_parameter(name, *_option(name)) for name in names),
            _parameter("as_json", bool, _JSON, default=False),
            _parameter("quiet", bool, _QUIET, default=False),
        ]
        invoke.__name__, invoke.__doc__ = run.__name__, run.__doc__
        vars(invoke)["__signature__"] = Signature(parameters)
        invoke.__annotations__ = {p.name: p.annotation for p in parameters}
        return invoke

    return decorate


def _parameter(name: str, kind: Any, info: Any, default: object = None) -> Parameter:
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info]
    )


def _argument(name: str) -> tuple[Any, Any]:
    description = annotations()[name].__metadata__[-1].description
    kind = list[str] | None if name == "trees" else str | None
    return kind, typer.Argument(help=description, show_default=False)


def _option(name: str) -> tuple[Any, Any]:
    """Values stay text here. The config module checks them, as it does those from YAML."""
    hint = annotations()[name]
    about, default = hint.__metadata__[-1], getattr(_DEFAULTS, name)
    flag, description = "--" + name.replace("_", "-"), about.description
    panel = about.extra["group"].replace("Splitting", "Hold-outs")
    if isinstance(default, bool):
        flag += f"/--no-{flag[2:]}" * default
        return bool | None, typer.Option(
            flag, help=description, rich_help_panel=panel, show_default=False
        )
    if choices := _choices(hint.__origin__):
        description += f" One of: {', '.join(choices)}."
    if default not in (None, ()):
        description += (
            f" Default: {default:g}." if isinstance(default, float) else f" Default: {default}."
        )
    option = typer.Option(
        flag,
        *_SHORT.get(name, []),
        metavar="FILE" if about.extra["path"] else _metavar(hint.__origin__),
        help=description,
        rich_help_panel=panel,
        show_default=False,
        autocompletion=(lambda: choices) if choices else None,
    )
    return list[str] | None if get_origin(hint.__origin__) is tuple else str | None, option


def _choices(kind: Any) -> list[str]:
    options = [option for option in (kind, *get_args(kind)) if get_origin(option) is Literal]
    is_mapping = any(get_origin(option) is dict for option in get_args(kind))
    return list(get_args(options[0])) if options and not is_mapping else []


def _metavar(kind: Any) -> str:
    while get_origin(kind) not in (tuple, dict, Literal) and get_args(kind):
        kind = get_args(kind)[0]
    return {int: "N", float: "X", tuple: "A,B", dict: "A=X,…"}.get(get_origin(kind) or kind, "NAME")
