"""Numbers with their units, and the drugs that they belong to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from clinjudge.judge.embedded.wording import term

# Each unit's kind, and its size in that kind's base unit.
_UNITS = {
    "mg": ("dose", 1.0), "mcg": ("dose", 0.001), "g": ("dose", 1000.0), "gram": ("dose", 1000.0),
    "unit": ("units", 1.0), "ml": ("volume", 1.0), "liter": ("volume", 1000.0), "litre": ("volume", 1000.0),
    "day": ("span", 1.0), "week": ("span", 7.0), "month": ("span", 30.0), "year": ("span", 360.0),
    "hour": ("span", 1 / 24), "minute": ("span", 1 / 1440), "cm": ("length", 10.0), "mm": ("length", 1.0),
    "kg": ("kg", 1.0), "pound": ("pounds", 1.0), "%": ("share", 1.0), "puff": ("count", 1.0),
    "tablet": ("count", 1.0), "pill": ("count", 1.0), "pack": ("packs", 1.0), "time": ("times", 1.0),
}  # fmt: skip
_WORDED = {"a": 1.0, "an": 1.0, "last": 1.0, "next": 1.0, "past": 1.0, "couple": 2.0}
_FREQUENCIES = {"once": 1.0, "twice": 2.0}
_DRUG = re.compile(
    r"\w{2,}(?:pril|sartan|olol|dipine|statin|prazole|cillin|mycin|floxacin|cycline|conazole|idazole|thiazide|semide|"
    r"formin|gliptin|gliflozin|glutide|oxetine|triptan|azepam|zolam|codone|profen|oxicam|coxib|xaban|parin|terol|"
    r"isone|solone|asone|tidine|tirizine|tadine|lopram|triptyline|lukast|tinib|mab|clovir|setron|thyroxine|"
    r"apine|peridone|peridol|toin|faxine|azodone|barbital|dronate|fibrate|zosin|afil|etanide|trigine|"
    r"racetam|gabalin|morphone|caine|quine|salazine|amivir|glitazone|zolamide|sonide|tropium|fenadine)|cef\w{4,}|"
    r"acetaminophen|aspirin|naproxen|insulin|lantus|warfarin|sertraline|gabapentin|tramadol|morphine|codeine|digoxin|"
    r"methotrexate|lithium|cephalexin|nitrofurantoin|trimethoprim|allopurinol|spironolactone|clopidogrel|glipizide|"
    r"gliclazide|carvedilol|diltiazem|amiodarone|colchicine|diclofenac|bupropion|tamsulosin|sulfa|latex|"
    r"verapamil|hydralazine|clonidine|nitroglycerin|isosorbide|ezetimibe|dabigatran|ticagrelor|glimepiride|fentanyl|"
    r"methadone|buprenorphine|naltrexone|baclofen|cyclobenzaprine|valproate|carbamazepine|topiramate|aripiprazole|"
    r"buspirone|zolpidem|donepezil|levodopa|finasteride|loperamide|metoclopramide|promethazine|diphenhydramine|"
    r"augmentin|bactrim|keflex|fosamax|percocet|vicodin|norco|xanax|ambien|plavix|xarelto|humira|ozempic|jardiance"
)


@dataclass(frozen=True, slots=True)
class Quantity:
    at: int
    """Its token's position."""
    shown: str
    numbers: tuple[float, ...]
    """Two for a ratio such as 140/90."""
    kind: str
    """Empty without a unit."""
    size: float = 1.0
    spelled: bool = True
    """False for "a week" or "last month", which are too loose to hold against anything."""

    def equals(self, other: "Quantity") -> bool:
        if self.kind and self.kind == other.kind and self.size != other.size:
            mine, theirs = self.numbers[0] * self.size, other.numbers[0] * other.size
            return abs(mine - theirs) <= (0.08 * mine if self.kind == "span" else 1e-9)
        if len(self.numbers) != len(other.numbers):
            # "Pain is 7/10" against "about a seven".
            ratio, single = (self, other) if len(self.numbers) > 1 else (other, self)
            return ratio.numbers[0] == single.numbers[0] and ratio.numbers[1] <= 10 and not single.kind
        return self.numbers == other.numbers and (self.kind == other.kind or not self.kind or not other.kind)

    def rivals(self, other: "Quantity") -> bool:
        """It measures the same kind of thing, with another value."""
        if len(self.numbers) > 1 and len(other.numbers) > 1 and (self.numbers[1] > 20) != (other.numbers[1] > 20):
            return False
        alike = self.kind == other.kind and len(self.numbers) == len(other.numbers)
        return alike and other.spelled and not self.equals(other)


def is_drug(word: str) -> bool:
    return _DRUG.fullmatch(word) is not None and word != "april"


def quantities(words: Sequence[str]) -> list[Quantity]:
    found = []
    for at, word in enumerate(words):
        after = [*words[at + 1 : at + 5], "", "", "", ""]
        if word in _FREQUENCIES and after[0] == "a":
            found.append(Quantity(at, f"{word} a {after[1]}", (_FREQUENCIES[word],), "frequency", _period(after[1])))
        elif re.fullmatch(r"\d{1,9}(?:\.\d+)?(?:/\d{1,9}(?:\.\d+)?)?", word):
            found.append(_numbered(at, word, after))
        elif word in _WORDED and words[max(0, at - 1)] not in (*_FREQUENCIES, "times"):
            unit = after[1] if after[0] == "of" else after[0]
            kind, size = _UNITS.get(unit.removesuffix("s"), ("", 1.0))
            if kind:
                found.append(Quantity(at, f"{word} {unit}", (_WORDED[word],), kind, size, spelled=False))
    return found


def is_measure(stem: str) -> bool:
    return stem[0].isdigit() or stem in {term(word) for word in (*_UNITS, *_FREQUENCIES, "old", "ago", "dose")}


def _numbered(at: int, word: str, after: list[str]) -> Quantity:
    numbers = tuple(map(float, word.split("/")))
    if after[:2] == ["times", "a"]:
        return Quantity(at, f"{word} times a {after[2]}", numbers, "frequency", _period(after[2]))
    if after[:2] == ["year", "old"]:
        return Quantity(at, f"{word} years old", numbers, "age")
    # The first of "2 to 3 weeks" has the unit of the second.
    ranged = after[2] if after[0] in ("to", "or") and after[1][:1].isdigit() else after[1] if after[0].isdigit() else ""
    unit = after[0] if after[0].removesuffix("s") in _UNITS else ranged
    kind, size = _UNITS.get(unit.removesuffix("s"), ("", 1.0)) if len(numbers) == 1 else ("", 1.0)
    return Quantity(at, f"{word} {unit}".replace(" %", "%") if kind else word, numbers, kind, size)


def _period(unit: str) -> float:
    return 1 / _UNITS.get(unit, ("", 1.0))[1]
