"""A signature names, in one line, all that can change a score. Scores are comparable where their signatures match."""

from collections.abc import Mapping
from typing import Any

from clinjudge.version import __version__

_NOT_THE_JUDGE = ("packing",)
"""A user may tune these parts of a judge's identity between runs."""


def signature(parts: Mapping[str, object]) -> str:
    return spelled_parts({"clinjudge": __version__, **parts})


def spelled_parts(parts: Mapping[str, object]) -> str:
    return "|".join(f"{name}:{_spelled(value)}" for name, value in parts.items() if value not in (None, [], {}))


def signature_part(signature: str, name: str) -> str | None:
    return next((p.removeprefix(f"{name}:") for p in reversed(signature.split("|")) if p.startswith(f"{name}:")), None)


def seed_of(signature: str) -> int:
    return int(signature_part(signature, "seed") or 0)


def judge_differences(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """Name the parts of their identities in which two judges differ. The result is blank for the same judge."""
    if "panel" in earlier and len(earlier["panel"]) == len(now.get("panel", ())):
        if of_member := next(filter(None, map(judge_differences, earlier["panel"], now["panel"])), ""):
            return of_member
        earlier = {**earlier, "panel": now["panel"]}
    return ", ".join(
        key for key in {**earlier, **now} if key not in _NOT_THE_JUDGE and earlier.get(key) != now.get(key)
    )


def _spelled(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{name}={_spelled(inner)}" for name, inner in value.items() if inner is not None)
    if isinstance(value, list | tuple):
        return "+".join(f"({_spelled(inner)})" if isinstance(inner, Mapping) else _spelled(inner) for inner in value)
    return str(value)
