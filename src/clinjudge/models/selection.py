"""A model's client is built here from its name."""

from functools import partial

from clinjudge.models.batch.outbox import BatchOutbox, check_for_batches
from clinjudge.models.calls import Calls
from clinjudge.models.client import Client
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.hosted.routes import find_route
from clinjudge.models.hosted.tokens import encoding
from clinjudge.models.local.chat import LocalChatModel
from clinjudge.models.local.text import UnderTest, text_checkpoint
from clinjudge.models.options import HF_PREFIX, ModelOptions
from clinjudge.models.pacing import Pacer
from clinjudge.models.reasoning import ReasoningRoom
from clinjudge.models.settings import ModelSettings

_OVERRIDES = {"api_base", "concurrency", "context_tokens", "output_tokens", "rpm", "tpm", "timeout"}
_MOST_LOADED = 3
"""Each local model takes gigabytes, and a panel seldom has more."""


def model_settings(
    name: str, named: dict[str, ModelSettings], options: ModelOptions, *, shares_api_base: bool
) -> ModelSettings:
    settings = named.get(name) or ModelSettings(model=name)
    flags = {name: value for name in _OVERRIDES if (value := getattr(options, name)) is not None}
    if settings.api_base and shares_api_base:
        flags.pop("api_base", None)  # the flag is then for the models that have no endpoint of their own
    return settings.model_copy(update=flags)


def model_client(
    name: str,
    named: dict[str, ModelSettings],
    options: ModelOptions,
    calls: Calls,
    *,
    shares_api_base: bool,
    tested: UnderTest | None = None,
) -> Client:
    settings = model_settings(name, named, options, shares_api_base=shares_api_base)
    if settings.model.startswith(HF_PREFIX):
        client = local_client(name, LocalChatModel, settings, options, calls, tested)
    else:
        encoding()  # while litellm is still loading
        route, limits = find_route(settings), (settings.concurrency, settings.rpm, settings.tpm)
        key = repr(settings), route.endpoint
        model = calls.shared.get(HostedModel, key, lambda: HostedModel(settings))
        account = route.litellm_id, route.endpoint, hash(route.key())
        pacer = calls.shared.get(Pacer, (account, limits), lambda: Pacer(*limits))
        client = Client(name, model, calls, pacer, calls.shared.get(ReasoningRoom, key, ReasoningRoom))
    if options.batch:
        check_for_batches(name, client.model, calls.warn)
    if isinstance(calls.outbox, BatchOutbox):
        calls.outbox.expect(name, client.model)
    return client


def local_client(
    name: str,
    kind: type[LocalChatModel],
    settings: ModelSettings,
    options: ModelOptions,
    calls: Calls,
    tested: UnderTest | None = None,
) -> Client:
    key = text_checkpoint(settings.model, options.models, tested), repr(settings.model_dump(exclude={"timeout"}))
    make = partial(kind, settings, options.models, tested, calls.cluster)
    model = calls.shared.get(kind, key, make, most=_MOST_LOADED)
    pacer = calls.shared.get(Pacer, key, lambda: Pacer(model.requests_at_once, None, None))
    # A local model under test is not asked twice, so more room would favour the later questions.
    return Client(name, model, calls, pacer, None if tested else calls.shared.get(ReasoningRoom, key, ReasoningRoom))
