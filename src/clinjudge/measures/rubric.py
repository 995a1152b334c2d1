"""Style, and any other rubric: the same questions for every note."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from clinjudge.core.items import CODE, Item, Measured, empty_note_verdict
from clinjudge.core.questions import YES_NO, Answer, Brief, Judge, Option, Question, Scale, Unjudged, Verdict
from clinjudge.core.tasks import together
from clinjudge.judge.embedded.statements import asks_what_a_note_holds
from clinjudge.judge.llm.rendering import option_labels
from clinjudge.measures.checks import CHECKS
from clinjudge.notes.reading import Note
from clinjudge.rubrics.answers import NOT_APPLICABLE
from clinjudge.rubrics.rubric import Criterion, Rubric, Source
from clinjudge.text.headings import known_section
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.segment import Segment
from clinjudge.text.transcripts import context_segments, transcript_segments

_MOST_PLACES_SHOWN = 20

_Asked = tuple[tuple[Source, ...], Question]


async def measure_rubric(note: Note, sentences: Sequence[Segment], judge: Judge, rubric: Rubric) -> Measured:
    weighted = any(criterion.points != 1 or criterion.kind != "yes/no" for criterion in rubric.criteria)
    if not sentences:
        return [criterion_item(c, worst_answer(c), CODE, weighted=weighted) for c in rubric.criteria]
    answers = await _ask(note, sentences, judge, [asked for c in rubric.criteria for asked in _questions(c)])
    return [replace(_item(note, criterion, answers, judge.name), weighted=weighted) for criterion in rubric.criteria]


def needs_an_llm(criterion: Criterion) -> bool:
    return not all(question.lookup for _, question in _questions(criterion))


def criterion_item(criterion: Criterion, answer: Answer, judge: str, *, weighted: bool = False) -> Item:
    section = known_section(criterion.section) or criterion.section or None
    placed = criterion.expected, section, criterion.importance
    return Item(criterion.question, answer, "rubric", judge, *placed, criterion=criterion, weighted=weighted)


def criterion_question(criterion: Criterion) -> Question:
    section = known_section(criterion.section)
    guidance = [
        *([f"Look in the note's section '{section}', or wherever it puts such things."] if section else []),
        *(f"{number} means: {meaning}" for number, meaning in criterion.scale.items() if meaning),
        *(f"Example, where the answer is {example.answer}: {example.text}" for example in criterion.examples),
    ]
    answers = Scale(min(criterion.scale), max(criterion.scale)) if criterion.scale else _options(criterion) or YES_NO
    return Question(criterion.question, answers, criterion.expected, False, section, guidance=tuple(guidance))


def worst_answer(criterion: Criterion) -> Verdict:
    """For an empty note, which earns nothing and does nothing to be penalised for."""
    verdict = empty_note_verdict(criterion.expected)
    if criterion.options:
        return replace(verdict, value=min(criterion.options, key=lambda label: abs(criterion.options[label])))
    return replace(verdict, value=float(min(criterion.scale))) if criterion.scale else verdict


def _options(criterion: Criterion) -> tuple[Option, ...]:
    named = {label: option_labels(label) for label in criterion.options}
    by_head = len({head.casefold() for _, head in named.values()}) == len(named)
    return tuple(
        Option(label, (head, whole) if by_head else (whole,), criterion.options[label] * criterion.points)
        for label, (whole, head) in named.items()
    )


def _questions(criterion: Criterion) -> Iterator[_Asked]:
    """Its condition first, if it has one. Both go in one request, which costs less than waiting for the first."""
    texts = [criterion.applies_when] * bool(criterion.applies_when) + [criterion.question] * (not criterion.check)
    lookup = criterion.kind == "yes/no" and criterion.sees == ("note",) and all(map(asks_what_a_note_holds, texts))
    if criterion.applies_when:
        guidance = ("This is a condition. Answer Yes if it holds in this case.",)
        yield criterion.sees, Question(criterion.applies_when, atomic=False, guidance=guidance, lookup=lookup)
    if not criterion.check:
        yield criterion.sees, replace(criterion_question(criterion), lookup=lookup)


async def _ask(note: Note, sentences: Sequence[Segment], judge: Judge, asked: Sequence[_Asked]) -> dict[_Asked, Answer]:
    groups: dict[tuple[Source, ...], list[Question]] = {}
    for sees, question in dict.fromkeys(asked):
        groups.setdefault(sees, []).append(question)

    def brief(sees: tuple[Source, ...], questions: Sequence[Question]) -> Brief:
        segments = list(sentences)
        if "reference" in sees:
            segments += parse_note(note.reference, "reference").claims
        if "transcript" in sees:
            segments += transcript_segments(note.transcript) + context_segments(note.context)
        plain = sees == ("note",) and all(q.answers == YES_NO and not q.guidance for q in questions)
        return Brief("rubric" if plain else "criteria", segments, questions)

    found = await together(judge.answer(brief(*group)) for group in groups.items())
    return {
        (sees, question): answer
        for (sees, questions), answers in zip(groups.items(), found, strict=True)
        for question, answer in zip(questions, answers, strict=True)
    }


def _item(note: Note, criterion: Criterion, answers: Mapping[_Asked, Answer], judge: str) -> Item:
    own = [answers[asked] for asked in _questions(criterion)]
    if criterion.applies_when:
        condition = own[0]
        if isinstance(condition, Unjudged):
            return criterion_item(criterion, condition, judge)
        if condition.value != "yes" and not condition.tie:
            reason = f"Its condition does not hold. {condition.explanation}"
            return criterion_item(criterion, Verdict(NOT_APPLICABLE, reason, condition.evidence), judge)
    if not criterion.check:
        return criterion_item(criterion, own[-1], judge)
    found = list(CHECKS[criterion.check](note.text))
    evidence = tuple(Segment("note", *span, note.text[slice(*span)]) for span, _ in found[:_MOST_PLACES_SHOWN])
    reasons = " ".join(dict.fromkeys(reason for _, reason in found))
    verdict = Verdict("yes" if found else "no", reasons or "None was found.", evidence)
    return replace(criterion_item(criterion, verdict, CODE), span=found[0][0] if found else None)
