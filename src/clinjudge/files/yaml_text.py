"""Parses YAML so that every value is text: `no` stays "no", and `007` stays "007"."""

from contextlib import suppress
from dataclasses import dataclass, field

import yaml

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.limits import YAML_CHARACTERS, YAML_DEPTH, YAML_VALUES

_Route = tuple[str | int, ...]


@dataclass
class YamlDocument:
    source: str
    value: object = None
    _lines: dict[_Route, int] = field(default_factory=dict)
    _characters: int = 0

    def place(self, *route: str | int) -> str:
        while route and route not in self._lines:
            route = route[:-1]
        return f"{self.source}, line {self._lines.get(route, 1)}"

    def _build(self, node: yaml.Node, route: _Route) -> object:
        self._lines[route] = node.start_mark.line + 1
        # Aliases can make a small file unfold into a vast one.
        self._characters += len(node.value)
        if len(self._lines) > YAML_VALUES or len(route) > YAML_DEPTH or self._characters > YAML_CHARACTERS:
            raise _too_large(self.source)
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*route, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        mapping: dict[str, object] = {}
        for key, item in node.value:
            if not isinstance(key.value, str) or key.value in mapping:
                raise ClinjudgeError(
                    f"{self.source}, line {key.start_mark.line + 1}: this key is given twice, or is not a plain word. "
                    "Start each entry of a list with '- ', and put quotes around text that holds brackets."
                )
            mapping[key.value] = self._build(item, (*route, key.value))
        return mapping


def parse_yaml(text: str, source: str) -> YamlDocument:
    # Trailing tabs and non-breaking spaces are invisible, and YAML refuses them.
    text = "\n".join(line.rstrip(" \t") for line in text.replace("\xa0", " ").split("\n"))
    if len(text) > YAML_CHARACTERS or _is_too_large(text):
        raise _too_large(source)
    document = YamlDocument(source)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except RecursionError:
        raise _too_large(source) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ClinjudgeError(
            f"{source}{f', line {mark.line + 1}' if mark else ''}: not valid YAML. "
            "Indent with spaces, and put quotes around text that holds a colon."
        ) from None
    document.value = None if root is None else document._build(root, ())
    return document


def _is_too_large(text: str) -> bool:
    """Check the limits in a quick pass that builds nothing. The full parse reports any error."""
    depth = 0
    with suppress(yaml.YAMLError):
        for count, event in enumerate(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > YAML_DEPTH + 1 or count > 3 * YAML_VALUES:
                return True
    return False


def _too_large(source: str) -> ClinjudgeError:
    return ClinjudgeError(
        f"{source}: over the limits for YAML ({YAML_CHARACTERS:,} characters, {YAML_VALUES:,} values, "
        f"{YAML_DEPTH} levels). Split or simplify it."
    )
