"""A user's own judge is wrapped here, so that its answers are checked and stored."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, TypeVar, cast, get_args

from pydantic import TypeAdapter

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.extensions import failure_of, if_valid, valid_unjudged
from clinjudge.core.hashing import digest, reply_key
from clinjudge.core.judge import NO_SPLITTER, Judge
from clinjudge.core.options import one_or_more
from clinjudge.core.questions import Answer, Brief, DraftedItem, Fact, Unjudged, Verdict
from clinjudge.judge.embedded.facts import split_facts
from clinjudge.models.store import ReplyStore
from clinjudge.text.segment import Segment

T = TypeVar("T")
_ANSWER = TypeAdapter(Verdict)


@dataclass(frozen=True)
class OutsideJudge(Judge):
    name: str
    inner: Judge
    store: ReplyStore
    sample: int = 0

    @property
    def notes_at_once(self) -> int:
        return max(self.inner.notes_at_once, 1)

    @cached_property
    def _identity(self) -> dict[str, object]:
        return {"model": self.inner.name, **self.inner.identity(), "code": self.inner.fingerprint}

    def identity(self) -> dict[str, object]:
        return self._identity

    async def answer(self, brief: Brief) -> list[Answer]:
        """Only verdicts are stored, so a rerun asks about the other questions again."""
        shown = digest(brief.task, repr(list(brief.segments)), brief.background, length=40)
        keys = [reply_key(self._identity, self.sample, shown, repr(question)) for question in brief.questions]
        known: dict[str, Answer] = {
            key: _ANSWER.validate_python(own) for key in keys if (own := self.store.get(key)) is not None
        }
        if missing := {key: question for key, question in zip(keys, brief.questions, strict=True) if key not in known}:
            new = dict(zip(missing, await self._ask(replace(brief, questions=list(missing.values()))), strict=True))
            self.store.put(
                {k: _ANSWER.dump_python(own, mode="json") for k, own in new.items() if isinstance(own, Verdict)}
            )
            known |= new
        return [known[key] for key in keys]

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        facts = await self._stored_list(self.inner.split_facts, sentences, list[Fact])
        return split_facts(sentences) if facts is NO_SPLITTER else facts

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        return await self._stored_list(self.inner.draft_checklist, transcript, list[DraftedItem])

    async def close(self) -> None:
        await self.inner.close()

    async def _ask(self, brief: Brief) -> list[Answer]:
        try:
            answers = list(one_or_more(await self.inner.answer(brief)))
        except Exception as error:
            return [Unjudged(failure_of(error)).within(self.name)] * len(brief.questions)
        if len(answers) != len(brief.questions):
            return [Unjudged(f"{self.name}: it did not give one answer for each question")] * len(brief.questions)
        return list(map(partial(if_valid, shown=set(brief.segments).__contains__), brief.questions, answers))

    async def _stored_list(
        self, write: Callable[[Sequence[Segment]], Awaitable[T | Unjudged]], segments: Sequence[Segment], kind: type[T]
    ) -> T | Unjudged:
        """Every system's note must get the same checklist, so the first list that is stored stands."""
        key, adapter = reply_key(self._identity, write.__name__, repr(list(segments))), _adapter(kind)
        if self.store.get(key) is None:
            try:
                found = await write(segments)
            except Exception as error:
                return Unjudged(failure_of(error)).within(self.name)
            if isinstance(found, Unjudged):
                return found if found is NO_SPLITTER else valid_unjudged(found)
            try:
                adapter.validate_python(stored := adapter.dump_python(found, mode="json", warnings="error"))
            except ValueError:
                wanted = get_args(kind)[0].__name__
                raise ClinjudgeError(
                    f"{self.name}: {write.__name__} must return a list of {wanted}, or Unjudged."
                ) from None
            self.store.put({key: stored})
        return cast("T", adapter.validate_python(self.store.get(key)))


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
