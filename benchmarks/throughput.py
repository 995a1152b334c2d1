"""Throughput at concurrency 64 and 1 s of latency, and CPU per request beside a bare litellm loop.

python -m benchmarks.throughput DATA
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.load import by_hash, measure, score_command, validation_file, write_notes
from clinjudge.notes.demo import write_inputs
from tests.loopback import Loopback

CONCURRENCY, LATENCY = 64, 1.0
FEW_NOTES, MANY_NOTES = 160, 960

# Both send the prompts that `score` sent, given in a file.
BARE_LOOP = """
import asyncio, json, os, sys
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION")
import litellm

async def main(prompts, url):
    async def work():
        for line in prompts:
            messages = [{"role": "user", "content": json.loads(line)}]
            await litellm.acompletion(model="gpt-4o", messages=messages, api_base=url, max_tokens=4000, max_retries=0)
    await asyncio.gather(*(work() for _ in range(64)))

asyncio.run(main(open(sys.argv[1]), sys.argv[2]))
"""
REQUEST_LAYER = """
import asyncio, json, pathlib, sys, tempfile
from clinjudge.judge.options import JudgeOptions
from clinjudge.judge.selection import build_judge
from clinjudge.models.calls import Rounds
from clinjudge.models.requests import Request
from clinjudge.runs.calls import open_calls

async def main(prompts, url, folder):
    options = JudgeOptions(judge=("gpt-4o",), api_base=url, concurrency=64)
    with open_calls(options, folder, Rounds()) as (calls, _):
        judge = build_judge(options, calls)
        async def work():
            for line in prompts:
                await judge.client.ask(Request(json.loads(line), 4000))
        await asyncio.gather(*(work() for _ in range(64)))
        await judge.close()

with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(open(sys.argv[1]), sys.argv[2], pathlib.Path(folder)))
"""


def compare(source):
    arrivals = []

    async def slowly(call):
        arrivals.append(time.monotonic())
        reply = by_hash(call)
        await asyncio.sleep(arrivals[-1] + LATENCY - time.monotonic())
        return reply

    cpu, shares = {}, {}
    with tempfile.TemporaryDirectory() as scratch, Loopback(slowly) as server:
        for count in (FEW_NOTES, MANY_NOTES):
            notes, prompts = write_notes(source, count, Path(scratch, "notes.jsonl")), Path(scratch, "prompts")
            commands = {
                "whole command": score_command(
                    notes, server, Path(scratch, str(count)), "--concurrency", str(CONCURRENCY)
                ),
                "request layer": [sys.executable, "-c", REQUEST_LAYER, prompts, server.url],
                "bare litellm": [sys.executable, "-c", BARE_LOOP, prompts, server.url],
            }
            for name, command in commands.items():
                server.calls.clear()
                arrivals.clear()
                cpu[name, count] = measure(command).cpu_seconds, len(arrivals)
                shares[name] = len(arrivals) * LATENCY / CONCURRENCY / (arrivals[-1] + LATENCY - arrivals[0])
                prompts.write_text("".join(json.dumps(call.prompt) + "\n" for call in server.calls))

    # The difference between two sizes leaves out the start-up.
    each = {
        n: (cpu[n, MANY_NOTES][0] - cpu[n, FEW_NOTES][0]) / (cpu[n, MANY_NOTES][1] - cpu[n, FEW_NOTES][1])
        for n in shares
    }
    for name, seconds in each.items():
        print(
            f"  {name}: {shares[name]:.1%} of the ideal throughput; "
            f"{seconds * 1000:.1f} ms of CPU a request, {seconds / each['bare litellm']:.2f} times the bare loop"
        )


def main():
    print("ACI-Bench's visits")
    compare(validation_file(__doc__))
    print("The demo's short visits")
    with tempfile.TemporaryDirectory() as scratch:
        compare(write_inputs(Path(scratch))[0])


if __name__ == "__main__":
    main()
