"""The embedded judge: rules, retrieval and a small inference model, all on this machine."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from clinjudge.hashing import digest
from clinjudge.judge.embedded.calibration import fitted_weights
from clinjudge.judge.embedded.facts import split_facts, without_frame
from clinjudge.judge.embedded.language import is_latin_script, seems_english
from clinjudge.judge.embedded.passages import Claim, note_passages, transcript_passages
from clinjudge.judge.embedded.retrieval import Index
from clinjudge.judge.embedded.statements import Statement, to_statement
from clinjudge.judge.embedded.verdicts import Examination, recall_verdict, veracity_verdict
from clinjudge.judge.embedded.wording import lexicon_text
from clinjudge.judge.options import EMBEDDED
from clinjudge.judge.questions import Answer, Brief, DraftedItem, Fact, Task, Unjudged, Verdict
from clinjudge.models.checkpoints import find_checkpoint, require_local_extra
from clinjudge.models.encoders import Embedder, Entailer
from clinjudge.runs.replies import ReplyStore
from clinjudge.text.segment import Segment

INFERENCE_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

_INDEXES_KEPT = 8
_LONGEST_CLAIM_WORDS = 200
_NEEDS_LLM = "Name an LLM judge with --judge MODEL"
_NOT_ENGLISH = Unjudged(f"the embedded judge reads English only. {_NEEDS_LLM}", "skipped")
_NOT_A_LOOKUP = Unjudged(f"the embedded judge cannot answer questions that need an opinion. {_NEEDS_LLM}", "skipped")
_TOO_LONG = Unjudged(f"the embedded judge takes items of up to {_LONGEST_CLAIM_WORDS} words. Split the item", "skipped")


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
            vectors = await self._embedder.embed([_gist(task, claim) for claim in claims])
            found = [(claim, index.search(claim, vector)) for claim, vector in zip(claims, vectors, strict=True)]
            inferences = await self._entailer.infer([(index.premise(finding), claim.text) for claim, finding in found])
        return [Examination(c, index, f, inference) for (c, f), inference in zip(found, inferences, strict=True)]

    async def _index(self, task: Task, segments: tuple[Segment, ...]) -> Index | None:
        if segments not in self._indexes:
            passages = transcript_passages(segments) if task == "veracity" else note_passages(segments)
            vectors = await self._embedder.embed([_gist(task, passage) for passage in passages])
            self._indexes[segments] = Index(passages, vectors) if passages else None
            if len(self._indexes) > _INDEXES_KEPT:
                del self._indexes[next(iter(self._indexes))]
        return self._indexes[segments]


def _gist(task: Task, claim: Claim) -> str:
    return claim.text if task == "veracity" else without_frame(claim.text)


def _joined(segments: Sequence[Segment]) -> str:
    return " ".join(segment.text for segment in segments)


def _statement(task: Task, text: str) -> Statement | Unjudged:
    if not is_latin_script(text):
        return _NOT_ENGLISH
    if len(text.split()) > _LONGEST_CLAIM_WORDS:
        return _TOO_LONG
    return Statement(text) if task == "veracity" else to_statement(text) or _NOT_A_LOOKUP


def _verdict(task: Task, statement: Statement, found: Examination | None) -> Verdict:
    if found is None:
        return Verdict("no", "The text says nothing.", fault="unsupported" if task == "veracity" else None)
    return veracity_verdict(found, fitted_weights()) if task == "veracity" else recall_verdict(found, statement)
