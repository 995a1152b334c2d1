"""From a judge's name to the judge."""

from clinjudge.errors import ClinjudgeError
from clinjudge.judge.llm import LlmJudge
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.judge.questions import Judge
from clinjudge.models.calls import Calls
from clinjudge.models.client import Client
from clinjudge.models.hosted import HostedModel
from clinjudge.models.settings import ModelSettings
from clinjudge.prompts.loader import Prompts


def build_judge(options: JudgeOptions, calls: Calls) -> Judge:
    if options.judge == EMBEDDED:
        if options.api_base or options.prompts:
            raise ClinjudgeError("--api-base and --prompts are for an LLM judge. Name one with --judge MODEL.")
        from clinjudge.judge.embedded.judge import EmbeddedJudge

        return EmbeddedJudge(calls.store, options.models)
    prompts = Prompts(options.prompts)
    given = options.model_dump(include={"api_base", "concurrency", "context_tokens"}, exclude_none=True)
    settings = ModelSettings(model=options.judge, **given)
    client = Client(options.judge, HostedModel(settings), calls, settings.concurrency)
    return LlmJudge(options.judge, client, prompts, options.batch_size)
