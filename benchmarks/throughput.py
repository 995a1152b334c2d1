"""A whole `score` beside a bare litellm loop with the same prompts, at concurrency 64 and 1 s of latency.

python -m benchmarks.throughput DATA

Each is timed from its start to its exit. A busy loop on every core then stands in for a CPU that is half as fast.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.load import by_hash, measure, score_command, validation_file, write_notes
from tests.loopback import Loopback

CONCURRENCY, LATENCY = 64, 1.0
NOTES = {"veracity": 960, "recall,style,veracity": 400}

BARE_LOOP = """
import asyncio, json, os, sys
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION")
import litellm

async def main(prompts, url, model):
    async def work():
        for line in prompts:
            messages = [{"role": "user", "content": json.loads(line)}]
            await litellm.acompletion(model=model, messages=messages, api_base=url, max_tokens=4000, max_retries=0)
    await asyncio.gather(*(work() for _ in range(64)))

asyncio.run(main(open(sys.argv[1]), *sys.argv[2:]))
"""


async def slowly(call):
    due = time.monotonic() + LATENCY
    reply = by_hash(call)
    await asyncio.sleep(due - time.monotonic())
    return reply


def compare(source, only):
    with tempfile.TemporaryDirectory() as scratch, Loopback(slowly) as server:
        notes, prompts = Path(scratch, "notes.jsonl"), Path(scratch, "prompts")
        write_notes(source, NOTES[only], notes, mark_sentences=True)
        whole = measure(score_command(notes, server, Path(scratch, "run"), "--concurrency", "64", only=only))
        prompts.write_text("".join(json.dumps(call.prompt) + "\n" for call in server.calls))
        requests = len(server.calls)
        bare = measure([sys.executable, "-c", BARE_LOOP, prompts, server.url, server.calls[0].body["model"]])
    ideal = requests * LATENCY / CONCURRENCY
    print(
        f"  {only}, {requests} requests: {bare.seconds / whole.seconds:.1%} of bare litellm's rate, and "
        f"{ideal / whole.seconds:.1%} of the ideal; {whole.cpu_seconds / requests * 1000:.1f} ms of CPU a request, "
        f"against {bare.cpu_seconds / requests * 1000:.1f}",
        flush=True,
    )


@contextmanager
def half_speed():
    loops = [
        subprocess.Popen([sys.executable, "-c", f"import os\nos.sched_setaffinity(0, [{core}])\nwhile True: pass"])
        for core in os.sched_getaffinity(0)
    ]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def main():
    source = validation_file(__doc__)
    print("At full speed")
    for only in NOTES:
        compare(source, only)
    print("At half speed")
    with half_speed():
        for only in NOTES:
            compare(source, only)


if __name__ == "__main__":
    main()
