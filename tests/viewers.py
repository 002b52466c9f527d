"""Other programs that read what treeprune draws, and tables that are awkward to draw."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from builders import table

from treeprune.tree import file

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD_COLUMN = 'pipe 3" <R&D>'
AWKWARD_VALUES = ["O'Neil, Jr", "dir\\", "[/red]", "</script>", "=1+1", "東京", "&lt;", "*a* #35;"]
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def awkward_table():
    """Each value is a branch of an id3 tree, and the class of its leaf."""
    return table(**{AWKWARD_COLUMN: AWKWARD_VALUES * 2}, y=AWKWARD_VALUES * 2)


def staircase(rows=1500):
    """Its full tree has a level for every row but one."""
    return table(x=range(rows), y="ab" * (rows // 2))


def program(name):
    """Its path. Without it a test is skipped, except in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
    return path


def svg_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def graphviz(dot, to="svg"):
    done = subprocess.run(
        [program("dot"), f"-T{to}"], input=dot.encode(), capture_output=True, check=True
    )
    assert done.stderr == b""
    return done.stdout


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a file. It must raise no error, open no dialog, and ask for nothing but itself."""
    context, faults = browser.new_context(offline=True, viewport=LAPTOP), []

    def open_file(name, size=None, **media):
        page, address = context.new_page(), Path(name).resolve().as_uri()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        if size:
            page.set_viewport_size(size)
        page.emulate_media(**media)
        page.goto(address)
        return page

    yield open_file
    context.close()
    assert faults == []


def overlapping(page, selector):
    """Pairs of elements whose boxes overlap, as the browser measures them."""
    return page.eval_on_selector_all(
        selector,
        """elements => {
            const boxes = elements.map(element => element.getBoundingClientRect());
            const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5
                && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
            return boxes.flatMap((one, i) => boxes.slice(0, i).flatMap((other, j) =>
                meet(one, other) ? [[elements[i].outerHTML, elements[j].outerHTML]] : []));
        }""",
    )


def ids(page, selector=".cell"):
    found = page.eval_on_selector_all(selector, "cells => cells.map(cell => cell.dataset.id)")
    return {int(node) for node in found if node is not None}


def kept(page):
    """The ids of the whole tree that a page shows, without its pruned branches."""
    press(page, "#open-all")
    return ids(page, ".cell:not(.pruned)")


def ids_in(path):
    return {node.id for node in file.load(Path(path)).walk()}


def card(node):
    return f"[data-id='{node}'] .card"


def text(page, selector):
    return " ".join(page.inner_text(selector).split())


def texts(page, selector):
    return [" ".join(own.split()) for own in page.locator(selector).all_inner_texts()]


def press(page, selector):
    """Clicks without a pointer, which neither scrolls nor waits for a frame."""
    page.dispatch_event(selector, "click")


def slide(page, step):
    """Moves the slider to a step, which may count from the end."""
    page.fill("#size", str(step % (int(page.get_attribute("#size", "max")) + 1)))


def outside(page, selector, frame=None):
    """The texts of the elements that are not wholly within a frame and the window."""
    return page.eval_on_selector_all(
        selector,
        """(elements, frame) => {
            const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
            if (frame) frames.push(document.querySelector(frame).getBoundingClientRect());
            const spills = (box, room) => Math.max(room.left - box.left, box.right - room.right,
                room.top - box.top, box.bottom - room.bottom) > 1;
            return elements
                .filter(own => frames.some(room => spills(own.getBoundingClientRect(), room)))
                .map(own => own.textContent);
        }""",
        frame,
    )
