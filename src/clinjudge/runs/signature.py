"""One line that names all that can change a score. Scores are comparable where their signatures match."""

from collections.abc import Mapping

from clinjudge.version import __version__


def signature(parts: Mapping[str, object]) -> str:
    named = {"clinjudge": __version__, **parts}
    return "|".join(f"{name}:{_spelled(value)}" for name, value in named.items() if value not in (None, [], {}))


def _spelled(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{name}={_spelled(inner)}" for name, inner in value.items() if inner is not None)
    if isinstance(value, list | tuple):
        return "+".join(f"({_spelled(inner)})" if isinstance(inner, Mapping) else _spelled(inner) for inner in value)
    return str(value)
