"""Sets up a judge within a session."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from clinjudge.core.questions import Judge
from clinjudge.judge.options import JudgeOptions
from clinjudge.judge.selection import build_judge
from clinjudge.runs.session import Session, open_session


@dataclass
class Judging(Session):
    judge: Judge

    def identity_with_revisions(self) -> dict[str, object]:
        return {**self.judge.identity(), "revision": sorted(self.calls.revisions)}


@contextmanager
def open_judging(options: JudgeOptions, folder: Path) -> Iterator[Judging]:
    with open_session(options, folder) as session:
        yield Judging(session.calls, session.imports, options, build_judge(options, session.calls))
