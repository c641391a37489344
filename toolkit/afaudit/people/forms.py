"""What a person and a text are reduced to."""

from dataclasses import dataclass, field

# A form, and the words that it was read from.
type Mention = tuple[str, str]


def doubted(form: str, is_sure: bool = False) -> str:
    """The form of words that may be only part of something else."""
    return form if is_sure else f"?{form}"


@dataclass(frozen=True)
class Person:
    # Lower-case letters and digits that every mention has, unless it is escaped or not ASCII.
    clue: str
    sure: set[str]
    # Forms that may as well be someone else's.
    similar: set[str] = field(default_factory=set)
    # For a phone number that several countries have: its forms in each of them.
    abroad: list[set[str]] = field(default_factory=list)

    @property
    def forms(self) -> set[str]:
        own = self.sure.union(*self.abroad)
        return {*own, *map(doubted, own), *self.similar}

    def certain(self, found: set[str]) -> set[str]:
        """The forms to erase unasked. Where two countries' numbers were found, either is unsure."""
        seen = [forms for forms in self.abroad if forms & found]
        return self.sure.union(*(() if len(seen) > 1 else seen or self.abroad))
