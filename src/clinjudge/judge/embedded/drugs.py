"""Finds a drug that was not the one that was named. The inference model often takes one for another."""

import re

from rapidfuzz import fuzz, process

from clinjudge.judge.wording import plain, tokens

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


def drugs_in(text: str) -> list[str]:
    return [word for word in tokens(plain(text)) if _DRUG.fullmatch(word) and word != "april"]


def has_another_drug(premise: str, claim: str) -> bool:
    if not (drugs := drugs_in(claim)):
        return False
    said = tokens(plain(premise))
    return not all(process.extractOne(own, said, scorer=fuzz.ratio, score_cutoff=_MISSPELLING_RATIO) for own in drugs)
