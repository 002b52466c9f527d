"""The commands that a report gives: they run, save the tree that is drawn, and suit the shell."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from builders import random_table, toy, written
from viewers import browser, ids_in, kept, program, slide, text, visit  # noqa: F401 (fixtures)

from treeprune.render.report import shells
from treeprune.tree import file

# ruff: noqa: F811 (tests take the imported fixtures)


def shell_words(command):
    """As a real shell reads them."""
    script = 'treeprune() { printf "%s\\0" "$@"; }; ' + command
    done = subprocess.run([program("sh"), "-c", script], capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]


RUNS = {
    "prune with a loss that only the chart reads": 'prune "it\'s a tree.json" -m pep --loss brier',
    "prune by a chain": 'prune "it\'s a tree.json" -m ebp,ccp --no-raising --se 0 --folds 3',
    "prune to a recall": 'prune "it\'s a tree.json" --recall 0.9 --positive k0 --folds 3',
    "grow": "grow 'my $data.csv' -t y --folds 2",
    "grow with a hold-out that rep took": (
        "grow 'my $data.csv' -t y --prune rep --ties keep --test-fraction 0.1 --seed 3"
    ),
    "grow with awkward settings": (
        "grow 'my $data.csv' -t y --prune mep --drop '\"d, `d`\"' --class-weight k0=2.5 "
        "--costs k1:k0=3 --two-valued b --min-leaf 2 --all-rows --folds 2"
    ),
    "grow with a cut-off": "grow 'my $data.csv' -t y --cutoff 0.3 --max-leaves 6 --folds 2",
    "compare": "compare 'my $data.csv' -t y --methods ccp --max-leaves 15 --folds 2 --se 0",
    "fit": "fit 'my $data.csv' -t y --favor accuracy --loss log --test-fraction 0.2",
}


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_each_command_saves_the_tree_that_is_drawn(cli, visit, run):
    frame = random_table(1, rows=150, gaps=0.05).rename(columns={"d": "d, `d`"})
    cli("grow", written(frame, "my $data.csv"), '-t y -o "it\'s a tree.json"')
    cli(run, "-o own.json --report report.html")
    page = visit("report.html")
    words = shell_words(page.text_content("#command"))
    cli(shlex.join(words))
    again, own = file.load(Path(words[-1])), file.load(Path("own.json"))
    assert kept(page) == ids_in("own.json") == ids_in(words[-1])
    assert (again.schema, again.steps) == (own.schema, own.steps)

    last = int(page.get_attribute("#size", "max"))
    assert last > 0
    # The full tree that prune was given needs no command.
    for step in {0, last // 2, last - run.startswith("prune")}:
        slide(page, step)
        words = shell_words(page.text_content("#command"))
        saved = cli.json(shlex.join(words))["after"]
        assert text(page, "#leaves").split()[0] == str(saved["leaves"])
        assert kept(page) == ids_in(words[-1])
        if "accuracy" in page.get_attribute("#chart", "aria-label"):
            accuracy = saved["scores"]["train"]["accuracy"]
            assert text(page, "#scores [data-part=training]") == f"{accuracy:.1%}"


def test_no_command_is_offered_for_a_tree_that_the_run_replaced(cli, visit):
    cli("grow", written(toy()), "-t y -o tree.json")
    cli("prune tree.json --alpha 0.1 -o tree.json --report report.html")
    page = visit("report.html")
    assert not page.is_visible("#command")
    assert "replaced tree.json" in text(page, "#advice")


def test_copy_says_that_it_has_copied(cli, visit):
    cli("grow", written(toy()), "-t y --report report.html")
    page = visit("report.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy")
    page.wait_for_selector("#copy:text-is('Copied')")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "treeprune grow data.csv --target y -o tree-4.json"
    slide(page, 0)
    assert text(page, "#copy") == "Copy"


@pytest.mark.parametrize(
    ("word", "for_powershell", "for_cmd"),
    [
        (r"C:\data\x.csv", r"C:\data\x.csv", r"C:\data\x.csv"),
        ("it's my.csv", '"it\'s my.csv"', '"it\'s my.csv"'),
        ("a,b&c", '"a,b&c"', '"a,b&c"'),
        ("it's $5", "'it''s $5'", '^"it\'s $5^"'),
        ("%PATH%", "'%PATH%'", "^%PATH^%"),
        ('"d, e"', "'\"d, e\"'", r'^"\^"d, e\^"^"'),
    ],
)
def test_words_are_quoted_for_windows(word, for_powershell, for_cmd):
    assert (shells.POWERSHELL.quote(word), shells.CMD.quote(word)) == (for_powershell, for_cmd)


@pytest.mark.parametrize(
    ("platform", "variable", "shell"),
    [
        ("linux", "PROMPT", shells.POSIX),
        ("win32", "MSYSTEM", shells.POSIX),
        ("win32", "PROMPT", shells.CMD),
        ("win32", "PSMODULEPATH", shells.POWERSHELL),
    ],
)
def test_the_shell_is_told_by_its_variables(monkeypatch, platform, variable, shell):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setattr("os.environ", {variable: "set"})
        found = shells.user_shell()
    assert found is shell


def test_a_report_quotes_for_the_users_shell(cli, visit, monkeypatch):
    monkeypatch.setattr("treeprune.render.report.save_command.user_shell", lambda: shells.CMD)
    cli("grow", written(toy(), "my data.csv"), "-t y --report report.html")
    page = visit("report.html")
    assert text(page, "#command").startswith('treeprune grow "my data.csv"')
    assert "Command Prompt" in text(page, "#advice")
