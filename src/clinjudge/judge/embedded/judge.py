"""The embedded judge: rules, retrieval and a small inference model, all on this machine."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from clinjudge.hashing import digest
from clinjudge.judge.embedded.calibration import fitted_weights
from clinjudge.judge.embedded.details import detail_statement
from clinjudge.judge.embedded.examination import Examination
from clinjudge.judge.embedded.facts import sentence_facts, split_facts, without_frame
from clinjudge.judge.embedded.language import is_latin_script, seems_english
from clinjudge.judge.embedded.passages import Claim, note_passages, transcript_passages
from clinjudge.judge.embedded.retrieval import Index
from clinjudge.judge.embedded.signals import transcript_setting
from clinjudge.judge.embedded.statements import Statement, to_statement
from clinjudge.judge.embedded.verdicts import recall_verdict, veracity_verdict
from clinjudge.judge.embedded.wording import lexicon_text
from clinjudge.judge.options import EMBEDDED, EMBEDDING_MODEL, INFERENCE_MODEL, JudgeOptions
from clinjudge.judge.questions import Answer, Brief, DraftedItem, Fact, Question, Task, Unjudged, Verdict
from clinjudge.models.calls import Calls
from clinjudge.models.checkpoints import find_checkpoint, require_local_extra
from clinjudge.models.encoders import Embedder, Entailer
from clinjudge.models.loading import in_model_thread
from clinjudge.text.headings import sections_within
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.segment import Segment

_LONGEST_CLAIM_WORDS = 200
_NEEDS_LLM = "Name an LLM judge with --judge MODEL"
_NOT_ENGLISH = Unjudged(f"the embedded judge reads English only. {_NEEDS_LLM}", "skipped")
_NOT_A_LOOKUP = Unjudged(f"the embedded judge cannot answer questions that need judgement. {_NEEDS_LLM}", "skipped")
_TOO_LONG = Unjudged(f"the embedded judge takes items of up to {_LONGEST_CLAIM_WORDS} words. Split the item", "skipped")
_SKIPS_LANGUAGE = "Some text is not in English, the one language of the embedded judge's models. It skips that text."
_TRIES_LANGUAGE = (
    "Some text is not in English. The embedded judge's rules for numbers, sides and negation do not work on it, and "
    "your models may not cover it. Check the verdicts with 'clinjudge agree'."
)
_BY_TOPIC = (
    "Some checklist items define a kind of content. The embedded judge matches those by topic alone, which agrees "
    f"poorly with clinicians. {_NEEDS_LLM}."
)
_OTHER_MODELS = (
    "The embedded judge's weights were fitted for its default models, so with yours 'support' is not calibrated. "
    "Check the verdicts with 'clinjudge probe' or 'clinjudge agree'."
)


class EmbeddedJudge:
    name = EMBEDDED
    notes_at_once = 16  # enough to fill the inference model's batches with pairs of like length

    def __init__(self, options: JudgeOptions, calls: Calls) -> None:
        require_local_extra("The embedded judge", ", or name an LLM judge with --judge MODEL")
        self._embedder = Embedder(find_checkpoint(options.embedding_model, options.models))
        self._entailer = Entailer(find_checkpoint(options.inference_model, options.models), calls.store)
        own_models = options.embedding_model != EMBEDDING_MODEL, options.inference_model != INFERENCE_MODEL
        self._thorough, self._any_language = options.thorough or any(own_models), all(own_models)
        self._warn = calls.warn
        if any(own_models):
            self._warn(_OTHER_MODELS)
        self._indexes: dict[tuple[Segment, ...], Index | None] = {}
        self._indexing = asyncio.Lock()

    def identity(self) -> dict[str, object]:
        return {
            "model": EMBEDDED,
            "models": [self._entailer.checkpoint.label, self._embedder.checkpoint.label],
            "rules": digest(fitted_weights(), lexicon_text()),
            **({"thorough": True} if self._thorough else {}),
        }

    async def close(self) -> None:
        self._indexes.clear()

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        return split_facts(sentences) if self._reads(seems_english(_joined(sentences))) else _NOT_ENGLISH

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        return Unjudged(
            "there is no checklist and no reference note, and the embedded judge cannot draft a checklist. "
            "Give --checklist FILE, add a 'reference' column, or name an LLM judge with --judge MODEL",
            "skipped",
        )

    async def answer(self, brief: Brief) -> list[Answer]:
        if brief.task not in ("veracity", "recall"):
            lookups = [question for question in brief.questions if question.lookup]
            answers = iter(await self.answer(Brief("recall", brief.segments, lookups)) if lookups else ())
            return [next(answers) if question.lookup else _NOT_A_LOOKUP for question in brief.questions]
        if not self._reads(seems_english(_joined(brief.segments))):
            return [_NOT_ENGLISH] * len(brief.questions)
        asked = [self._statements(brief.task, question) for question in brief.questions]
        statements = list(dict.fromkeys(part for parts in asked if isinstance(parts, list) for part in parts))
        found: dict[Statement, Examination | None] = {}
        for section in dict.fromkeys(statement.within for statement in statements):
            own = [statement for statement in statements if statement.within == section]
            names = sections_within(section) if section else set()
            segments = [s for s in brief.segments if s.section in names] or brief.segments
            found |= zip(own, await self.examine(brief.task, segments, own), strict=True)
        return [
            _verdict(brief.task, parts[0], [found[part] for part in parts]) if isinstance(parts, list) else parts
            for parts in asked
        ]

    async def examine(
        self, task: Task, segments: Sequence[Segment], statements: Sequence[Statement]
    ) -> list[Examination | None]:
        """None for each statement if the text says nothing at all."""
        index = await self._index(task, tuple(segments)) if statements else None
        if index is None:
            return [None] * len(statements)
        claims, setting = [Claim.of(statement.text) for statement in statements], transcript_setting(index.passages)
        vectors = await self._embedder.embed([without_frame(claim.text) for claim in claims])
        # In the model's thread, since a core that is busy here would hold up all of the model's.
        pending = zip(claims, vectors, strict=True)
        found = await in_model_thread(lambda: [Examination.of(c, vector, index, setting) for c, vector in pending])
        read_all = self._thorough or task != "veracity"
        unread = [
            at
            for at, each in enumerate(found)
            if not statements[at].is_topic and (read_all or each.needs_reading(fitted_weights()))
        ]
        pairs = [(index.premise(claims[at], found[at].finding), claims[at].text) for at in unread]
        inferences = dict(zip(unread, await self._entailer.infer(pairs), strict=True))
        return [replace(each, inference=inferences.get(at)) for at, each in enumerate(found)]

    async def _index(self, task: Task, segments: tuple[Segment, ...]) -> Index | None:
        async with self._indexing:
            if segments not in self._indexes:
                read = transcript_passages if task == "veracity" else note_passages
                passages = await in_model_thread(lambda: read(segments))
                vectors = await self._embedder.embed([without_frame(passage.text) for passage in passages])
                self._indexes[segments] = Index(passages, vectors) if passages else None
                if len(self._indexes) > 3 * self.notes_at_once:
                    del self._indexes[next(iter(self._indexes))]
            return self._indexes[segments]

    def _reads(self, is_english: bool) -> bool:
        if not is_english:
            self._warn(_TRIES_LANGUAGE if self._any_language else _SKIPS_LANGUAGE)
        return is_english or self._any_language

    def _statements(self, task: Task, question: Question) -> list[Statement] | Unjudged:
        if not self._reads(is_latin_script(question.text) and (task != "veracity" or seems_english(question.text))):
            return _NOT_ENGLISH
        if len(question.text.split()) > _LONGEST_CLAIM_WORDS:
            return _TOO_LONG
        if task == "veracity":
            return [Statement(text) for text in claims_in(question)]
        detail = question.text.removeprefix(f"{question.parent}: ")
        if (
            statement := to_statement(detail_statement(question.parent, detail) if question.parent else detail)
        ) is None:
            return _NOT_A_LOOKUP
        # Notes file a topic such as allergies under many headings, so it is sought in all of them.
        anywhere = statement.is_topic and not statement.defined
        statement = replace(statement, within=statement.within or (None if anywhere else question.section))
        if statement.defined:
            self._warn(_BY_TOPIC)
        if statement.is_topic or question.atomic:
            return [replace(statement, by_gist=question.atomic)]
        parts = split_facts(parse_note(statement.text).claims)
        return [Statement(part.text, within=statement.within) for part in parts] if len(parts) > 1 else [statement]


def claims_in(question: Question) -> list[str]:
    return ([] if question.atomic else sentence_facts(question.text, question.section or "")) or [question.text]


def _joined(segments: Sequence[Segment]) -> str:
    return " ".join(segment.text for segment in segments)


def _verdict(task: Task, statement: Statement, examinations: Sequence[Examination | None]) -> Verdict:
    if not (found := [each for each in examinations if each]):
        return Verdict("no", "The text says nothing.", fault="unsupported" if task == "veracity" else None)
    weights = fitted_weights()
    return veracity_verdict(found, weights) if task == "veracity" else recall_verdict(found, statement, weights)
