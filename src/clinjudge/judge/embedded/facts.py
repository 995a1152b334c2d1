"""Cut a note's claims into facts, each in the note's own words and with the headings that it stands under."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from clinjudge.core.questions import Fact
from clinjudge.judge.embedded.clauses import VERB, split_clauses
from clinjudge.text.headings import ASSESSMENT_SECTIONS, UNTITLED
from clinjudge.text.labels import LABEL, says_nothing
from clinjudge.text.segment import Segment
from clinjudge.text.titles import names_a_field

_NARRATIVE = (UNTITLED, "Subjective", "History of present illness")
"""These sections add nothing to what stands in them."""
_MOST_PARENTS, _LONGEST_TOPIC_WORDS = 3, 6
_QUALIFIES = re.compile(
    r"(?i)(?:if|when|unless|until)\b|(?:rule[ds]? out|(?:(?:most|less) )?(?:un)?likely|possibl[ey]|consider)$"
)


def split_facts(sentences: Sequence[Segment]) -> list[Fact]:
    facts: list[Fact] = []
    said = [sentence for sentence in sentences if not says_nothing(sentence.statement)]
    topics = {sentence.topic for sentence in sentences}
    judged_apart: set[str] = set()
    for sentence, following in zip_longest(said, said[1:]):
        words = _without_emphasis(sentence.words)
        # "Left knee:" is judged as a part of each line below it, but a diagnosis is a fact of its own too.
        label = words.rstrip(": ") if words.endswith(":") and sentence.section not in ASSESSMENT_SECTIONS else ""
        # Over lines that say nothing, "Warfarin 5 mg daily:" must be judged itself.
        if label in topics and ((following and following.topic == label) or not re.search(r"\d|(?:\S+ ){3}", label)):
            continue
        context = [own for own in _context_of(sentence) if own.rstrip(":. ") not in judged_apart]
        facts += [Fact(text, sentence) for text in sentence_facts(words, context)]
        if len(words.split()) > _LONGEST_TOPIC_WORDS:
            judged_apart.add(words.rstrip(":. "))  # or one error in it would fail every line below it
    return facts


def _context_of(sentence: Segment) -> list[str]:
    """Return a sentence's section, the items and labels above it, and its row and column."""
    section = None if sentence.section == sentence.text else sentence.section
    above = (*section_context(section), *sentence.parents[-_MOST_PARENTS:], sentence.place)
    return list(dict.fromkeys(_without_emphasis(own) for own in above if own))


def section_context(section: str | None) -> list[str]:
    return [] if section is None or section in _NARRATIVE else [section]


def whole_statement(sentence: Segment) -> str:
    return ": ".join([*_context_of(sentence), _without_emphasis(sentence.words)])


def sentence_facts(words: str, context: Sequence[str] = ()) -> list[str]:
    facts, text = [], _without_emphasis(words)
    if (label := LABEL.match(text)) and not VERB.search(label[1]) and text[label.end() :].strip(" .:"):
        is_assessed = context and context[0] in ASSESSMENT_SECTIONS
        is_a_diagnosis = is_assessed and not names_a_field(label[1]) and not _QUALIFIES.match(label[1].strip())
        facts += [[*context, label[1]]] if is_a_diagnosis else []
        context, text = [*context, label[1].strip()], text[label.end() :]
    text = text.strip() if re.search(r"\b[a-z]\.[a-z]\.$", text) else text.strip(" .:;,")
    said, comma, rest = text.rpartition(", ")
    text = said if comma and says_nothing(rest) else text  # "Lisinopril 40 mg, frequency not specified"
    clauses = [clause.strip(", ") for clause in split_clauses(text) if re.search(r"[^\W_]", clause)]
    facts += [[*context, clause] for clause in clauses or [text or words]]
    return list(dict.fromkeys(f"{': '.join(parts).rstrip('.')}." for parts in facts))


def _without_emphasis(text: str) -> str:
    """Remove Markdown emphasis. A star between digits multiplies, and stays."""
    return " ".join(re.sub(r"(?<!\d)\*+|\*+(?!\d)|__|`", "", text).split())
