"""A tree file matches its published schema, and a damaged one is refused before any kernel runs."""

import contextlib
import json
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import jsonschema
import numpy as np
import pytest
from builders import ROOT, grown, outline, pruned, random_table, seeds, written
from hypothesis import given
from hypothesis import strategies as st

from treeprune.errors import InputError
from treeprune.settings.config import make_settings
from treeprune.settings.methods import methods_for
from treeprune.tree import file
from treeprune.workflows.evaluate import evaluate
from treeprune.workflows.splits import splits

SCHEMA = ROOT / "docs" / "tree.schema.json"
KINDS = {
    "cart": (2, {"test_fraction": 0.2, "costs": "k0:k1=2", "prune": "small"}),
    "c45": (3, {"algorithm": "c45", "prune": "ebp", "class_weight": "balanced"}),
    "id3": (2, {"algorithm": "id3", "missing": "impute", "two_valued": "a=best", "max_depth": 2}),
    "regression": (0, {"max_leaves": 5, "prune": "shrink", "shrinkage": 3}),
    "many classes": (15, {"max_depth": 2}),
}
ODD_VALUES = [
    None, True, -1, 0, 1, 2, 3, 7, 2**31 - 1, 2**31, 10**30, 0.5, -0.5, 1e-320, 1e300, 1.7e308,
    "", "shared", "a", "c", "pure", "category", "\0", [], [0], [1, 2], [[0], [0]], [[], []], {},
]  # fmt: skip


def rows(kind):
    return random_table(11, 50, KINDS[kind][0], gaps=0.1, weights=True)


@cache
def tree_of(kind):
    return grown(rows(kind), **KINDS[kind][1])


@cache
def text_of(kind):
    with TemporaryDirectory() as folder:
        file.save(tree_of(kind), path := Path(folder) / "tree.json")
        return path.read_text(encoding="utf-8")


def loaded(content):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "tree.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file.load(path)


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_text()) == json.loads(json.dumps(file.json_schema())), (
        "Run `make schema`."
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_tree_is_valid_and_has_a_line_for_each_node(kind):
    document = json.loads(text_of(kind))
    jsonschema.validate(document, json.loads(SCHEMA.read_text()))
    lines = [line for line in text_of(kind).splitlines() if line.startswith('{"id"')]
    assert len(lines) == len(document["nodes"]) == tree_of(kind).n_nodes


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_tree_survives_another_program_saving_it_again(kind, encoding):
    text = json.dumps(json.loads(text_of(kind)), indent=2, sort_keys=True).replace("\n", "\r\n")
    tree, again = tree_of(kind), loaded(text.encode(encoding))
    assert outline(again) == outline(tree)
    assert (again.schema, again.recipe, again.steps) == (tree.schema, tree.recipe, tree.steps)


@pytest.mark.parametrize(
    ("place", "value", "fault"),
    [
        (("version",), 3, "Upgrade"),
        (("format",), "other", "not a tree file"),
        (("nodes",), [], "from 1 to"),
        (("nodes", 0, "children"), [0, 1], "do not form a tree"),
        (("nodes", 0, "children"), [1, 10**6], "do not form a tree"),
        (("nodes", 1, "id"), 2, "id is repeated"),
        (("nodes", 0, "column"), "absent", "unknown column"),
        (("nodes", 0, "gaps"), 2, "no such branch"),
        (("nodes", 0, "counts"), [1, 1], "as much as its children"),
        (("nodes", 0, "counts"), [1], "a count for each class"),
        (("nodes", 0, "threshold"), "1", r"nodes\[0\].threshold"),
        (("nodes", 0, "extra"), 1, "unknown field"),
        (("recipe", "criterion"), "sse", "criterion"),
        (("training", "holdout", "test"), 50, "held out"),
    ],
)
def test_damage_is_named(place, value, fault):
    document = json.loads(text_of("cart"))
    container_of(document, place)[place[-1]] = value
    with pytest.raises(InputError, match=fault):
        loaded(json.dumps(document))


@pytest.mark.parametrize("content", [b"", b"[]", b"\x80\x04pickle", b'{"a":' * 100_000, b"{\xff}"])
def test_other_files_are_turned_away(content):
    with pytest.raises(InputError, match=r"not a tree file|is damaged"):
        loaded(content)


def test_a_damaged_tree_gets_one_message(cli):
    Path("tree.json").write_text(text_of("cart")[:-20], encoding="utf-8")
    written(rows("cart"))
    for command in ("prune tree.json", "evaluate tree.json --data data.csv", "splits tree.json"):
        assert "tree.json is damaged" in cli.refusal(command)


@given(st.sampled_from(list(KINDS)), st.floats(0, 0.995))
def test_a_truncated_file_is_refused(kind, share):
    content = text_of(kind).encode()
    with pytest.raises(InputError):
        loaded(content[: int(share * len(content))])


def places(value, place=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*place, key)
            yield from places(value[key], (*place, key))


def container_of(document, place):
    for key in place[:-1]:
        document = document[key]
    return document


def mutate(document, random):
    """Delete a value, replace it, or give a node a field that another kind of node has."""
    place, other = random.choices(list(places(document)), k=2)
    container = container_of(document, place)
    copied = container_of(document, other)[other[-1]]
    value = json.loads(json.dumps(random.choice([copied, random.choice(ODD_VALUES)])))
    match random.randrange(4):
        case 0:
            del container[place[-1]]
        case 1 if isinstance(container, dict):
            container[random.choice([*file.NodeRecord.__struct_fields__, "fill", "cut"])] = value
        case _:
            container[place[-1]] = value


def use(tree, frame):
    """Everything that trusts a loaded tree. Each may refuse, but none may crash."""
    options = {"validation": frame[::2], "train": frame, "max_leaves": 3, "nodes": [0], "folds": 2}
    uses = [
        lambda: splits(tree, make_settings(train=frame), {}),
        lambda: evaluate([("tree", tree)], make_settings(data=frame)),
        *(lambda m=method: pruned(tree, m, **options) for method in methods_for(tree.task)),
    ]
    for attempt in uses:
        with contextlib.suppress(InputError):
            attempt()


@pytest.mark.parametrize("kind", KINDS)
@given(seeds)
def test_a_mutated_file_is_refused_or_safe_to_use(kind, seed):
    document, random = json.loads(text_of(kind)), Random(seed)
    for _ in range(random.choice([1, 1, 2])):
        mutate(document, random)
    try:
        tree = loaded(json.dumps(document))
    except InputError as error:
        assert "tree.json" in str(error)
    else:
        assert len(outline(tree)) == len(document["nodes"])
        with np.errstate(all="ignore"):
            use(tree, rows(kind))
