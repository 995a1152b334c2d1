"""Under `--ray`, a cluster's workers answer the embedded judge's questions."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from clinjudge.core.hashing import digest, reply_key
from clinjudge.core.questions import Answer, Brief, DraftedItem
from clinjudge.judge.embedded.judge import EmbeddedJudge
from clinjudge.judge.options import JudgeOptions
from clinjudge.models.calls import Calls
from clinjudge.models.local.checkpoints import portable_folder, portable_name
from clinjudge.models.ray.pool import Cluster
from clinjudge.models.ray.worker import code_digest
from clinjudge.models.store import no_store
from clinjudge.text.segment import Segment

_Answered = tuple[list[Answer], list[str]]
"""The answers come with the judge's warnings."""
_STORED, _DRAFT = TypeAdapter(_Answered), TypeAdapter(list[DraftedItem])


class RayJudge(EmbeddedJudge):
    def __init__(self, options: JudgeOptions, calls: Calls, cluster: Cluster) -> None:
        super().__init__(options, calls)
        self.notes_at_once *= cluster.size
        own = JudgeOptions(
            thorough=options.thorough,
            models=portable_folder(options.models),
            inference_model=portable_name(options.inference_model),
            embedding_model=portable_name(options.embedding_model),
        )
        self._remote = cluster.remote(self.identity(), _WorkerJudge, own)
        self._name = digest(self.identity(), code_digest())

    async def answer(self, brief: Brief) -> list[Answer]:
        asked = repr((brief.task, list(brief.segments), list(brief.questions)))
        answers, warnings = _STORED.validate_python(await self._stored("answer", brief, asked))
        for warning in warnings:
            self._warn(warning)
        return answers

    async def draft(self, transcript: Sequence[Segment]) -> list[DraftedItem]:
        return _DRAFT.validate_python(await self._stored("draft", transcript, repr(transcript)))

    async def _stored(self, method: str, argument: object, asked: str) -> object:
        if (stored := self._store.get(key := reply_key(self._name, asked))) is None:
            stored = await self._remote.call(method, argument)
            self._store.put({key: stored})
        return stored


class _WorkerJudge:
    def __init__(self, options: JudgeOptions) -> None:
        self._calls = Calls(no_store())
        self._judge = EmbeddedJudge(options, self._calls)
        self.identity = self._judge.identity()

    async def answer(self, brief: Brief) -> object:
        return _STORED.dump_python((await self._judge.answer(brief), self._calls.warnings), mode="json")

    async def draft(self, transcript: Sequence[Segment]) -> object:
        return _DRAFT.dump_python(await self._judge.draft(transcript), mode="json")
