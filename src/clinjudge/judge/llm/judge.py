"""A chat model serves as the judge here. A text that is too long for it is judged in parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from clinjudge.core.judge import Judge
from clinjudge.core.questions import Answer, Brief, DraftedItem, Fact, Unjudged, Verdict
from clinjudge.core.tasks import together
from clinjudge.judge.llm.alignment import has_misplaced, unexplained
from clinjudge.judge.llm.asking import REPLY_OVERHEAD_TOKENS, PromptSpec, ask_all
from clinjudge.judge.llm.coverage import covering_facts
from clinjudge.judge.llm.lists import EndLineTracker, parse_draft, parse_facts, without_examples, without_misplaced
from clinjudge.judge.llm.packing import joint_evidence, overlapping_parts, settle
from clinjudge.judge.llm.parsing import ParsedVerdict, cited_segments, parse_reply
from clinjudge.judge.llm.rendering import CHART_HEADING, numbered_text, question_block
from clinjudge.models.client import Client
from clinjudge.models.forecast import RESTS_ON_STAND_INS
from clinjudge.models.requests import Reply
from clinjudge.prompts.loader import Prompts
from clinjudge.text.segment import Segment

_ANSWER_TOKENS = 95
_DRAFT_TOKENS = 1200
_LINE_TOKENS = 8
"""A segment's number and speaker take about this many, and so does a question's heading."""
_SENTENCES_PER_REQUEST = 150
_QUESTIONS_BESIDE_A_WHOLE_TEXT = 8
_SMALLEST_PART_TOKENS = 100
_LIKELY_SHARES = {"facts": 0.14, "checklist": 0.22, "veracity": 0.13, "recall": 0.135, "rubric": 0.2}
"""Replies to these built-in templates took such shares of their allowances, on the notes that they were tuned on."""
_FACTS_PER_STAND_IN = 1.25
"""A model finds more facts than the rules that stand in for it in a dry run."""
_PLAIN_PASS = "The cited lines say so."


@dataclass(frozen=True)
class LlmJudge(Judge):
    name: str
    client: Client
    prompts: Prompts
    batch_size: int
    sample: int = 0
    verifies: bool = False
    """Veracity is asked about too, so a transcript that a checklist is drafted from will be read again."""
    _drafted: set[int] = field(default_factory=set)
    """These are the hashes of the transcripts that a draft's request puts in the provider's cache."""

    @property
    def notes_at_once(self) -> int:
        return 2 * self.client.concurrency

    def identity(self) -> dict[str, object]:
        limits = self.client.model.limits
        return self.client.model.identity | {
            "prompts": self.prompts.digest,
            "packing": [self.batch_size, limits.context_tokens, limits.output_tokens],
        }

    async def close(self) -> None:
        await self.client.model.close()

    async def answer(self, brief: Brief) -> list[Answer]:
        text = numbered_text(brief.segments)
        room = self._room(self._prompt(brief, "", [], partial=True, reasons=False))
        beside = min(len(brief.questions), _QUESTIONS_BESIDE_A_WHOLE_TEXT) * (_ANSWER_TOKENS + 4 * _LINE_TOKENS)
        spare = room - min(beside, room // 2)
        if 2 * len(text.encode()) > spare and self.client.model.count_tokens(text) > spare:
            return await self._answer_in_parts(brief, room // 2)
        return await self._answer_fitting(brief, text, partial=False)

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        endings, instructions = EndLineTracker(), self.prompts.render("facts", text="")

        def read(reply: Reply, asked: Sequence[int]) -> dict[int, list[str]]:
            found = parse_facts(reply.text, len(asked), trust_ending=endings.trusts(reply))
            own = [sentences[index] for index in asked]
            return without_misplaced(without_examples(found, own, instructions), own)

        costs = self._costs(sentences)
        spec = PromptSpec(
            lambda asked: self.prompts.render("facts", text=numbered_text([sentences[i] for i in asked])),
            read,
            prompt_tokens=costs,
            reply_tokens=[3 * cost for cost in costs],  # each fact may repeat its subject
            likely_share=self._likely_share("facts"),
        )
        answers = await ask_all(self.client, spec, _SENTENCES_PER_REQUEST, self.sample)
        failure = next((answer for answer in answers if isinstance(answer, Unjudged)), None)
        return failure or covering_facts(sentences, [answer for answer in answers if isinstance(answer, list)])

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        room = self._room(self.prompts.render("checklist", text="", partial=True))
        return await self._draft(transcript, max(room - _DRAFT_TOKENS, room // 2), partial=False)

    async def _answer_fitting(self, brief: Brief, text: str, *, partial: bool) -> list[Answer]:
        """Ask about a text that fits as far as we know. If the server finds it too long, ask in parts."""
        answers = await self._ask(brief, text, partial=partial)
        if overflowed := [index for index, answer in enumerate(answers) if _is_too_long(answer)]:
            rest = replace(brief, questions=[brief.questions[i] for i in overflowed])
            part_size = self.client.model.count_tokens(text) * 3 // 5
            for index, answer in zip(overflowed, await self._answer_in_parts(rest, part_size), strict=True):
                answers[index] = answer
        return answers

    async def _answer_in_parts(self, brief: Brief, part_size: int) -> list[Answer]:
        parts = overlapping_parts(self._costs(brief.segments), part_size)
        if brief.task not in ("veracity", "recall") or part_size < _SMALLEST_PART_TOKENS or len(parts) < 2:
            # A question about the note as a whole has no answer in any part of it.
            return [Unjudged("the text is too long for this judge's context", "too long")] * len(brief.questions)
        excerpts = [replace(brief, segments=brief.segments[part.start : part.stop]) for part in parts]
        by_part = await together(self._answer_fitting(e, numbered_text(e.segments), partial=True) for e in excerpts)
        settled: dict[int, Answer] = {}
        disputes: dict[int, set[int]] = {}
        for index, answers in enumerate(zip(*by_part, strict=True)):
            if agreed := settle(brief.task, answers):
                settled[index] = agreed
            else:
                readings = list(zip(parts, answers, strict=True))
                disputes[index] = joint_evidence(brief.task, brief.questions[index], brief.segments, readings)
        settled |= await self._rejudge(brief, disputes, part_size)
        return [settled[index] for index in range(len(brief.questions))]

    async def _rejudge(self, brief: Brief, disputes: dict[int, set[int]], part_size: int) -> dict[int, Answer]:
        """Ask about each disputed question once more, with the evidence from all parts side by side."""
        costs = self._costs(brief.segments)
        groups: list[tuple[list[int], set[int]]] = []
        for index, positions in disputes.items():
            if not groups or sum(costs[position] for position in groups[-1][1] | positions) > part_size:
                groups.append(([], set()))
            groups[-1][0].append(index)
            groups[-1][1].update(positions)
        excerpts = (
            replace(
                brief, segments=[brief.segments[p] for p in sorted(at)], questions=[brief.questions[i] for i in asked]
            )
            for asked, at in groups
        )
        answers = await together(self._ask(e, numbered_text(e.segments), partial=True) for e in excerpts)
        return dict(zip(disputes, chain(*answers), strict=True))

    async def _ask(self, brief: Brief, text: str, *, partial: bool) -> list[Answer]:
        """A pass that cites its evidence needs no reason. Any other verdict without one is asked for once more."""
        reasons = any(question.expected != "yes" for question in brief.questions)
        answers = await self._ask_once(brief, text, partial=partial, reasons=reasons)
        if brief.task not in ("veracity", "recall"):
            return answers
        if (doubted := unexplained(answers, brief.questions)) and self.prompts.can_ask_for_reasons(brief.task):
            again = replace(brief, questions=[brief.questions[index] for index in doubted])
            explained = await self._ask_once(again, text, partial=partial, reasons=True)
            for index, answer in zip(doubted, explained, strict=True):
                answers[index] = answer
        return [_with_a_reason(answer) for answer in answers]

    async def _ask_once(self, brief: Brief, text: str, *, partial: bool, reasons: bool) -> list[Answer]:
        lines = [question_block(question) for question in brief.questions]

        def read(reply: Reply, asked: Sequence[int]) -> dict[int, Verdict] | None:
            questions = [brief.questions[i] for i in asked]
            if (readings := parse_reply(reply.text, questions, cut_off=reply.cut_off)) is None:
                return None
            verdicts = {position: _verdict(reading, brief) for position, reading in readings.items()}
            return None if has_misplaced(verdicts, questions) else verdicts

        spoken = text.partition(f"\n{CHART_HEADING}")[0]
        stand_ins = _FACTS_PER_STAND_IN if RESTS_ON_STAND_INS.get() and brief.task in ("veracity", "recall") else 1
        follows_draft = hash(spoken) in self._drafted

        def prompt(asked: Sequence[int], reasons: bool = True) -> str:
            return self._prompt(brief, text, [lines[i] for i in asked], partial=partial, reasons=reasons)

        spec = PromptSpec(
            lambda asked: prompt(asked, reasons),
            read,
            prompt_tokens=[self.client.model.count_tokens(line) + _LINE_TOKENS for line in lines],
            reply_tokens=[_ANSWER_TOKENS * (2 if brief.task in ("criteria", "answer", "rewrite") else 1)] * len(lines),
            prefix_end=spoken if follows_draft else "### Question 1\n",
            reused=brief.reused or follows_draft,
            likely_share=self._likely_share(brief.task) * stand_ins * (2 if reasons and brief.task == "recall" else 1),
            careful_prompt=prompt,
        )
        return await ask_all(self.client, spec, self.batch_size, self.sample)

    async def _draft(self, transcript: Sequence[Segment], room: int, *, partial: bool) -> list[DraftedItem] | Unjudged:
        endings = EndLineTracker()

        def read(reply: Reply, _asked: Sequence[int]) -> dict[int, list[DraftedItem]]:
            items = parse_draft(reply.text, transcript, trust_ending=endings.trusts(reply))
            # A part can be all small talk. A whole visit with nothing to record is a refusal in other words.
            return {0: items} if items or (partial and items is not None) else {}

        costs = self._costs(transcript)
        if sum(costs) <= room:
            text, share = numbered_text(transcript), self._likely_share("checklist")
            prompt = self.prompts.render("checklist", text=text, partial=partial)
            if reused := self.verifies and not partial and self.prompts.edited.isdisjoint(("checklist", "veracity")):
                self._drafted.add(hash(text))
            spec = PromptSpec(lambda _: prompt, read, [0], [_DRAFT_TOKENS], text, reused, likely_share=share)
            [draft] = await ask_all(self.client, spec, 1, self.sample)
            if not _is_too_long(draft):
                return draft
            room = sum(costs) * 3 // 5
        parts = overlapping_parts(costs, room)
        if room < _SMALLEST_PART_TOKENS or len(parts) < 2:
            return Unjudged("the transcript is too long for this judge's context", "too long")
        items = []
        for draft in await together(self._draft(transcript[p.start : p.stop], room, partial=True) for p in parts):
            if isinstance(draft, Unjudged):
                return draft
            items += draft
        return list({item.text.casefold(): item for item in items}.values())

    def _prompt(self, brief: Brief, text: str, questions: Sequence[str], **switches: bool) -> str:
        return self.prompts.render(brief.task, text=text, questions=questions, background=brief.background, **switches)

    def _likely_share(self, name: str) -> float:
        is_terse = name in _LIKELY_SHARES and name not in self.prompts.edited
        return _LIKELY_SHARES[name] if is_terse else PromptSpec.likely_share

    def _room(self, empty_prompt: str) -> int:
        model = self.client.model
        reserved = model.count_tokens(empty_prompt) + REPLY_OVERHEAD_TOKENS + model.limits.reasoning_tokens
        return model.limits.context_tokens - reserved

    def _costs(self, segments: Sequence[Segment]) -> list[int]:
        return [self.client.model.count_tokens(segment.statement) + _LINE_TOKENS for segment in segments]


def _is_too_long(answer: object) -> bool:
    return isinstance(answer, Unjudged) and answer.kind == "too long"


def _with_a_reason(answer: Answer) -> Answer:
    if isinstance(answer, Verdict) and answer.value == "yes" and answer.evidence and not answer.explanation:
        return replace(answer, explanation=_PLAIN_PASS)
    return answer


def _verdict(reading: ParsedVerdict, brief: Brief) -> Verdict:
    evidence = cited_segments(reading.evidence, brief.segments)
    fault = reading.fault if brief.task == "veracity" and reading.value == "no" else None
    return Verdict(
        reading.value, reading.explanation, evidence, fault, severity=reading.severity, category=reading.category
    )
