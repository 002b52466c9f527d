"""Edits and refits, as the objects that --json prints."""

from msgspec import structs

from treeprune.render.json import Json
from treeprune.render.json.changes import differences_object
from treeprune.render.json.results import pruned_object
from treeprune.tree.differences import differences
from treeprune.workflows.edit import Edited
from treeprune.workflows.refit import Refitted


def edited_object(result: Edited) -> Json:
    run = pruned_object(result, explain=False)
    return {
        **{name: run[name] for name in ("task", "before", "after")},
        "edits": list(map(structs.asdict, result.edits)),
        "moved_rows": result.moved_rows,
        **differences_object(differences(result.original, result.tree)),
    }


def refitted_object(result: Refitted) -> Json:
    scores = {"before": result.before, "after": result.after}
    return {"task": result.tree.task, **scores, **differences_object(result.changes)}
