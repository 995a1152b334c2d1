"""Use Anthropic's Message Batches API, through its SDK. litellm cannot create these batches."""

import json
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import quote

from clinjudge.models.batch.records import OpenBatch
from clinjudge.models.batch.results import MALFORMED, NOT_RUN
from clinjudge.models.batch.service import CLOCK_SLACK_SECONDS, BatchState, json_lines, service_errors
from clinjudge.models.batch.spool import Part, PartLimits
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.hosted.completions import read_message
from clinjudge.models.hosted.faults import classify
from clinjudge.models.hosted.gateway.process import call
from clinjudge.models.hosted.network import http_options
from clinjudge.models.requests import Failure, Reply, Request

_API_VERSION = "2023-06-01"
"""litellm writes our requests for this version. The SDK's own is later, and refuses a temperature."""
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}


class AnthropicService:
    limits = PartLimits(100_000, 255_000_000)

    def __init__(self, model: HostedModel) -> None:
        from anthropic import Anthropic, DefaultHttpxClient

        self._model, self._key_hint = model, model.route.key_hint
        endpoint = model.route.endpoint and model.route.endpoint.rstrip("/").removesuffix("/v1/messages")
        http = DefaultHttpxClient(**http_options(endpoint))
        self._client = Anthropic(
            api_key=model.route.key(),
            base_url=endpoint,
            timeout=model.timeout,
            http_client=http,
            default_headers={"anthropic-version": _API_VERSION},
        )

    def entry(self, request: Request) -> dict[str, object]:
        return {"params": call("anthropic_request", self._model.batch_entry(request).body).result()}

    def upload(self, part: Part) -> None:
        return None

    def create(self, batch: OpenBatch, part: Part) -> str:
        with service_errors(self._key_hint):
            batches = self._client.with_options(max_retries=0).messages.batches
            return batches.create(requests=list(map(json.loads, part.lines()))).id

    def find(self, batch: OpenBatch, known: Collection[str | None]) -> str | None:
        """Find the batch by its size and time, since it can carry no mark."""
        near: dict[str, float] = {}
        with service_errors(self._key_hint):
            for listed in self._client.messages.batches.list(limit=100):  # the newest first
                if (after := listed.created_at.timestamp() - batch.submitted_at) < -CLOCK_SLACK_SECONDS:
                    break
                fits = _size(listed.request_counts) == len(batch.keys) and listed.id not in known
                if fits and after < CLOCK_SLACK_SECONDS + self._model.timeout:
                    near[listed.id] = abs(after)
        return min(near, key=near.__getitem__, default=None)

    def state(self, id: str) -> BatchState:
        with service_errors(self._key_hint):
            batch = self._client.messages.batches.retrieve(id)
            done = _size(batch.request_counts) - batch.request_counts.processing
            return BatchState(batch.processing_status == "ended", done, cancelled=batch.cancel_initiated_at is not None)

    def results(self, id: str, state: BatchState) -> Iterator[tuple[object, Reply | Failure]]:
        """Read the results from our endpoint. The SDK would follow `results_url` to any host, with the key."""
        with service_errors(self._key_hint):
            path = f"/v1/messages/batches/{quote(id, safe='')}/results"
            for line in json_lines([self._client.get(path, cast_to=bytes)]):
                yield line.get("custom_id"), self._outcome(line.get("result"))

    def discard(self, batch: OpenBatch, state: BatchState) -> None:
        with service_errors(self._key_hint):
            if batch.id:
                self._client.messages.batches.delete(batch.id)

    def close(self) -> None:
        self._client.close()

    def _outcome(self, result: Any) -> Reply | Failure:
        try:
            if result["type"] == "errored":
                error = result["error"]["error"]
                return classify(_STATUSES.get(error["type"], 500), str(error.get("message")), {}, self._key_hint)
            return read_message(result["message"]) if result["type"] == "succeeded" else NOT_RUN
        except (LookupError, TypeError, ValueError):
            return MALFORMED


def _size(counts: Any) -> int:
    return sum(getattr(counts, name) for name in ("processing", "succeeded", "errored", "canceled", "expired"))
