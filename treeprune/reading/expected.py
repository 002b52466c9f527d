"""What is known of a table before it is read."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from msgspec import Struct


class Form(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a training file did not say about itself, and a later file will not say either."""

    # All its columns in order, if no header gave their names.
    names: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None


class Expected(NamedTuple):
    # The columns whose text matters, even if it looks like plain numbers.
    text: Sequence[str] = ()
    decimal_commas: Sequence[str] = ()
    target: str | None = None
    # The categories that training saw, for each of its columns. Empty for a training file.
    levels: Mapping[str, Sequence[str]] = MappingProxyType({})
    form: Form = Form()

    def joined(self, other: "Expected") -> "Expected":
        return self._replace(
            text=[*self.text, *other.text],
            decimal_commas=[*self.decimal_commas, *other.decimal_commas],
            levels={**other.levels, **self.levels},
        )
