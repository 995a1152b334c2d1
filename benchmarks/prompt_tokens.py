"""Requests and prompt tokens on ACI-Bench's validation notes, and how well a dry run foretells them.

The loopback judge returns each note's sentences as its facts.

python -m benchmarks.prompt_tokens DATA
"""

import tempfile

import clinjudge
from benchmarks.load import validation_file
from clinjudge.models.hosted.chat import count_tokens
from tests.loopback import Loopback


def main():
    notes = validation_file(__doc__)
    for only in ("veracity", "recall,style,veracity"):
        with Loopback() as server, tempfile.TemporaryDirectory() as folder:
            arguments = {"only": only, "judge": "hosted_vllm/judge", "api_base": server.url, "out": folder}
            foreseen = clinjudge.estimate(notes, **arguments)
            count = clinjudge.score(notes, **arguments).summary.notes_judged.min()
        tokens = sum(count_tokens(call.prompt) for call in server.calls)
        print(
            f"{only}: {count} notes, each {len(server.calls) / count:.2f} requests and {tokens / count:.0f} prompt "
            f"tokens (o200k); the dry run foretold {foreseen.prompt_tokens / tokens:.3f} times the tokens"
        )


if __name__ == "__main__":
    main()
