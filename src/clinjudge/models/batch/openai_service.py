"""Use OpenAI's Batch API, through its SDK."""

import json
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from clinjudge.models.batch.records import OpenBatch
from clinjudge.models.batch.results import outcome_of
from clinjudge.models.batch.service import CLOCK_SLACK_SECONDS, QUEUE_FULL, BatchState, json_lines, service_errors
from clinjudge.models.batch.spool import OPENAI_LIMITS, Part, openai_entry
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.hosted.faults import classify
from clinjudge.models.hosted.network import http_options
from clinjudge.models.requests import Cause, Failure, Reply, Request

if TYPE_CHECKING:
    from openai.types import BatchError

_ENDED = ("completed", "failed", "expired", "cancelled")


class OpenAiService:
    limits = OPENAI_LIMITS

    def __init__(self, model: HostedModel) -> None:
        from openai import DefaultHttpxClient, OpenAI

        self._model, self._key_hint = model, model.route.key_hint
        route, http = model.route, DefaultHttpxClient(**http_options(model.route.endpoint))
        self._client = OpenAI(api_key=route.key(), base_url=route.endpoint, timeout=model.timeout, http_client=http)

    def entry(self, request: Request) -> dict[str, object]:
        return openai_entry(self._model, request)

    def upload(self, part: Part) -> str:
        part.file.seek(0)
        with service_errors(self._key_hint):
            return self._client.files.create(file=("requests.jsonl", part.file), purpose="batch").id

    def create(self, batch: OpenBatch, part: Part) -> str:
        with service_errors(self._key_hint):
            batches = self._client.with_options(max_retries=0).batches
            endpoint = json.loads(next(part.lines()))["url"]
            return batches.create(input_file_id=str(batch.input_file), endpoint=endpoint, completion_window="24h").id

    def find(self, batch: OpenBatch, known: Collection[str | None]) -> str | None:
        with service_errors(self._key_hint):
            for listed in self._client.batches.list(limit=100):  # the newest first
                if listed.input_file_id == batch.input_file:
                    return listed.id
                if listed.created_at < batch.submitted_at - CLOCK_SLACK_SECONDS:
                    break
        return None

    def state(self, id: str) -> BatchState:
        with service_errors(self._key_hint):
            batch = self._client.batches.retrieve(id)
            counts, errors = batch.request_counts, (batch.errors and batch.errors.data) or []
            return BatchState(
                ended=batch.status in _ENDED,
                done=counts.completed + counts.failed if counts else 0,
                cancelled=batch.status == "cancelled",
                refusal=self._refusal(errors) if batch.status == "failed" else None,
                files=tuple(filter(None, (batch.output_file_id, batch.error_file_id))),
            )

    def results(self, id: str, state: BatchState) -> Iterator[tuple[object, Reply | Failure]]:
        for file in state.files:
            with service_errors(self._key_hint), self._client.files.with_streaming_response.content(file) as response:
                for result in json_lines(response.iter_bytes()):
                    yield result.get("custom_id"), outcome_of(result, self._key_hint)

    def discard(self, batch: OpenBatch, state: BatchState) -> None:
        with service_errors(self._key_hint):
            for file in filter(None, (batch.input_file, *state.files)):
                self._client.files.delete(file)

    def close(self) -> None:
        self._client.close()

    def _refusal(self, errors: list["BatchError"]) -> Failure:
        codes = sorted({str(error.code) for error in errors if re.fullmatch(r"[a-z_]{1,40}", str(error.code))})
        if "token_limit_exceeded" in codes:
            return QUEUE_FULL
        fault = classify(400, str(errors), {}, self._key_hint)
        if isinstance(fault, Failure) and fault.cause in (Cause.SETUP, Cause.QUOTA):
            return fault
        return Failure(Cause.REJECTED, f"the service refused the batch ({', '.join(codes) or 'it gave no code'})")
