"""A panel is several judges, or several samples of one. It decides by majority, or on a scale by the mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from clinjudge.core.judge import Judge
from clinjudge.core.questions import Answer, Brief, DraftedItem, Fact, Question, Scale, Unjudged, Verdict, Vote
from clinjudge.core.tasks import together
from clinjudge.judge.llm.judge import LlmJudge
from clinjudge.judge.options import EMBEDDED
from clinjudge.text.segment import Segment


@dataclass(frozen=True)
class Panel(Judge):
    name: str
    members: Sequence[Judge]

    @property
    def notes_at_once(self) -> int:
        return max(member.notes_at_once for member in self.members)

    def identity(self) -> dict[str, object]:
        return {"panel": [member.identity() for member in self.members]}

    async def answer(self, brief: Brief) -> list[Answer]:
        has_repeats = len({str(member.identity()) for member in self.members}) < len(self.members)
        brief = replace(brief, reused=brief.reused or has_repeats)
        by_member = await together(member.answer(brief) for member in self.members)
        return [
            decide(question, tuple(Vote(m.name, answer) for m, answer in zip(self.members, answers, strict=True)))
            for question, *answers in zip(brief.questions, *by_member, strict=True)
        ]

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        return await self._writers[0].split_facts(sentences)

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        for writer in self._writers:
            draft = await writer.draft_checklist(transcript)
            if not (isinstance(draft, Unjudged) and draft.kind == "skipped"):
                break
        return draft

    async def close(self) -> None:
        for member in self.members:
            await member.close()

    @property
    def _writers(self) -> list[Judge]:
        """One member writes the items, so that all vote on the same ones. An LLM does that best."""
        return sorted(self.members, key=lambda member: (not isinstance(member, LlmJudge), member.name == EMBEDDED))


def decide(question: Question, votes: tuple[Vote, ...]) -> Answer:
    """A member that skips a question abstains. One that fails leaves it open, if its vote could have mattered."""
    verdicts = [vote.answer for vote in votes if isinstance(vote.answer, Verdict)]
    missing = [(v.judge, v.answer) for v in votes if isinstance(v.answer, Unjudged) and v.answer.kind != "skipped"]
    if not verdicts and not missing:
        return replace(votes[0].answer, votes=votes)
    counts = Counter(verdict.value for verdict in verdicts)
    most, second = [*sorted(counts.values(), reverse=True), 0, 0][:2]
    awaited = [(judge, why) for judge, why in missing if why.kind == "pending"]
    on_a_scale = isinstance(question.answers, Scale)
    if awaited or (missing and (on_a_scale or most - second <= len(missing))):
        judge, why = (awaited or missing)[0]
        return Unjudged(f"{judge}: {why.reason}", why.kind, votes)

    if on_a_scale:
        mean = fmean(float(verdict.value) for verdict in verdicts)
        return replace(min(verdicts, key=lambda verdict: abs(float(verdict.value) - mean)), value=mean, votes=votes)

    leaders = [value for value, count in counts.items() if count == most]
    value = min(leaders, key=lambda value: _tie_rank(question, value))
    agreeing = [verdict for verdict in verdicts if verdict.value == value]
    contradicting = [verdict for verdict in agreeing if verdict.fault == "contradicted"]
    others = [verdict for verdict in agreeing if verdict.fault != "contradicted"]
    chosen = max(contradicting if len(contradicting) >= len(others) else others, key=lambda own: bool(own.evidence))
    supports = [verdict.support for verdict in verdicts if verdict.support is not None]
    failing = [verdict for verdict in verdicts if verdict.value != question.expected]
    tie, grades = len(leaders) > 1, Counter(verdict.severity for verdict in failing)
    graded = [verdict for verdict in (chosen, *failing) if verdict.severity]
    # An even split on severity goes to major.
    harm = max(graded, key=lambda own: (grades[own.severity], own.severity == "major"), default=chosen)
    return replace(
        chosen,
        explanation=f"The judges are tied. {chosen.explanation}" if tie else chosen.explanation,
        support=round(fmean(supports), 3) if len(supports) == len(verdicts) else None,
        votes=votes,
        tie=tie,
        severity=harm.severity,
        category=harm.category,
    )


def _tie_rank(question: Question, value: str | float) -> float:
    """A tie goes to the answer that is worst for the text, so it never passes."""
    if value in question.worths:
        return question.worths[str(value)] * question.points
    return 2 if value == question.expected else 1 if value == "unclear" else 0
