"""Other programs that read what treeprune draws, and tables that are awkward to draw."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from builders import table

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD_COLUMN = 'pipe 3" <R&D>'
AWKWARD_VALUES = ["O'Neil, Jr", "dir\\", "[/red]", "</script>", "=1+1", "東京", "&lt;", "*a* #35;"]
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
    context, faults = browser.new_context(offline=True), []

    def open_file(name):
        page, address = context.new_page(), Path(name).resolve().as_uri()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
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
