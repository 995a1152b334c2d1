"""Has a model without an API answer the LLM judge's real requests on TN-Eval, a round at a time.

python -m benchmarks.llm_prompts DATA FOLDER TRIAL [--tuning] [--save]

Each call reads the replies in FOLDER, and writes any requests that are still pending to a new subfolder. Once all are
answered, it prints the agreement. --save keeps a letter for each verdict, for benchmarks.accuracy.
"""

import argparse
import json
from pathlib import Path

import clinjudge
from benchmarks.exchange import pack, unpack
from benchmarks.labelled import tn_eval
from benchmarks.marks import LETTERS_FILE, agreement, item_marks, sentence_marks
from clinjudge.prompts.loader import Prompts

# No request is sent, so nothing needs to listen there.
JUDGE = {"judge": "hosted_vllm/model-answered", "api_base": "http://127.0.0.1:9/v1", "context_tokens": 200_000}
TRIALS = ("sentences", "pipeline", "recall", "few", "again")
FEW_QUESTIONS, CONVERSATIONS_ASKED_AGAIN = 3, 6


def chosen(notes, trial, tuning):
    """Two conversations in five are for tuning the prompts, and the rest for the published figures."""
    ids = [id for at, id in enumerate(sorted({note.id for note in notes}, key=int)) if (at % 5 < 2) == tuning]
    return [
        note for note in notes if note.id in ids[: CONVERSATIONS_ASKED_AGAIN if trial in ("few", "again") else None]
    ]


def next_round(notes, trial, folder):
    folder.mkdir(parents=True, exist_ok=True)
    rounds = sorted(path for path in folder.glob("round-*") if path.is_dir())
    for answered in rounds:
        pack(answered, answered.with_suffix(".jsonl"))
    run = clinjudge.score(
        [
            n.row() if trial == "pipeline" else n.row_with_items() if trial == "recall" else n.row_with_sentences()
            for n in notes
        ],
        only="recall" if trial == "recall" else "veracity",
        batch_size=FEW_QUESTIONS if trial == "few" else None,
        batch_in=[answered.with_suffix(".jsonl") for answered in rounds],
        batch_out=folder / "requests.jsonl",
        out=folder / "run",
        **JUDGE,
    )
    if run.status == "stopped":
        unpack(folder / "requests.jsonl", folder / f"round-{len(rounds) + 1}")
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--save", action="store_true")
    arguments = parser.parse_args()
    notes = chosen(tn_eval(arguments.data), arguments.trial, arguments.tuning)
    run = next_round(notes, arguments.trial, arguments.folder)
    if run.status != "complete":
        raise SystemExit(f"The run is {run.status}.")
    marks = (item_marks if arguments.trial == "recall" else sentence_marks)(run, notes)
    print(agreement(marks))
    if arguments.save:
        stored = json.loads(LETTERS_FILE.read_text(encoding="utf-8"))
        letters = {}
        for mark in marks:
            letters[mark.note] = letters.get(mark.note, "") + mark.verdict[0]
        name = arguments.trial + " (tuning)" * arguments.tuning
        stored["trials"][name] = {"prompts": Prompts().digest, "verdicts": letters}
        LETTERS_FILE.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
