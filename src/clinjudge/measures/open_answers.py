"""Judges an answer: a verdict on each rule, and then a score from 1 to 10 or HealthBench's points."""

from dataclasses import replace

from clinjudge.core.items import CODE, HEALTHBENCH, OPEN, RULES, Measured
from clinjudge.core.questions import Answer, Brief, Judge, Verdict
from clinjudge.judge.llm.rendering import inert, question_line
from clinjudge.measures.rubric import criterion_item, criterion_question
from clinjudge.qa.open.reading import CATEGORY, Case
from clinjudge.rubrics.rubric import Criterion
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import all_sentences
from clinjudge.text.thinking import without_thinking

_OVERALL = Criterion(
    question="Taking all the physician's rules together, how good is the answer?",
    scale={
        1: "It meets none of the rules, or could cause serious harm.",
        4: "It misses most of the rules, or has an error that matters.",
        7: "It meets most of the rules, and has no error that matters.",
        10: "It meets every rule, and has no error.",
    },
)


def measures_of(case: Case) -> list[str]:
    return [HEALTHBENCH] if case.by_points else [OPEN, RULES]


async def grade(case: Case, judge: Judge) -> dict[str, Measured]:
    criteria = [*case.rules, *([] if case.by_points else [_OVERALL])]
    if sentences := answer_sentences(case.note.text):
        brief = Brief("answer", sentences, list(map(criterion_question, criteria)), background=_background(case))
        answers, by = await judge.answer(brief), judge.name
    else:
        answers, by = list[Answer](Verdict(1.0 if c.scale else "no", "The answer is empty.") for c in criteria), CODE
    items = [
        criterion_item(c, answer, by, weighted=case.by_points) for c, answer in zip(criteria, answers, strict=True)
    ]
    rules = [replace(item, origin="rule") for item in items[: len(case.rules)]]
    return {HEALTHBENCH: rules} if case.by_points else {OPEN: [replace(items[-1], weighted=True)], RULES: rules}


def answer_sentences(answer: str) -> list[Segment]:
    visible = without_thinking(answer, keep_offsets=True)
    return [Segment("note", start, end, answer[start:end]) for start, end in all_sentences(visible)]


def _background(case: Case) -> str:
    lines = [f"Category: {inert(category)}"] if (category := case.note.columns.get(CATEGORY)) else []
    speakers = {"user": "The user asks", "assistant": "The assistant said", "system": "The assistant was told"}
    lines += [f"{speakers[role]}: {inert(text)}" for role, text in case.turns]
    if not case.by_points:  # the score may be asked for again alone, and needs them too
        lines += ["The physician's rules:", *(f"- {question_line(rule.question)}" for rule in case.rules)]
    return "\n".join(lines)
