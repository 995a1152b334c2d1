"""Keeps vectors in the run folder, so that an audit resumes, and another threshold costs no model time."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from clinjudge.core.hashing import reply_key
from clinjudge.models.local.encoders import Vectors
from clinjudge.models.store import ReplyStore
from clinjudge.report.progress import progress_bar

T = TypeVar("T")


@dataclass(frozen=True)
class Memory:
    store: ReplyStore
    shows_progress: bool

    def vectors(
        self, label: str, model: str, subjects: Mapping[str, T], embed: Callable[[Sequence[T]], Vectors], at_once: int
    ) -> Vectors:
        """A row for each subject, by a name that tells its content."""
        keys = {name: reply_key(model, name) for name in subjects}
        new = [name for name, key in keys.items() if self.store.get(key) is None]
        with progress_bar(label, len(new), shown=self.shows_progress) as advance:
            for start in range(0, len(new), at_once):
                names = new[start : start + at_once]
                packed = (base64.b64encode(row.tobytes()) for row in embed([subjects[n] for n in names]).astype("<f2"))
                self.store.put({keys[name]: row.decode() for name, row in zip(names, packed, strict=True)})
                for _ in names:
                    advance()
        return np.array(
            [np.frombuffer(base64.b64decode(self.store.get(key)), "<f2") for key in keys.values()], np.float32
        )
