"""From judges' names to the judge."""

from collections.abc import Sequence

from clinjudge.errors import ClinjudgeError
from clinjudge.judge.llm import LlmJudge
from clinjudge.judge.options import EMBEDDED, JudgeOptions, ModelOptions
from clinjudge.judge.panel import Panel
from clinjudge.judge.questions import Judge
from clinjudge.judge.rehearsal import NoJudge
from clinjudge.judge.second_opinion import SecondOpinion
from clinjudge.models.batches.outbox import check_for_batches
from clinjudge.models.calls import Calls
from clinjudge.models.chat_local import LocalChatModel
from clinjudge.models.client import Client
from clinjudge.models.config import named_models
from clinjudge.models.forecast import Forecast
from clinjudge.models.hosted import HostedModel
from clinjudge.models.local_text import HF_PREFIX, UnderTest
from clinjudge.models.pacing import Pacer
from clinjudge.models.settings import ModelSettings
from clinjudge.prompts.loader import Prompts

_OVERRIDES = {"api_base", "concurrency", "context_tokens", "output_tokens", "rpm", "tpm", "timeout"}
_NEED_AN_LLM = ("api_base", "prompts", "batch", "batch_in", "batch_out", "second_opinion")
_NEED_THE_EMBEDDED = ("thorough", "inference_model", "embedding_model")


def build_judge(options: JudgeOptions, calls: Calls) -> Judge:
    if options.judge == (EMBEDDED,):
        if flags := [name for name in _NEED_AN_LLM if getattr(options, name)] + ["repeat"] * (options.repeat > 1):
            raise ClinjudgeError(f"--{flags[0].replace('_', '-')} is for an LLM judge. Name one with --judge MODEL.")
        return _embedded(options, calls)
    if options.repeat > 1 and len(options.judge) > 1:
        raise ClinjudgeError("--repeat measures one judge against itself. Give one --judge, or leave --repeat out.")

    if options.second_opinion and EMBEDDED in options.judge:
        raise ClinjudgeError(f"The embedded judge cannot both vote and give a second opinion. Drop --judge {EMBEDDED}.")
    unused = [name for name in _NEED_THE_EMBEDDED if getattr(options, name) != JudgeOptions.model_fields[name].default]
    if unused and not options.second_opinion and EMBEDDED not in options.judge:
        raise ClinjudgeError(f"--{unused[0].replace('_', '-')} is for the embedded judge. Leave it out.")

    prompts, named = Prompts(options.prompts), named_models(options.config)
    if EMBEDDED in named:
        raise ClinjudgeError(f"clinjudge.toml: '{EMBEDDED}' always means the embedded judge. Choose another name.")
    members: list[Judge] = []
    for name in options.judge:
        if name == EMBEDDED:
            members.append(_embedded(options, calls))
            continue
        client = model_client(name, named, options, calls, one_of_several=len(options.judge) > 1)
        labels = [name] if options.repeat == 1 else [f"{name}#{n + 1}" for n in range(options.repeat)]
        members += [LlmJudge(label, client, prompts, options.batch_size, n) for n, label in enumerate(labels)]
    if len({str(member.identity() | {"packing": None}) for member in members}) < len(options.judge):
        # They would share their stored replies, and so agree on everything.
        raise ClinjudgeError("The same judge is named twice. To ask one judge several times, give --repeat N.")
    judge = members[0] if len(members) == 1 else Panel(options.first_label, members)
    return SecondOpinion(options.label, judge, _embedded(options, calls)) if options.second_opinion else judge


def _embedded(options: JudgeOptions, calls: Calls) -> Judge:
    if isinstance(calls.outbox, Forecast):
        return NoJudge(EMBEDDED)
    from clinjudge.judge.embedded.judge import EmbeddedJudge
    from clinjudge.judge.embedded.spread import SpreadJudge

    return SpreadJudge(options, calls, calls.cluster) if calls.cluster else EmbeddedJudge(options, calls)


def require_writers(models: Sequence[str]) -> None:
    if EMBEDDED in models:
        raise ClinjudgeError(f"--model {EMBEDDED}: the embedded judge cannot write. Name a chat model, or hf:NAME.")
    if len(set(models)) < len(models):
        raise ClinjudgeError("A model is named twice. Name each once.")


def model_settings(
    name: str, named: dict[str, ModelSettings], options: ModelOptions, *, one_of_several: bool
) -> ModelSettings:
    settings = named.get(name) or ModelSettings(model=name)
    flags = options.model_dump(include=_OVERRIDES, exclude_none=True)
    if settings.api_base and one_of_several:
        flags.pop("api_base", None)  # the flag is then for the models that have no endpoint of their own
    return settings.model_copy(update=flags)


def model_client(
    name: str, named: dict[str, ModelSettings], options: ModelOptions, calls: Calls, *, one_of_several: bool
) -> Client:
    settings = model_settings(name, named, options, one_of_several=one_of_several)
    if settings.model.startswith(HF_PREFIX):
        client = local_client(name, LocalChatModel, settings, options, calls)
    else:
        client = Client(name, HostedModel(settings), calls, Pacer(settings.concurrency, settings.rpm, settings.tpm))
    if options.batch:
        check_for_batches(name, client.model, calls.warn)
    return client


def local_client(
    name: str,
    kind: type[LocalChatModel],
    settings: ModelSettings,
    options: ModelOptions,
    calls: Calls,
    tested: UnderTest | None = None,
) -> Client:
    model = kind(settings, options.models, tested, calls.cluster)
    return Client(name, model, calls, Pacer(model.requests_at_once, None, None))
