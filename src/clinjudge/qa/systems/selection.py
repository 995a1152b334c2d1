"""The systems under test are chosen and built here, from the names of their models."""

from pathlib import Path
from typing import NamedTuple

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.calls import Calls
from clinjudge.models.config import named_models
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.local.chat import LocalChatModel, LocalVisionModel
from clinjudge.models.local.letters import LetterModel
from clinjudge.models.local.text import LocalText, UnderTest
from clinjudge.models.options import HF_PREFIX
from clinjudge.models.selection import local_client, model_client, model_settings
from clinjudge.qa.benchmark.attempts import choice_of
from clinjudge.qa.options import MCQ, TASKS, VQA, PromptOptions
from clinjudge.qa.questions.problems import Problem
from clinjudge.qa.systems.prompting import Prompter
from clinjudge.qa.systems.responders import CHAT, LOGITS, ChatResponder, LogitResponder, Responder, Response
from clinjudge.runs.writers import require_writers


class System(NamedTuple):
    model: str
    method: str


def choose_systems(task: str, options: PromptOptions, *, explain: bool) -> dict[str, System]:
    """Return the systems by name. With `--method both`, each model gives two."""
    require_writers(options.model)
    named = named_models(options.config)
    systems: dict[str, System] = {}
    for name in options.model:
        is_local = model_settings(name, named, options, shares_api_base=False).model.startswith(HF_PREFIX)
        method = options.method or (LOGITS if task == MCQ and is_local and not explain else CHAT)
        if method != CHAT and not is_local:
            local = f"hf:{name}" if "/" in name or Path(name).is_dir() else "hf:NAME_OR_FOLDER"
            raise ClinjudgeError(
                f"--method {method} needs the logits of a model on this machine. Name it as --model {local}, or give "
                "--method chat for a hosted model."
            )
        if method == LOGITS and explain:
            raise ClinjudgeError("Logits give no explanation to score. Give --method chat, or --method both.")
        if method != CHAT and options.in_batch_files:
            raise ClinjudgeError("A batch service gives no logits. Give --method chat, or leave the batch flags out.")
        if method == "both":
            systems |= {f"{name} {each}": System(name, each) for each in (LOGITS, CHAT)}
        else:
            systems[name] = System(name, method)
    return systems


def build_responder(
    task: str, system: System, options: PromptOptions, prompter: Prompter, calls: Calls, *, explain: bool, alone: bool
) -> Responder:
    """Unless the system runs `alone`, `--api-base` may be meant for a judge or a rewriter."""
    name, options = system.model, options.under_test(options.model_api_base)
    named = named_models(options.config)
    shared = len(options.model) > 1 or not (alone or options.model_api_base)
    settings = model_settings(name, named, options, shares_api_base=shared)
    tested = UnderTest(options.batch_size, not options.no_chat_template, options.trust_remote_code)
    if system.method == LOGITS:
        text = LocalText(settings.model, options.models, settings.context_tokens, tested)
        return LogitResponder(LetterModel(text, calls.store, options.batch_size, calls.cluster), prompter, calls)
    if settings.model.startswith(HF_PREFIX):
        kind = LocalVisionModel if task == VQA else LocalChatModel
        client = local_client(name, kind, settings, options, calls, tested)
    else:
        client = model_client(name, named, options, calls, shares_api_base=shared)
        if task == VQA and isinstance(client.model, HostedModel) and client.model.listed_as_blind:
            calls.warn(f"litellm does not list {name} as a model that sees images. It may be answering without them.")

    def is_enough(problem: Problem, response: Response) -> bool:
        return not explain and choice_of(problem, response).option is not None

    return ChatResponder(client, prompter, options.answer_tokens or TASKS[task].answer_tokens, explain, is_enough)
