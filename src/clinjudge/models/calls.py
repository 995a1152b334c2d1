"""What all the model calls of one run share."""

from dataclasses import dataclass, field

from clinjudge.models.requests import Reply
from clinjudge.runs.replies import ReplyStore
from clinjudge.runs.summary import Spend, Usage


@dataclass
class Calls:
    store: ReplyStore
    stopped: str | None = None
    """Why no more requests are sent. Stored replies are still read, so the work so far is scored."""
    revisions: set[str] = field(default_factory=set)
    _used: dict[str, tuple[bool, int, int]] = field(default_factory=dict)

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason

    def record(self, key: str, reply: Reply) -> None:
        self.revisions.update([reply.revision] if reply.revision else [])
        self._used.setdefault(key, (reply.replayed, reply.prompt_tokens, reply.completion_tokens))

    def is_new(self, key: str) -> bool:
        return key in self._used and not self._used[key][0]

    def usage(self) -> Usage:
        def spend(replies: list[tuple[bool, int, int]]) -> Spend:
            return Spend(
                requests=len(replies),
                prompt_tokens=sum(reply[1] for reply in replies),
                completion_tokens=sum(reply[2] for reply in replies),
                cost_usd=None if replies else 0.0,
            )

        replies = list(self._used.values())
        return Usage(**spend(replies).model_dump(), new=spend([reply for reply in replies if not reply[0]]))
