"""The embedded judge: rules, retrieval and a small inference model, all on this machine."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clinjudge.hashing import digest
from clinjudge.judge.embedded.calibration import Signals, fitted_weights, support
from clinjudge.judge.embedded.facts import split_facts
from clinjudge.judge.embedded.language import is_latin_script, seems_english
from clinjudge.judge.embedded.mismatches import Mismatch, find_mismatch
from clinjudge.judge.embedded.passages import Claim, note_passages, transcript_passages
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.statements import Statement, to_statement
from clinjudge.judge.embedded.wording import lexicon_text, term
from clinjudge.judge.options import EMBEDDED
from clinjudge.judge.questions import Answer, Brief, DraftedItem, Fact, Task, Unjudged, Verdict
from clinjudge.models.checkpoints import find_checkpoint, require_local_extra
from clinjudge.models.encoders import Embedder, Entailer, Inference
from clinjudge.runs.replies import ReplyStore
from clinjudge.text.segment import Segment

INFERENCE_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

YES_FROM, NO_BELOW = 0.6, 0.35
_RECALLED_FROM = 0.75
_MISMATCH_SUPPORT = 0.05
_INDEXES_KEPT = 8
_LONGEST_CLAIM_WORDS = 200
_NEEDS_LLM = "Name an LLM judge with --judge MODEL"
_NOT_ENGLISH = Unjudged(f"the embedded judge reads English only. {_NEEDS_LLM}", "skipped")
_NOT_A_LOOKUP = Unjudged(f"the embedded judge cannot answer questions that need an opinion. {_NEEDS_LLM}", "skipped")
_TOO_LONG = Unjudged(f"the embedded judge takes items of up to {_LONGEST_CLAIM_WORDS} words. Split the item", "skipped")


@dataclass(frozen=True)
class Examination:
    """All that is known of one claim before it gets a verdict."""

    claim: Claim
    index: Index
    finding: Finding
    inference: Inference

    @property
    def signals(self) -> Signals:
        return Signals.of(self.finding, self.inference)

    def mismatch(self) -> Mismatch | None:
        found = find_mismatch(self.claim, self.index, self.finding)
        if found is None or found.sure:
            return found
        doubted = (
            self.inference.contradiction > 0.5 if found.fault == "contradicted" else self.inference.entailment < 0.1
        )
        return found if doubted else None


class EmbeddedJudge:
    name = EMBEDDED
    notes_at_once = 1

    def __init__(self, store: ReplyStore, fetched: Path | None = None, inference_model: str = INFERENCE_MODEL) -> None:
        require_local_extra("The embedded judge", ", or name an LLM judge with --judge MODEL")
        self._embedder = Embedder(find_checkpoint(EMBEDDING_MODEL, fetched))
        self._entailer = Entailer(find_checkpoint(inference_model, fetched), store)
        self._indexes: dict[tuple[Segment, ...], Index | None] = {}
        self._turn = asyncio.Lock()

    def identity(self) -> dict[str, object]:
        return {
            "model": EMBEDDED,
            "models": [self._entailer.checkpoint.label, self._embedder.checkpoint.label],
            "rules": digest(fitted_weights(), lexicon_text()),
        }

    async def close(self) -> None:
        self._indexes.clear()

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        return split_facts(sentences) if seems_english(_joined(sentences)) else _NOT_ENGLISH

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        return Unjudged(
            "there is no checklist and no reference note, and the embedded judge cannot draft a checklist. "
            "Give --checklist FILE, add a 'reference' column, or name an LLM judge with --judge MODEL",
            "skipped",
        )

    async def answer(self, brief: Brief) -> list[Answer]:
        if brief.task == "rubric" or not seems_english(_joined(brief.segments)):
            return [_NOT_A_LOOKUP if brief.task == "rubric" else _NOT_ENGLISH] * len(brief.questions)
        statements = [_statement(brief.task, question.text) for question in brief.questions]
        asked = [statement.text for statement in statements if isinstance(statement, Statement)]
        examinations = iter(await self.examine(brief.task, brief.segments, asked))
        return [
            _verdict(brief.task, statement, next(examinations)) if isinstance(statement, Statement) else statement
            for statement in statements
        ]

    async def examine(self, task: Task, segments: Sequence[Segment], texts: Sequence[str]) -> list[Examination | None]:
        """None for each claim if the text says nothing at all."""
        async with self._turn:
            index = await self._index(task, tuple(segments)) if texts else None
            if index is None:
                return [None] * len(texts)
            claims = [Claim.of(text) for text in texts]
            vectors = await self._embedder.embed([claim.text for claim in claims])
            found = [(claim, index.search(claim, vector)) for claim, vector in zip(claims, vectors, strict=True)]
            inferences = await self._entailer.infer([(index.premise(finding), claim.text) for claim, finding in found])
        return [Examination(c, index, f, inference) for (c, f), inference in zip(found, inferences, strict=True)]

    async def _index(self, task: Task, segments: tuple[Segment, ...]) -> Index | None:
        if segments not in self._indexes:
            passages = transcript_passages(segments) if task == "veracity" else note_passages(segments)
            vectors = await self._embedder.embed([passage.text for passage in passages])
            self._indexes[segments] = Index(passages, vectors) if passages else None
            if len(self._indexes) > _INDEXES_KEPT:
                del self._indexes[next(iter(self._indexes))]
        return self._indexes[segments]


def _joined(segments: Sequence[Segment]) -> str:
    return " ".join(segment.text for segment in segments)


def _statement(task: Task, text: str) -> Statement | Unjudged:
    if not is_latin_script(text):
        return _NOT_ENGLISH
    if len(text.split()) > _LONGEST_CLAIM_WORDS:
        return _TOO_LONG
    return Statement(text) if task == "veracity" else to_statement(text) or _NOT_A_LOOKUP


def _verdict(task: Task, statement: Statement, examination: Examination | None) -> Verdict:
    source = "transcript" if task == "veracity" else "note"
    if examination is None:
        return Verdict("no", f"The {source} says nothing.", (), "unsupported" if task == "veracity" else None, 0.0)
    if statement.is_topic:
        return _topic_verdict(statement, examination)
    finding, inference = examination.finding, examination.inference
    probability = round(support(examination.signals), 3)
    evidence = _evidence(examination, finding.positions)
    if mismatch := examination.mismatch():
        fault = mismatch.fault if task == "veracity" else None
        shown = _evidence(examination, mismatch.positions) or _closest(examination)
        return Verdict("no", mismatch.reason.format(source=source), shown, fault, min(probability, _MISMATCH_SUPPORT))
    conflicts = inference.contradiction > 0.9 and finding.near_overlap >= 0.6
    if probability >= (YES_FROM if task == "veracity" else _RECALLED_FROM) and not conflicts:
        return Verdict("yes", f"The {source} says this.", evidence, None, probability)
    lacking = _lacking(examination, source)
    if task != "veracity":
        reason = "The note seems to say otherwise." if conflicts else f"The note does not record this.{lacking}"
        return Verdict("no", reason, _closest(examination), None, probability)
    if probability >= NO_BELOW:
        reason = "The transcript may say otherwise." if conflicts else f"The transcript supports this in part.{lacking}"
        return Verdict("unclear", reason, evidence, None, min(probability, YES_FROM - 0.001))
    if conflicts:
        return Verdict("no", "The transcript says otherwise.", evidence, "contradicted", probability)
    return Verdict("no", f"No passage supports this.{lacking}", _closest(examination), "unsupported", probability)


def _topic_verdict(statement: Statement, examination: Examination) -> Verdict:
    passages, finding = examination.index.passages, examination.finding
    under_heading = [
        at for at, p in enumerate(passages) if statement.section and p.segment.section == statement.section
    ]
    if under_heading or finding.near_overlap >= 0.5 or finding.similarity >= 0.6:
        return Verdict("yes", "The note covers this.", _evidence(examination, under_heading[:3] or [finding.best]))
    return Verdict("no", "The note does not touch on this.")


def _evidence(examination: Examination, positions: Sequence[int]) -> tuple[Segment, ...]:
    return tuple(dict.fromkeys(examination.index.passages[position].segment for position in sorted(positions)))


def _closest(examination: Examination) -> tuple[Segment, ...]:
    """The passage that comes nearest, unless even that is about something else."""
    finding = examination.finding
    related = finding.near_overlap >= 0.25 or finding.similarity >= 0.7
    return _evidence(examination, examination.index.with_partner(finding.best)) if related else ()


def _lacking(examination: Examination, source: str) -> str:
    words = dict.fromkeys(word for word in examination.claim.words if term(word) in examination.finding.absent)
    return f" Not in the {source}: {', '.join(list(words)[:6])}." if words else ""
