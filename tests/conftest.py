"""What every test shares: quick, repeatable hypothesis runs, and the command line."""

import json
import os
import shlex

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from treeprune.cli import app

_QUICK = settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("quick", _QUICK)
# For a hunt rather than a check: HYPOTHESIS_PROFILE=long pytest
settings.register_profile("long", _QUICK, max_examples=400, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


class CommandLine:
    """Runs treeprune in this process. Text is split as a shell would split it; paths are not."""

    def __call__(self, *parts, status=0, stdin=None):
        words = [
            word
            for part in parts
            for word in (shlex.split(part) if isinstance(part, str) else [str(part)])
        ]
        result = CliRunner().invoke(app, words, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *parts, status=0):
        return json.loads(self(*parts, "--json", status=status).stdout)

    def refusal(self, *parts):
        """The one line with which the command turns its input down."""
        result = self(*parts, status=2)
        assert result.stdout == ""
        [message] = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
        return message


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The command line, 80 columns wide, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    return CommandLine()
