"""The HTML page and report in a real browser, and the pruning path behind the report."""

import re
from pathlib import Path

import pytest
from builders import TITANIC, grown, random_table, seeds, table, toy, written
from hypothesis import given
from hypothesis import strategies as st
from viewers import (  # noqa: F401 (fixtures)
    AWKWARD_COLUMN,
    AWKWARD_VALUES,
    awkward_table,
    browser,
    card,
    ids,
    ids_in,
    kept,
    overlapping,
    press,
    slide,
    staircase,
    text,
    texts,
    visit,
)

from treeprune.render.report import html, reasons
from treeprune.render.report.cards import leaf_sentences
from treeprune.settings.config import make_settings
from treeprune.settings.methods import METHODS
from treeprune.tree import file
from treeprune.tree.nodes import leaf_reasons
from treeprune.workflows.curve import MOST_SIZES, UNPRUNED, curve
from treeprune.workflows.grow import grow
from treeprune.workflows.prune import prune

# ruff: noqa: F811 (tests take the imported fixtures)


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
        after = run.after
        if alpha != UNPRUNED:
            settings = make_settings(alpha=alpha, loss="errors")
            after = prune(run.tree, settings, run.parts.find_all()).after
        assert after.leaves == path.leaves[at]
        for errors, score in zip(path.errors.values(), after.scores.values(), strict=True):
            expected = 1 - score.accuracy if classes else score.sse / score.weight
            assert errors[at] == pytest.approx(expected, abs=1e-9)


def test_a_long_path_is_thinned_but_keeps_its_ends():
    run = run_of(random_table(0, rows=1500, classes=0), test_fraction=0.1)
    path = curve(run, make_settings())
    assert len(path.leaves) <= MOST_SIZES < run.tree.n_leaves
    assert path.leaves[0] == 1
    assert path.leaves[-1] == run.tree.n_leaves


def test_training_rows_are_never_called_held_out(cli, visit):
    data = written(random_table(0))
    cli("grow", data, "-t y -o tree.json")
    cli("prune tree.json -m pep --test", data, "--report report.html")
    assert "test" not in text(visit("report.html"), "#scores")
    data.unlink()
    cli("prune tree.json -m pep --report report.html")
    page = visit("report.html")
    assert page.locator("#chart polyline").count() == 1
    assert "On its own training rows" in text(page, "#findings")
    assert "how it does on new rows is not known" in text(page, "#findings")
    press(page, card(0))
    assert texts(page, "#node-figures td:first-child") == ["training"]


def test_pruned_branches_are_grey_and_give_their_numbers(cli, visit):
    # Node 1 has one error in 7 rows, and three pure leaves: 1 + 1/2 against 3/2.
    cli("grow", written(table(x=range(30), y="0000100" + "1" * 23)), "-t y -o tree.json")
    cli("prune tree.json -m pep --report report.html")
    page = visit("report.html")
    assert kept(page) == {0, 1, 2}
    assert ids(page, ".pruned") == {3, 4, 5, 6}
    assert text(page, "[data-id='1'] .why") == "Cut by pep"
    press(page, card(1))
    assert "Of its 7 training rows, it gets 1.5 wrong as a leaf and 1.5 with" in text(page, "#why")
    assert "above 2.586" in text(page, "#why")
    press(page, card(5))
    assert "It went when node #1 was pruned. Cut by pep" in text(page, "#why")
    press(page, card(0))
    assert "Kept by pep (pessimistic). Of its 30 training rows, it gets 6.5" in text(page, "#why")
    assert "leaves 1 4 2" in text(page, "#table")
    page.uncheck("#show-pruned")
    assert ids(page) == {0, 1, 2}


def test_raised_branches_are_drawn_as_they_were_saved(cli, visit):
    cli("grow", TITANIC, "-t Survived -o full.json --test-fraction 0.2")
    cli("prune full.json -m ebp,shrink --shrinkage 20 -o saved.json --report report.html")
    page, saved = visit("report.html"), file.load(Path("saved.json"))
    slide(page, 0)
    page.click("#own")
    assert kept(page) == ids_in("saved.json")
    raised = re.findall(r"Raised in place of #(\d+) by ebp", " ".join(texts(page, ".why")))
    replaced = set(map(int, raised))
    assert replaced
    assert replaced <= ids_in("full.json") - ids(page)
    full = file.load(Path("full.json"))
    assert {node.id for node in full.walk() if node.is_leaf} <= ids(page)
    for node in list(saved.walk())[:20]:
        words = text(page, card(node.id))
        assert f"{node.probabilities[node.prediction]:.0%}" in words
        assert f"{node.weight:.0f} row" in words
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
    assert "cross-validated" in text(page, "#scores")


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
    assert text(page, "[data-id='4'] .toggle") == "2 leaves, not in this page"
    assert "holds 5 of 7 nodes" in text(page, "footer")


def test_the_slider_ends_at_the_full_tree(cli, visit):
    # The split of the first five rows mends no error, so even alpha 0 cuts it.
    cli("grow", written(table(x=[1, 1, 2, 2, 2, 3, 3, 3], y="aaaabbbb")), "-t y -o full.json")
    cli("grow data.csv -t y --prune ccp --alpha 0 --report report.html")
    page = visit("report.html")
    assert text(page, "#leaves") == "2 leaves"
    slide(page, -1)
    assert (text(page, "#leaves"), kept(page)) == ("3 leaves", ids_in("full.json"))
    cli("grow data.csv -t y --report plain.html")
    page = visit("plain.html")
    assert page.input_value("#size") == page.get_attribute("#size", "max") == "2"


def test_a_cut_and_its_alpha_agree_with_the_command(cli, visit):
    # Two more leaves mend one row of ten, which saves 0.05 a leaf.
    cli("grow", written(toy()), "-t y --report report.html")
    page = visit("report.html")
    slide(page, 1)
    press(page, card(1))
    alpha = re.search(r"--alpha (\S+)", text(page, "#command"))[1]
    assert 0.05 <= float(alpha) < 0.3
    assert "take 0.05 off the number of errors" in text(page, "#why")
    assert text(page, "#why").endswith(f"alpha, {alpha}.")


@pytest.mark.parametrize("method", METHODS)
def test_every_figure_that_a_wording_names_is_one_that_its_method_gives(method):
    needs = {"budget": {"max_leaves": 3}, "manual": {"nodes": [1]}}.get(method, {})
    run = run_of(random_table(0, rows=80), prune=method, **needs)
    [step] = reasons.steps(run)
    # One of ccp's sentences is for the slider alone.
    assert step["wording"].count(". ") + 1 == len(reasons.WORDINGS[method]) - (method == "ccp")


def test_every_reason_for_a_leaf_has_words():
    assert set(leaf_sentences()) == set(leaf_reasons()) - {""}


def test_a_report_names_no_rare_level(cli):
    names = [f"person{number}" for number in range(60)]
    frame = table(who=names + ["staff"] * 60, y="a" * 60 + "b" * 60)
    cli("grow", written(frame), "-t y --categorical who --report report.html")
    content = Path("report.html").read_text(encoding="utf-8")
    assert "60 rare levels" in content
    assert "person" not in content
