"""What --help prints: options under headings, in plain text that is the same with any typer."""

from collections.abc import Mapping
from shutil import get_terminal_size
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from treeprune.settings.commands import MAIN_COMMANDS, MAIN_OPTIONS
from treeprune.settings.fields import Names
from treeprune.support.text import wrapped

# By heading: how each option is written, and what it does.
Sections = dict[str, list[tuple[str, str]]]

_INDENT, _NARROWEST, _WIDEST = 27, 60, 100


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        usage = f"{ctx.command_path} {self.params[0].metavar} [OPTIONS]"
        listed = sections(self.get_params(ctx), MAIN_OPTIONS[str(self.name)])
        formatter.write(_page(usage, self.help, listed))


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        listed = command_sections(self.commands) | sections(self.get_params(ctx))
        formatter.write(_page(f"{ctx.command_path} COMMAND [OPTIONS]", self.help, listed))


def command_sections(commands: Mapping[str, Any]) -> Sections:
    """Set the main commands before the others."""
    others = [name for name in commands if name not in MAIN_COMMANDS]
    return {
        heading: [(name, commands[name].help or "") for name in names]
        for heading, names in (("Main commands", MAIN_COMMANDS), ("Other commands", others))
    }


def sections(parameters: list[Any], main: Names = ()) -> Sections:
    """Sort the options under their headings, with the `main` ones first and the general last."""
    found: Sections = {"Argument": [], "Main options": []}
    first, general = {}, []
    for parameter in parameters:
        if parameter.param_type_name == "argument":
            found["Argument"] = [(parameter.metavar, parameter.help)]
        elif not parameter.hidden:
            flags = ", ".join(sorted([*parameter.opts, *parameter.secondary_opts], key=len))
            row = flags if parameter.is_flag else f"{flags} {parameter.metavar}", parameter.help
            if parameter.name in main:
                first[parameter.name] = row
            elif heading := getattr(parameter, "rich_help_panel", None):
                found.setdefault(heading, []).append(row)
            else:
                general.append(row)
    found["Main options"] = [first[name] for name in main]
    found.setdefault("Running" if found["Argument"] else "Options", []).extend(general)
    return {heading: rows for heading, rows in found.items() if rows}


def _page(usage: str, summary: str | None, listed: Sections) -> str:
    width = min(max(get_terminal_size().columns, _NARROWEST), _WIDEST) - 1
    indent = min(max(len(term) for rows in listed.values() for term, _ in rows) + 4, _INDENT)
    lines = [f"{typer.style('Usage:', bold=True)} {usage}", "", *wrapped(summary or "", width)]
    for heading, rows in listed.items():
        lines += ["", typer.style(f"{heading}:", bold=True)]
        for term, meaning in rows:
            lead = f"  {term}  ".ljust(indent)
            if len(lead) > indent:
                lines.append(lead.rstrip())
                lead = " " * indent
            first, *rest = wrapped(meaning, width - indent)
            lines += [lead + first, *(" " * indent + line for line in rest)]
    return "\n".join(lines)
