"""The HTML page and report in a real browser, and the pruning path behind the report."""

import shlex
import subprocess
from pathlib import Path

import pytest
from builders import TITANIC, grown, pruned, random_table, seeds, table, toy, written
from hypothesis import given
from hypothesis import strategies as st
from viewers import (  # noqa: F401 (fixtures)
    AWKWARD_COLUMN,
    AWKWARD_VALUES,
    awkward_table,
    browser,
    overlapping,
    program,
    staircase,
    visit,
)

from treeprune.render.report import html
from treeprune.settings.config import make_settings
from treeprune.tree import file
from treeprune.workflows.curve import MOST_SIZES, curve
from treeprune.workflows.grow import grow
from treeprune.workflows.prune import prune

# ruff: noqa: F811 (tests take the imported fixtures)


def ids(page, selector=".cell"):
    found = page.eval_on_selector_all(selector, "cells => cells.map(cell => cell.dataset.id)")
    return {int(node) for node in found}


def kept(page):
    page.click("#open-all")
    return ids(page, ".cell:not(.pruned)")


def text(page, selector):
    return " ".join(page.text_content(selector).split())


def slide(page, step):
    page.eval_on_selector("#size", "(size, at) => { size.value = at; size.oninput(); }", step)


def ids_in(path):
    return {node.id for node in file.load(Path(path)).walk()}


def shell_words(command):
    """As a real shell reads them."""
    script = 'treeprune() { printf "%s\\0" "$@"; }; ' + command
    done = subprocess.run([program("sh"), "-c", script], capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]


def run_of(frame, **settings):
    return grow(make_settings(data=frame, target="y", **settings))


def test_the_path_of_the_toy_tree():
    # Two more leaves mend one row of ten, and the first split mends three.
    path = curve(run_of(toy()), make_settings())
    assert path.leaves.tolist() == [1, 2, 4]
    assert path.errors["train"] == pytest.approx([0.4, 0.1, 0])
    assert path.alphas[0] >= 0.3 > path.alphas[1] >= 0.05 > path.alphas[2]


@given(seeds, st.sampled_from([("cart", 2), ("cart", 0), ("c45", 3)]))
def test_each_point_is_the_score_of_the_tree_that_its_alpha_gives(seed, kind):
    algorithm, classes = kind
    frame = random_table(seed, rows=60, classes=classes, gaps=0.15)
    run = run_of(frame, algorithm=algorithm, test_fraction=0.3, validation_fraction=0.2)
    path = curve(run, make_settings())
    assert list(path.errors) == ["train", "validation", "test"]
    for at, alpha in enumerate(path.alphas):
        after = prune(run.tree, make_settings(alpha=alpha), run.parts.find_all()).after
        assert after.leaves == path.leaves[at]
        for errors, score in zip(path.errors.values(), after.scores.values(), strict=True):
            expected = 1 - score.accuracy if classes else score.sse / score.weight
            assert errors[at] == pytest.approx(expected, abs=1e-9)


def test_a_long_path_is_thinned_but_keeps_its_ends():
    run = run_of(random_table(0, rows=1500, classes=0), test_fraction=0.1)
    path = curve(run, make_settings())
    assert len(path.leaves) <= MOST_SIZES < run.tree.n_leaves
    assert path.leaves[0] == 1
    assert path.leaves[-1] == pruned(run.tree, "ccp", alpha=0).n_leaves


def test_training_rows_are_never_called_held_out(cli, visit):
    data = written(random_table(0))
    cli("grow", data, "-t y -o tree.json")
    cli("prune tree.json -m pep --test", data, "--report report.html")
    assert "test" not in text(visit("report.html"), "#errors")
    data.unlink()
    cli("prune tree.json -m pep --report report.html")
    page = visit("report.html")
    assert page.locator("#chart polyline").count() == 1
    assert "No rows were held out" in text(page, "body")


