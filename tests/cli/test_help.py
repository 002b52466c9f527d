"""--help, --version and shell completion, which all run without the numerical libraries."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

from treeprune.settings.commands import COMMANDS, MAIN_OPTIONS, settings_of
from treeprune.support.advice import flag

NUMERICAL = {"numpy", "pandas", "scipy", "sklearn", "pyarrow", "Cython", "cython", "sqlglot"}


def imports_and_output(*arguments, **environment):
    program = "from treeprune.cli import app; app(prog_name='treeprune')"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program, *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported
    return imported, done.stdout


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [("--help", "commands:"), ("--version", "kernels"), ("compare --help", "--methods")],
)
def test_help_and_version_load_no_numerical_library(arguments, printed):
    imported, output = imports_and_output(*arguments.split())
    assert printed in output
    assert not imported & NUMERICAL


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_loads_no_numerical_library(shell):
    line = "treeprune prune --method md"
    imported, output = imports_and_output(
        _TREEPRUNE_COMPLETE=f"complete_{shell}",
        COMP_WORDS=line,
        COMP_CWORD="3",
        _TYPER_COMPLETE_ARGS=line,
        _TYPER_COMPLETE_FISH_ACTION="get-args",
    )
    assert "mdl" in output
    assert not imported & NUMERICAL


@pytest.mark.parametrize("command", COMMANDS)
def test_help_names_every_flag_within_80_columns(cli, command):
    text = cli(command, "--help").stdout
    words = text.replace(",", " ").split()
    assert {"--" + name.replace("_", "-") for name in settings_of(command)} <= set(words)
    assert max(map(len, text.splitlines())) <= 80
    assert not re.search(r"<[\w |]+>", text)


def listed(text):
    """The first flag or name in each row of a help page, by heading."""
    parts = (part.partition(":\n") for part in text.split("\n\n")[2:])
    return {
        heading: re.findall(r"^  (?:-\w, )?([\w-]+)", rows, re.MULTILINE)
        for heading, _, rows in parts
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_help_leads_with_the_main_options_and_lists_each_flag_once(cli, command):
    found = listed(cli(command, "--help").stdout)
    assert list(found)[:2] == ["Argument", "Main options"]
    assert found["Main options"] == list(map(flag, MAIN_OPTIONS[command]))
    assert len(found["Main options"]) <= 7
    assert ("target" in settings_of(command)) == (found["Main options"][0] == "--target")
    assert all(found.values())
    flags = [name for names in found.values() for name in names]
    assert len(flags) == len(set(flags))


def test_help_leads_with_the_main_commands(cli):
    found = listed(cli("--help").stdout)
    assert list(found) == ["Main commands", "Other commands", "Options"]
    assert found["Main commands"][:3] == ["fit", "grow", "prune"]
    assert sorted(found["Main commands"] + found["Other commands"]) == sorted(COMMANDS)


# Each loads the script that treeprune gives it, and prints what Tab offers for $LINE.
DRIVERS = {
    "bash": """
        eval "$(treeprune)"; unset _TREEPRUNE_COMPLETE
        read -ra COMP_WORDS <<< "$LINE"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _treeprune_completion treeprune
        if [[ -z $COMPREPLY && $(complete -p treeprune) == *"-o default"* ]]; then
            compgen -f "${COMP_WORDS[COMP_CWORD]}"
        else printf '%s\\n' "${COMPREPLY[@]}"; fi
    """,
    "fish": "treeprune | source; set -e _TREEPRUNE_COMPLETE; complete -C $LINE",
}


@pytest.mark.parametrize("shell", DRIVERS)
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("pr", {"prune", "predict"}),
        ("grow --max-", {"--max-depth", "--max-leaves"}),
        ("grow --algorithm c", {"cart", "c45", "ctree"}),
        ("grow --prune p", {"pre", "pep"}),
        ("prune -m small,me", {"small,mep", "small,merge"}),
        ("compare --methods f", {"fit"}),
        ("grow da", {"data.csv"}),
        ("evaluate tree.json --data da", {"data.csv"}),
    ],
)
def test_a_shell_completes(tmp_path, shell, line, offered):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed.")
    (tmp_path / "data.csv").touch()
    environment = {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "HOME": str(tmp_path),
        "LINE": f"treeprune {line}",
        "_TREEPRUNE_COMPLETE": f"source_{shell}",
    }
    output = subprocess.check_output(
        [shell, "-c", DRIVERS[shell]], cwd=tmp_path, env=environment, text=True
    )
    assert {row.partition("\t")[0] for row in output.splitlines()} == offered
