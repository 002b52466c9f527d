"""One change to a tree, as flags, a config and the tree file all give it."""

from msgspec import Struct

from treeprune.settings.fields import Whole


class Edit(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What to do at a node, in this order. Without a node, it is done at the root."""

    node: Whole | None = None
    split: str | None = None
    regrow: bool = False
    round: bool = False

    @property
    def does_nothing(self) -> bool:
        return self.split is None and not self.regrow and not self.round
