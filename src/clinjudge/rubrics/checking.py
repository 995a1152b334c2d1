"""Find all that is wrong with a rubric or a checklist, and what could be better."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz import fuzz, process, utils

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import header_key
from clinjudge.files.tables import is_workbook, read_table
from clinjudge.rubrics import checklists
from clinjudge.rubrics.checklists import Checklist
from clinjudge.rubrics.fields import RubricFile
from clinjudge.rubrics.reading import read_rubric_file
from clinjudge.rubrics.rubric import Criterion

_LONGEST_WORDS = 60
_NEARLY_THE_SAME = 88
_ONE_THING = re.compile(
    r"assessment and plan|signs and symptoms|history and physical|head and neck|ear,? nose,? and throat|"
    r"comes? and go(?:es)?|pins and needles|between [^?]{1,40}? and|\"[^\"]*\"|such as [^?]*",
    re.I,
)
_JOINS = re.compile(r"\band\b|\bas well as\b|&|\?.+\?|; *(?:is|are|does|do|has)\b", re.I)
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|neither|without|fails?|omits?|lacks?|missing|absent|free (?:of|from)|avoids?|"
    r"un(?:clear|common|likely|necessary|documented|mentioned)|in(?:correct|complete|accurate|appropriate))\b|n['’]t\b",
    re.I,
)
_PLAIN_NOT = re.compile(r"(?:\S+ ){0,4}(?:not|never|no|fails? to|\w+n['’]t)\b", re.I)
_VAGUE = re.compile(
    r"\b(?:(?:adequate|appropriate|sufficient|proper|reasonabl[ey]|acceptabl[ey]|satisfactor(?:y|ily)|suitabl[ey]|thorough|"
    r"comprehensive)(?:ly)?|good|nice|enough|relevant|pertinent|high[- ]quality|well[- ](?:written|documented)|etc)\b",
    re.I,
)
_BEST = re.compile(r"(?:excellent|best|perfect|flawless|outstanding|(?:very )?good)\b", re.I)
_WORST = re.compile(r"(?:worst|terrible|unusable|unacceptable|unsafe|severe|(?:very )?(?:poor|bad))\b", re.I)
_OPEN = re.compile(r"(?:what|why|how|which|who|rate|describe|list|explain)\b", re.I)
_NEEDS = {
    "transcript": re.compile(r"\b(?:transcript|conversation|recording|(?:was|were) (?:said|discussed))\b", re.I),
    "reference": re.compile(r"\breference(?! (?:range|to|value))\b", re.I),
}
_ONLY_IN_RUBRICS = {"type", "points", "answers", "options", "scale", "applieswhen", "judgesees", "sees"}
_NEED_OTHER_CELLS = ("open question", "unseen text")


@dataclass(frozen=True)
class Advice:
    place: str
    kind: str
    text: str


def advise(criteria: Sequence[tuple[str, Criterion]]) -> list[Advice]:
    """Advise on the criteria, each of which comes with its place."""
    questions = [utils.default_process(criterion.question) for _, criterion in criteria]
    advice = []
    for index, (place, criterion) in enumerate(criteria):
        advice += [Advice(place, kind, text) for kind, text in (*_on_wording(criterion), *_on_sources(criterion))]
        alike = process.extractOne(questions[index], questions[:index], scorer=fuzz.token_sort_ratio)
        if not alike or alike[1] < _NEARLY_THE_SAME:
            continue
        other_place, other = criteria[alike[2]]
        if other.question.casefold() != criterion.question.casefold():
            earlier = other_place.rpartition(", ")[2]
            text = f"This is nearly the same as {earlier}. If they ask the same thing, it counts twice: keep one."
            advice.append(Advice(place, "near-duplicate", text))
    return advice


def _on_wording(criterion: Criterion) -> Iterator[tuple[str, str]]:
    question, is_yes_no = criterion.question, criterion.kind == "yes/no"
    if _JOINS.search(_ONE_THING.sub("", question)) and (is_yes_no or question.count("?") > 1):
        text = "This may be two questions in one, and a note can meet half of it. Give each its own row."
        yield "two questions", text
    clauses = re.split(r",| that | which | or ", question)
    negated_twice = any(len(_NEGATION.findall(clause)) > 1 for clause in clauses)
    if is_yes_no and (negated_twice or (criterion.expected == "no" and _PLAIN_NOT.match(question))):
        yield "double negative", "This is a double negative, which judges often turn round. Ask it without the 'not'."
    defined = criterion.examples or criterion.options or any(criterion.scale.values())
    if (vague := _VAGUE.search(question)) and not defined:
        text = f"'{vague.group()}' is vague: each judge draws its own line. Say what to look for, or add examples."
        yield "vague", text
    if is_yes_no and _OPEN.match(question):
        yield "open question", "This cannot be answered with yes or no. Reword it, or make its type options or scale."
    if len(question.split()) > _LONGEST_WORDS:
        yield "long", f"This is over {_LONGEST_WORDS} words. Split it, or move the detail to the examples."
    if criterion.scale and not (criterion.scale[min(criterion.scale)] and criterion.scale[max(criterion.scale)]):
        text = "This scale is unanchored. Say what its lowest and highest numbers mean, and the middle."
        yield "unanchored scale", text
    if criterion.scale and criterion.points > 0:
        low, high = (criterion.scale[end(criterion.scale)] for end in (min, max))
        if _BEST.match(low) or _WORST.match(high):
            text = "The highest number earns full marks, and here it seems the worst. Turn the scale round."
            yield "upside down", text
    if any(re.search(r"(?i); ?(?:yes|no):", example.text) for example in criterion.examples):
        yield "examples", "Two examples share a line, and are read as one. Give each its own line."
    if re.fullmatch(r"(?i)(?:is|are|does|do)(?: \w+){0,2}", question):
        yield "cut off", "This seems cut off. In YAML, put quotes around a question that holds a '#'."


def _on_sources(criterion: Criterion) -> Iterator[tuple[str, str]]:
    unseen = [
        source for source, names in _NEEDS.items() if source not in criterion.sees and names.search(criterion.question)
    ]
    for source in unseen:
        yield "unseen text", f"This needs the {source}, which the judge is not shown. Add it under 'judge sees'."
    about_the_note = re.search(r"\b(?:note|answer|plan|section)\b", criterion.applies_when, re.I)
    if criterion.applies_when and criterion.sees == ("note",) and not about_the_note and not unseen:
        text = "A note that leaves the condition out escapes this question. Add the transcript under 'judge sees'."
        yield "condition", text


@dataclass(frozen=True)
class Checked:
    errors: list[str]
    advice: list[Advice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    name: str = ""
    criteria: list[Criterion] = field(default_factory=list)
    checklist: Checklist | None = None


def check_file(source: str, *, as_checklist: bool) -> Checked:
    try:
        if as_checklist or _is_a_checklist(Path(source).expanduser()):
            return Checked([], checklist=checklists.read_checklist(source, None))
        return check_rubric(read_rubric_file(source))
    except ClinjudgeError as error:
        return Checked(str(error).split("\n"))


def check_rubric(found: RubricFile) -> Checked:
    # A row with errors is advised on by its question alone, and what its other cells say is not known.
    advice = [a for a in advise(found.criteria) if a.place not in found.incomplete or a.kind not in _NEED_OTHER_CELLS]
    errors, criteria = list(map(str, found.errors)), [criterion for _, criterion in found.criteria]
    return Checked(errors, advice, found.warnings, str(found.about.get("name")), criteria)


def _is_a_checklist(path: Path) -> bool:
    if not path.is_file() or not (is_workbook(path) or path.suffix.lower() in (".csv", ".tsv")):
        return False
    try:
        rows = read_table(path, checklists.COLUMNS)
    except ClinjudgeError:
        return False
    ids, first = [row.name("id") for row in rows if row.name("id")], rows[0]
    named = header_key(first.headers.get("question", "").partition("(")[2]) in ("checklist", "fact")
    is_like = named or "origin" in first.cells or len(set(ids)) < len(ids)
    return is_like and not _ONLY_IN_RUBRICS & set(map(header_key, first.others))
