"""The README and the docs, held to the product."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from builders import ROOT, SAMPLES, toy, written

import treeprune
from treeprune.settings.commands import COMMANDS
from treeprune.settings.methods import METHODS

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = runpy.run_path(str(ROOT / "scripts/reference.py"))


def comparable(text):
    """Without times, padding and the lengths of rules."""
    text = re.sub("─+", "─", re.sub(r"\b\d+\.\d+s\b", "TIME", text))
    return "\n".join(" ".join(line.split()) for line in text.strip().splitlines())


def run_commands(cli, page):
    """Run a page's commands, and hold those in console blocks to the output that it shows."""
    shutil.copytree(SAMPLES, "sample_data")
    checked = 0
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", page, re.DOTALL):
        if kind == "sh":
            for arguments in re.findall(r"^treeprune (.*)", block, re.MULTILINE):
                cli(arguments)
            continue
        command, _, shown = block.partition("\n")
        pattern = ".*".join(map(re.escape, comparable(shown).split("…")))
        printed = cli(command.removeprefix("$ treeprune")).stdout
        assert re.fullmatch(pattern, comparable(printed), re.DOTALL), printed
        checked += 1
    assert checked


def test_the_readme_commands_give_what_it_shows(cli):
    run_commands(cli, README)
    assert Path("titanic.svg").read_bytes() == (ROOT / "docs/titanic.svg").read_bytes()


@pytest.mark.parametrize("name", ["seeing.md", "using.md"])
def test_a_page_gives_what_it_shows(cli, name):
    run_commands(cli, (ROOT / "docs" / name).read_text(encoding="utf-8"))


def test_the_steering_page_runs_from_top_to_bottom(cli):
    page = (ROOT / "docs/steering.md").read_text(encoding="utf-8")
    for name, config in re.findall(r"```yaml\n# (\S+)\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(config, encoding="utf-8")
    run_commands(cli, page)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    assert set(re.findall(r"`make ([\w-]+)", text)) <= set(targets)


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in README] == []


def test_every_method_is_described():
    text = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    assert [name for name in METHODS if f"**{name}**" not in text] == []


def test_the_changelog_has_this_version():
    assert f"\n## {treeprune.__version__}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_the_reference_is_up_to_date():
    assert REFERENCE["PAGE"].read_text(encoding="utf-8") == REFERENCE["page"](), "make reference"


def test_the_reference_has_the_keys_that_json_has(cli):
    written(toy())
    cli("grow data.csv -t y -o tree.json")
    arguments = {
        "prune": "tree.json --explain",
        "evaluate": "tree.json --data data.csv --by-leaf",
        "compare": "data.csv -t y --methods pep",
        "predict": "tree.json --data data.csv",
        "edit": "tree.json --round",
        "refit": "tree.json --data data.csv",
        "diff": "tree.json tree.json",
        "show": "tree.json",
        "splits": "tree.json",
    }
    found = {
        name: cli.json(name, arguments.get(name, "data.csv -t y"))
        for name in COMMANDS
        if name != "export"
    }
    found |= {
        "summary": found["prune"]["after"],
        "score": found["prune"]["after"]["scores"]["train"],
        "step": found["prune"]["steps"][0],
        "evaluation": found["evaluate"]["trees"][0],
        "entry": found["compare"]["methods"][0],
        "candidate": found["splits"]["candidates"][0],
        "column": found["columns"]["columns"][0],
    }
    documented = {
        name: set(", ".join(keys).split(", "))
        for names, keys in REFERENCE["JSON_OBJECTS"].items()
        for name in names.split(", ")
    }
    assert documented == {name: set(value) for name, value in found.items()}
