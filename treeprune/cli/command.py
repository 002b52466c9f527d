"""Turns a function of the settings into a command, with a flag for each setting it takes."""

from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from treeprune.cli.session import session
from treeprune.settings.commands import COMMANDS
from treeprune.settings.methods import METHODS, methods_reading
from treeprune.settings.run import DEFINITIONS, Settings
from treeprune.support import threads
from treeprune.support.advice import flag
from treeprune.support.files import check_not_replaced

Action = Callable[[Settings, bool], None]

_CONFIG = typer.Option("--config", "-c", metavar="FILE", help="Read settings from this YAML file.")
_QUIET = typer.Option("--quiet", "-q", help="Show no notices or progress; only warnings.")
# Mappings whose flags add up.
_REPEATED = ("monotone", "ordered")
_SHORT = {"output": ["-o"], "target": ["-t"], "method": ["-m"], "jobs": ["-j"]}
_METAVARS = {"split": "TEXT"}
_TITLES = {name: method.title for name, method in METHODS.items()}
_METHOD_WORDS = {
    "prune": _TITLES,
    "method": _TITLES,
    "methods": _TITLES | {"none": "unpruned", "fit": "the tree that fit finds"},
}


def command(
    argument: str, metavar: str = "", **wording: str
) -> Callable[[Action], Callable[..., None]]:
    """Make a command. `wording` replaces the help of settings that mean something else here."""

    def decorate(run: Action) -> Callable[..., None]:
        def invoke(config: Path | None, as_json: bool, quiet: bool, **flags: object) -> None:
            from treeprune.settings.config import load_settings

            with session(quiet):
                given = {
                    # A repeated list flag adds to the list.
                    name: ",".join(value) if isinstance(value, list) and name != "trees" else value
                    for name, value in flags.items()
                    if value not in (None, [])
                }
                settings = load_settings(run.__name__, config, given)
                check_not_replaced(config, [settings.output, settings.report, settings.results])
                with threads.limited_to(settings.jobs):
                    run(settings, as_json)

        json_option = typer.Option(
            "--json",
            help="Give the result as one JSON object.",
            rich_help_panel="Output" if "Output" in COMMANDS[run.__name__] else None,
            hidden=run.__name__ == "export",  # which takes it only to say where JSON is
        )
        parameters = [
            _parameter(argument, *_argument(argument, metavar, wording.get(argument))),
            _parameter("config", Path | None, _CONFIG),
            *(
                _parameter(name, *_option(name, heading, wording.get(name)))
                for heading, names in COMMANDS[run.__name__].items()
                for name in names
            ),
            _parameter("as_json", bool, json_option, default=False),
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


def _argument(name: str, metavar: str, wording: str | None) -> tuple[Any, Any]:
    meaning = wording or DEFINITIONS[name].description
    if name == "trees":
        return list[str] | None, typer.Argument(metavar=metavar or "TREE...", help=meaning)
    return str | None, typer.Argument(metavar=name.upper(), help=meaning)


def _option(name: str, heading: str, wording: str | None) -> tuple[Any, Any]:
    """Declare a setting's flag. Its value stays text, to be checked as those from YAML are."""
    definition, names = DEFINITIONS[name], flag(name)
    default, description = definition.default, wording or definition.description
    if not wording and (readers := methods_reading(name)):
        description = f"{', '.join(readers)}: {description}"
    if isinstance(default, bool):
        if default:
            names, description = f"{names}/{flag(f'no_{name}')}", f"{description} Default: on."
        return bool | None, typer.Option(names, help=description, rich_help_panel=heading)
    is_list = get_origin(definition.hint) is tuple
    choices = list(definition.among) or _choices(definition.hint)
    if choices:
        text, label, rest = description.partition("Default:")
        listed = f"{'Any' if is_list else 'One'} of: {', '.join(choices)}."
        description = f"{text.strip()} {listed} {label}{rest}".strip()
    if default not in (None, ()):
        description += (
            f" Default: {default:g}." if isinstance(default, float) else f" Default: {default}."
        )
    words = _METHOD_WORDS.get(name) or dict.fromkeys(choices, "")
    option = typer.Option(
        names,
        *_SHORT.get(name, []),
        metavar="FILE" if definition.path else _METAVARS.get(name) or _metavar(definition.hint),
        help=description,
        rich_help_panel=heading,
        # Where nothing is offered, the shell completes file names.
        autocompletion=_completer(words, is_list) if words else None,
    )
    return list[str] | None if is_list or name in _REPEATED else str | None, option


def _completer(words: dict[str, str], is_list: bool) -> Callable[[str], list[tuple[str, str]]]:
    """Make a shell completer that offers the words. In a list, it completes the last item."""

    def complete(incomplete: str) -> list[tuple[str, str]]:
        last = max(map(incomplete.rfind, ",+")) + 1 if is_list else 0
        return [(incomplete[:last] + word, meaning) for word, meaning in words.items()]

    return complete


def _choices(kind: Any) -> list[str]:
    options = [option for option in (kind, *get_args(kind)) if get_origin(option) is Literal]
    is_mapping = any(get_origin(option) is dict for option in get_args(kind))
    return list(get_args(options[0])) if options and not is_mapping else []


def _metavar(kind: Any) -> str:
    while get_origin(kind) not in (tuple, dict, Literal) and get_args(kind):
        kind = get_args(kind)[0]
    return {int: "N", float: "X", tuple: "A,B", dict: "A=X,B=Y"}.get(
        get_origin(kind) or kind, "NAME"
    )
