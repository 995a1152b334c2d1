"""A stand-in for OpenAI's and Anthropic's batch services, on the loopback server."""

import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

from tests.loopback import Call, Error, Loopback, Text, completion

EXPIRED = object()
"""For `respond`: the batch ends before this request is run."""
ERROR_TYPES = {400: "invalid_request_error", 404: "not_found_error"}


@dataclass
class Batch:
    id: str
    requests: list
    input_file: str | None
    headers: dict
    created: float = field(default_factory=time.time)
    polls: int = 0
    results: list | None = None
    refusal: str | None = None


class BatchLoopback(Loopback):
    """A batch ends at its `polls`-th poll. `mishaps` befall the next creations: "lost" drops the reply."""

    def __init__(self):
        super().__init__()
        self.batches, self.files, self.deleted, self.mishaps = {}, {}, [], []
        self.polls, self.cancelled, self.refuse = 2, False, lambda requests: None
        self.is_down = False

    @property
    def submitted(self):
        return [r["custom_id"] for batch in self.batches.values() if not batch.refusal for r in batch.requests]

    async def _handle(self, request):
        parts = request.path.removeprefix("/v1").removeprefix("/messages").strip("/").split("/")
        if parts[0] not in ("files", "batches"):
            return await super()._handle(request)
        shown = self._anthropic if "/messages/" in request.path else self._openai
        match request.method, parts:
            case "POST", ["files"]:
                self.files[name := f"file-{len(self.files)}"] = (await request.post())["file"].file.read().decode()
                return web.json_response({"id": name})
            case "POST", ["batches"]:
                return self._create(request, await request.json(), shown)
            case "GET", ["batches"]:
                return web.json_response({"data": list(map(shown, reversed(self.batches.values()))), "has_more": False})
            case "GET", ["batches", _] if self.is_down:
                return web.json_response({"error": {}}, status=503, headers={"x-should-retry": "false"})
            case "GET", ["batches", name] if name in self.batches:
                return web.json_response(shown(self._polled(self.batches[name])))
            case "GET", ["batches", name, "results"] | ["files", name, "content"]:
                lines = (json.dumps(line, ensure_ascii=False) for line in reversed(self.batches[name].results))
                return web.Response(text="\n".join(lines))
            case "DELETE", [_, name]:
                self.deleted.append(name)
                return web.json_response({"id": name})
        return web.json_response({"error": {"message": "not found"}}, status=404)

    def _create(self, request, body, shown):
        if isinstance(mishap := self.mishaps.pop(0) if self.mishaps else None, Error):
            return web.json_response({"error": {"message": mishap.message}}, status=mishap.status)
        file = body.get("input_file_id")
        requests = list(map(json.loads, self.files[file].splitlines())) if file else body["requests"]
        batch = Batch(f"batch-{len(self.batches)}", requests, file, request.headers, refusal=self.refuse(requests))
        if file and {line["url"] for line in requests} != {body["endpoint"]}:
            batch.refusal = "mismatched_endpoint"
        self.batches[batch.id] = batch
        if mishap == "lost":
            request.transport.abort()
        return web.json_response(shown(batch))

    def _polled(self, batch):
        batch.polls += 1
        if batch.polls >= self.polls and batch.results is None and not batch.refusal:
            batch.results = [
                {"custom_id": request["custom_id"], **self._result(request, batch)} for request in batch.requests
            ]
        return batch

    def _result(self, request, batch):
        call = Call(request.get("url", "/messages"), batch.headers, request.get("body") or request["params"])
        found = self.answer(call)
        found = Text(found) if isinstance(found, str) else found
        if "body" not in request:
            if isinstance(found, Error):
                error = {"type": ERROR_TYPES.get(found.status, "api_error"), "message": found.message}
                return {"result": {"type": "errored", "error": {"type": "error", "error": error}}}
            return {
                "result": {"type": "expired"}
                if found is EXPIRED
                else {"type": "succeeded", "message": completion(call, found)}
            }
        if found is EXPIRED:
            return {"response": None, "error": {"code": "batch_expired"}}
        if isinstance(found, Error):
            return {"response": {"status_code": found.status, "body": {"error": {"message": found.message}}}}
        return {"response": {"status_code": 200, "body": completion(call, found)}, "error": None}

    def _openai(self, batch):
        ended = "cancelled" if self.cancelled else "completed"
        return {
            "id": batch.id,
            "input_file_id": batch.input_file,
            "created_at": int(batch.created),
            "status": "failed" if batch.refusal else ended if batch.results else "in_progress",
            "errors": batch.refusal and {"data": [{"code": batch.refusal, "message": "refused"}]},
            "output_file_id": batch.results and batch.id,
            "request_counts": {"total": len(batch.requests), "completed": len(batch.results or ()), "failed": 0},
        }

    def _anthropic(self, batch):
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        created = datetime.fromtimestamp(batch.created, UTC).isoformat()
        return {
            "id": batch.id,
            "created_at": created,
            "processing_status": "ended" if batch.results else "in_progress",
            "cancel_initiated_at": created if self.cancelled else None,
            "results_url": f"{self.url}/v1/messages/batches/{batch.id}/results",
            "request_counts": counts | {"succeeded" if batch.results else "processing": len(batch.requests)},
        }
