"""SVG, PNG, DOT and Mermaid, and the command that exports them."""

import re
import struct
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from builders import SAMPLES, TITANIC, grown, random_table, seeds, table, toy, written
from hypothesis import given
from hypothesis import strategies as st
from viewers import (  # noqa: F401 (fixtures)
    AWKWARD_COLUMN,
    AWKWARD_VALUES,
    SVG,
    awkward_table,
    browser,
    graphviz,
    overlapping,
    staircase,
    svg_texts,
    visit,
)

from treeprune.errors import InputError
from treeprune.render.pictures import placement
from treeprune.render.pictures.dot import to_dot
from treeprune.render.pictures.mermaid import to_mermaid
from treeprune.render.pictures.png import to_png
from treeprune.render.pictures.svg import to_svg


def mermaid_texts(chart):
    """Its quoted labels, with Mermaid's entity codes read."""
    labels = [line for label in re.findall(r'"([^"]*)"', chart) for line in label.split("<br>")]
    assert not any(set(re.sub(r"#\d+;", "", label)) & set("<>&*_`\\[#") for label in labels)
    return [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]


READERS = {
    "svg": lambda tree: svg_texts(to_svg(tree)),
    "dot": lambda tree: [text.strip() for text in svg_texts(graphviz(to_dot(tree)))],
    "mermaid": lambda tree: mermaid_texts(to_mermaid(tree)),
}
each_format = pytest.mark.parametrize("texts_of", READERS.values(), ids=READERS)


def png_size(content):
    assert content.startswith(b"\x89PNG")
    return struct.unpack(">II", content[16:24])


def card_fills(svg):
    rects = ElementTree.fromstring(svg).iter(f"{SVG}rect")
    return [rect.get("stroke") for rect in rects if rect.get("class") == "card"]


@pytest.fixture(scope="module")
def deep():
    return grown(staircase())


@each_format
def test_awkward_text_is_shown_exactly(texts_of):
    texts = texts_of(grown(awkward_table(), algorithm="id3"))
    assert AWKWARD_COLUMN in texts
    for value in AWKWARD_VALUES:
        assert f"= {value}" in texts
        assert value in texts or f"{value} (100%)" in texts


@each_format
def test_characters_that_xml_forbids_are_spelled_out(texts_of):
    texts = texts_of(grown(table(x=["p\x01\nq", "r\ufffe"], y="ab")))
    assert "= p\\x01\\nq" in texts


@each_format
@pytest.mark.parametrize(
    ("x", "label"),
    [
        ([0.0011, 0.0013], "≤ 0.0012"),
        ([0.1, 0.2], "≤ 0.15"),
        ([-10.1, 10.2], "≤ 0.05"),
        ([1e13, 1e13 + 1], "≤ 10000000000000.5"),
        ([20240103, 20240104], "≤ 20240103.5"),
    ],
)
def test_thresholds_are_shown_without_float_noise(texts_of, x, label):
    assert label in texts_of(grown(table(x=x, y="ab")))


@each_format
def test_blended_gaps_are_shown_with_their_shares(texts_of):
    frame = table(x=[1] * 4 + [9] * 6 + [None], y="bbbbaaaabba")
    text = " ".join(texts_of(grown(frame, algorithm="c45")))
    assert re.search("≤ [15] or 40% of missing.*> [15] or 60% of missing", text)


@each_format
def test_one_leaf(texts_of):
    assert "1 row" in " ".join(texts_of(grown(table(x=[1], y="a"))))


def test_depth_1499_folds_in_pictures_and_is_whole_in_dot(deep):
    assert "1,480 leaves folded" in svg_texts(to_svg(deep))
    assert any("1,480 leaves folded" in text for text in mermaid_texts(to_mermaid(deep)))
    assert png_size(to_png(deep))
    assert len(card_fills(to_svg(deep, depth=1499))) == 2999
    assert graphviz(to_dot(deep), to="canon").count(b"->") == 2998


def test_what_a_format_cannot_hold_is_refused(deep):
    with pytest.raises(InputError, match="too large for a PNG"):
        to_png(deep, depth=1499)
    with pytest.raises(InputError, match="Use depth=250 or less"):
        to_mermaid(deep, depth=251)


def test_graphviz_reads_a_tree_with_very_long_text():
    tree = grown(table(x=["&東" * 9000, "q", "q", None], y=["<" * 20_000, "b", "b", "<" * 20_000]))
    labels = [text.strip() for text in svg_texts(graphviz(to_dot(tree)))]
    assert any(re.fullmatch("= [&東]+…[&東]+ or missing", label) for label in labels)


@pytest.mark.parametrize(("letter", "edges"), [("x", 200), ("😀", 200), ("*", 0)])
def test_mermaid_is_cut_and_then_folded_to_its_50000_characters(letter, edges, caplog):
    # Mermaid's code for * takes four characters.
    values = [f"{letter * 400}{number}" for number in range(200)]
    tree = grown(table(x=values * 2, y=values * 2), algorithm="id3", min_level=0)
    chart = to_mermaid(tree)
    assert len(chart.encode("utf-16-le")) <= 2 * 50_000
    assert chart.count("-->") == edges
    assert ("Folded at depth 0" in caplog.text) == (edges == 0)


