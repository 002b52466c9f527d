"""The templates of pictures and pages. Whatever they are given is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from treeprune.support.text import visible


def _shown(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")  # a coordinate
    return visible(value) if type(value) is str else value  # not markup, which is a subclass


_TEMPLATES = Environment(
    loader=PackageLoader("treeprune.render"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def fill(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
