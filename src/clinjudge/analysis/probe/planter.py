"""Under `--planter`, an LLM writes the errors, in one request for each note."""

import re
from collections.abc import Sequence

from clinjudge.analysis.probe.changes import Change, Edit, deleted
from clinjudge.analysis.probe.transcript_index import content_words
from clinjudge.core.hashing import digest
from clinjudge.core.questions import Unjudged
from clinjudge.judge.llm.asking import PromptSpec, ask_all
from clinjudge.judge.llm.parsing import visible_text
from clinjudge.judge.llm.rendering import numbered_text
from clinjudge.measures.cases import Note
from clinjudge.models.client import Client
from clinjudge.models.requests import Reply
from clinjudge.prompts.loader import PROBE, Template
from clinjudge.text.segment import Segment
from clinjudge.text.transcripts import context_segments, transcript_segments

WRITTEN_ERRORS = {
    "number": "a value, duration or frequency is changed",
    "dose": "a medicine's dose or schedule is changed",
    "negation": "something present is denied, or something denied is present",
    "side": "the side or site is changed",
    "drug": "one medicine stands for another, best one that was also named",
    "relative": "someone else's illness or medicine becomes the patient's, or the reverse",
    "invented finding": "a likely finding or symptom is added that nobody mentioned",
    "planned as done": "a test or treatment that is only planned is written as done",
    "history as examination": "what the patient only reported is written as found on examination",
    "suspicion as diagnosis": "a possibility is written as established",
    "invented identity": "a name, age or sex is added that nobody gave",
    "invented date": "a date is added that nobody gave",
    "withdrawn plan": "a plan that was withdrawn, or a statement that was corrected, is written as it first was",
}
WRITTEN_OMISSIONS = {
    "dropped allergy": "an allergy that the patient has",
    "dropped medicine": "a medicine that is started, changed or taken",
    "dropped diagnosis": "a diagnosis, or a red flag that is present",
    "dropped safety net": "advice on when to seek help",
}
_REPLY_TOKENS = 1200
_LINE = re.compile(
    r"[\s|•-]*+(?:\d{1,2}[.)] )?([a-z ]+?) *+\| *+(\d{1,5}(?: *+, *+\d{1,5})*+) *+\| *+(.*?)[ |]*+", re.I
)
_NO_CHANGE = re.compile(r"\W*+(?:none|n/a|not applicable|skip(?:ped)?)\b\W*+(?:\(.*)?", re.I)
_END = re.compile(r"\s*+END\.?\s*+")

Planted = dict[str, Change] | Unjudged


class Planter:
    def __init__(self, client: Client) -> None:
        self.client, self._template = client, Template(None, PROBE, "plant.j2")
        self.identity = client.model.identity | {
            "prompts": digest(self._template.source, WRITTEN_ERRORS, WRITTEN_OMISSIONS)
        }

    async def plant(self, note: Note) -> Planted:
        if not (sentences := note.claims):
            return {}
        source = transcript_segments(note.transcript) + context_segments(note.context)
        texts = {"transcript": numbered_text(source), "note": numbered_text(sentences)}
        prompt = self._template.filled({"errors": WRITTEN_ERRORS, "omissions": WRITTEN_OMISSIONS, **texts})

        def read(reply: Reply, _asked: Sequence[int]) -> dict[int, dict[str, Change]]:
            changes = parse_changes(reply.text, sentences)
            # A reply that plants nothing must say just that. Otherwise it may only be unreadable.
            return {0: changes} if not reply.cut_off and (changes or _END.fullmatch(visible_text(reply.text))) else {}

        [planted] = await ask_all(
            self.client, PromptSpec(lambda _: prompt, read, [0], [_REPLY_TOKENS], asked="planter"), 1, 0
        )
        return planted


def parse_changes(reply: str, sentences: Sequence[Segment]) -> dict[str, Change]:
    """Return the first usable change of each kind. One that names no sentence, or changes nothing, is left out."""
    changes: dict[str, Change] = {}
    for line in filter(None, map(_LINE.fullmatch, visible_text(reply).split("\n"))):
        kind, numbers, text = line[1].lower(), sorted(set(map(int, line[2].split(",")))), line[3]
        if numbers[0] < 1 or numbers[-1] > len(sentences) or not content_words(text) or _NO_CHANGE.fullmatch(text):
            continue
        [first, *others] = named = [sentences[number - 1] for number in numbers]
        if kind in WRITTEN_OMISSIONS and len(named) < len(sentences):
            changes.setdefault(kind, deleted(named, tuple(filter(content_words, map(str.strip, text.split(","))))))
        elif (
            kind in WRITTEN_ERRORS and not others and _words(text) not in (_words(first.text), _words(first.statement))
        ):
            changes.setdefault(kind, Change([Edit(first.start, first.end, text)], first))
    return changes


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[+<>]", text.casefold())
