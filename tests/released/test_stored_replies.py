"""Replies that 0.1.0 stored are not paid for again. `test_format_1.py` has those of `score`, and this the others.

Version 0.1.0 wrote the folder `replies-0.1.0`, as the `--cache` of these commands. It must never change. The
folder `prompts-0.1.0` has those of its templates that have changed since.
"""

import shutil
from pathlib import Path

import pytest

from tests.released.clinic import write_inputs

ENDPOINT = "http://127.0.0.1:46677"
ITS_PROMPTS = "--judge gpt-4o --prompts prompts"
LINES = {
    "generate": "generate visits.jsonl --model gpt-4.1 --prompt soap --prompt detailed --out written.csv",
    "draft": f"rubric draft visits.jsonl {ITS_PROMPTS} --out drafts.csv",
    "rubric": "score notes.jsonl --limit 1 --rubric safety.yaml --only safety --judge gpt-4o --repeat 2",
    "reference": f"score notes.jsonl --limit 1 --only recall {ITS_PROMPTS}",
    "veracity": f"score notes.jsonl --limit 1 --only veracity {ITS_PROMPTS}",
    "mcq": "qa mcq exam.jsonl --model gpt-4.1 --shuffles 1 --shots 1 --examples examples.jsonl",
    "blank": "qa blank blanks.jsonl --model gpt-4.1 --metrics none",
    "open": "qa open open.jsonl --model gpt-4.1 --judge gpt-4o",
    "fuzz": "qa fuzz exam.jsonl --limit 1 --model gpt-4.1 --rewriter gpt-4.1-mini --ensemble 1 --rounds 1 --controls 0",
}


@pytest.mark.parametrize("name", LINES)
def test_a_command_needs_no_new_reply(shell, name):
    write_inputs()
    shutil.copytree(Path(__file__).with_name("replies-0.1.0"), "cache")
    shutil.copytree(Path(__file__).with_name("prompts-0.1.0"), "prompts")
    # With --batch-out nothing is sent. A request that has no stored reply goes to the file, and the status is 4.
    shell(f"{LINES[name]} --api-base {ENDPOINT} --cache cache --batch-out requests.jsonl")
    assert [path for path in Path().glob("requests*.jsonl") if path.stat().st_size] == []
