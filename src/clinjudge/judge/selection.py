"""From judges' names to the judge."""

from collections.abc import Sequence

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.questions import Judge
from clinjudge.judge.dry_run import NoJudge
from clinjudge.judge.llm.judge import LlmJudge
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.judge.panel import Panel
from clinjudge.judge.second_opinion import SecondOpinion
from clinjudge.models.calls import Calls
from clinjudge.models.config import named_models
from clinjudge.models.forecast import Forecast
from clinjudge.models.selection import model_client
from clinjudge.prompts.loader import Prompts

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
        client = model_client(name, named, options, calls, shares_api_base=len(options.judge) > 1)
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
    from clinjudge.judge.embedded.on_ray import SpreadJudge

    return SpreadJudge(options, calls, calls.cluster) if calls.cluster else EmbeddedJudge(options, calls)


def require_writers(models: Sequence[str]) -> None:
    if EMBEDDED in models:
        raise ClinjudgeError(f"--model {EMBEDDED}: the embedded judge cannot write. Name a chat model, or hf:NAME.")
    if len(set(models)) < len(models):
        raise ClinjudgeError("A model is named twice. Name each once.")
