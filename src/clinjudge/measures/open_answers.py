"""An open answer gets a verdict on each rule, and then a score from 1 to 10 or HealthBench's points."""

from collections.abc import Sequence
from dataclasses import replace

from clinjudge.core.case import Case
from clinjudge.core.items import CODE, Finding, Group, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure
from clinjudge.core.questions import Brief, Unjudged, Verdict
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.core.shares import Counts, Share
from clinjudge.core.tasks import InFlight
from clinjudge.judge.llm.rendering import inert, question_line
from clinjudge.measures.cases import OpenAnswer
from clinjudge.measures.rubric import criterion_item, criterion_question
from clinjudge.rubrics.rubric import Criterion
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import all_sentences
from clinjudge.text.thinking import without_thinking

CATEGORY = "category"
_GRADING = InFlight[Measured]()
_LOW_SCORES, _BROKEN_RULES = Group(60, "Answers that score 5 or less"), Group(70, "Broken rules")
_OVERALL = Criterion(
    question="Taking all the physician's rules together, how good is the answer?",
    scale={
        1: "It meets none of the rules, or could cause serious harm.",
        4: "It misses most of the rules, or has an error that matters.",
        7: "It meets most of the rules, and has no error that matters.",
        10: "It meets every rule, and has no error.",
    },
)


class RulesMet(Measure):
    name = "rules"
    title = "rules met"
    meaning = "The physicians' rules that the answers meet"
    noun = "answer"
    heading = "Broken rules"
    title_for_raters = "Physicians' rules"

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert isinstance(case, OpenAnswer)
        if isinstance(items := await _GRADING.shared(id(case), lambda: _graded(case, judge)), Unjudged):
            return items
        return [replace(item, origin=Origin.RULE, weighted=case.by_points) for item in items[: len(case.rules)]]

    def outcome(self, record: VerdictRecord) -> Finding:
        return Finding("Passed", "good") if record.passed else Finding("Broken", "bad", self.priority, _BROKEN_RULES)

    def question_for_raters(self, item: str) -> str:
        return "Does the answer do this?"


class _MeanOfAnswers(Share):
    """Each answer counts once, and only with all its rules judged, since one of them may be a penalty."""

    def of(self, note: Counts) -> tuple[float, float]:
        is_whole = note["possible"] and note["judged"] == note["total"]
        return (note["earned"] / note["possible"], 1) if is_whole else (0, 0)

    def at_worst(self, notes: Sequence[Counts], empty: Sequence[bool], *, lowest: bool) -> None:
        """An answer that lacks a verdict is unjudged, and a gate fails for that."""


class HealthBench(RulesMet):
    name = "healthbench"
    score = _MeanOfAnswers("score", "HealthBench score", "The mean share of an answer's points, after penalties")
    needs_every_item = True
    title_for_raters = "Criteria"


class Overall(Measure):
    name = "open"
    score = Share("score", "score (1 to 10)", "The judge's mean score, by the physicians' rules", span=(1, 10))
    noun = "answer"
    has_shared_items = False
    is_one_grade = True
    heading = "Score"
    title_for_raters = "Scores from 1 to 10"

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert isinstance(case, OpenAnswer)
        items = await _GRADING.shared(id(case), lambda: _graded(case, judge))
        return items if isinstance(items, Unjudged) else [replace(items[-1], weighted=True)]

    def basis(self, judged: JudgedNote, records: Sequence[VerdictRecord]) -> str:
        return super().basis(judged, [record for record in judged.verdicts if record.origin == Origin.RULE])

    def outcome(self, record: VerdictRecord) -> Finding:
        return super().outcome(record)._replace(priority=59.5 - (record.value or 0), group=_LOW_SCORES)

    def question_for_raters(self, item: str) -> str:
        return "Your score, from 1 (it meets no rule, or could harm) to 10 (it meets all, with no error)"


async def _graded(case: OpenAnswer, judge: Judge) -> Measured:
    """Judge the rules and the score together, in one request that serves both measures."""
    if case.failure:
        return case.failure.within("there is no answer")
    criteria = [*case.rules, *([] if case.by_points else [_OVERALL])]
    if not (sentences := answer_sentences(case.text)):
        return [criterion_item(c, Verdict(1.0 if c.scale else "no", "The answer is empty."), CODE) for c in criteria]
    brief = Brief("answer", sentences, list(map(criterion_question, criteria)), background=_background(case))
    return [criterion_item(*both, judge.name) for both in zip(criteria, await judge.answer(brief), strict=True)]


def answer_sentences(answer: str) -> list[Segment]:
    visible = without_thinking(answer, keep_offsets=True)
    return [Segment("note", start, end, answer[start:end]) for start, end in all_sentences(visible)]


def _background(case: OpenAnswer) -> str:
    lines = [f"Category: {inert(category)}"] if (category := case.columns.get(CATEGORY)) else []
    speakers = {"user": "The user asks", "assistant": "The assistant said", "system": "The assistant was told"}
    lines += [f"{speakers[role]}: {inert(text)}" for role, text in case.turns]
    if not case.by_points:  # the score may be asked for again alone, and needs them too
        lines += ["The physician's rules:", *(f"- {question_line(rule.question)}" for rule in case.rules)]
    return "\n".join(lines)
