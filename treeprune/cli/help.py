"""What --help prints: options under headings, in plain text that is the same with any typer."""

from shutil import get_terminal_size
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from treeprune.support.text import wrapped

# By heading: how each option is written, and what it does.
Sections = dict[str, list[tuple[str, str]]]

_INDENT, _NARROWEST, _WIDEST = 27, 60, 100


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        usage = f"{ctx.command_path} {self.params[0].metavar} [OPTIONS]"
        formatter.write(_page(usage, self.help, sections(self.get_params(ctx))))


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        commands = [(name, command.help or "") for name, command in self.commands.items()]
        listed = {"Commands": commands} | sections(self.get_params(ctx))
        formatter.write(_page(f"{ctx.command_path} COMMAND [OPTIONS]", self.help, listed))


def sections(parameters: list[Any]) -> Sections:
    """Sort the options under their headings, with the general ones last."""
    found: Sections = {}
    general = []
    for parameter in parameters:
        if parameter.param_type_name == "argument":
            found["Argument"] = [(parameter.metavar, parameter.help)]
        elif not parameter.hidden:
            flags = ", ".join(sorted([*parameter.opts, *parameter.secondary_opts], key=len))
            row = flags if parameter.is_flag else f"{flags} {parameter.metavar}", parameter.help
            if heading := getattr(parameter, "rich_help_panel", None):
                found.setdefault(heading, []).append(row)
            else:
                general.append(row)
    found.setdefault("Running" if "Argument" in found else "Options", []).extend(general)
    return found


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
