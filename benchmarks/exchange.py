"""Turns a file of batch requests into text files, and their replies into batch results.

python -m benchmarks.exchange unpack REQUESTS FOLDER
python -m benchmarks.exchange pack FOLDER RESULTS

A model without an API then answers each NNN.prompt.txt in a NNN.reply.txt beside it.
"""

import argparse
import json
from pathlib import Path

import clinjudge

# No request is sent, so nothing needs to listen there.
JUDGE = {"judge": "hosted_vllm/model-answered", "api_base": "http://127.0.0.1:9/v1", "context_tokens": 200_000}


def unpack(requests, folder):
    folder.mkdir(parents=True)
    ids = []
    for number, line in enumerate(requests.read_text(encoding="utf-8").splitlines()):
        request = json.loads(line)
        [message] = request["body"]["messages"]
        (folder / f"{number:03}.prompt.txt").write_text(message["content"], encoding="utf-8")
        ids.append(request["custom_id"])
    (folder / "ids.json").write_text(json.dumps(ids))
    print(f"{len(ids)} prompts in {folder}")


def pack(folder, results):
    lines = []
    ids = json.loads((folder / "ids.json").read_text())
    for number, custom_id in enumerate(ids):
        if (reply := folder / f"{number:03}.reply.txt").exists():
            message = {"role": "assistant", "content": reply.read_text(encoding="utf-8")}
            body = {"choices": [{"message": message, "finish_reason": "stop"}]}
            lines.append(json.dumps({"custom_id": custom_id, "response": {"status_code": 200, "body": body}}) + "\n")
    results.write_text("".join(lines), encoding="utf-8")
    print(f"{len(lines)} of {len(ids)} replies in {results}")


def next_round(rows, folder, **options):
    """Score with the replies in `folder`. If requests are still pending, write them to a new subfolder and exit."""
    folder.mkdir(parents=True, exist_ok=True)
    rounds = sorted(path for path in folder.glob("round-*") if path.is_dir())
    for answered in rounds:
        pack(answered, answered.with_suffix(".jsonl"))
    results, requests = [answered.with_suffix(".jsonl") for answered in rounds], folder / "requests.jsonl"
    run = clinjudge.score(rows, batch_in=results, batch_out=requests, out=folder / "run", **JUDGE, **options)
    if run.status == "stopped":
        unpack(requests, folder / f"round-{len(rounds) + 1}")
    if run.status != "complete":
        raise SystemExit(f"The run is {run.status}.")
    return run


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["unpack", "pack"])
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    {"unpack": unpack, "pack": pack}[arguments.step](arguments.source, arguments.target)
