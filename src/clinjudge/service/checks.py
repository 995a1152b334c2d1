"""Requests become checks here, and take their turns at the judge."""

import asyncio

from fastapi import HTTPException

from clinjudge.core.background import in_background
from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.messages import log
from clinjudge.files.limits import TooLongError
from clinjudge.judge.selection import load_judge
from clinjudge.notes.check.checker import Check, Checker
from clinjudge.notes.check.reading import read_note
from clinjudge.notes.check.record import CheckRecord
from clinjudge.service.guard import unavailable
from clinjudge.service.options import ServeOptions
from clinjudge.service.schema import MAX_CHARACTERS, CheckRequest


class Checks:
    def __init__(self, options: ServeOptions) -> None:
        """Any fault in the options is an error now, and not in each request."""
        self._checker, self._only, self.seconds = Checker(options), options.only, options.timeout
        self._checker.gates(self._checker.offered.choose(options.only)[0])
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
        # One that starts late would be cut off unfinished, and so would all that follow it.
        latest_start = asyncio.get_running_loop().time() + self.seconds / 2
        check = await asyncio.to_thread(self._prepared, request)
        try:
            async with asyncio.timeout_at(latest_start if self._turns.locked() else None):
                await self._turns.acquire()
        except TimeoutError:
            raise unavailable(f"The queue took over {self.seconds / 2:g} s. Try again, or run more servers.") from None
        try:
            record = await in_background(check.run(None))
        except ClinjudgeError as error:
            log.error("%s", error)
            raise unavailable(f"The judge cannot be used: {error}") from None
        finally:
            self._turns.release()
        if record.stopped:
            log.warning("The judge stopped: %s", record.stopped)
        return record

    def _prepared(self, request: CheckRequest) -> Check:
        only, offered = [request.only] if isinstance(request.only, str) else request.only, self._checker.offered
        try:
            offered.choose(only or ())
        except ClinjudgeError:  # its message quotes the name
            raise HTTPException(422, f"'only' can name these measures: {', '.join(offered.names)}.") from None
        try:
            note = read_note(dict(request), items=request.items)
            texts = {"note": note.text, "transcript": note.source, "reference": note.reference, "context": note.context}
            for name, most in MAX_CHARACTERS.items():
                if len(texts[name]) > most:
                    raise TooLongError(f"'{name}' is over {most:,} characters. Send one visit's texts.")
            return self._checker.prepare(note, only or self._only)
        except ClinjudgeError as error:
            raise HTTPException(413 if isinstance(error, TooLongError) else 422, str(error)) from None
