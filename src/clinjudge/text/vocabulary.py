"""Loads the word lists in vocabulary.yaml."""

from functools import cache
from importlib import resources

import yaml


@cache
def vocabulary(*names: str) -> frozenset[str]:
    """Return the words of these lists together."""
    return frozenset(word for name in names for word in _lists()[name].split())


@cache
def _lists() -> dict[str, str]:
    return dict(yaml.safe_load((resources.files(__package__) / "vocabulary.yaml").read_text(encoding="utf-8")))
