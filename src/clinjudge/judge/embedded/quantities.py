"""Finds a quantity that differs from the one that was said, which the inference model often reads past."""

import re
from typing import NamedTuple, Self

from clinjudge.judge.wording import plain

_QUANTITY = re.compile(
    r"(?<![\w./])(\d++(?:[./]\d++)?)(?:[ -]?(mg|mcg|g|ml|%|unit|hour|day|week|month|year|time)s?(?!\w))?", re.I
)


class Quantity(NamedTuple):
    number: str
    unit: str
    text: str

    def matches(self, other: Self) -> bool:
        return self.number == other.number and (self.unit == other.unit or not (self.unit and other.unit))

    def stands_for(self, other: Self) -> bool:
        """Whether one may be a slip for the other. Bare numbers must be of one shape, as 150/90 and 120/80 are."""
        if self.unit or other.unit:
            return self.unit == other.unit or self.number == other.number
        return len(self.number) > 1 and re.sub(r"\d", "0", self.number) == re.sub(r"\d", "0", other.number)


def quantities_in(text: str) -> list[Quantity]:
    found = _QUANTITY.finditer(plain(text))
    return list(dict.fromkeys(Quantity(own[1].removesuffix(".0"), (own[2] or "").lower(), own[0]) for own in found))


def other_quantities(premise: str, claim: str) -> dict[Quantity, list[Quantity]]:
    """The claim's quantities that the premise lacks, each with those that it has in their place."""
    if not (claimed := quantities_in(claim)):
        return {}
    read = quantities_in(premise)
    spare = [said for said in read if not any(map(said.matches, claimed))]
    missing = (own for own in claimed if not any(map(own.matches, read)))
    return {own: others for own in missing if (others := list(filter(own.stands_for, spare)))}
