"""Define what a run needs of a provider's batch service."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

from clinjudge.models.batch.records import OpenBatch
from clinjudge.models.batch.spool import Part, PartLimits
from clinjudge.models.hosted.faults import classify, with_causes
from clinjudge.models.requests import Cause, Failure, Reply, Request

CLOCK_SLACK_SECONDS = 600
QUEUE_FULL = Failure(Cause.RATE_LIMIT, "the account's limit on queued tokens is reached")
NOT_FOUND = Failure(Cause.SETUP, "the endpoint does not know it (HTTP 404)")


@dataclass(frozen=True)
class BatchState:
    ended: bool
    done: int = 0
    cancelled: bool = False
    refusal: Failure | None = None
    """This says why none of the batch's requests was run."""
    files: tuple[str, ...] = ()


class Service(Protocol):
    """Wraps one provider's batch API. Any method can raise `ServiceError`."""

    limits: PartLimits

    def entry(self, request: Request) -> dict[str, object]: ...

    def upload(self, part: Part) -> str | None:
        """Upload what `create` needs first, which costs nothing, and return the file's id if there is one."""

    def create(self, batch: OpenBatch, part: Part) -> str:
        """Create the batch and return its id. It tries once, since a second try could be billed too."""

    def find(self, batch: OpenBatch, known: Collection[str | None]) -> str | None:
        """Return the id of a batch that may have been created, though no answer said so."""

    def state(self, id: str) -> BatchState: ...

    def results(self, id: str, state: BatchState) -> Iterator[tuple[object, Reply | Failure]]:
        """Yield each result with its custom id."""

    def discard(self, batch: OpenBatch, state: BatchState) -> None:
        """Delete the provider's copies of the requests and results."""

    def close(self) -> None: ...


class ServiceError(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


@contextmanager
def service_errors(key_hint: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the SDKs let their HTTP library's errors through, and those of a malformed reply
        status = getattr(error, "status_code", None)
        fault = NOT_FOUND if status == 404 else classify(status, with_causes(error), _headers(error), key_hint)
        refused = Failure(Cause.REJECTED, "the provider's content filter refused it")
        raise ServiceError(fault if isinstance(fault, Failure) else refused) from None


def _headers(error: Exception) -> dict[str, str]:
    return dict(getattr(getattr(error, "response", None), "headers", {}))


def json_lines(chunks: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Yield the lines that are whole objects. The SDKs' own lines also end at U+2028, which a reply can hold."""
    rest = b""
    for chunk in chain(chunks, [b"\n"]):
        *whole, rest = (rest + chunk).split(b"\n")
        for line in whole:
            with suppress(ValueError, RecursionError):
                if isinstance(found := json.loads(line, strict=False), dict):
                    yield found
