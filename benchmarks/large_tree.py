"""The time of each thing that can be done to a tree of about 200,000 nodes, as JSON."""

import json
import sys
from pathlib import Path

import treeprune
from benchmarks.learners import best_time
from benchmarks.shapes import table

FORMATS = ("svg", "png", "html", "dot", "mermaid", "rules", "sql", "python")
METHODS = {
    "pre": {}, "rep": {}, "pep": {}, "ebp": {}, "ccp": {"alpha": 1e-5}, "mep": {}, "cvp": {},
    "mdl": {}, "chi2": {}, "budget": {"max_leaves": 100}, "small": {}, "merge": {},
    "manual": {"nodes": [5]}, "shrink": {"shrinkage": 10},
}  # fmt: skip


def timings(rows, path):
    train, held_out = table("binary", rows), table("binary", rows // 4, seed=1)
    seconds, tree = best_time(lambda: treeprune.grow(train, "y"), most=2)
    yield f"grow ({tree.n_nodes:,} nodes)", seconds
    tree.save(path)
    work = {
        name: lambda name=name, settings=settings: treeprune.prune(
            tree, name, validation=held_out, **settings
        )
        for name, settings in METHODS.items()
    }
    work["load, pep, save"] = lambda: treeprune.prune(treeprune.load(path), "pep").save(
        path.with_name("pruned.json")
    )
    work["evaluate"] = lambda: treeprune.evaluate(tree, held_out)
    work |= {f"export {name}": lambda name=name: tree.export(name) for name in FORMATS}
    for name, action in work.items():
        yield name, best_time(action, budget=1.5, most=2)[0]


if __name__ == "__main__":
    print(json.dumps(dict(timings(int(sys.argv[1]), Path(sys.argv[2])))))