def test_a_branch_is_drawn_alone():
    texts = svg_texts(to_svg(grown(toy()), node=4))
    assert [text for text in texts if text.startswith("#")] == ["#4", "#5", "#6"]


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0, 2, 3, 5]), st.floats(1, 300)), min_size=1, max_size=60
    )
)
def test_the_layout_keeps_order_and_distance_and_centres_parents(plan):
    children, levels = [], [0]
    for node, (count, _) in enumerate(plan):
        if node < len(levels):
            count = count if len(levels) + count <= len(plan) else 0
            children.append(range(len(levels), len(levels) + count))
            levels += [levels[node] + 1] * count
    widths = [width for _, width in plan[: len(levels)]]
    x = placement.centres(children, widths, gap=10)
    assert min(
        centre - width / 2 for centre, width in zip(x, widths, strict=True)
    ) == pytest.approx(0, abs=1e-6)
    for left, right in combinations(range(len(levels)), 2):
        if levels[left] == levels[right]:
            assert x[right] - x[left] >= (widths[left] + widths[right]) / 2 + 10 - 1e-6
    for node, family in enumerate(children):
        if family:
            assert x[node] == pytest.approx((x[family[0]] + x[family[-1]]) / 2)


def test_a_leaf_tucks_in_above_its_siblings_children():
    x = placement.centres(
        [range(1, 3), range(3, 3), range(3, 5), range(5, 5), range(5, 5)], [10] * 5, 0
    )
    assert x == [10, 5, 15, 10, 20]


@pytest.mark.parametrize(
    "growth",
    [
        [TITANIC, "-t Survived"],
        [TITANIC, "-t Fare --min-level 0"],
        [SAMPLES / "watermelon_2_missing.csv", "-t 好瓜 --algorithm id3"],
        [Path("data.csv"), "-t y --algorithm id3"],
    ],
    ids=["titanic", "regression", "chinese", "long names"],
)
def test_nothing_overlaps_or_spills_in_a_browser(cli, visit, growth):  # noqa: F811
    long = ["WWW MMM " * 9, "很长的中文" * 9, "i" * 99]
    written(table(**{"Wide column " * 9: long * 2}, y=long * 2))
    cli("grow", *growth, "-o tree.json")
    cli("export tree.json -o tree.svg")
    page = visit("tree.svg")
    assert page.locator(".card").count() > 3
    assert overlapping(page, "text") == []
    assert overlapping(page, ".card, .label") == []
    spilled = page.evaluate(
        """() => [...document.querySelectorAll("text")].filter(text => {
            const frame = text.matches(".node text:not(.label)")
                ? text.closest(".node").querySelector(".card") : document.documentElement;
            const [inner, outer] = [text, frame].map(element => element.getBoundingClientRect());
            return inner.left < outer.left || inner.right > outer.right;
        }).map(text => text.textContent)"""
    )
    assert spilled == []


@given(seeds, st.sampled_from([0, 3, 26]))
def test_bars_stay_in_their_tracks_and_shares_fill_them(seed, classes):
    svg = ElementTree.fromstring(to_svg(grown(random_table(seed, rows=60, classes=classes))))
    for node in svg.iterfind(f".//{SVG}g[@class='node']"):
        track, *parts = (float(r.get("width")) for r in node.iterfind(f"{SVG}rect[@height='7']"))
        assert 0 < sum(parts) <= track + 0.5
        assert not classes or sum(parts) == pytest.approx(track, abs=0.5)


def test_a_leaf_has_the_colour_that_the_legend_gives_its_class():
    svg = to_svg(grown(table(x=[1, 2], y="ba")))
    legend = ElementTree.fromstring(svg).find(f".//{SVG}g[@class='legend']")
    colours = {
        text.text: key.get("fill") for key, text in zip(legend[::2], legend[1::2], strict=True)
    }
    assert card_fills(svg)[1:] == [colours["b"], colours["a"]]
    assert colours["a"] != colours["b"]


def test_many_classes_are_named_rather_than_coloured():
    texts = svg_texts(to_svg(grown(table(x=range(26), y="abcdefghijklmnopqrstuvwxyz")), depth=99))
    assert {"predicted class", *"abcdefghijklmnopqrstuvwxyz"} <= set(texts)


def test_png_is_the_svg_at_twice_the_size():
    tree = grown(toy())
    svg = ElementTree.fromstring(to_svg(tree))
    assert png_size(to_png(tree)) == (2 * int(svg.get("width")), 2 * int(svg.get("height")))


def test_png_warns_of_letters_that_no_font_has(monkeypatch, caplog):
    import resvg_py

    draw = resvg_py.svg_to_bytes
    monkeypatch.setattr(
        resvg_py,
        "svg_to_bytes",
        lambda svg, **options: draw(svg, skip_system_fonts=True, **options),
    )
    to_png(grown(table(x=["東", "q"], y="ab")))
    assert "東" in caplog.text


def test_png_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    with pytest.raises(InputError, match=r"treeprune\[png\]"):
        to_png(grown(toy()))


@pytest.mark.parametrize(
    ("name", "start"),
    [("t.SVG", b"<svg"), ("t.png", b"\x89PNG"), ("t.html", b"<!DOCTYPE"), ("t.gv", b"digraph"),
     ("t.mmd", b"flowchart")],
)  # fmt: skip
def test_the_suffix_chooses_the_format(cli, name, start):
    cli("grow", written(toy()), "-t y -o tree.json")
    cli("export tree.json -o", name)
    assert Path(name).read_bytes().startswith(start)


def test_export_prints_by_default_and_replaces_no_input(cli):
    cli("grow", written(toy()), "-t y -o tree.json")
    assert cli("export tree.json --to dot").stdout.startswith("digraph")
    assert "--to" in cli.refusal("export tree.json")
    assert "--to" in cli.refusal("export tree.json -o tree.pdf")
    for name in ("tree.json", "data.csv"):
        assert "replace an input" in cli.refusal("export tree.json --to svg -o", name)
