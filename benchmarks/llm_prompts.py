"""Has a model without an API answer the LLM judge's real requests on TN-Eval, a round at a time.

python -m benchmarks.llm_prompts DATA FOLDER TRIAL [--tuning] [--save]

Each call reads the replies in FOLDER, and writes any requests that are still pending to a new subfolder. Once all are
answered, it prints the agreement. --save keeps a letter for each verdict, for benchmarks.accuracy.
"""

import argparse
import json
from pathlib import Path

from benchmarks.exchange import next_round
from benchmarks.labelled import tn_eval
from benchmarks.marks import LETTERS_FILE, agreement, item_marks, sentence_marks
from clinjudge.prompts.loader import Prompts

TRIALS = ("sentences", "pipeline", "recall", "few", "again")
FEW_QUESTIONS, CONVERSATIONS_ASKED_AGAIN = 3, 6


def chosen(notes, trial, tuning):
    """Two conversations in five are for tuning the prompts, and the rest for the published figures."""
    ids = [id for at, id in enumerate(sorted({note.id for note in notes}, key=int)) if (at % 5 < 2) == tuning]
    return [
        note for note in notes if note.id in ids[: CONVERSATIONS_ASKED_AGAIN if trial in ("few", "again") else None]
    ]


def answered(notes, trial, folder):
    rows = [
        n.row() if trial == "pipeline" else n.row_with_items() if trial == "recall" else n.row_with_sentences()
        for n in notes
    ]
    only, batch_size = "recall" if trial == "recall" else "veracity", FEW_QUESTIONS if trial == "few" else None
    return next_round(rows, folder, only=only, batch_size=batch_size)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--save", action="store_true")
    arguments = parser.parse_args()
    notes = chosen([note for note in tn_eval(arguments.data) if note.sentences], arguments.trial, arguments.tuning)
    run = answered(notes, arguments.trial, arguments.folder)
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
