"""What recall, style and veracity cost on ACI-Bench's notes in real replies, and how well a dry run foretells it.

python -m benchmarks.llm_cost DATA FOLDER [--notes valid|gpt-4|tuning|gpt-4-tuning]

The requests are answered a round at a time, as for benchmarks.llm_prompts. A reply token weighs five prompt tokens.
"""

import argparse
import tempfile
from pathlib import Path

import clinjudge
from benchmarks.exchange import JUDGE, next_round
from benchmarks.labelled import read_csv
from clinjudge.models.hosted.tokens import count_tokens

REPLY_WEIGHT = 5
ALONE = {"transcript": "dialogue", "note": "note"}
WITH_A_REFERENCE = {"transcript": "Dialogues", "note": "note", "reference": "Reference Summaries"}
NOTES = {
    "valid": ("challenge_data/valid.csv", slice(20), ALONE),
    "tuning": ("challenge_data/train.csv", slice(0, 64, 8), ALONE),
    "gpt-4-tuning": ("predictions/test1GPT-4_.csv", slice(2, 40, 4), WITH_A_REFERENCE),
    "gpt-4": ("predictions/test1GPT-4_.csv", slice(0, 40, 4), WITH_A_REFERENCE),
}


def rows_of(data, name):
    file, part, columns = NOTES[name]
    return [
        {"id": row["encounter_id"], **{ours: row[theirs] for ours, theirs in columns.items()}}
        for row in read_csv(data / "aci-bench" / file)[part]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", choices=NOTES, default="valid")
    given = parser.parse_args()
    rows, only = rows_of(given.data, given.notes), "recall,style,veracity"
    run = next_round(rows, given.folder, only=only)
    with tempfile.TemporaryDirectory() as empty:
        foreseen = clinjudge.estimate(rows, only=only, out=empty, **JUDGE)
    prompts, replies = (
        [count_tokens(path.read_text(encoding="utf-8")) for path in given.folder.glob(f"round-*/*.{kind}.txt")]
        for kind in ("prompt", "reply")
    )
    weighted = sum(prompts) + REPLY_WEIGHT * sum(replies)
    print(
        f"Each of {len(rows)} notes: {len(prompts) / len(rows):.2f} requests, {sum(prompts) / len(rows):.0f} prompt "
        f"and {sum(replies) / len(rows):.0f} reply tokens (o200k), {weighted / len(rows):.0f} weighted. The dry run "
        f"foretold {(foreseen.prompt_tokens + REPLY_WEIGHT * foreseen.completion_tokens) / weighted:.3f} times that."
    )
    print((run.verdicts.groupby("measure").size() / len(rows)).to_dict(), "verdicts a note")


if __name__ == "__main__":
    main()
