"""A stand-in provider on 127.0.0.1, which speaks each provider's own wire format."""

import asyncio
import inspect
import re
import socket
import threading
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web

from tests.provider_rules import objection


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    query: str = ""

    @property
    def prompt(self):
        turn = (self.body.get("messages") or self.body.get("input") or self.body["contents"])[-1]
        content = turn.get("content") or turn["parts"]
        return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)

    @property
    def limit(self):
        """The most tokens that the reply may take."""
        given = self.body | self.body.get("options", {})
        return next(
            given[n] for n in ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict") if n in given
        )

    @property
    def parts(self):
        """Of all turns: the texts, and "IMAGE" for each image."""
        contents = [message["content"] for message in self.body["messages"]]
        blocks = [b for c in contents for b in ([{"text": c}] if isinstance(c, str) else c)]
        return [block.get("text", "IMAGE") for block in blocks]

    @property
    def questions(self):
        return re.findall(r"^### Question \d+\n(.*)$", self.prompt, re.M)

    def block(self, number):
        """A question with the lines that explain it."""
        return re.split(r"^### Question \d+\n", self.prompt, flags=re.M)[number]

    @property
    def lines(self):
        """The judged text's lines, by number."""
        text = re.search(r"^<(note|transcript|answer)>\n(.*?)\n</\1>$", self.prompt, re.M | re.S)[2]
        return {int(number): line for number, line in re.findall(r"^(\d+) (.*)$", text, re.M)}

    @property
    def kind(self):
        openings = {
            "Split": "facts",
            "(?:From|List what)": "checklist",
            "Check (?:the )?statements": "veracity",
            "Check what": "recall",
            "Write": "note",
            "Grade": "answer",
            "Apply a clinician": "criteria",
        }
        # The instructions open the prompt, or follow the text that several prompts share.
        task = re.sub(r"\AThis is .*?\n</(?:note|transcript)>\s*", "", self.prompt, flags=re.S)
        return next((kind for opening, kind in openings.items() if re.match(opening, task)), "rubric")


@dataclass
class Text:
    text: str
    finish: str = "stop"
    """`stop`, `length`, `refusal` or, in OpenAI's format, `error`."""
    hidden_tokens: int = 0
    cache_write_tokens: int = 0
    service_tier: str | None = None


@dataclass
class Error:
    status: int
    message: str = "failed"
    headers: dict = field(default_factory=dict)
    body: dict | str | None = None
    """A provider's own JSON, or a firewall's page, in place of the usual body."""


@dataclass
class Raw:
    body: str


DROP = object()
"""Closes the connection without a reply."""


def words(text):
    return set(re.findall(r"\w+", text.lower())) - {"doctor", "patient"}


def by_overlap(call):
    """A plain judge: each sentence is a fact, and a line that has all of a question's words supports it."""
    if call.kind == "note":
        said = re.search(r"^<transcript>\n(.*)\n</transcript>$", call.prompt, re.M | re.S)[1]
        return "\n".join(line.partition(": ")[2] for line in said.split("\n")[1:])
    if call.kind == "facts":
        return "".join(f"{number}: {line}\n" for number, line in call.lines.items()) + "END"
    if call.kind == "checklist":
        return "".join(f"important: {line}\n" for line in list(call.lines.values())[:3]) + "END"
    return "\n".join(block(call, number) for number in range(1, len(call.questions) + 1))


def block(call, number):
    asked = words(call.questions[number - 1])
    line = next((at for at, text in call.lines.items() if asked <= words(text)), None)
    if scale := re.search(r"N is from (\d+) to (\d+)\.$", call.block(number), re.M):
        low, high = map(int, scale.groups())
        return f"### Question {number}\nA point for each line.\nScore: {min(low + len(call.lines), high)}"
    if options := re.findall(r'"(Response [A-Z]: [^"]+)"', call.block(number)):
        return f"### Question {number}\nThe first if it is there.\n{options[0 if line else -1]}"
    if "@LINES" in call.prompt:
        return _one_line(call, number, line)
    if line:
        return f"### Question {number}\nIt is there.\nEvidence: {line}\nResponse A: Yes."
    refusal = "Fault: unsupported\nResponse C: No." if call.kind == "veracity" else "Response B: No."
    return f"### Question {number}\nIt is not there.\n{refusal}"


def _one_line(call, number, line):
    if line:
        reason = "" if "A plain A needs no reason" in call.prompt else "It is there. "
        return f"{number} @{line} {reason}Response A: Yes."
    refusal = "Fault: unsupported. Response C: No." if call.kind == "veracity" else "Response B: No."
    return f"{number} @none It is not there. {refusal}"


