"""The embedded judge finds the passages that bear on a claim, and a tuned inference model reads them."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

from clinjudge.core.hashing import digest
from clinjudge.core.judge import Judge
from clinjudge.core.questions import Answer, Brief, DraftedItem, Fact, Question, Task, Unjudged, Verdict
from clinjudge.core.tasks import InFlight
from clinjudge.judge.embedded.calibration import TRAINED, Calibration, fitted
from clinjudge.judge.embedded.facts import section_context, sentence_facts, split_facts
from clinjudge.judge.embedded.language import is_latin_script, seems_english
from clinjudge.judge.embedded.omissions import coverage_signs, drafted_items, spoken_words
from clinjudge.judge.embedded.retrieval import Index, passage_texts
from clinjudge.judge.embedded.severity import graded
from clinjudge.judge.embedded.statements import Statement, can_look_up, to_statement
from clinjudge.judge.embedded.triage import Triage
from clinjudge.judge.embedded.verdicts import (
    CheckedClaim,
    foreign_verdict,
    recall_verdict,
    speech_verdict,
    veracity_verdict,
)
from clinjudge.judge.options import EMBEDDED, EMBEDDING_MODEL, INFERENCE_MODEL, THOROUGH_MODEL, JudgeOptions
from clinjudge.judge.wording import SYNONYMS, readable
from clinjudge.models.calls import Calls
from clinjudge.models.local.checkpoints import find_checkpoint, require_local_extra
from clinjudge.models.local.encoders import Embedder, Entailer, Vectors
from clinjudge.models.local.loading import in_model_thread
from clinjudge.text.headings import sections_within
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import all_sentences

_ADAPTERS = {INFERENCE_MODEL: TRAINED / "inference.safetensors", EMBEDDING_MODEL: TRAINED / "embedder.safetensors"}
_RANKER = TRAINED / "ranker.safetensors"
_LONGEST_CLAIM_WORDS = 200
_NEEDS_LLM = "Name an LLM judge with --judge MODEL"
_NOT_ENGLISH = Unjudged(f"the embedded judge reads English only. {_NEEDS_LLM}", "skipped")
_NO_SPEECH = Unjudged("the transcript has no words from which to draft a checklist. Give --checklist FILE", "skipped")
_NOT_A_LOOKUP = Unjudged(f"the embedded judge cannot answer questions that need judgement. {_NEEDS_LLM}", "skipped")
_TOO_LONG = Unjudged(f"the embedded judge takes items of up to {_LONGEST_CLAIM_WORDS} words. Split the item", "skipped")
_SKIPS_LANGUAGE = "Some text is not in English, the one language of the embedded judge's models. It skips that text."
_TRIES_LANGUAGE = (
    "Some text is not in English. The embedded judge's search for passages was trained on English, and your models "
    "may not cover this language. Check the verdicts with 'clinjudge agree'."
)
_BY_TOPIC = (
    "Some checklist items define a kind of content. The embedded judge matches those by topic alone, which agrees "
    f"poorly with clinicians. {_NEEDS_LLM}."
)
_OTHER_MODELS = (
    "The embedded judge was calibrated with its default models, so with yours 'support' is not calibrated. "
    "Check the verdicts with 'clinjudge probe' or 'clinjudge agree'."
)


class EmbeddedJudge(Judge):
    name = EMBEDDED
    notes_at_once = 16  # enough to fill the inference model's batches with pairs of like length

    def __init__(self, options: JudgeOptions, calls: Calls) -> None:
        require_local_extra("The embedded judge", ", or name an LLM judge with --judge MODEL")
        checkpoint = find_checkpoint(options.embedding_model, options.models)
        self._embedder = Embedder(checkpoint, adapter=_ADAPTERS.get(options.embedding_model))
        names = dict.fromkeys([options.inference_model, *[THOROUGH_MODEL] * options.thorough])
        models = [(find_checkpoint(name, options.models), _ADAPTERS.get(name)) for name in names]
        self._entailers = [calls.shared.get(Entailer, own, partial(Entailer, *own)) for own in models]
        self._loaded = calls.shared.get(asyncio.Event, (checkpoint, *models), asyncio.Event)
        own_embedder = options.embedding_model != EMBEDDING_MODEL
        own_entailer = options.inference_model != INFERENCE_MODEL
        weights = {} if own_entailer else fitted()["thorough" if options.thorough else "default"]
        self._calibration = Calibration(**weights, **fitted()["triage"])
        self._triage = Triage(find_checkpoint(EMBEDDING_MODEL, options.models), TRAINED)
        self._any_language = own_embedder and own_entailer and not options.thorough
        self._warn, self._store = calls.warn, calls.store
        if own_embedder or own_entailer:
            self._warn(_OTHER_MODELS)
        self._indexes: dict[tuple[Segment, ...], Index] = {}
        self._indexing = asyncio.Lock()
        self._drafts: dict[tuple[Segment, ...], list[DraftedItem]] = {}
        self._drafting = InFlight[list[DraftedItem]]()

    def identity(self) -> dict[str, object]:
        return {
            "model": EMBEDDED,
            "models": [*(entailer.label for entailer in self._entailers), self._embedder.label, *self._triage.labels],
            "training": digest(asdict(self._calibration), _RANKER.read_bytes().hex(), SYNONYMS.read_bytes().hex()),
        }

    async def load(self) -> None:
        if not self._loaded.is_set():  # or this would wait for the model's work on other notes
            await in_model_thread(self._load)
            self._loaded.set()

    def _load(self) -> None:
        self._embedder.load()
        self._triage.load()
        for entailer in self._entailers:
            entailer.load()
        seems_english("")  # that loads the language detector

    async def close(self) -> None:
        self._indexes.clear()
        self._drafts.clear()

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        return split_facts(sentences) if self._can_read(_is_english(sentences)) else _NOT_ENGLISH

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        if not _is_english(transcript):
            return _NOT_ENGLISH
        if (said := tuple(transcript)) and said not in self._drafts:
            self._drafts[said] = await self._drafting.shared(said, lambda: self.draft(said))
            if len(self._drafts) > self.notes_at_once:
                del self._drafts[next(iter(self._drafts))]
        return self._drafts.get(said) or _NO_SPEECH

    async def draft(self, transcript: Sequence[Segment]) -> list[DraftedItem]:
        """Draft an English transcript's checklist anew."""
        return await in_model_thread(lambda: drafted_items(transcript, self._triage, self._calibration))

    async def answer(self, brief: Brief) -> list[Answer]:
        if brief.task not in ("veracity", "recall"):
            lookups = [question for question in brief.questions if can_look_up(question)]
            answers = iter(await self._answer(Brief("recall", brief.segments, lookups)) if lookups else ())
            return [next(answers) if question in lookups else _NOT_A_LOOKUP for question in brief.questions]
        found = await self._answer(brief)
        if not _is_english(brief.segments):  # the triage network reads nothing else, whatever the other models do
            return found
        return await in_model_thread(lambda: graded(brief, found, self._triage, self._calibration))

    async def _answer(self, brief: Brief) -> list[Answer]:
        if not self._can_read(_is_english(brief.segments)):
            return [_NOT_ENGLISH] * len(brief.questions)
        asked = [self._statements(brief.task, question) for question in brief.questions]
        statements = list(dict.fromkeys(part for parts in asked if isinstance(parts, list) for part in parts))
        found: dict[Statement, CheckedClaim | None] = {}
        for section in dict.fromkeys(statement.within for statement in statements):
            own = [statement for statement in statements if statement.within == section]
            names = sections_within(section) if section else set()
            segments = [s for s in brief.segments if s.section in names] or brief.segments
            found |= zip(own, await self._read(segments, own), strict=True)
        # The model saw no error messages or blank forms, and can pass them. One such fact may be a true medical term.
        is_foreign = all(own and own.finding.is_foreign for own in found.values())
        return [
            self._verdict(brief.task, parts[0], [found[part] for part in parts], is_foreign)
            if isinstance(parts, list)
            else parts
            for parts in asked
        ]

    async def _read(
        self, segments: Sequence[Segment], statements: Sequence[Statement]
    ) -> Sequence[CheckedClaim | None]:
        """Read each statement against the text. Each gets None if the text says nothing at all."""
        if not segments:
            return [None] * len(statements)
        index, claims = await self._index(tuple(segments)), [readable(statement.text) for statement in statements]
        vectors = await self._embedder.embed(claims)
        # In the model's thread, since a core that is busy here would hold up all of the model's.
        found = await in_model_thread(lambda: _searched(index, claims, vectors))
        if spoken := [at for at, statement in enumerate(statements) if statement.is_speech]:
            terms = await in_model_thread(lambda: self._triage.key_terms([claims[at] for at in spoken]))
            for at, keys in zip(spoken, terms, strict=True):
                found[at] = replace(found[at], keys=keys)
        # Speech is read only where the model's support could change its verdict.
        unread = [
            at
            for at, own in enumerate(statements)
            if (self._is_missed(found[at]) if own.is_speech else not own.is_topic)
        ]
        pairs = [(index.premise(found[at].finding.positions), claims[at]) for at in unread]
        by_model = [await entailer.infer(pairs, self._store) for entailer in self._entailers]
        mixed, check = map(self._calibration.mixed, *by_model), self._calibration.checked
        checked = await in_model_thread(lambda: [check(own, *pair) for own, pair in zip(mixed, pairs, strict=True)])
        for at, inference in zip(unread, checked, strict=True):
            found[at] = replace(found[at], inference=inference)
        return found

    async def _index(self, segments: tuple[Segment, ...]) -> Index:
        async with self._indexing:
            if segments not in self._indexes:
                texts = await in_model_thread(lambda: passage_texts(segments))
                vectors = await self._embedder.embed(texts)
                self._indexes[segments] = await in_model_thread(lambda: Index(segments, texts, vectors))
                if len(self._indexes) > 3 * self.notes_at_once:
                    del self._indexes[next(iter(self._indexes))]
            return self._indexes[segments]

    def _verdict(
        self, task: Task, statement: Statement, readings: Sequence[CheckedClaim | None], is_foreign: bool
    ) -> Verdict:
        if not (found := [each for each in readings if each]):
            return Verdict("no", "The text says nothing.", fault="unsupported" if task == "veracity" else None)
        if task == "veracity":
            return foreign_verdict(found) if is_foreign else veracity_verdict(found, self._calibration)
        if statement.is_speech:
            return speech_verdict(found[0], self._is_missed(found[0]))
        return recall_verdict(found, statement, self._calibration)

    def _is_missed(self, speech: CheckedClaim) -> bool:
        """Until the model has read it, it is taken to have no support."""
        return self._calibration.missed(coverage_signs(speech), speech.inference)

    def _can_read(self, is_english: bool) -> bool:
        if not is_english:
            self._warn(_TRIES_LANGUAGE if self._any_language else _SKIPS_LANGUAGE)
        return is_english or self._any_language

    def _statements(self, task: Task, question: Question) -> list[Statement] | Unjudged:
        if not self._can_read(is_latin_script(question.text) and (task != "veracity" or seems_english(question.text))):
            return _NOT_ENGLISH
        if len(question.text.split()) > _LONGEST_CLAIM_WORDS:
            return _TOO_LONG
        if task == "veracity":
            return [Statement(text) for text in _claims_in(question)]
        if speech := spoken_words(question.text):
            return [Statement(speech, is_speech=True)]
        if question.atomic and not question.text.endswith("?"):
            return [Statement(question.text)]  # a reference note's fact
        if (statement := to_statement(question.text.removeprefix(f"{question.parent}: "))) is None:
            return _NOT_A_LOOKUP
        # Notes file a topic such as allergies under many headings, so it is sought in all of them.
        anywhere = statement.is_topic and not statement.defined
        statement = replace(statement, within=statement.within or (None if anywhere else question.section))
        if statement.defined:
            self._warn(_BY_TOPIC)
        parts = _facts_of(statement.text, [question.parent] if question.parent else [])
        return [statement] if statement.is_topic else [replace(statement, text=text) for text in parts]


def _facts_of(text: str, context: Sequence[str]) -> list[str]:
    return [fact for start, end in all_sentences(text) for fact in sentence_facts(text[start:end], context)] or [text]


def _claims_in(question: Question) -> list[str]:
    """A fact from elsewhere may lack its heading, and a user's own may hold several claims."""
    context = [own for own in section_context(question.section) if not question.text.startswith(own)]
    return [": ".join([*context, question.text])] if question.atomic else _facts_of(question.text, context)


def _is_english(segments: Sequence[Segment]) -> bool:
    return seems_english(" ".join(segment.text for segment in segments))


def _searched(index: Index, claims: Sequence[str], vectors: Vectors) -> list[CheckedClaim]:
    from clinjudge.judge.embedded.ranker import trained_ranker

    rank = trained_ranker(_RANKER).chances
    return [
        CheckedClaim(claim, index, index.select(claim, vector, rank(index.features(claim, vector))))
        for claim, vector in zip(claims, vectors, strict=True)
    ]
