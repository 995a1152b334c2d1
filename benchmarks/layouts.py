"""How many of the labelled claims in notes of many layouts reach a judge, and how much that is no claim does.

`python -m benchmarks.layouts [--misses] [FILE...]`. It calls no model: the facts are the embedded judge's.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import yaml

from clinjudge import ClinjudgeError
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.judge.embedded.facts import split_facts
from clinjudge.text.note.parsing import parse_note

NOTES = Path(__file__).parent / "model_labels" / "layouts.yaml"
_DENIAL = re.compile(
    r"\b(?:no|not|none|nil|never|negative|neg|denies|denied|absent|without|nad|nkda|false)\b|-ve\b", re.I
)


def facts_of(note):
    """Each fact, with the words of the note that it comes from."""
    return [
        (fact.text, fact.sentence)
        for fact in split_facts(parse_note(text_from_cell("note", note, "note", None)).claims)
    ]


def words(text):
    return set(re.findall(r"[^\W_]+", str(text).casefold()))


def checks(case):
    """Each check's name, whether it is met, and what it is about."""
    try:
        facts = facts_of(case["note"])
    except ClinjudgeError:
        facts = None
    yield "notes read", facts is not None, ""
    if facts is None:
        return
    said = {}
    for text, sentence in facts:
        said.setdefault(sentence, []).append(text)
    read = {own: words(" ".join([own.text, *texts])) for own, texts in said.items()}
    for claim in case["claims"]:
        wanted = words(claim["text"])
        found = [own for own in said if wanted <= read[own]]
        yield "claims among the facts", bool(found), claim["text"]
        if context := words(" ".join(map(str, claim.get("context", ())))):
            shown = (
                read[own] | words(" ".join([own.section or "", *getattr(own, "parents", [own.topic or ""])]))
                for own in found
            )
            yield "claims with their context", any(context <= own for own in shown), (claim["text"], claim["context"])
        if claim.get("means"):
            own = [text for sentence in found for text in said[sentence]]
            about = [text for text in own if wanted <= words(text)] or own
            is_right = any(bool(_DENIAL.search(text)) == (claim["means"] == "denied") for text in about)
            yield "boxes and signs read right", is_right, (claim["text"], claim["means"], about)
    for other in map(str, case.get("not_claims") or ()):
        # A label may open a claim. It is at fault where it is judged as if it were one.
        judged = [
            own.text
            for own in said
            if other in own.text and not re.search(rf"{re.escape(other)}[*_]*(?::|>).*\w", own.text)
        ]
        yield "non-claims passed over", not judged, (other, judged)


if __name__ == "__main__":
    files = [Path(name) for name in sys.argv[1:] if name != "--misses"] or [NOTES]
    counts = Counter()
    for case in (case for file in files for case in yaml.safe_load(file.read_text(encoding="utf-8"))):
        for name, is_met, about in checks(case):
            counts[name, is_met] += 1
            if not is_met and "--misses" in sys.argv:
                print(f"{case['id']}: {name.split()[0]} {name.split()[1]}: {about}")
    for name in dict.fromkeys(name for name, _ in sorted(counts)):
        print(f"{name}: {counts[name, True]} of {counts[name, True] + counts[name, False]}")
