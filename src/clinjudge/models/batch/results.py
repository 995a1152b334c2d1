"""Read a batch service's results into the stored replies."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.files.decoding import read_text
from clinjudge.models.batch.spool import ID_PREFIX
from clinjudge.models.calls import Calls
from clinjudge.models.hosted.completions import read_completion
from clinjudge.models.hosted.faults import classify
from clinjudge.models.hosted.responses import is_a_response, read_response
from clinjudge.models.requests import Cause, Failure, Reply

_OUR_ID = re.compile(rf"{ID_PREFIX}([0-9a-f]{{40}})")
MALFORMED = Failure(Cause.SERVER, "the result is not a chat completion")
NOT_RUN = Failure(Cause.TIMEOUT, "the batch ended before this request was run")


@dataclass
class Imported:
    path: Path
    keys: set[str] = field(default_factory=set)

    def warn_of_unused(self, used: Collection[str]) -> None:
        if unused := sum(key not in used for key in self.keys):
            log.warning(
                "%s: %d of %d results answer no request of this run. "
                "Give the same input, judge, flags and --out as when the requests were written.",
                *(self.path, unused, len(self.keys)),
            )


def import_results(path: Path, calls: Calls) -> Imported:
    """Store a file's replies. A line without one leaves its request pending, and the others are still kept."""
    imported = Imported(path)
    problems: dict[str, list[int]] = {}
    has_ours = False
    for number, result in _results(path):
        if not (isinstance(result, Mapping) and (ours := _OUR_ID.fullmatch(str(result.get("custom_id"))))):
            problems.setdefault("the line is damaged, or its custom_id is not ours", []).append(number)
            continue
        has_ours = True
        if "method" in result and "response" not in result:
            raise ClinjudgeError(f"{path}, line {number}: this is a request. Give --batch-in the service's results.")
        outcome = outcome_of(result)
        if isinstance(outcome, Reply) or outcome.cause is Cause.OVERFLOW:
            calls.keep(ours[1], outcome)
            imported.keys.add(ours[1])
            continue
        problems.setdefault(outcome.reason, []).append(number)
        if outcome.cause is Cause.REJECTED:
            # It counts as a try, or a request that is always rejected would keep the rounds from ending.
            calls.keep(ours[1], Reply("", refused=True, batch=True))
    if problems and not has_ours:
        raise ClinjudgeError(
            f"{path}: no line is a result of ours. Give the JSON Lines file that the service returned."
        )
    if not has_ours:
        log.warning("%s is empty, so every request stays pending.", path)
    for reason, numbers in problems.items():
        more = f" and {len(numbers) - 1} more" if len(numbers) > 1 else ""
        log.warning("%s, line %d%s: %s. Those requests have no reply yet.", path, numbers[0], more, reason)
    return imported


def _results(path: Path) -> Iterator[tuple[int, object]]:
    text = read_text(path)
    decoder = json.JSONDecoder(strict=False)
    position, number = 0, 1
    while start := re.compile(r"[^\s,\[\]\ufeff]").search(text, position):  # an array of results reads too
        number += text.count("\n", position, start.start())
        try:
            # A line at a time first: the decoder's errors cost a pass over all the text before them.
            line_end = end if (end := text.find("\n", start.start())) >= 0 else len(text)
            line = text[start.start() : line_end] if text[start.start() : start.start() + 2] != "{\n" else None
            result, length = decoder.raw_decode(line) if line else decoder.raw_decode(text, start.start())
            position = start.start() + length if line else length
        except (ValueError, RecursionError):
            result, position = None, line_end
        yield number, result
        number += text.count("\n", start.start(), position)


def outcome_of(result: Mapping[str, object], key_hint: str = "the service's key") -> Reply | Failure:
    response = result.get("response")
    response = response if isinstance(response, Mapping) else {}
    status, body = response.get("status_code"), response.get("body")
    if result.get("error") or status not in (None, 200, "200"):
        message = str([result.get("error"), body])
        if "batch_expired" in message or "batch_cancelled" in message:
            return NOT_RUN
        if isinstance(status, int) and status != 200:
            return classify(status, message, {}, key_hint)
        fault = classify(400, message, {}, key_hint)
        unexplained = isinstance(fault, Failure) and fault.cause is Cause.REJECTED
        return Failure(Cause.SERVER, "the service reported an error") if unexplained else fault
    try:
        return replace(read_response(body) if is_a_response(body) else read_completion(body), batch=True)
    except (LookupError, TypeError, ValueError, OverflowError):
        return MALFORMED
