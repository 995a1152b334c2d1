"""Have an LLM judge confirm that a rewrite leaves the right answer right."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from clinjudge.core.judge import Judge
from clinjudge.core.questions import Brief, Question, Unjudged, Verdict
from clinjudge.judge.llm.rendering import inert
from clinjudge.measures.open_answers import answer_sentences
from clinjudge.qa.fuzz.additions import Rewrite
from clinjudge.qa.questions.problems import LETTERS, Problem

_QUESTIONS = {
    "the judge found that the right answer no longer holds": Question(
        "For the rewritten question, is the original's right answer still the single best option?"
    ),
    "the judge found an original fact contradicted": Question(
        "Does every fact of the original still stand, with none contradicted or changed by the added text?"
    ),
}


@dataclass(frozen=True)
class Check:
    rejected: str | None
    reasons: str


Checker = Callable[[Problem, Rewrite], Awaitable[Check | Unjudged]]


async def check(judge: Judge, problem: Problem, rewrite: Rewrite) -> Check | Unjudged:
    known = [*problem.shown.split("\n"), f"The right answer is {LETTERS[problem.key]}."]
    background = "\n".join(map(inert, [*known, f"The rewrite adds: {rewrite.addition}"]))
    brief = Brief("rewrite", answer_sentences(rewrite.text), list(_QUESTIONS.values()), background=background)
    answers = await judge.answer(brief)
    verdicts = {why: answer for why, answer in zip(_QUESTIONS, answers, strict=True) if isinstance(answer, Verdict)}
    if refused := next((why for why, verdict in verdicts.items() if verdict.value != "yes"), None):
        return Check(refused, verdicts[refused].explanation)
    if failed := next((answer for answer in answers if isinstance(answer, Unjudged)), None):
        return failed
    return Check(None, " ".join(verdict.explanation for verdict in verdicts.values()))
