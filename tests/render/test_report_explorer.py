"""Finding one's way in a page's tree, and reading the page on a phone, in the dark and on paper."""

import re

import pytest
from builders import TITANIC, random_table, table, toy, written
from typer.testing import CliRunner
from viewers import (  # noqa: F401 (fixtures)
    LAPTOP,
    PHONE,
    browser,
    card,
    ids,
    outside,
    overlapping,
    press,
    text,
    texts,
    visit,
)

from treeprune.cli import app
from treeprune.tree import file

# ruff: noqa: F811 (tests take the imported fixtures)

# The size on the screen of the smallest text that is shown, in pixels.
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("body *")]
    .filter(own => own.checkVisibility() && [...own.childNodes].some(c => c.data?.trim()))
    .map(own => {
        const tree = own.closest("#tree");
        const scale = tree ? tree.getBoundingClientRect().width / tree.offsetWidth : 1;
        return parseFloat(getComputedStyle(own).fontSize) * (own.getScreenCTM?.().a ?? scale);
    }))"""
# WCAG's luminance and contrast ratio, of each text and the first background behind it.
LEAST_CONTRAST = """() => {
    const pixel = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const luminance = colour => {
        pixel.fillStyle = colour;
        pixel.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map(own => own / 255)
            .map(own => own <= 0.04045 ? own / 12.92 : ((own + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = own => {
        const colour = getComputedStyle(own).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(own.parentElement) : colour;
    };
    const ratios = [...document.querySelectorAll("body *")]
        .filter(own => own.checkVisibility() && [...own.childNodes].some(c => c.data?.trim()))
        .map(own => luminance(getComputedStyle(own).color) / luminance(behind(own)));
    const least = Math.min(...ratios.map(own => Math.max(own, 1 / own)));
    return [least, luminance(behind(document.body))];
}"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A folder of reports that the tests only read."""
    folder = tmp_path_factory.mktemp("pages")
    risky = random_table(0, rows=300, classes=5).rename(columns={"a": "a_long_name_" * 4})
    written(risky.assign(y=risky.y == "k4"), folder / "risky.csv")
    written(toy(), folder / "toy.csv")
    runs = {
        "toy": f"grow {folder / 'toy.csv'} -t y",
        "full": f"grow {TITANIC} -t Survived --test-fraction 0.2 -o {folder / 'full.json'}",
        "pruned": f"grow {TITANIC} -t Survived --test-fraction 0.2 --max-leaves 4",
        "compare": f"compare {folder / 'risky.csv'} -t y --methods pep,mdl --test-fraction 0.3",
    }
    for name, run in runs.items():
        assert CliRunner().invoke(app, f"{run} --report {folder / name}.html").exit_code == 0
    return folder


def width_of(page, selector):
    return page.locator(selector).bounding_box()["width"]


def test_folding_and_zoom(pages, visit):
    page = visit(pages / "toy.html")
    page.click("[data-id='1'] .toggle")
    assert (ids(page), text(page, "[data-id='1'] .toggle")) == ({0, 1, 2}, "+ 3 leaves")
    page.click(card(1))
    assert ids(page) == {0, 1, 2, 3, 4}
    width = width_of(page, card(0))
    page.click("#zoom-in")
    assert width_of(page, card(0)) > 1.15 * width


def test_a_selected_node_shows_its_whole_rule_and_its_path(pages, visit):
    page = visit(pages / "toy.html")
    page.click(card(5))
    assert texts(page, "#rule li") == ["4.5 < x ≤ 5.5"]
    assert text(page, "#why").endswith("its training rows all have the same target.")
    assert ids(page, ".cell.lit") == {0, 1, 4, 5}
    assert page.get_attribute("#wires .lit", "d").count("M") == 3
    page.click("#close")
    assert not page.is_visible("aside")
    assert ids(page, ".cell.lit") == set()


def test_the_rule_in_a_branchs_page_starts_at_the_root(cli, visit):
    cli("grow", written(toy()), "-t y -o tree.json")
    cli("export tree.json --node 4 -o tree.html")
    page = visit("tree.html")
    press(page, card(4))
    assert texts(page, "#rule li") == ["4.5 < x ≤ 7.5"]


@pytest.mark.parametrize("command", ["prune tree.json --alpha 0 --report", "export tree.json -o"])
def test_the_commonest_levels_come_first_and_all_on_request(cli, visit, command):
    towns = [town for size, town in enumerate("abcdefghijkl", 1) for _ in range(size)]
    frame = table(x=towns + ["z"] * 70, y="p" * len(towns) + "q" * 70)
    cli("grow", written(frame), "-t y -o tree.json")
    cli(command, "page.html")
    page = visit("page.html")
    page.click(".card:has-text('x in {l, k, j, i, h, g, f, e and 4 more}')")
    assert text(page, "#branch p") == "x in {a, b, c, d, e, f, g, h, i, j, k, l}"


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_what_opens_comes_into_view(pages, visit, size):
    page, tree = visit(pages / "full.html", size), file.load(pages / "full.json")
    node, steps = max(tree.walk(), key=lambda node: node.depth), []
    while node := node.parent:
        steps.insert(0, node)
    opened = 0
    for node in steps:
        if node.children[0].id not in ids(page):
            press(page, card(node.id))
            opened += 1
            assert (
                outside(page, ", ".join(card(own.id) for own in node.children), "#viewport") == []
            )
    assert opened > 8


def test_open_all_and_fit_keep_the_root_and_one_action_restores_the_overview(pages, visit):
    page = visit(pages / "full.html")
    page.locator("#viewport").scroll_into_view_if_needed()
    first, width = ids(page), width_of(page, card(0))
    press(page, "#open-all")
    assert len(ids(page)) > 200
    assert outside(page, card(0), "#viewport") == []
    assert overlapping(page, ".card") == []
    press(page, "#fit")
    assert outside(page, ".card", "#viewport") == []
    press(page, "#overview")
    assert (ids(page), width_of(page, card(0))) == (first, pytest.approx(width, abs=0.1))
    assert outside(page, card(0), "#viewport") == []


def test_from_afar_a_click_comes_close(pages, visit):
    page = visit(pages / "full.html")
    width = width_of(page, card(0))
    press(page, "#open-all")
    press(page, "#fit")
    assert width_of(page, card(0)) < width / 5
    page.click("#canvas")
    assert width_of(page, card(0)) > 0.85 * width


def test_a_drag_from_a_card_only_moves_the_view(pages, visit):
    page = visit(pages / "full.html")
    press(page, "#open-all")
    page.hover(card(0))
    shown, before = ids(page), page.locator(card(0)).bounding_box()
    page.mouse.down()
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    page.mouse.move(x - 40, y - 60, steps=3)
    page.mouse.up()
    after = page.locator(card(0)).bounding_box()
    assert (before["x"] - after["x"], before["y"] - after["y"]) == pytest.approx((40, 60), abs=2)
    assert (ids(page), ids(page, ".selected")) == (shown, set())


def test_keys_reach_leaves(pages, visit):
    page = visit(pages / "toy.html")
    page.focus(card(0))
    for key in ("ArrowLeft", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowRight", "Tab", "Enter"):
        page.keyboard.press(key)
    assert text(page, "#node-name") == "Leaf #6"
    page.keyboard.press("Escape")
    assert not page.is_visible("#details")


def test_hiding_pruned_branches_closes_nothing(pages, visit):
    page = visit(pages / "pruned.html")
    press(page, "#open-all")
    shown, pruned = ids(page), ids(page, ".cell.pruned")
    page.uncheck("#show-pruned")
    assert ids(page) == shown - pruned != shown
    page.check("#show-pruned")
    assert ids(page) == shown


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("name", ["compare", "full"])
def test_nothing_is_cut_or_too_small_to_read(pages, visit, name, size):
    page = visit(pages / f"{name}.html", size)
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    assert page.evaluate(SMALLEST_TEXT) >= 11
    overflowing = page.eval_on_selector_all(
        ".figures .panel, td",
        "all => all.filter(own => own.scrollWidth > own.clientWidth).map(own => own.textContent)",
    )
    assert overflowing == []
    assert overlapping(page, ".chart text") == []


def test_names_break_between_their_words(pages, visit):
    page = visit(pages / "compare.html", PHONE)
    starts = page.eval_on_selector(
        "dt:has-text('a_long')",
        """name => [...name.childNodes].filter(own => own.data).map(own => {
            const range = new Range();
            range.selectNode(own);
            return [...range.getClientRects()].map(line => line.top);
        })""",
    )
    assert all(len(lines) == 1 for lines in starts)
    assert len({lines[0] for lines in starts}) > 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_in_the_readers_colour_scheme(pages, visit, scheme):
    page = visit(pages / "pruned.html", color_scheme=scheme)
    press(page, ".pruned .card >> nth=0")
    contrast, page_luminance = page.evaluate(LEAST_CONTRAST)
    assert contrast >= 4.5
    assert (page_luminance < 0.2) == (scheme == "dark")


def test_the_whole_tree_fits_the_paper_with_its_key(pages, visit):
    page = visit(pages / "full.html", color_scheme="dark")
    for button in ("#open-all", "#zoom-in", "#zoom-in", card(0)):
        press(page, button)
    # A4 is the narrower sheet, and Letter the shorter. This is what their margins leave.
    page.set_viewport_size({"width": 703, "height": 965})
    page.emulate_media(media="print")
    page.evaluate("document.getElementById('explorer').scrollIntoView()")
    assert outside(page, "#explorer, #key, .card") == []
    assert outside(page, ".card", "#canvas") == []
    assert not re.search("Select|Drag|Copy", page.inner_text("body"))
    for painted in ("#key i", ".bar i"):
        style = "own => getComputedStyle(own).printColorAdjust"
        assert page.eval_on_selector(painted, style) == "exact"
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 2
