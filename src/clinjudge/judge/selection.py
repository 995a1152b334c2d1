"""The judge is built here from the names and objects that a user gave."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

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
from clinjudge.models.shared import Shared
from clinjudge.prompts.loader import Prompts

if TYPE_CHECKING:
    from clinjudge.judge.embedded.judge import EmbeddedJudge


def build_judge(
    options: GraderOptions, calls: Calls, *, is_the_only_model: bool = True, verifies: bool = False
) -> Judge:
    """Where no judge is named, code marks everything."""
    if not options.judge:
        return NoJudge()
    return JudgeBuilder(options, calls.shared, is_the_only_model=is_the_only_model).build(calls, verifies=verifies)


class JudgeBuilder:
    """A builder reads the user's settings, plug-ins and prompts once. It then builds that judge for any calls."""

    def __init__(self, options: GraderOptions, shared: Shared, *, is_the_only_model: bool = True) -> None:
        self._options = options
        self._named = {} if options.judge == (EMBEDDED,) else named_models(options.config)
        self.given = [_plugin_or_name(own, self._named, shared) for own in options.judge]
        _check_usage(options, self.given, self._named, is_the_only_model)
        self._shares_api_base = len(self.given) > 1 or not is_the_only_model

    def build(self, calls: Calls, *, verifies: bool = False) -> Judge:
        """Build the judge, its panel and its second opinion. It `verifies` if veracity is among the measures."""
        options = self._options
        members = [member for own in self.given for member in self._members(own, calls, verifies)]
        if len({str(member.identity() | {"packing": None}) for member in members}) < len(self.given):
            # They would share their stored replies, and so agree on everything.
            raise ClinjudgeError("The same judge is named twice. To ask one judge several times, give --repeat N.")
        judge = members[0] if len(members) == 1 else Panel(options.panel_label, members)
        if isinstance(options, JudgeOptions) and options.second_opinion:
            judge = SecondOpinion(options.label, (judge, _embedded(options, calls)))
        return DryRunJudge(judge) if calls.forecast else judge

    @cached_property
    def _prompts(self) -> Prompts:
        return Prompts(self._options.prompts)

    def _members(self, given: str | Judge, calls: Calls, verifies: bool) -> list[Judge]:
        """Return the judge, once for each time that it is asked."""
        options, name = self._options, given if isinstance(given, str) else given.name
        if given == EMBEDDED and isinstance(options, JudgeOptions):
            return [_embedded(options, calls)]
        labels = [name] if options.repeat == 1 else [f"{name}#{n + 1}" for n in range(options.repeat)]
        if isinstance(given, str):
            client = model_client(name, self._named, options, calls, shares_api_base=self._shares_api_base)
            batch_size = options.batch_size or DEFAULT_BATCH_SIZE
            return [LlmJudge(label, client, self._prompts, batch_size, n, verifies) for n, label in enumerate(labels)]
        if calls.forecast:
            calls.forecast.remarks.append(f"{name} makes its own calls, so its requests and cost are not counted.")
            return [NoJudge(label) for label in labels]
        return [OutsideJudge(label, given, calls.store, sample) for sample, label in enumerate(labels)]


async def load_judge(judge: Judge) -> list[str]:
    """Load a judge's models ahead of its first question. Return what it lacks, such as a key."""
    if isinstance(judge, Panel):
        return list(dict.fromkeys([problem for member in judge.members for problem in await load_judge(member)]))
    if isinstance(judge, LlmJudge) and (problem := await judge.client.model.load()):
        return [f"{judge.client.name}: {problem}."]
    if judge.name == EMBEDDED:
        await cast("EmbeddedJudge", judge).load()
    return []


def require_an_llm(options: GraderOptions, purpose: str) -> None:
    if EMBEDDED in options.judge or not options.judge:
        raise ClinjudgeError(
            f"{purpose} needs an LLM judge, since the embedded judge cannot weigh that. Name one with --judge MODEL, "
            "such as gpt-6.1-terra, claude-sonnet-4-6, or ollama_chat/NAME for a model on this machine."
        )


def _plugin_or_name(given: str | Judge, named: Collection[str], shared: Shared) -> str | Judge:
    if isinstance(given, str) and given != EMBEDDED and given in installed(JUDGES):
        if given in named:
            raise ClinjudgeError(f"'{given}' is both an installed judge and a name in clinjudge.toml. Rename that.")
        given = shared.get(Judge, given, partial(load_plugin, JUDGES, given, Judge))  # type: ignore[type-abstract]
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


def _embedded(options: JudgeOptions, calls: Calls) -> Judge:
    if calls.forecast:
        return NoJudge(EMBEDDED)
    from clinjudge.judge.embedded.judge import EmbeddedJudge
    from clinjudge.judge.embedded.on_ray import RayJudge

    return RayJudge(options, calls, calls.cluster) if calls.cluster else EmbeddedJudge(options, calls)
