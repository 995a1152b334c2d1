"""Finds a chat model's remarks to its user, and a letter's courtesies and disclaimers.

A sentence is one of those only if it has their cue and all its words are theirs. One other word makes it a claim, so
"Here is the note for Mr Lee, who takes insulin" loses only its opening.
"""

import re

from clinjudge.text.note.structure import Kind
from clinjudge.text.titles import title_words
from clinjudge.text.vocabulary import vocabulary

_OPENS_A_REMARK = re.compile(
    r"[\W_]{0,8}(?:assistant: )?(?:sure|certainly|of course|absolutely|okay|ok|got it|happy to|below (?:is|are)|"
    r"here(?:['’]s| is| are| you)|the following is|based on the|(?:an? )?(?:possible|sample|draft|suggested) |"
    r"(?:would|do) you (?:like|want)|want me|shall i|should i|(?:please |just )?let me know|just say|feel free|"
    r"(?:i )?hope th|i(?:['’]ve| have)? (?:\w+ )?(?:draft|format|generat|organi|prepar|structur|summari|kept)|"
    r"i(?: can|['’]d be| would be|['’]m happy|['’]m sorry|['’]m an ai| am an ai| apologi)|as an ai|you['’]re right|"
    r"if you(?: need| want| would|['’]d)|anything else|is there anything)",
    re.I,
)
# "Let me know if you have questions" may be said to the patient, and so may "I can prepare a referral".
_TO_THE_USER = re.compile(
    r"\b(?:sure|certainly|course|absolutely|okay|ok|got|happy|helps?|note|summary|documentation|letter|versions?|draft|"
    r"changes?|edits?|revis\w+|adjust\w*|modif\w+|format\w*|else|ai|me to|tweak\w*|shorte\w+|expand\w*|wording|word|"
    r"apologi\w+|requested|missing|also|options|discussed)\b",
    re.I,
)
_PRESENTS_THE_NOTE = re.compile(
    r"[^:]{0,160}?\b(?:note|summary|documentation|letter|entry|version)\b(?:[^:]{0,80}:| for| of| on)?[*_,]*+", re.I
)
_FIRST_MENTION = re.compile(r"[^:]{0,160}?\b(?:note|summary|documentation|letter)\b(?: for| of| on)?[*_:,]*+", re.I)
_IN_A_STOCK_PHRASE = re.compile(
    r"\b(?:thank you|many thanks|thanks for|hesitate|feel free to (?:contact|reach)|(?:pleasure|good) to (?:meet|see)|"
    r"confidential\w*|disclaimer|dictated|(?:voice|speech)[ -]recognition|end of (?:note|report|document|letter)|"
    r"(?:generated|created|drafted|produced|prepared|transcribed) (?:by|with|using|from|automatically)|in error|"
    r"ai[ -](?:generated|assisted)|(?:review|verify)\b.{0,40}\b(?:accuracy|signing|filing)|clinician review|"
    r"rights reserved|medical advice|clinical judge?ment|audio)",
    re.I,
)


def opening_remark(sentence: str) -> tuple[int, Kind] | None:
    """Return the length and the kind of the chat model's remark or stock phrase that opens a sentence, or None."""
    if _OPENS_A_REMARK.match(sentence) and _TO_THE_USER.search(sentence):
        if _has_only_chat_words(sentence):
            return len(sentence), "chat remark"
        for pattern in (_PRESENTS_THE_NOTE, _FIRST_MENTION):
            if (opening := pattern.match(sentence)) and _has_only_chat_words(opening[0]):
                return opening.end(), "chat remark"
    return (
        (len(sentence), "stock phrase")
        if _IN_A_STOCK_PHRASE.search(sentence) and _has_only_chat_words(sentence)
        else None
    )


def speaks_to_the_user(sentence: str) -> bool:
    """Tell whether a claim is put as a chat model's remark: "Would you like me to add her warfarin dose?"."""
    return re.match(r"(?i)[\W_]{0,6}(?:would you like me to|as an ai|i['’]m sorry, but i can)", sentence) is not None


def _has_only_chat_words(text: str) -> bool:
    return vocabulary("talk").issuperset(title_words(text))
