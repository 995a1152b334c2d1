"""`check` and `acheck` are the public ways to check one note. This module is quick to import, so no loop stalls."""

import asyncio
from typing import TYPE_CHECKING

from clinjudge.core.background import in_background, wait_for_background
from clinjudge.core.options import keywords
from clinjudge.notes.check.options import CheckOptions

if TYPE_CHECKING:
    from clinjudge.notes.check.checker import Check
    from clinjudge.notes.check.record import CheckRecord
    from clinjudge.notes.check.result import CheckResult


@keywords(CheckOptions)
def check(options: CheckOptions) -> "CheckResult":
    """Check one note against its transcript, as `score` would, and write nothing.

    `note`, `transcript`, `reference` and `context` are each a text, a structure such as a list of turns, or a
    `pathlib.Path`. The other keywords are those of `score`, such as `judge`, `checklist`, `only` or `fail_under`.
    Bad input raises `ClinjudgeError`. If the judge fails or times out, `passed` is false and `reasons` says why.
    """
    return _result(check_note(options))


@keywords(CheckOptions)
async def acheck(options: CheckOptions) -> "CheckResult":
    """Do what `check` does, without blocking the event loop. Cancelling this cancels the judge's work."""

    async def run() -> "CheckResult":
        prepared = await asyncio.to_thread(_prepared, options)
        return _result(await prepared.run(options.timeout))

    return await in_background(run())


def check_note(options: CheckOptions) -> "CheckRecord":
    return wait_for_background(_prepared(options).run(options.timeout))


def _result(record: "CheckRecord") -> "CheckResult":
    from clinjudge.notes.check.result import CheckResult

    return CheckResult(record)


def _prepared(options: CheckOptions) -> "Check":
    from clinjudge.notes.check.checker import Checker
    from clinjudge.notes.check.reading import read_note

    with options.in_force():
        checker = Checker(options)
        return checker.prepare(read_note(vars(options), options.id), options.only)
