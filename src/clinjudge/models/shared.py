"""Single checks come and go, and share the models and rate limits that are kept here."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Shared:
    """This keeps the most recently used objects of each kind. None may keep a check's text once it has ended."""

    def __init__(self) -> None:
        self._kept: dict[type, OrderedDict[Hashable, Any]] = defaultdict(OrderedDict)
        self._locks: dict[type, threading.Lock] = {}

    def get(self, kind: type[T], key: Hashable, make: Callable[[], T], *, most: int = 256) -> T:
        """Return the object under this key. It is made once, however many threads ask at the same time."""
        with self._locks.setdefault(kind, threading.Lock()):
            kept = self._kept[kind]
            found: T = kept.pop(key) if key in kept else make()
            kept[key] = found
            if len(kept) > most:
                kept.popitem(last=False)
            return found


class Unshared(Shared):
    """A run has its own models, and frees them when it ends."""

    def get(self, kind: type[T], key: Hashable, make: Callable[[], T], *, most: int = 256) -> T:
        return make()
