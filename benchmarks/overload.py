"""`clinjudge serve` under ten times the load that it can serve, and its memory over 1,000 requests.

python -m benchmarks.overload DATA
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median

import psutil

from benchmarks.load import by_hash
from benchmarks.one_note import CLIENTS, aci_notes, post, timed
from tests.loopback import Loopback, by_overlap
from tests.serving import running_service, send

LOAD, LATENCY, REQUESTS = 10, 0.5, 1000


def marked(notes):
    """Give the notes over and over, each with a number of its own in both texts."""
    for number, own in zip(count(1_000_000), cycle(notes)):
        transcript = f"{own['transcript']}\n[doctor] your ticket has the number {number} ."
        yield number, {"transcript": transcript, "note": f"{own['note']}\n\nThe ticket has the number {number}."}


def is_its_own(number, texts, result):
    quotes = [quote for line in result["verdicts"] for quote in line["evidence"]]
    tickets = [
        line["item"] for line in result["verdicts"] if line["measure"] == "veracity" and "ticket" in line["item"]
    ]
    return (
        (result["note"], result["status"]) == (texts["note"], "complete")
        and all(texts[quote["source"]][quote["start"] : quote["end"]] == quote["text"] for quote in quotes)
        and [str(number) in item for item in tickets] == [True]
    )


def overload(url, notes, seconds):
    """Requests arrive at a fixed rate, whether or not earlier ones have been answered."""
    requests = marked(notes)
    with ThreadPoolExecutor(CLIENTS) as clients:
        taken, _ = timed(lambda: list(clients.map(lambda own: post(url, own[1]), islice(requests, 2 * CLIENTS))))
    capacity = 2 * CLIENTS / taken

    def ask(number, texts):
        waited, (status, result) = timed(send, f"{url}/v1/check", texts)
        return status if status != 200 or is_its_own(number, texts, result) else "wrong", waited

    started, asked = time.perf_counter(), []
    with ThreadPoolExecutor(256) as clients:
        for position, request in enumerate(islice(requests, round(LOAD * capacity * seconds))):
            time.sleep(max(0, started + position / (LOAD * capacity) - time.perf_counter()))
            asked.append(clients.submit(ask, *request))
        rate = len(asked) / (time.perf_counter() - started)
    taken, outcomes = time.perf_counter() - started, [own.result() for own in asked]
    statuses, refusals = Counter(status for status, _ in outcomes), [wait for own, wait in outcomes if own == 503]
    print(f"  {len(asked):,} requests at {rate / capacity:.1f} times its {capacity:.2f} a second: {dict(statuses)}")
    print(f"  A refusal took {median(refusals) * 1000:.0f} ms, and at most {max(refusals) * 1000:.0f} ms")
    print(f"  It served {statuses[200] / taken / capacity:.0%} of its usual rate", flush=True)


def memory(url, process, notes):
    requests, server = marked(notes), psutil.Process(process.pid)
    with ThreadPoolExecutor(CLIENTS) as clients:
        for done in range(100, REQUESTS + 1, 100):
            list(clients.map(lambda own: post(url, own[1]), islice(requests, 100)))
            sizes = (own.memory_info().rss / 2**20 for own in (server, *server.children()))
            print(f"  After {done:,} requests: {' + '.join(f'{size:.0f}' for size in sizes)} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    notes = aci_notes(parser.parse_args().data)

    async def slowly(call):
        await asyncio.sleep(LATENCY)
        return by_hash(call)

    with tempfile.TemporaryDirectory() as scratch, Loopback(slowly, keep_calls=False) as server:
        folder, llm = Path(scratch), ("--judge", "hosted_vllm/judge", "--api-base", server.url)
        print(f"A loopback judge with {LATENCY} s of latency")
        with running_service(folder, *llm, "--only", "veracity") as (url, *_):
            overload(url, notes, 60)
        print("The server's memory, and that of the process that holds litellm")
        server.respond = by_overlap
        with running_service(folder, *llm) as (url, _, process):
            memory(url, process, notes)
        print("The embedded judge")
        with running_service(folder) as (url, *_):
            overload(url, notes, 120)


if __name__ == "__main__":
    main()
