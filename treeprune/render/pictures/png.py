"""The SVG picture as a PNG file, drawn by resvg with this machine's fonts."""

from collections.abc import Callable
from math import sqrt

from treeprune.errors import InputError, notices
from treeprune.render.pictures.fonts import fonts_for
from treeprune.render.pictures.svg import Picture, picture
from treeprune.render.templating import fill
from treeprune.support.advice import option
from treeprune.support.text import listing
from treeprune.tree.model import Model

# Viewers refuse larger images. Below the least zoom, text cannot be read.
MAX_SIDE, MAX_PIXELS = 32_000, 60_000_000
_LEAST_ZOOM = 0.75
# Pictures are drawn at up to twice their size, while that stays quick.
_SHARP_ZOOM, _QUICK_PIXELS = 2.0, 6_000_000
_PROBES = 12


def to_png(tree: Model, node: int | None = None, depth: int | None = None) -> bytes:
    try:
        from resvg_py import svg_to_bytes
    except ImportError:
        raise InputError(
            "PNG export needs resvg-py: pip install 'treeprune[png]'. Or use "
            f"{option('to', 'svg')}."
        ) from None
    drawn = picture(tree, node, depth)
    zoom = _zoom(drawn)
    if lacking := _lacking_letters(drawn.svg, svg_to_bytes):
        notices.warning(
            f"No installed font has {listing(lacking, 4)}, so the picture lacks some text. "
            "Install one that does, such as Noto Sans CJK for Chinese, or use "
            f"{option('to', 'svg')}."
        )
    return bytes(svg_to_bytes(drawn.svg, zoom=zoom))


def _zoom(drawn: Picture) -> float:
    area = drawn.width * drawn.height
    wanted = min(_SHARP_ZOOM, max(sqrt(_QUICK_PIXELS / area), 1))
    zoom = min(wanted, MAX_SIDE / max(drawn.width, drawn.height), sqrt(MAX_PIXELS / area))
    if zoom < _LEAST_ZOOM:
        raise InputError(
            f"The picture is {drawn.width:,} by {drawn.height:,} pixels, too large for a PNG file. "
            f"Use a smaller {option('depth')}, choose a branch with {option('node')}, or use "
            f"{option('to', 'svg')}."
        )
    return zoom


def _lacking_letters(svg: str, render: Callable[[str], bytes]) -> list[str]:
    """Find scripts that no font has, by a letter that looks like a non-character."""
    fonts = fonts_for(svg)

    def look(letter: str) -> bytes:
        return render(fill("letter.svg", letter=letter, fonts=fonts))

    scripts = {ord(letter) >> 11: letter for letter in sorted(set(svg)) if letter.isalpha()}
    absent = look("\U0010fffd")
    return [letter for letter in list(scripts.values())[:_PROBES] if look(letter) == absent]
