"""Cuts a note's claims into facts, each in the note's own words and under what it stands under there."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from clinjudge.judge.embedded.clauses import VERB, split_clauses
from clinjudge.judge.questions import Fact
from clinjudge.text.headings import ASSESSMENT_SECTIONS, UNTITLED
from clinjudge.text.labels import LABEL, says_nothing
from clinjudge.text.segment import Segment
from clinjudge.text.titles import names_a_field

_NARRATIVE = (UNTITLED, "Subjective", "History of present illness")
"""These sections add nothing to what stands in them."""
_MOST_PARENTS = 3


def split_facts(sentences: Sequence[Segment]) -> list[Fact]:
    facts = []
    for sentence, following in zip_longest(sentences, sentences[1:]):
        words = _unmarked(sentence.words)
        # "Left knee:" is judged as a part of each line below it, but a diagnosis is a fact of its own too.
        only_leads_in = words.endswith(":") and following is not None and following.topic == words.rstrip(": ")
        if says_nothing(sentence.statement) or (only_leads_in and sentence.section not in ASSESSMENT_SECTIONS):
            continue
        facts += [Fact(text, sentence) for text in sentence_facts(words, context_of(sentence))]
    return facts


def context_of(sentence: Segment) -> list[str]:
    """Its section, the items and labels above it, and its row and column."""
    section = None if sentence.section == sentence.text else sentence.section
    above = (*section_context(section), *sentence.parents[-_MOST_PARENTS:], sentence.place)
    return list(dict.fromkeys(_unmarked(own) for own in above if own))


def section_context(section: str | None) -> list[str]:
    return [] if section is None or section in _NARRATIVE else [section]


def whole_statement(sentence: Segment) -> str:
    return ": ".join([*context_of(sentence), _unmarked(sentence.words)])


def sentence_facts(words: str, context: Sequence[str] = ()) -> list[str]:
    facts, text = [], _unmarked(words)
    if (label := LABEL.match(text)) and not VERB.search(label[1]) and text[label.end() :].strip(" .:"):
        is_a_diagnosis = context and context[0] in ASSESSMENT_SECTIONS and not names_a_field(label[1])
        facts += [[*context, label[1]]] if is_a_diagnosis else []
        context, text = [*context, label[1].strip()], text[label.end() :]
    text = text.strip() if re.search(r"\b[a-z]\.[a-z]\.$", text) else text.strip(" .:;,")
    said, comma, rest = text.rpartition(", ")
    text = said if comma and says_nothing(rest) else text  # "Lisinopril 40 mg, frequency not specified"
    clauses = [clause.strip(", ") for clause in split_clauses(text) if re.search(r"[^\W_]", clause)]
    facts += [[*context, clause] for clause in clauses or [text or words]]
    return list(dict.fromkeys(f"{': '.join(parts).rstrip('.')}." for parts in facts))


def _unmarked(text: str) -> str:
    """Without emphasis. Between digits a star multiplies."""
    return " ".join(re.sub(r"(?<!\d)\*+|\*+(?!\d)|__|`", "", text).split())
