"""Models write notes and answers here, for `generate` and `qa open`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.questions import Unjudged
from clinjudge.core.tasks import in_turn, together
from clinjudge.files.columns import cell_text
from clinjudge.judge.llm.asking import PromptSpec, ask_all
from clinjudge.judge.options import EMBEDDED
from clinjudge.models.calls import Calls
from clinjudge.models.client import Client
from clinjudge.models.config import named_models
from clinjudge.models.local.text import UnderTest
from clinjudge.models.options import WriterOptions
from clinjudge.models.requests import Reply, Turn
from clinjudge.models.selection import model_client
from clinjudge.text.thinking import without_thinking

_TEXT_TOKENS = 1500
"""The first try has this much room. A text that is cut off is asked for again with twice as much."""
_FENCED = re.compile(r"```\w*+\n((?:(?!```).)*+)```", re.S)

T = TypeVar("T")
Written = str | Unjudged
Conversation = Sequence[Turn]


def require_writers(models: Sequence[str]) -> None:
    if EMBEDDED in models:
        raise ClinjudgeError(f"--model {EMBEDDED}: the embedded judge cannot write. Name a chat model, or hf:NAME.")
    if len(set(models)) < len(models):
        raise ClinjudgeError("A model is named twice. Name each once.")


def writer_clients(
    models: Sequence[str], options: WriterOptions, calls: Calls, *, shares_api_base: bool
) -> list[Client]:
    """With `shares_api_base`, `--api-base` may be meant for a judge."""
    require_writers(models)
    named, shared = named_models(options.config), shares_api_base or len(models) > 1
    # Transcripts are long, and a batch that outgrows a CPU's memory ends the process.
    tested = UnderTest(options.batch_size or 1, trust_remote_code=options.trust_remote_code, must_chat=True)
    return [model_client(model, named, options, calls, shares_api_base=shared, tested=tested) for model in models]


async def write_texts(
    writers: Sequence[tuple[Client, Callable[[T], Conversation]]], subjects: Sequence[T], advance: Callable[[], None]
) -> list[list[Written]]:
    """Have each client go on with its conversation about each subject. The texts come by writer, then by subject."""

    async def write(client: Client, conversation: Callable[[T], Conversation], subject: T) -> Written:
        *history, (_, prompt) = conversation(subject)
        spec = PromptSpec(lambda _: prompt, _read, [0], [_TEXT_TOKENS], asked="model", history=tuple(history))
        [text] = await ask_all(client, spec, 1, 0)
        return text

    try:
        return await together(
            in_turn(partial(write, *own), subjects, 2 * own[0].concurrency, advance) for own in writers
        )
    finally:
        for client in {client for client, _ in writers}:
            await client.model.close()


def _read(reply: Reply, _asked: Sequence[int]) -> dict[int, str]:
    """A chat model's remarks stay, since they are a fault of its note."""
    note = without_thinking(reply.text).strip()
    note = fenced[1].strip() if (fenced := _FENCED.fullmatch(note)) else note
    return {0: cell_text(note)} if note and not reply.cut_off else {}
