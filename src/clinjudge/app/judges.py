"""The app offers these judges, and says where each sends text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.extensions import JUDGES, installed
from clinjudge.core.hashing import digest
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.models.config import named_models
from clinjudge.models.hosted.routes import STAYS_HERE, Destination, destination_of, find_route
from clinjudge.models.options import HF_PREFIX, EndpointOptions
from clinjudge.models.selection import model_settings
from clinjudge.models.settings import ModelSettings

_Options = TypeVar("_Options", bound=JudgeOptions)


@dataclass(frozen=True)
class Judges:
    named: Sequence[str]
    """These judges were named on the command line."""
    options: EndpointOptions

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.named, EMBEDDED, *named_models(self.options.config)]))

    def destination(self, name: str) -> Destination:
        if settings := self._settings(name):
            return destination_of(settings)
        outside = Destination(None, "It comes from an installed package, which could send text on. Ask who set it up.")
        return STAYS_HERE if name == EMBEDDED else outside

    def address(self, name: str) -> str:
        """Return a hash that changes if the name comes to mean another model or another server."""
        if not (settings := self._settings(name)):
            return digest(name)
        return digest(settings.model, None if settings.model.startswith(HF_PREFIX) else find_route(settings).endpoint)

    def options_for(self, name: str, kind: type[_Options], **others: object) -> _Options:
        """A form can name any model, so this refuses those that are not offered."""
        if name not in self.names:
            raise ClinjudgeError("This judge is no longer offered. Choose another.")
        # --api-base is for the judges that were named with it.
        api_base = self.options.api_base if name in self.named and name != EMBEDDED else None
        return self.options.converted(kind, judge=name, api_base=api_base, **others)

    def _settings(self, name: str) -> ModelSettings | None:
        options = self.options_for(name, JudgeOptions)
        if name == EMBEDDED or name in installed(JUDGES):
            return None
        return model_settings(name, named_models(options.config), options, shares_api_base=False)


def judge_title(name: str) -> str:
    return "The built-in judge" if name == EMBEDDED else name
