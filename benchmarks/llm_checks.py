"""How the checks on a judge's replies do on real ones, and on the same with a planted skip or loop.

python -m benchmarks.llm_checks FOLDER

FOLDER holds the answered rounds of benchmarks.llm_cost or benchmarks.llm_prompts.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from clinjudge.core.questions import YES_NO, YES_UNCLEAR_NO, Question, Verdict
from clinjudge.judge.llm.alignment import has_misplaced, unexplained
from clinjudge.judge.llm.coverage import covering_facts
from clinjudge.judge.llm.lists import parse_facts
from clinjudge.judge.llm.parsing import cited_segments, parse_reply
from clinjudge.text.segment import Segment

PLANTED_IN_EACH, FEWEST_AFTER = 5, 4


def segments_of(prompt):
    source, text = re.search(r"^<(note|transcript)>\n(.*?)\n</\1>", prompt, re.S | re.M).groups()
    speaker = r"(?:\w+: )?" * (source == "transcript")
    return [Segment(source, at, at + 1, line) for at, line in enumerate(re.findall(rf"^\d+ {speaker}(.*)", text, re.M))]


def count_facts(prompt, reply, counts):
    sentences = segments_of(prompt)
    found = parse_facts(reply, len(sentences), trust_ending=False)
    kept = Counter(
        fact.sentence
        for fact in covering_facts(sentences, [found[at] for at in range(len(sentences))])
        if fact.text in found[fact.sentence.start]
    )
    split = [sentences[at] for at, facts in found.items() if facts]
    counts.update({"sentences": len(sentences), "split": len(split), "fell short": sum(not kept[own] for own in split)})


def count_answers(prompt, reply, counts, draw):
    segments = segments_of(prompt)
    options = YES_NO if segments[0].source == "note" else YES_UNCLEAR_NO
    questions = [Question(text, options) for text in re.findall(r"^### Question \d+\n(.*)", prompt, re.M)]
    read = parse_reply(reply, questions).values()
    verdicts = [Verdict(own.value, own.explanation, cited_segments(own.evidence, segments)) for own in read]

    def is_doubted(answers):
        return has_misplaced(dict(enumerate(answers)), questions) or bool(unexplained(answers, questions))

    counts.update({"replies": 1, "verdicts": len(verdicts), "doubted": is_doubted(verdicts)})
    for _ in range(PLANTED_IN_EACH * (len(verdicts) > FEWEST_AFTER)):
        at = draw.randrange(len(verdicts) - FEWEST_AFTER)
        skipped = verdicts[:at] + verdicts[at + 1 :] + verdicts[-1:]
        looped = verdicts[:at] + [verdicts[at]] * (len(verdicts) - at)
        counts.update({"planted": 1, "skips doubted": is_doubted(skipped), "loops doubted": is_doubted(looped)})


def main():
    counts, draw = Counter(), random.Random(0)
    for path in sorted(Path(sys.argv[1]).glob("round-*/*.prompt.txt")):
        prompt, reply = (
            own.read_text(encoding="utf-8") for own in (path, Path(str(path).replace(".prompt.", ".reply.")))
        )
        if "Split each sentence" in prompt:
            count_facts(prompt, reply, counts)
        elif "A plain A needs no reason" in prompt:
            count_answers(prompt, reply, counts, draw)
    print(dict(counts))


if __name__ == "__main__":
    main()
