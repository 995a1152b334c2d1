"""Fuzzes our parsers with repeated fragments, which is what makes a pattern slow, and times them at two sizes.

python -m benchmarks.parsers [--inputs N] [--seed N]
"""

import argparse
import gc
import random
import time
from contextlib import suppress

from clinjudge import ClinjudgeError
from clinjudge.core.questions import YES_UNCLEAR_NO, Question, Scale
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.judge.llm.lists import parse_draft, parse_facts
from clinjudge.judge.llm.parsing import parse_reply
from clinjudge.qa.extraction.choice import extract_choice
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments

SMALL, GROWTH, SLOWEST_RETIMED = 12_000, 16, 12
COMMON = [*" \n\t.,:;-*#_()[]<>|\"'`=1aA答", "  ", "\n\n", "word ", "No ", "10 "]
QUESTIONS = [Question("One?", YES_UNCLEAR_NO), Question("Two?", Scale(1, 10))]
CUE = "00:00:01.000 --> 00:00:02.000\n"
GRID = 'File type = "ooTextFile"\nObject class = "TextGrid"\n0\n9\n<exists>\n1\n"IntervalTier"\n"A"\n0\n9\n'


def replies(text):
    parse_reply(text, QUESTIONS), parse_facts(text, 3, trust_ending=True), parse_draft(text, [], trust_ending=True)


def document(text):
    with suppress(ClinjudgeError):
        text_from_cell("note", text + "}", "here", None)


def transcript(text):
    with suppress(ClinjudgeError):
        text_from_cell("transcript", text, "here", None)


PARSERS = {
    "Reply parser": (
        replies,
        ["", "### Question 1\n", "1 @", "critical:\n"],
        [
            " @1",
            "1 @2,3 ",
            "1-2: same\n",
            "Fault: ",
            "### Question 1\n",
            "Question 2",
            "Response A: Yes.",
            "Response ",
            "Evidence: 1",
            "Score: 5",
            "[[",
            "<think>",
            "END",
            "1: ",
        ],
    ),
    "Answer extractor": (
        lambda text: extract_choice(text, ["Insulin", "Metformin 500 mg", "All of the above"], "Which drug?"),
        ["", "The answer is "],
        [
            "The answer is ",
            "(B)",
            "A. ",
            "B) ",
            "Insulin",
            "metformin ",
            "not ",
            "is correct",
            "\\boxed{",
            "or ",
            "答案",
        ],
    ),
    "Note parser": (
        parse_note.__wrapped__,
        ["", "Plan:\n"],
        [
            "Plan:",
            "S: ",
            "## ",
            "HPI: ",
            "ALLERGIES ",
            "- ",
            "1. ",
            "**",
            "Heart: ",
            "Sure! ",
            "| a ",
            "and\n",
            "|---\n",
            "☒ ",
            "☐ Yes ",
            "+ a",
            "(-) ",
            "<b>",
            "<plan>",
            "</plan>",
            "~~a",
            "Dear Dr ",
            "Signed: ",
            "Page 1 ",
            "Dose  Drug\n",
            "a\t",
            "  - a\n",
            "Dr Ann ",
            "> ",
        ],
    ),
    "Transcript splitter": (
        transcript_segments,
        [""],
        ["Doctor: ", "[patient] ", "[0:01] ", "[A]: ", "Okay. ", "so ", "Ann Lee ", "0:01", "(0.5s - ", "| "],
    ),
    "Document readers": (
        document,
        ["<p>", "<table>", "{\\rtf1 ", '{"plan": "'],
        [
            "<p>",
            "</p>",
            "<td>",
            "<tr>",
            "<b>a</b>",
            "<li>",
            "<br>",
            "&amp;",
            "\\par ",
            "\\intbl a\\cell",
            "\\row",
            "{",
            "}",
        ],
    ),
    "TextGrid reader": (
        transcript,
        [GRID + "99999\n", GRID + '1\n0\n1\n"'],
        ['0 1 "a" ', '""', "xmin = 1", "<UNIN/>", "<A", "!", "1e9"],
    ),
    "Subtitle reader": (
        transcript,
        ["WEBVTT\n\n" + CUE, "1\n" + CUE],
        [CUE, "\n" + CUE + "a", "<v A>", "<v ", "<i>", "Ann: ", "&amp", "NOTE", "-->", "{\\"],
    ),
}


def seconds(parse, parts, size, repeats):
    opening, unit, ending = parts
    text, times = opening + unit * (size // len(unit)) + ending, []
    for _ in range(repeats):
        started = time.process_time()
        parse(text)
        times.append(time.process_time() - started)
    return max(min(times), 1e-3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    gc.disable()
    for name, (parse, openings, own) in PARSERS.items():
        generator, pieces = random.Random(arguments.seed), [*COMMON, *own, *own]
        units = [
            *COMMON,
            *own,
            *("".join(generator.choices(pieces, k=generator.randint(2, 4))) for _ in range(arguments.inputs)),
        ]
        inputs = [(generator.choice(openings), unit, generator.choice(pieces)) for unit in units[: arguments.inputs]]
        slowest = sorted(inputs, key=lambda parts: -seconds(parse, parts, SMALL, 1))[:SLOWEST_RETIMED]
        slowest += inputs[: len(COMMON) + len(own)]
        timed = [
            (seconds(parse, parts, SMALL * GROWTH, 1), seconds(parse, parts, SMALL, 3), parts) for parts in slowest
        ]
        large, small, parts = max(timed, key=lambda own: own[0] / max(own[1], 0.003))  # shorter times are noise
        rate = SMALL * GROWTH / max(own[0] for own in timed)
        print(
            f"{name}: no crash in {len(inputs)} inputs. {GROWTH} times the text takes at worst {large / small:.0f} "
            f"times as long, on {parts!r}. The slowest is read at {rate:,.0f} characters a second.",
            flush=True,
        )


if __name__ == "__main__":
    main()
