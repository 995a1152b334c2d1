"""Requests become checks here, and take their turns at the judge."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from fastapi import HTTPException

from clinjudge.core.background import in_background
from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.messages import log
from clinjudge.files.limits import TooLongError
from clinjudge.judge.selection import load_judge
from clinjudge.notes.check.checker import Check, Checker
from clinjudge.notes.check.reading import read_note
from clinjudge.notes.check.record import CheckRecord
from clinjudge.report.wording import gap_sentence
from clinjudge.service.guard import unavailable
from clinjudge.service.options import ServeOptions
from clinjudge.service.schema import MAX_CHARACTERS, CheckRequest


class Checks:
    def __init__(self, options: ServeOptions) -> None:
        """Any fault in the options is an error now, and not in each request."""
        self._checker, self._seconds = Checker(options), options.timeout
        measures, _ = self._checker.offered.choose(options.only)
        self._names, self._has_limits = [own.name for own in measures], bool(self._checker.gates(measures))
        self._judge, self._calls = self._checker.judge()
        self._turns = asyncio.Semaphore(self._judge.notes_at_once)
        self.most_requests = self._judge.notes_at_once + options.queue
        self.is_ready = False

    async def load(self) -> None:
        raise_problems(await in_background(load_judge(self._judge)))
        self.is_ready = True

    async def close(self) -> None:
        await in_background(self._judge.close())
        self._calls.store.close()

    async def answer(self, request: CheckRequest) -> CheckRecord:
        check, deadline = None, asyncio.get_running_loop().time() + self._seconds
        try:
            async with asyncio.timeout_at(deadline):
                check = await asyncio.to_thread(self._prepared, request)
                # One that starts late would be cut off unfinished, and so would all that follow it.
                async with self._turn(by=deadline - self._seconds / 2):
                    record = await in_background(check.run(None))
        except TimeoutError:
            cause = check.why_late(self._seconds) if check else "reading the texts took too long"
            log.warning("A request was refused: %s.", cause)
            raise unavailable(f"There is no result: {cause}.") from None
        except ClinjudgeError as error:
            log.error("%s", error)
            raise unavailable(f"The judge cannot be used: {error}") from None
        if record.status != "complete":
            causes = record.stopped or " ".join(gap_sentence(gap, None) for gap in record.gaps if gap.leaves_work)
            log.warning("A note was not wholly judged. %s", causes)
        return record

    @asynccontextmanager
    async def _turn(self, by: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout_at(by if self._turns.locked() else None):
                await self._turns.acquire()
        except TimeoutError:
            raise unavailable(f"The queue took over {self._seconds / 2:g} s. Try again, or run more servers.") from None
        try:
            yield
        finally:
            self._turns.release()

    def _prepared(self, request: CheckRequest) -> Check:
        only = self._narrowed([request.only] if isinstance(request.only, str) else request.only or [])
        try:
            note = read_note(dict(request), items=request.items)
            texts = {"note": note.text, "transcript": note.source, "reference": note.reference, "context": note.context}
            for name, most in MAX_CHARACTERS.items():
                if len(texts[name]) > most:
                    raise TooLongError(f"'{name}' is over {most:,} characters. Send one visit's texts.")
            return self._checker.prepare(note, only)
        except ClinjudgeError as error:
            raise HTTPException(413 if isinstance(error, TooLongError) else 422, str(error)) from None

    def _narrowed(self, only: Sequence[str]) -> Sequence[str]:
        """A request can leave out some of the server's measures, but none that the server's limits need."""
        if not any(name.strip(", ") for name in only):
            return self._names
        with suppress(ClinjudgeError):  # its message would quote the request
            chosen, _ = self._checker.offered.choose(only)
            self._checker.gates(chosen)
            if {own.name for own in chosen} <= set(self._names):
                return only
        fix = ", and must keep those on which it has limits" * self._has_limits
        raise HTTPException(422, f"'only' can name this server's measures ({', '.join(self._names)}){fix}.")