class Loopback:
    """Set `respond` to a function, plain or async, from a `Call` to a str, Text, Error, Raw or DROP."""

    def __init__(self, respond=by_overlap, keep_calls=True, tls=None):
        self.respond = respond
        self.calls = []
        self.in_flight = self.most_in_flight = 0
        self._keep_calls = keep_calls
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.port = self._socket.getsockname()[1]
        self.url, self._tls = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}", tls
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def answer(self, call):
        refused = objection(call.path, call.headers, call.body)
        return Error(*refused) if refused else self.respond(call)

    def of_kind(self, kind):
        return [call for call in self.calls if call.kind == kind]

    async def _start(self):
        app = web.Application(client_max_size=2**28)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket, ssl_context=self._tls).start()

    async def _handle(self, request):
        call = Call(
            request.path,
            {name.lower(): value for name, value in request.headers.items()},
            await request.json(),
            request.query_string,
        )
        if not {"messages", "input", "contents"} & call.body.keys():
            return web.json_response({"error": "not a chat request"}, status=404)
        if self._keep_calls:
            self.calls.append(call)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            outcome = self.answer(call)
            outcome = await outcome if inspect.isawaitable(outcome) else outcome
        finally:
            self.in_flight -= 1
        if outcome is DROP:
            request.transport.abort()
            return web.Response()
        if isinstance(outcome, Raw):
            return web.Response(text=outcome.body, content_type="application/json")
        if isinstance(outcome, Error):
            if isinstance(outcome.body, str):
                return web.Response(text=outcome.body, status=outcome.status, content_type="text/html")
            body = outcome.body or {"error": {"message": outcome.message, "type": "error"}, "message": outcome.message}
            return web.json_response(body, status=outcome.status, headers=outcome.headers)
        return web.json_response(completion(call, Text(outcome) if isinstance(outcome, str) else outcome))


def completion(call, reply):
    sent, written = len(call.prompt) // 4, len(reply.text) // 4 + reply.hidden_tokens
    ending = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}.get(reply.finish)
    message = {"role": "assistant", "content": reply.text}
    model = call.body.get("model", "")
    cache = {"cached_tokens": 0, "cache_write_tokens": reply.cache_write_tokens}
    tier = {"service_tier": own} if (own := reply.service_tier or call.body.get("service_tier")) else {}
    if call.path.endswith(":generateContent"):
        finish = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[reply.finish]
        usage = {"promptTokenCount": sent, "candidatesTokenCount": written, "totalTokenCount": sent + written}
        candidate = {"content": {"role": "model", "parts": [{"text": reply.text}]}, "finishReason": finish}
        return {"candidates": [candidate], "usageMetadata": usage}
    if call.path.endswith("/messages"):
        content, usage = [{"type": "text", "text": reply.text}], {"input_tokens": sent, "output_tokens": written}
        return {
            **message,
            "id": "1",
            "type": "message",
            "model": model,
            "content": content,
            "stop_reason": ending,
            "usage": usage,
        }
    if call.path.endswith("/responses"):
        text = {"type": "output_text", "text": reply.text, "annotations": []}
        text = {"type": "refusal", "refusal": reply.text} if reply.finish == "refusal" else text
        output = {"id": "m", "type": "message", "role": "assistant", "status": "completed", "content": [text]}
        usage = {"input_tokens": sent, "output_tokens": written, "total_tokens": sent + written}
        usage["input_tokens_details"] = cache
        cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        ending = cut if reply.finish == "length" else {"status": "completed"}
        return {"id": "1", "created_at": 1, "model": model, "output": [output], "usage": usage, **ending, **tier}
    if call.path.endswith("/converse"):
        usage = {"inputTokens": sent, "outputTokens": written, "totalTokens": sent + written}
        output = {"message": {**message, "content": [{"text": reply.text}]}}
        return {"output": output, "stopReason": ending, "usage": usage, "metrics": {"latencyMs": 1}}
    if call.path.endswith("/api/chat"):
        counts = {"prompt_eval_count": sent, "eval_count": written}
        return {"model": model, "message": message, "done": True, "done_reason": reply.finish, **counts}
    choice = {"index": 0, "message": message, "finish_reason": reply.finish.replace("refusal", "content_filter")}
    usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
    usage["prompt_tokens_details"] = cache
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [choice],
        "usage": usage,
    } | tier


# The hook refuses the connection as well as recording it, so that a failure here reaches nothing.
WATCHER = """
import os, sys

def watch(event, arguments):
    port = int(os.environ["JUDGE_PORT"])
    if event in ("socket.connect", "socket.sendto"):
        address = arguments[1]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        address = (arguments[0], port)
    else:
        return
    is_judge = tuple(address[:2]) == ("127.0.0.1", port)
    with open("connections", "a") as seen:
        print("judge" if is_judge else address, file=seen)
    if not is_judge:
        raise PermissionError

sys.addaudithook(watch)
"""


def watched(server):
    """The variables under which a child process can reach this server alone, and lists its tries in `connections`."""
    Path("sitecustomize.py").write_text(WATCHER)  # litellm's own process loads it too
    return {"PYTHONPATH": str(Path.cwd()), "JUDGE_PORT": str(server.port)}
