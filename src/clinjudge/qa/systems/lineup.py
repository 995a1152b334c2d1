"""From the names of models to the systems under test."""

from collections.abc import Callable, Sequence
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.calls import Calls
from clinjudge.models.config import named_models
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.local.chat import LocalChatModel, LocalVisionModel
from clinjudge.models.local.letters import LetterModel
from clinjudge.models.local.text import HF_PREFIX, LocalText, UnderTest
from clinjudge.models.selection import local_client, model_client, model_settings
from clinjudge.qa.benchmark.attempts import choice_of
from clinjudge.qa.options import MCQ, TASKS, VQA, PromptOptions
from clinjudge.qa.questions.problems import Problem
from clinjudge.qa.systems.prompting import Prompter
from clinjudge.qa.systems.responders import CHAT, LOGITS, ChatResponder, LogitResponder, Responder, Response
from clinjudge.runs.writers import require_writers

Lineup = dict[str, tuple[str, str]]
"""By system: its model and its method."""


def line_up(task: str, options: PromptOptions, *, explain: bool) -> Lineup:
    require_writers(options.model)
    named = named_models(options.config)
    lineup: Lineup = {}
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
        lineup |= (
            {f"{name} {each}": (name, each) for each in (LOGITS, CHAT)} if method == "both" else {name: (name, method)}
        )
    return lineup


def build_responder(
    task: str,
    chosen: Sequence[str],
    options: PromptOptions,
    prompter: Prompter,
    calls: Calls,
    *,
    explain: bool,
    has_company: bool,
) -> Responder:
    """With `has_company`, a judge or a rewriter runs too, and `--api-base` may be meant for that."""
    (name, method), options = chosen, options.under_test(options.model_api_base)
    named = named_models(options.config)
    several = len(options.model) > 1 or (has_company and not options.model_api_base)
    settings = model_settings(name, named, options, shares_api_base=several)
    batch_size = options.batch_size
    tested = UnderTest(batch_size, not options.no_chat_template, options.trust_remote_code)
    if method == LOGITS:
        text = LocalText(settings.model, options.models, settings.context_tokens, tested)
        return LogitResponder(LetterModel(text, calls.store, batch_size, calls.cluster), prompter, calls)
    if settings.model.startswith(HF_PREFIX):
        client = local_client(
            name, LocalVisionModel if task == VQA else LocalChatModel, settings, options, calls, tested
        )
    else:
        client = model_client(name, named, options, calls, shares_api_base=several)
        if task == VQA and isinstance(client.model, HostedModel) and client.model.listed_as_blind:
            calls.warn(f"litellm does not list {name} as a model that sees images. It may be answering without them.")
    return ChatResponder(
        client, prompter, options.answer_tokens or TASKS[task].answer_tokens, explain, _is_enough(explain)
    )


def _is_enough(explain: bool) -> Callable[[Problem, Response], bool]:
    return lambda problem, response: not explain and choice_of(problem, response).option is not None
