"""The judge is built here from the names and objects that a user gave."""

from collections.abc import Collection, Sequence

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.extensions import JUDGES, checked_name, installed, load_plugin
from clinjudge.core.items import CODE
from clinjudge.core.judge import Judge
from clinjudge.judge.dry_run import DryRunJudge, NoJudge
from clinjudge.judge.llm.judge import LlmJudge
from clinjudge.judge.options import DEFAULT_BATCH_SIZE, EMBEDDED, GraderOptions, JudgeOptions
from clinjudge.judge.outside import OutsideJudge
from clinjudge.judge.panel import Panel
from clinjudge.judge.second_opinion import SecondOpinion
from clinjudge.models.calls import Calls
from clinjudge.models.config import named_models
from clinjudge.models.selection import model_client
from clinjudge.models.settings import ModelSettings
from clinjudge.prompts.loader import Prompts


def build_judge(options: GraderOptions, calls: Calls, *, is_the_only_model: bool = True) -> Judge:
    """Build the judge, its panel and its second opinion. Where none is named, code marks everything."""
    if not options.judge:
        return NoJudge()
    named = {} if options.judge == (EMBEDDED,) else named_models(options.config)
    given = [_plugin_or_name(own, named) for own in options.judge]
    _check_usage(options, given, named, is_the_only_model)
    shares_api_base = len(given) > 1 or not is_the_only_model
    members = [member for own in given for member in _members(own, options, named, calls, shares_api_base)]
    if len({str(member.identity() | {"packing": None}) for member in members}) < len(given):
        # They would share their stored replies, and so agree on everything.
        raise ClinjudgeError("The same judge is named twice. To ask one judge several times, give --repeat N.")
    judge = members[0] if len(members) == 1 else Panel(options.panel_label, members)
    if isinstance(options, JudgeOptions) and options.second_opinion:
        judge = SecondOpinion(options.label, (judge, _embedded(options, calls)))
    return DryRunJudge(judge) if calls.forecast else judge


def require_an_llm(options: GraderOptions, purpose: str) -> None:
    if EMBEDDED in options.judge or not options.judge:
        raise ClinjudgeError(
            f"{purpose} needs an LLM judge, since the embedded judge cannot weigh that. Name one with --judge MODEL, "
            "such as gpt-4o, claude-sonnet-4-6, or ollama_chat/NAME for a model on this machine."
        )


def _plugin_or_name(given: str | Judge, named: Collection[str]) -> str | Judge:
    if isinstance(given, str) and given != EMBEDDED and given in installed(JUDGES):
        if given in named:
            raise ClinjudgeError(f"'{given}' is both an installed judge and a name in clinjudge.toml. Rename that.")
        given = load_plugin(JUDGES, given, Judge)  # type: ignore[type-abstract]
    methods = "answer", "split_facts", "draft_checklist", "close"
    if isinstance(given, Judge) and checked_name(given, *methods) in (EMBEDDED, CODE):
        raise ClinjudgeError(f"The name '{given.name}' is taken. Give your judge another.")
    return given


def _check_usage(options: GraderOptions, given: Sequence[str | Judge], named: Collection[str], is_alone: bool) -> None:
    if EMBEDDED in named:
        raise ClinjudgeError(f"clinjudge.toml: '{EMBEDDED}' always means the embedded judge. Choose another name.")
    if options.repeat > 1 and len(given) > 1:
        raise ClinjudgeError("--repeat measures one judge against itself. Give one --judge, or leave --repeat out.")
    if options.max_cost is not None and (outside := [own.name for own in given if isinstance(own, Judge)]):
        raise ClinjudgeError(f"--max-cost cannot be kept, since {outside[0]} makes its own calls. Leave it out.")
    if not isinstance(options, JudgeOptions):
        return  # the flags may be for the model under test
    idle = ["repeat", "second_opinion"] * (given == [EMBEDDED])
    if all(own == EMBEDDED or isinstance(own, Judge) for own in given):
        idle += ["api_base", "prompts", "batch", "batch_in", "batch_out"] if is_alone else ["prompts"]
    if flags := options.flags_given(*idle):
        raise ClinjudgeError(f"{flags[0]} is for an LLM judge. Name one with --judge MODEL.")
    if options.second_opinion and EMBEDDED in given:
        raise ClinjudgeError(f"The embedded judge cannot both vote and give a second opinion. Drop --judge {EMBEDDED}.")
    unused = options.flags_given("thorough", "inference_model", "embedding_model")
    if unused and not options.second_opinion and EMBEDDED not in given:
        raise ClinjudgeError(f"{unused[0]} is for the embedded judge. Leave it out.")


def _members(
    given: str | Judge, options: GraderOptions, named: dict[str, ModelSettings], calls: Calls, shares_api_base: bool
) -> list[Judge]:
    """Return the judge, once for each time that it is asked."""
    if given == EMBEDDED and isinstance(options, JudgeOptions):
        return [_embedded(options, calls)]
    name = given if isinstance(given, str) else given.name
    labels = list(enumerate([name] if options.repeat == 1 else [f"{name}#{n + 1}" for n in range(options.repeat)]))
    if isinstance(given, str):
        client = model_client(name, named, options, calls, shares_api_base=shares_api_base)
        prompts, batch_size = Prompts(options.prompts), options.batch_size or DEFAULT_BATCH_SIZE
        return [LlmJudge(label, client, prompts, batch_size, sample) for sample, label in labels]
    if calls.forecast:
        calls.forecast.remarks.append(f"{name} makes its own calls, so its requests and cost are not counted.")
        return [NoJudge(label) for _, label in labels]
    return [OutsideJudge(label, given, calls.store, sample) for sample, label in labels]


def _embedded(options: JudgeOptions, calls: Calls) -> Judge:
    if calls.forecast:
        return NoJudge(EMBEDDED)
    from clinjudge.judge.embedded.judge import EmbeddedJudge
    from clinjudge.judge.embedded.on_ray import RayJudge

    return RayJudge(options, calls, calls.cluster) if calls.cluster else EmbeddedJudge(options, calls)
