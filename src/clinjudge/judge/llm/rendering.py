"""Put users' text into prompts in a form that cannot pass for the prompt's own structure."""

import re
from collections.abc import Sequence

from clinjudge.core.questions import Question, Scale
from clinjudge.judge.llm.parsing import visible_text
from clinjudge.text.headings import UNTITLED
from clinjudge.text.segment import Segment

CHART_HEADING = "[Chart data that the writer also had]"
_SOURCE_HEADINGS = {
    "context": CHART_HEADING,
    "transcript": "[The note ends above. This is the transcript of the visit.]",
    "reference": "[The note ends above. This is the reference, which a clinician wrote.]",
}
_TAG = re.compile(r"<(\s{0,3}/?\s{0,3}[A-Za-z|｜][^<>\n]{0,40})>")
_PROTOCOL = (
    (re.compile(r"#++(?=\s*+question)", re.I), ""),
    (re.compile(r"\b(response)\s++([a-z])\s*+[:：]", re.I), r"\1 (\2) -"),
    (re.compile(r"\[\[(?=\d)"), "[ ["),
    (re.compile(r"\[(/?INST)\]"), r"(\1)"),
)
_MAY_BE_STRUCTURE = re.compile(r"[<#\[]|re[sſ]pon")
_LIKE_A_REPLY_LINE = re.compile(r"\W*+(?:question\W*+\d|(?:score|evidence|fault)\W*:|end\W*+$)", re.I)
# Speech recognisers write "does n't , okay ?", which costs tokens and says no more.
_LOOSE_SPACE = re.compile(r" (?=[,.?!](?: |$)|n't\b|'(?:s|m|re|ve|ll|d)\b)")


def without_tags(text: str) -> str:
    """Replace the brackets of tags, so that the text can close no delimiter and holds no special token."""
    return _TAG.sub(r"‹\1›", text)


def inert(text: str) -> str:
    """Return the text as one line, with no tags, question headings or response lines."""
    text = _LOOSE_SPACE.sub("", " ".join(text.split()))
    if not _MAY_BE_STRUCTURE.search(text.lower()):
        return text
    text = without_tags(text)
    for pattern, replacement in _PROTOCOL:
        text = pattern.sub(replacement, text)
    return text


def question_line(text: str) -> str:
    line = inert(text)
    return f'"{line}"' if _LIKE_A_REPLY_LINE.match(line) else line


def question_block(question: Question) -> str:
    """Render the question, what explains it, and its own answers if they are not the prompt's."""
    lines, answers = [*map(question_line, (question.text, *question.guidance))], question.answers
    if isinstance(answers, Scale):
        lines.append(f'Close with "Score: N", where N is from {answers.low:g} to {answers.high:g}.')
    elif answers[0].worth is not None:
        lettered = [(chr(ord("A") + at), option.labels) for at, option in enumerate(answers)]
        lines += [f"{letter}: {labels[-1]}." for letter, labels in lettered]
        lines.append(
            "Close with one of " + ", ".join(f'"Response {letter}: {labels[0]}."' for letter, labels in lettered)
        )
    return "\n".join(lines)


def option_labels(label: str) -> tuple[str, str]:
    """Return a rubric's option as a reply would give it: whole, and without any explanation after its name."""
    whole = " ".join(visible_text(inert(label)).split()).rstrip(".!?。 ")
    return whole, re.split(r": | \(| [-–—] ", whole, maxsplit=1)[0]


def numbered_text(segments: Sequence[Segment]) -> str:
    """Render a line for each segment, numbered from 1, and mark each change of source, section or speaker."""
    lines = []
    previous: Segment | None = None
    for number, segment in enumerate(segments, start=1):
        if segment.source != (previous.source if previous else segment.source) or (
            not previous and segment.source == "context"
        ):
            lines.append(_SOURCE_HEADINGS[segment.source])
        if segment.section not in (None, previous.section if previous else UNTITLED):
            lines.append(f"[{inert(segment.section or '')}]")
        shown = (*previous.parents, previous.statement) if previous else ()
        if new := [own for own in segment.parents if own != segment.section and not any(own in seen for seen in shown)]:
            lines.append(f"({inert(': '.join(new))})")
        speaks = segment.speaker and (previous is None or previous.speaker != segment.speaker)
        # The model sees the boxes and the signs themselves too, and so can read them for itself.
        said = f"{segment.text} (that is: {segment.statement})" if segment.meaning else segment.statement
        lines.append(f"{number} {inert(f'{segment.speaker}: {said}' if speaks else said)}")
        previous = segment
    return "\n".join(lines)
