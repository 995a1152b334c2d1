"""Find a quantity or a drug that differs from the one that was said, which the inference model often reads past."""

import re
from typing import NamedTuple, Self

from rapidfuzz import fuzz, process

from clinjudge.judge.wording import plain, tokens

_QUANTITY = re.compile(
    r"(?<![\w./])(\d++(?:[./]\d++)?)(?:[ -]?(mg|mcg|g|ml|%|unit|hour|day|week|month|year|time)s?(?!\w))?", re.I
)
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
_MISSPELLING_RATIO = 75


class Quantity(NamedTuple):
    number: str
    unit: str
    text: str

    def matches(self, other: Self) -> bool:
        return self.number == other.number and (self.unit == other.unit or not (self.unit and other.unit))

    def stands_for(self, other: Self) -> bool:
        """Tell whether one may be a slip for the other. Bare numbers must be of one shape, as 150/90 and 120/80 are."""
        if self.unit or other.unit:
            return self.unit == other.unit or self.number == other.number
        return len(self.number) > 1 and re.sub(r"\d", "0", self.number) == re.sub(r"\d", "0", other.number)


def quantities_in(text: str) -> list[Quantity]:
    found = _QUANTITY.finditer(plain(text))
    return list(dict.fromkeys(Quantity(own[1].removesuffix(".0"), (own[2] or "").lower(), own[0]) for own in found))


def other_quantities(premise: str, claim: str) -> dict[Quantity, list[Quantity]]:
    """Return the claim's quantities that the premise lacks, each with those that it has in their place."""
    if not (claimed := quantities_in(claim)):
        return {}
    read = quantities_in(premise)
    spare = [said for said in read if not any(map(said.matches, claimed))]
    missing = (own for own in claimed if not any(map(own.matches, read)))
    return {own: others for own in missing if (others := list(filter(own.stands_for, spare)))}


def drugs_in(text: str) -> list[str]:
    return [word for word in tokens(plain(text)) if _DRUG.fullmatch(word) and word != "april"]


def has_another_drug(premise: str, claim: str) -> bool:
    if not (drugs := drugs_in(claim)):
        return False
    said = tokens(plain(premise))
    return not all(process.extractOne(own, said, scorer=fuzz.ratio, score_cutoff=_MISSPELLING_RATIO) for own in drugs)
