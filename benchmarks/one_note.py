"""The embedded judge's time for single notes, in Python and over HTTP, beside a batch run of the same notes.

python -m benchmarks.one_note DATA
"""

import argparse
import asyncio
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import clinjudge
from benchmarks.labelled import read_csv
from clinjudge.notes.demo import example_notes
from tests.samples import lines
from tests.serving import running_service, send

CLIENTS = 16
WARM_UP = [{"transcript": own["transcript"], "note": own["note"]} for own in example_notes()]


def aci_notes(data):
    rows = read_csv(data / "aci-bench" / "predictions" / "test1GPT-4_.csv")
    return [{"transcript": row["Dialogues"], "note": row["note"]} for row in rows]


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    found = function(*arguments, **keywords)
    return time.perf_counter() - started, found


def batch(notes):
    """Loading is left out here too, so the batch has no handicap."""
    with tempfile.TemporaryDirectory() as folder:
        clinjudge.score(WARM_UP, out=Path(folder, "warm"), progress=False)
        seconds, run = timed(clinjudge.score, notes, out=Path(folder, "run"), progress=False)
        return seconds, lines(run.folder)


def one_check(texts):
    return timed(lambda: clinjudge.check(**texts).to_dict())


def longest_stalls(notes):
    """Return the longest time for which `acheck` held up its caller's loop, on the first call and on later ones."""

    async def stall(texts):
        checking, longest = asyncio.create_task(clinjudge.acheck(**texts)), 0
        while not checking.done():
            started = time.perf_counter()
            await asyncio.sleep(0.001)
            longest = max(longest, time.perf_counter() - started)
        return longest

    first, *later = (asyncio.run(stall(texts)) for texts in notes)
    return first, max(later)


def fresh_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def in_fresh_process(function, *arguments):
    with fresh_process() as process:
        return process.submit(function, *arguments).result()


def post(url, texts):
    status, result = send(f"{url}/v1/check", texts)
    assert status == 200, result
    return result


def one_at_a_time(notes, folder):
    """Each note goes both ways in turn, and either goes first as often, so a drift in speed hits both alike."""
    with fresh_process() as process, running_service(folder) as (url, *_):
        ways = {
            "check": lambda texts: process.submit(one_check, texts).result(),
            "http": lambda texts: timed(post, url, texts),
        }
        found = {name: [] for name in ways}
        for number, texts in enumerate([*WARM_UP, *notes]):
            for name in sorted(ways, reverse=bool(number % 2)):
                found[name].append(ways[name](texts))
    return [tuple(zip(*own[len(WARM_UP) :], strict=True)) for own in found.values()]


def many_clients(notes, folder):
    with running_service(folder) as (url, *_), ThreadPoolExecutor(CLIENTS) as clients:
        for texts in WARM_UP:
            post(url, texts)
        return timed(lambda: list(clients.map(lambda texts: post(url, texts), notes)))


def differences(results, batch_lines):
    expected = {line["item_id"]: line for line in batch_lines}
    found = {line["item_id"]: line for result in results for line in result["verdicts"]}
    assert found.keys() == expected.keys()
    other = sum(any(own[name] != expected[id][name] for name in ("verdict", "severity")) for id, own in found.items())
    drift = max(abs((own["support"] or 0) - (expected[id]["support"] or 0)) for id, own in found.items())
    return f"{other} of {len(found):,} verdicts differ from the batch's, and support by at most {drift:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    notes = aci_notes(parser.parse_args().data)
    with tempfile.TemporaryDirectory() as folder:
        before, batch_lines = in_fresh_process(batch, notes)
        (checks, checked), (posts, _) = one_at_a_time(notes, Path(folder))
        together, served = many_clients(notes, Path(folder))
        after, _ = in_fresh_process(batch, notes)
    whole = (before + after) / 2
    print(f"A batch of {len(notes)} notes: {before:.1f} s before the others, and {after:.1f} s after")
    print(f"check: {sum(checks) / len(notes):.2f} s a note, {sum(checks) / whole:.2f} times its share of the batch")
    print(f"  {differences(checked, batch_lines)}; {sum(own['passed'] for own in checked)} notes pass")
    print(f"HTTP: {sum(posts) / sum(checks):.3f} times check")
    print(f"{CLIENTS} clients: {whole / together:.0%} of the batch's throughput\n  {differences(served, batch_lines)}")
    cold, warm = in_fresh_process(longest_stalls, notes[:6])
    print(f"acheck held up the loop for at most {cold * 1000:.0f} ms while it loaded, and then {warm * 1000:.0f} ms")


if __name__ == "__main__":
    main()
