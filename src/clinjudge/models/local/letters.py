"""Score how likely a local model is to go on from "Answer:" with each option's letter."""

import functools
import math
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import reply_key
from clinjudge.core.tasks import in_turn
from clinjudge.models.local.loading import best_device, in_model_thread
from clinjudge.models.local.next_token import NextToken, Query, common_prefix
from clinjudge.models.local.text import LocalText, TextSpec
from clinjudge.models.options import HF_PREFIX
from clinjudge.models.ray.pool import Cluster, Remote
from clinjudge.models.requests import Cause, Failure, Turn
from clinjudge.models.store import ReplyStore, no_store

_MOST_FOR_A_WORKER = 64
_NO_MEMORY = Failure(Cause.OVERFLOW, "the prompt does not fit in the device's memory")
_NOT_NUMBERS = Failure(Cause.REJECTED, "the model's logits are not finite numbers")

LetterScores = list[float] | Failure
"""These are the letters' log-probabilities, or why there are none."""
_Tokens = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class LetterPrompt:
    turns: tuple[Turn, ...]
    letters: str


class LetterModel:
    def __init__(
        self, text: LocalText, store: ReplyStore, batch_size: int | None, cluster: Cluster | None = None
    ) -> None:
        self._text, self._store, self._batch_size = text, store, batch_size
        self._spellings: dict[str, list[_Tokens]] = {}
        self.identity: dict[str, object] = {
            "model": HF_PREFIX + text.checkpoint.label,
            "chat_template": text.is_chat,
            "precision": "the checkpoint's" if (cluster.has_gpus if cluster else best_device() != "cpu") else "float32",
        }
        self._remote = cluster.remote(self.identity, _on_worker, text.spec, batch_size) if cluster else None

    def render(self, prompt: LetterPrompt) -> str:
        return self._text.render(prompt.turns, cued=True)

    async def score(
        self, prompts: Sequence[LetterPrompt], advance: Callable[[], None] = lambda: None
    ) -> list[LetterScores]:
        keys = [reply_key(self.identity, "letters", self.render(p), p.letters) for p in prompts]
        if self._remote:
            return await self._score_on(self._remote, keys, prompts, advance)
        found: dict[str, LetterScores] = {}
        groups: dict[tuple[Turn, ...], dict[str, list[Query]]] = {}
        for key, prompt in zip(keys, prompts, strict=True):
            group = groups.setdefault(prompt.turns[:-1], {})
            if key not in found and key not in group:
                if isinstance(planned := self._store.get(key) or self._plan(prompt), tuple):
                    group[key] = list(planned)
                    continue
                found[key] = planned
            advance()
        letters = dict(zip(keys, (prompt.letters for prompt in prompts), strict=True))
        for group in filter(None, groups.values()):
            async for done in self._read(group):
                scores = {key: self._sums(letters[key], group[key], rows) for key, rows in done.items()}
                self._store.put({key: own for key, own in scores.items() if isinstance(own, list)})
                found |= scores
                for _ in scores:
                    advance()
        return [found[key] for key in keys]

    def release(self) -> None:
        if self._remote:
            self._remote.release()

    async def _score_on(
        self, remote: Remote, keys: Sequence[str], prompts: Sequence[LetterPrompt], advance: Callable[[], None]
    ) -> list[LetterScores]:
        found = [self._store.get(key) for key in keys]
        for _ in filter(None, found):
            advance()
        # Those with the same opening and of like length stay together, which is what makes a batch quick.
        unread = sorted(
            (at for at, own in enumerate(found) if own is None),
            key=lambda at: (prompts[at].turns[:-1], len(prompts[at].turns[-1][1])),
        )
        size = max(min(_MOST_FOR_A_WORKER, math.ceil(len(unread) / remote.cluster.size)), 1)

        async def read(share: Sequence[int]) -> None:
            for at, own in zip(share, await remote.call("score", [prompts[at] for at in share]), strict=True):
                found[at] = own
                advance()
            self._store.put({keys[at]: found[at] for at in share if isinstance(found[at], list)})

        await in_turn(read, [unread[at : at + size] for at in range(0, len(unread), size)], remote.cluster.size)
        return found

    @functools.cached_property
    def _reader(self) -> NextToken:
        return NextToken(self._text.load(exact=True), self._batch_size)

    def _plan(self, prompt: LetterPrompt) -> tuple[Query, ...] | Failure:
        """Return the queries for a prompt: one as a rule, and more if a letter takes several tokens."""
        text = self.render(prompt)
        ids = tuple(self._text.encode(text))
        if prompt.letters not in self._spellings:
            self._spellings[prompt.letters] = self._spell(text, ids, prompt.letters)
        spellings = self._spellings[prompt.letters]
        if len(ids) + max(map(len, spellings)) - 1 > self._text.context_tokens:
            limit = f"{self._text.context_tokens:,}"
            return Failure(Cause.OVERFLOW, f"the prompt is too long for the model's {limit} tokens, and is not cut")
        # What all letters open with, such as a lone space, tells none apart.
        shared = len(common_prefix(spellings))
        wanted: dict[_Tokens, list[int]] = {}
        for spelling in spellings:
            for at in range(shared, len(spelling)):
                wanted.setdefault(spelling[:at], []).append(spelling[at])
        return tuple(Query(ids, reply, tuple(tokens)) for reply, tokens in wanted.items())

    def _spell(self, text: str, ids: _Tokens, letters: str) -> list[_Tokens]:
        """Return each letter's tokens here: " A" and "A" differ, and tokenizers split them in their own ways."""
        if self._text.has_encoder:
            spellings = [tuple(self._text.tokenizer.encode(letter, add_special_tokens=False)) for letter in letters]
        else:
            wholes = (tuple(self._text.encode(f"{text} {letter}")) for letter in letters)
            spellings = [whole[len(ids) :] if whole[: len(ids)] == ids else () for whole in wholes]
        if not all(spellings) or len(set(spellings)) < len(letters):
            raise ClinjudgeError(f"{self._text.checkpoint.name} has no token for each letter. Use --method chat.")
        return spellings

    async def _read(self, group: dict[str, list[Query]]) -> AsyncIterator[dict[str, list[list[float] | None]]]:
        """Yield, batch by batch, the prompts whose queries are all answered."""
        owners: dict[Query, list[str]] = {}
        for key, queries in group.items():
            for query in queries:
                owners.setdefault(query, []).append(key)
        batches = await in_model_thread(lambda: self._reader.batches(list(owners)))
        read: dict[Query, list[float] | None] = {}
        while batch := await in_model_thread(lambda: next(batches, None)):
            read.update(batch)
            touched = {key for query in batch for key in owners[query]}
            yield {key: [read[q] for q in group[key]] for key in touched if all(q in read for q in group[key])}

    def _sums(self, letters: str, queries: Sequence[Query], rows: Sequence[list[float] | None]) -> LetterScores:
        steps: dict[_Tokens, float] = {}
        for query, row in zip(queries, rows, strict=True):
            if row is None or not all(map(math.isfinite, row)):
                return _NO_MEMORY if row is None else _NOT_NUMBERS
            steps |= {(*query.reply, token): value for token, value in zip(query.wanted, row, strict=True)}
        return [
            round(sum(steps.get(spelling[: end + 1], 0) for end in range(len(spelling))), 6)
            for spelling in self._spellings[letters]
        ]


def _on_worker(spec: TextSpec, batch_size: int | None) -> LetterModel:
    return LetterModel(LocalText(*spec), no_store(), batch_size)
