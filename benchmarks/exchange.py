"""Turns a file of batch requests into text files, and their replies into batch results.

python -m benchmarks.exchange unpack REQUESTS FOLDER
python -m benchmarks.exchange pack FOLDER RESULTS

A model without an API then answers each NNN.prompt.txt in a NNN.reply.txt beside it.
"""

import argparse
import json
from pathlib import Path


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["unpack", "pack"])
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    {"unpack": unpack, "pack": pack}[arguments.step](arguments.source, arguments.target)