RUNS = {
    "prune": 'prune "it\'s a tree.json" -m pep --loss brier',
    "grow": "grow 'my $data.csv' -t y -o out.json",
    "grow with a hold-out that rep took": (
        "grow 'my $data.csv' -t y --prune rep --test-fraction 0.1 --seed 3 -o out.json"
    ),
    "grow with awkward settings": (
        "grow 'my $data.csv' -t y --prune mep --drop '\"d, `d`\"' --class-weight k0=2.5 "
        "--costs k1:k0=3 --two-valued b --min-leaf 2 --all-rows"
    ),
    "compare": "compare 'my $data.csv' -t y --methods rep --max-leaves 15 --folds 3",
    "fit": "fit 'my $data.csv' -t y --favor accuracy --no-estimate --folds 3",
}


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_the_sliders_command_saves_the_tree_that_is_drawn(cli, visit, run):
    frame = random_table(1, rows=150, gaps=0.05).rename(columns={"d": "d, `d`"})
    cli("grow", written(frame, "my $data.csv"), '-t y -o "it\'s a tree.json"')
    cli(run, "--report report.html")
    page = visit("report.html")
    last = int(page.get_attribute("#size", "max"))
    assert last > 0
    for step in {0, last // 2, last}:
        slide(page, step)
        words = shell_words(page.text_content("#command"))
        saved = cli.json(shlex.join(words))["after"]
        assert text(page, "#leaves").split()[0] == str(saved["leaves"])
        assert kept(page) == ids_in(words[-1])
        training = float(page.locator("#errors b").first.text_content())
        if "--costs" not in run and "--loss" not in run:
            assert training == pytest.approx(1 - saved["scores"]["train"]["accuracy"], abs=1e-3)


def test_no_command_is_offered_for_a_tree_that_the_run_replaced(cli, visit):
    cli("grow", written(toy()), "-t y -o tree.json")
    cli("prune tree.json --alpha 0.1 -o tree.json --report report.html")
    page = visit("report.html")
    assert not page.is_visible("#command")
    assert "replaced tree.json" in text(page, "#advice")


def test_pruned_branches_are_grey_and_give_their_numbers(cli, visit):
    # Node 1 has one error in 7 rows, and three pure leaves: 1 + 1/2 against 3/2.
    cli("grow", written(table(x=range(30), y="0000100" + "1" * 23)), "-t y -o tree.json")
    cli("prune tree.json -m pep --report report.html")
    page = visit("report.html")
    assert kept(page) == {0, 1, 2}
    assert ids(page, ".pruned") == {3, 4, 5, 6}
    why = text(page, "[data-id='1'] .why")
    assert why.startswith("Cut by pep: rows 7, as leaf 1.500, as subtree 1.500, SE 1.086")
    assert "leaves 4 2" in " ".join(page.inner_text("#table").split())
    page.uncheck("#show-pruned")
    assert ids(page) == {0, 1, 2}


def test_raised_branches_are_drawn_as_they_were_saved(cli, visit):
    cli("grow", TITANIC, "-t Survived -o full.json --test-fraction 0.2")
    cli("prune full.json -m ebp,shrink --shrinkage 20 -o saved.json --report report.html")
    page, saved = visit("report.html"), file.load(Path("saved.json"))
    slide(page, 0)
    page.click("#own")
    assert kept(page) == ids_in("saved.json")
    raised = page.locator(".why", has_text="Raised by ebp").all_text_contents()
    replaced = {
        int(line.split("#")[1].split(":")[0])
        for why in raised
        for line in why.splitlines()
        if "#" in line
    }
    assert replaced
    assert replaced <= ids_in("full.json") - ids(page)
    full = file.load(Path("full.json"))
    assert {node.id for node in full.walk() if node.is_leaf} <= ids(page)
    for node in list(saved.walk())[:20]:
        card = text(page, f"[data-id='{node.id}']")
        assert f"{node.probabilities[node.prediction]:.0%}" in card
        assert f"{node.weight:.0f} row" in card
    assert overlapping(page, ".card") == []


def test_a_wide_cut_split_shows_its_other_branches_on_request(cli, visit):
    cli("grow", written(awkward_table()), "-t y --algorithm id3 --max-leaves 1 --report r.html")
    page = visit("r.html")
    assert text(page, ".more") == "+ 5 more pruned branches"
    page.click(".more")
    assert len(ids(page, ".pruned")) == 8


def test_a_comparison_marks_and_draws_the_recommended_tree(cli, visit):
    result = cli.json(
        "compare", TITANIC, "-t Survived --methods pep,mdl --folds 3 -o best.json --report r.html"
    )
    page = visit("r.html")
    assert result["methods"][result["recommended"]]["method"] in text(page, ".marked")
    assert kept(page) == ids_in("best.json")
    assert "cross-validated" in text(page, "#errors")


def test_folding_and_zoom(cli, visit):
    cli("grow", written(toy()), "-t y -o tree.json")
    cli("export tree.json -o tree.html")
    page = visit("tree.html")
    page.click("[data-id='1'] .card")
    assert ids(page) == {0, 1, 2}
    assert text(page, "[data-id='1'] .stem") == "+ 3 leaves"
    page.keyboard.press("Enter")
    assert ids(page) == set(range(7))
    width = page.locator(".card").first.bounding_box()["width"]
    page.click("#zoom-in")
    assert page.locator(".card").first.bounding_box()["width"] > 1.15 * width


@pytest.mark.parametrize("command", ["export tree.json -o", "prune tree.json --alpha 0 --report"])
def test_awkward_text_is_shown_exactly(cli, visit, command):
    target = "<img src=x onerror=alert(1)>"
    frame = awkward_table().rename(columns={"y": target})
    cli("grow", written(frame), "--algorithm id3 -o tree.json -t", Path(target))
    cli(command, "page.html")
    page = visit("page.html")
    assert page.text_content("h1") == target
    conditions = {f"{AWKWARD_COLUMN} = {value}" for value in AWKWARD_VALUES}
    assert set(page.locator(".leaf .condition").all_text_contents()) == conditions
    assert set(page.locator(".leaf .answer").all_text_contents()) == set(AWKWARD_VALUES)


def test_thresholds_and_blended_gaps(cli, visit):
    frame = table(x=[0.1] * 4 + [0.2] * 6 + [None], y="bbbbaaaabba")
    cli("grow", written(frame), "-t y --missing fractional --report report.html")
    assert visit("report.html").locator(".leaf .condition").all_text_contents() == [
        "x ≤ 0.15 or 40% of missing",
        "x > 0.15 or 60% of missing",
    ]


@pytest.mark.parametrize("y", ["a", [1234.56]])
def test_one_leaf(cli, visit, y):
    cli("grow", written(table(x=[1], y=y)), "-t y --report report.html")
    page = visit("report.html")
    assert (ids(page, ".leaf"), text(page, "#leaves")) == ({0}, "1 leaf")


def test_depth_1499_opens_whole(cli, visit):
    cli("grow", written(staircase()), "-t y --folds 2 --report report.html")
    page = visit("report.html")
    assert len(ids(page)) < 50
    assert len(kept(page)) == 2999


def test_a_page_says_what_it_has_no_room_for(monkeypatch, tmp_path, visit):
    monkeypatch.setattr(html, "MOST_NODES", 5)
    (tmp_path / "tree.html").write_text(html.to_html(grown(toy())), encoding="utf-8")
    page = visit(tmp_path / "tree.html")
    assert kept(page) == {0, 1, 2, 3, 4}
    assert text(page, "[data-id='4'] .stem") == "2 leaves, not in this page"
    assert "holds 5 of 7 nodes" in text(page, "footer")
