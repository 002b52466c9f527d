"""Why a node was cut or kept, in sentences that say what the numbers count."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from treeprune.outcomes.base import Outcome
from treeprune.pruning.verdict import Verdict
from treeprune.render.report.pruned_branches import replacing_ids
from treeprune.settings.methods import METHODS
from treeprune.support.arrays import Ints, Mask
from treeprune.support.figures import significant, texts_of
from treeprune.workflows.runs import Run

# By method. Braces hold a figure of its verdict, one of its settings, or a name of its loss.
# A sentence is left out if one of those is lacking.
WORDINGS = {
    "pre": (
        "On the {validation rows} validation rows that reach it, the {held-out loss} is {as leaf} "
        "as a leaf, and {as split} with this one split.",
        "A split stays only if it does better.",
    ),
    "rep": (
        "On the {validation rows} validation rows that reach it, the {held-out loss} is {as leaf} "
        "as a leaf, and {as subtree} with its branches.",
        "The lower wins, and in a tie the rule is to {ties}.",
    ),
    "pep": (
        "Of its {rows} training rows, it gets {as leaf} wrong as a leaf and {as subtree} with its "
        "branches, counting half an error more for each leaf.",
        "Branches stay only if the leaf’s errors are above {subtree + SE}, which is theirs plus "
        "one standard error.",
    ),
    "ebp": (
        "A cautious estimate of its errors, from its training rows, is {as leaf} as a leaf and "
        "{as subtree} with its branches.",
        "With its heaviest branch in its place, it is {as branch}.",
        "The simplest that comes within 0.1 of the others is taken.",
    ),
    "ccp": (
        "On its training rows, the {training loss} is {as leaf} as a leaf, and {as subtree} with "
        "its best {leaves} leaves.",
        "That saves {saved per leaf} per added leaf and per row of the whole tree.",
        "Its branches take {strength} off the {training loss}, per added leaf and per training "
        "row of the whole tree, or as much as its parent’s do if that is less.",
        "Branches stay only if they save more than alpha, {alpha}.",
    ),
    "mep": (
        "Its expected error rate, from {rows} training rows, is {static} as a leaf and "
        "{backed up} with its branches.",
        "They stay only if they do better.",
    ),
    "cvp": (
        "On the training rows, its split has a {split_score} score of {score}, and the best split "
        "from here down has {best in subtree}.",
        "Branches stay only if that is above the critical value, {critical_value}.",
    ),
    "mdl": (
        "Describing the classes of its {rows} training rows takes {as leaf} bits as a leaf, and "
        "{as split} bits with its branches.",
        "They stay only if they take fewer.",
    ),
    "chi2": (
        "The probability that chance alone would divide its training rows this unevenly is {p} "
        "(χ² {χ²}, degrees of freedom {degrees of freedom}).",
        "A split stays only if that is below {significance}.",
    ),
    "budget": (
        "The best tree of at most {max_leaves} leaves spends {leaves given} of them here.",
        "On its training rows, the {training loss} is {as leaf} as a leaf, and {as pruned} with "
        "that many.",
    ),
    "small": ("It has {rows} training rows, and needs {min_rows} to keep its branches.",),
    "merge": (
        "The predicted class changes at {changes of class} of the branches below it.",
        "They stay only if it changes somewhere.",
    ),
    "manual": ("It has {leaves} leaves below it, and only the nodes that were named are cut.",),
    "shrink": (
        "Its prediction, which rests on {rows} training rows, was moved towards its parent’s: "
        "from {before} to {after}.",
    ),
}
_FIELD = re.compile(r"\{(.+?)\}")


def step(
    method: str, figures: Collection[str], settings: Mapping[str, Any], outcome: Outcome
) -> dict[str, str]:
    """Name a method and word its test, with {0}, {1} and so on for a node's figures."""
    loss = settings.get("loss", "errors")
    total = outcome.measure(loss).total
    fields = {
        name: figure(value) if isinstance(value, float) else str(value)
        for name, value in settings.items()
    }
    fields |= {"held-out loss": total, "training loss": "impurity" if loss == "impurity" else total}
    fields |= {name: f"{{{at}}}" for at, name in enumerate(figures)}
    wording = " ".join(
        _FIELD.sub(lambda field: fields[field[1]], sentence)
        for sentence in WORDINGS[method]
        if set(_FIELD.findall(sentence)) <= set(fields)
    )
    return {"method": method, "title": str(METHODS[method]), "wording": wording}


def steps(run: Run) -> list[dict[str, str]]:
    """Describe each method that the run applied."""
    return [
        step(own.method, verdict.figures, own.settings, verdict.judged.outcome)
        for own, verdict in run.steps
    ]


def decisions(run: Run, shown: Ints) -> dict[int, list[tuple[int, str, list[str]]]]:
    """List what each step did to the nodes with these ids: its number, action and figures."""
    found = defaultdict(list)
    for number, verdict in enumerate(run.verdicts):
        for action, marked, ids in _actions(verdict):
            at = np.flatnonzero(marked & np.isin(ids, shown))
            figures = [texts_of(figure, values[at]) for values in verdict.figures.values()]
            judged = verdict.judged.nodes.ids[at].tolist()
            for node, place, *own in zip(ids[at].tolist(), judged, *figures, strict=True):
                found[node].append((number, action.format(place), own))
    return dict(found)


def figure(value: float) -> str:
    """Write figures and their limits to the same digits, so that rounding keeps their order."""
    return significant(float(value), 4)


def _actions(verdict: Verdict) -> Iterator[tuple[str, Mask, Ints]]:
    """Yield each action, the judged nodes that it befell, and the ids under which it is told."""
    ids, looked_at = verdict.judged.nodes.ids, verdict.considered
    if (shrunk := verdict.actions.get("shrink")) is not None:
        yield "Shrunk", shrunk, ids
        return
    if (raised := verdict.actions.get("raise")) is not None and verdict.result is not None:
        yield "Raised in place of #{}", raised, replacing_ids(verdict.judged, verdict.result)
        looked_at = looked_at & ~raised
    yield "Cut", looked_at & verdict.cut, ids
    yield "Kept", looked_at & ~verdict.cut, ids
