"""A model with a prompt, as a system that writes notes."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import PositiveInt

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import Options
from clinjudge.core.questions import Unjudged
from clinjudge.core.tasks import in_turn, together
from clinjudge.files.columns import cell_text
from clinjudge.judge.llm.asking import PromptSpec, ask_all
from clinjudge.judge.selection import require_writers
from clinjudge.models.calls import Calls
from clinjudge.models.client import Client
from clinjudge.models.config import named_models
from clinjudge.models.local.text import UnderTest
from clinjudge.models.options import ModelOptions
from clinjudge.models.requests import Reply, Turn
from clinjudge.models.selection import model_client
from clinjudge.notes.generate.templates import NoteTemplate
from clinjudge.notes.reading import Note
from clinjudge.text.thinking import without_thinking

_TEXT_TOKENS = 1500
"""The first try's room. A text that is cut off is asked for again with twice as much."""
_FENCED = re.compile(r"```\w*+\n((?:(?!```).)*+)```", re.S)

T = TypeVar("T")
Written = str | Unjudged


class LocalWriting(Options):
    """How a model on this machine writes."""

    batch_size: PositiveInt = 1
    """Transcripts are long, and a batch that outgrows a CPU's memory ends the process."""
    trust_remote_code: bool = False


@dataclass(frozen=True)
class Writer:
    system: str
    client: Client
    template: NoteTemplate

    def identity(self) -> dict[str, object]:
        return self.client.model.identity | {"prompt": self.template.digest}

    async def write(self, visit: Note) -> Written:
        return await ask_for_text(self.client, self.template.render(visit))


def writer_clients(
    models: Sequence[str], options: ModelOptions, local: LocalWriting, calls: Calls, *, shares_api_base: bool = False
) -> list[Client]:
    require_writers(models)
    named = named_models(options.config)
    shared = shares_api_base or len(models) > 1
    tested = UnderTest(local.batch_size, trust_remote_code=local.trust_remote_code, must_chat=True)
    return [model_client(model, named, options, calls, shares_api_base=shared, tested=tested) for model in models]


def build_writers(
    models: Sequence[str],
    templates: Sequence[NoteTemplate],
    system: str | None,
    options: ModelOptions,
    local: LocalWriting,
    calls: Calls,
) -> list[Writer]:
    """Every model with every prompt."""
    if system is not None and (len(models) * len(templates) > 1 or not system.strip()):
        raise ClinjudgeError("--system takes a name, for one model with one prompt. Leave it out to run several.")
    if len({template.name for template in templates}) < len(templates):
        raise ClinjudgeError("Two prompts have the same file name, which names their notes. Rename one.")
    return [
        Writer(
            (system or (client.name if len(templates) == 1 else f"{client.name} {template.name}")).strip(),
            client,
            template,
        )
        for client in writer_clients(models, options, local, calls)
        for template in templates
    ]


async def ask_for_text(client: Client, prompt: str, history: tuple[Turn, ...] = ()) -> Written:
    [text] = await ask_all(
        client, PromptSpec(lambda _: prompt, _read, [0], [_TEXT_TOKENS], asked="model", history=history), 1, 0
    )
    return text


async def write_notes(
    writers: Sequence[Writer], visits: Sequence[Note], advance: Callable[[], None]
) -> list[list[Written]]:
    return await write_with([(writer.client, writer.write) for writer in writers], visits, advance)


async def write_with(
    writers: Sequence[tuple[Client, Callable[[T], Awaitable[Written]]]],
    subjects: Sequence[T],
    advance: Callable[[], None],
) -> list[list[Written]]:
    """By writer, and then by subject."""
    try:
        return await together(in_turn(write, subjects, 2 * client.concurrency, advance) for client, write in writers)
    finally:
        for client in {client for client, _ in writers}:
            await client.model.close()


def _read(reply: Reply, _asked: Sequence[int]) -> dict[int, str]:
    """A chat model's remarks stay, since they are a fault of its note."""
    note = without_thinking(reply.text).strip()
    note = fenced[1].strip() if (fenced := _FENCED.fullmatch(note)) else note
    return {0: cell_text(note)} if note and not reply.cut_off else {}
