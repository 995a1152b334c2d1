"""This code runs in each of a cluster's workers."""

import functools
import pickle
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError, where_raised
from clinjudge.core.hashing import digest


@dataclass(frozen=True)
class Failed:
    """A worker returns this in place of an exception, whose message Ray would keep and which may quote patient text."""

    message: str
    is_explained: bool


@functools.cache
def code_digest() -> str:
    """Return a digest of this installation's source, which the version number alone does not pin."""
    sources = sorted(Path(str(files("clinjudge"))).rglob("*.py"))
    return digest(sorted(path.read_text(encoding="utf-8") for path in sources))


class Worker:
    def __init__(self) -> None:
        self._built: dict[bytes, Any] = {}

    async def code(self) -> str:
        return code_digest()

    async def call(self, spec: bytes, method: str, arguments: tuple[object, ...]) -> Any:
        try:
            if spec not in self._built:
                self._built[spec] = _build(*pickle.loads(spec))
            return await getattr(self._built[spec], method)(*arguments)
        except ClinjudgeError as error:
            return Failed(str(error), True)
        except Exception as error:
            return Failed(where_raised(error), False)

    async def forget(self, spec: bytes) -> None:
        self._built.pop(spec, None)


def _build(factory: Any, arguments: tuple[object, ...], identity: dict[str, object]) -> Any:
    built = factory(*arguments)
    if differing := [name for name, part in identity.items() if built.identity.get(name) != part]:
        raise ClinjudgeError(
            f"its model is not this machine's (what differs: {', '.join(differing)}). Copy one folder from "
            "'clinjudge models fetch DIR' to the same place on every node, and give --models DIR. A node with a GPU "
            "needs torch's CUDA build."
        )
    return built
