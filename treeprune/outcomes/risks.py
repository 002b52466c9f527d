"""Classes of which one is an event to watch for. Nodes are described by its rate."""

from treeprune.outcomes.classes import Classes
from treeprune.outcomes.measures import MEASURES, Measure
from treeprune.settings.fields import Loss
from treeprune.support.arrays import Floats, Ints
from treeprune.support.figures import rate_text, texts_of, weight_text
from treeprune.support.text import clipped, visible


class Risks(Classes):
    """A risk tree, all of whose leaves may well predict the same class."""

    @property
    def colour_scale(self) -> Floats | None:
        return self.risks

    def certainties(self, at: Ints) -> list[str]:
        assert self.risks is not None
        return texts_of(lambda risk: f"risk {rate_text(risk)}", self.risks[at])

    def supports(self, at: Ints) -> list[str]:
        pairs = zip(*self._events_and_rates(at), strict=True)
        return [f"{events} {self.event_name}, {rate}" for events, rate in pairs]

    def rule_figures(self, at: Ints) -> list[str]:
        pairs = zip(*self._events_and_rates(at), strict=True)
        return [f"{self.event_name} in {events}, rate {rate}" for events, rate in pairs]

    def outline_columns(self, at: Ints) -> list[list[str]]:
        assert self.risks is not None
        events, rates = self._events_and_rates(at)
        columns = [[f"{self.event_name} of rows", *events], ["rate", *rates]]
        if self.estimates is not None:
            columns.append(["risk", *texts_of(rate_text, self.risks[at])])
        return [*columns, self.class_column(at)]

    def note(self) -> str:
        name, cutoff = self.event_name, self.target.cutoff
        notes = [f"The risk is the tree's probability of {name}."]
        if self.estimates is not None:
            notes = [
                f"The risk is the tree's estimate for {name}, steadier than a node's own rate."
            ]
        if cutoff is not None:
            notes.append(f"A risk of {cutoff:g} or more is called {name}.")
        return " ".join(notes)

    def measures(self, loss: Loss) -> list[Measure]:
        if self.target.cutoff is None:
            return [MEASURES["auc"], *super().measures(loss)]
        names = "auc", "recall", "accuracy"
        return [*(MEASURES[name] for name in names), self.measure(loss)]

    def scale_texts(self, values: Floats) -> list[str]:
        return texts_of(rate_text, values)

    @property
    def event_name(self) -> str:
        assert self.event is not None
        name = self.target.classes[self.event]
        return clipped(visible(f"{self.target.name} = {name}" if name.isdigit() else name), 24)

    def _events_and_rates(self, at: Ints) -> tuple[list[str], list[str]]:
        figures = self.node_figures()
        events, rows = (texts_of(weight_text, figures[name][at]) for name in ("events", "weight"))
        return list(map("{} of {}".format, events, rows)), texts_of(rate_text, figures["rate"][at])
