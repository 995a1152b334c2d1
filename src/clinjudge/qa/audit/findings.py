"""Collect an audit's findings, and the rows that a cleaned copy leaves out for them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from clinjudge.qa.audit import results
from clinjudge.qa.audit.entries import Entry
from clinjudge.qa.audit.options import AuditOptions
from clinjudge.qa.audit.overlap import IMAGE, IMAGE_COPY, MEANING, QUESTION, WORDING, Match, grouped
from clinjudge.qa.audit.results import Finding
from clinjudge.qa.questions.gathering import lacks_an_image
from clinjudge.qa.questions.key_check import CHOSEN, Clue, contradicts, find_shifts, is_beyond_doubt
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.text.phrases import counted
from clinjudge.text.words import has_word

_SKEW_P, _SKEW_TO_NOTE, _SKEW_AT_FAULT = 0.001, 0.05, 0.25
_NEEDS_A_FIGURE = re.compile(
    r"(?i)\b(?:(?:is|are) shown\b(?! to)|shown (?:below|above|here)|(?:see|in) (?:the )?(?:figure|exhibit)\b|"
    r"(?:this|following|given) (?:image|picture|photograph|diagram|figure))|如图|见图|下图"
)
_LEAKS = {
    QUESTION: "Questions that are in the training set",
    WORDING: "Questions that are there in nearly the same words",
    MEANING: "Questions that are there in other words, with the same answer",
    IMAGE: "Questions whose image is in the training set",
    IMAGE_COPY: "Questions with a resized, cropped or recompressed copy of their image there",
}
_FEWEST_CLUES, _LONGEST_BLIND_RUN = 15, 50
_LEAST_LEAD_OVER_CHANCE = 0.15
_ADVICE = "Give a capable model's answers with --responses RUN/items.jsonl."
_MORE_ADVICE = f"--responses helps only with a capable model's answers to {_FEWEST_CLUES} or more rows of a file."


@dataclass
class AuditState:
    entries: list[Entry]
    """Their keys are realigned."""
    findings: list[Finding] = field(default_factory=list)
    keyless: set[Entry] = field(default_factory=set)
    unfit: dict[Entry, str] = field(default_factory=dict)
    """A cleaned copy leaves out each of these, for this kind of finding."""
    suspect: set[Entry] = field(default_factory=set)
    """These are likely leaks, which only a person can confirm."""

    def add(self, finding: Finding, unfit: Iterable[Entry] = ()) -> None:
        if finding.rows:
            self.findings.append(finding)
        for entry in unfit:
            self.unfit.setdefault(entry, finding.kind)


def check_keys(problems: Sequence[Problem], clues: Sequence[Clue | None]) -> AuditState:
    shifts = list(find_shifts(problems, clues))
    moved = {id(problem): key for shift in shifts for problem, key in zip(shift.problems, shift.keys, strict=True)}
    entries = {id(p): Entry(p if (key := moved.get(id(p))) is None else replace(p, key=key)) for p in problems}
    state = AuditState(list(entries.values()), keyless={entries[at] for at, key in moved.items() if key is None})
    for shift in shifts:
        rows = [
            entries[id(p)].finding_row(**_keys(p.key, key)) for p, key in zip(shift.problems, shift.keys, strict=True)
        ]
        found = Finding(kind=results.SHIFTED_KEY, fault=True, message=shift.sentence, rows=rows, offset=shift.offset)
        state.add(found, state.keyless)
    at_odds = {
        entry: clue
        for entry, clue in zip(state.entries, clues, strict=True)
        if clue and entry not in state.keyless and contradicts(entry.problem, clue)
    }
    labels = {
        True: "Rows whose explanation, or second key column, gives another answer than the key",
        False: "Rows whose explanation names another option, and not the key's. Many such rows are sound",
    }
    for fault, label in labels.items():
        own = {entry: clue for entry, clue in at_odds.items() if is_beyond_doubt(entry.problem, clue) == fault}
        rows = [entry.finding_row(**_keys(entry.problem.key, clue.option)) for entry, clue in own.items()]
        finding = Finding(kind=results.KEY_CONFLICT, fault=fault, message=f"{label}.", rows=rows)
        state.add(finding, own if fault else ())
    return state


def check_rows(state: AuditState, exclude: Sequence[str], require: Sequence[str]) -> None:
    def note(kind: str, message: str, found: Iterable[Entry], *, fault: bool = False, by: str | None = None) -> None:
        own = list(found)
        finding = Finding(kind=kind, fault=fault, by=by, message=message, rows=[entry.finding_row() for entry in own])
        state.add(finding, own if by in ("exclude", "require") else ())

    entries = state.entries
    for finding in _skews([entry for entry in entries if entry.problem.options and entry not in state.keyless]):
        state.add(finding)
    shared = (own for own in grouped(entries, lambda e: [e.problem.id]).values() if len({e.identity for e in own}) > 1)
    note(results.REPEATED_ID, "Different questions that share an id.", (e for own in shared for e in own), fault=True)
    twice = (entry for entry in entries if len(set(entry.problem.options)) < len(entry.problem.options))
    note(results.REPEATED_OPTION, "Questions that offer the same option twice.", twice)
    blind = (entry for entry in entries if not entry.images and _NEEDS_A_FIGURE.search(entry.stem))
    note(results.KEYWORD, "Questions that seem to speak of a figure, and have none.", blind, by="figure")
    for word in exclude:
        having = (entry for entry in entries if has_word(entry.problem.shown, [word]))
        note(results.KEYWORD, f"Questions with the excluded word '{word}'.", having, by="exclude")
    lacking = (entry for entry in entries if require and not has_word(entry.problem.shown, require))
    note(results.KEYWORD, "Questions with none of the required words.", lacking, by="require")


def check_duplicates(state: AuditState, matches: Sequence[Match]) -> None:
    copies: dict[Entry, list[Entry]] = {}
    for match in (match for match in matches if match.by == QUESTION):
        copies.setdefault(match.others[0], []).append(match.entry)
    for first, later in copies.items():
        keyed = [entry for entry in (first, *later) if entry not in state.keyless]
        differ = not all(entry.answers & keyed[0].answers for entry in keyed)
        message = f"The same question stands {len(later) + 1:,} times{', with different answers' * differ}."
        rows = [first.finding_row(), *(entry.finding_row(match=first.place, distance=0) for entry in later)]
        finding = Finding(kind=results.DUPLICATE, fault=True, message=message, rows=rows)
        state.add(finding, keyed if differ else keyed[1:])
    for match in sorted((match for match in matches if match.by != QUESTION), key=lambda match: match.distance):
        if match.by == IMAGE_COPY:
            message = "Two files hold nearly the same image."
        else:
            answers = "the same answer" if match.entry.answers_alike(match.others[0]) else "different answers"
            message = f"Two questions have nearly the same {match.by}, and {answers}."
        rows = [match.others[0].finding_row(), match.row]
        # One letter can make another question, as in hepatitis B and C, so a cleaned copy keeps both.
        state.add(Finding(kind=results.NEAR_DUPLICATE, fault=False, by=match.by, message=message, rows=rows))


def check_leaks(state: AuditState, matches: Sequence[Match]) -> None:
    best: dict[tuple[str, bool], dict[Entry, Match]] = {}
    for match in sorted(matches, key=lambda match: match.distance):
        best.setdefault((match.by, match.is_firm), {}).setdefault(match.entry, match)
    for (by, is_firm), own in best.items():
        label = _LEAKS[by] + ("" if is_firm else ", though that may be chance or a deliberate pair")
        message = f"{label}: {len(own):,} of {len(state.entries):,}."
        if by in (IMAGE, IMAGE_COPY):
            message += f" They show {len(_images(own)):,} of the {counted(len(_images(state.entries)), 'image')}."
        rows = [match.row for match in own.values()]
        is_certain = is_firm and by in (QUESTION, IMAGE)
        finding = Finding(kind=results.LEAK, fault=is_firm, by=by, message=message, rows=rows)
        state.add(finding, own if is_certain else ())
        state.suspect.update(own if is_firm and not is_certain else ())


def _images(entries: Iterable[Entry]) -> set[str]:
    return {image for entry in entries for image in entry.images}


def _keys(key: int, suggested: int | None) -> Mapping[str, str | None]:
    return {"key": LETTERS[key], "suggested_key": None if suggested is None else LETTERS[suggested]}


def _skews(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Find letters that are the key too often, in each file and among questions with as many options."""
    from scipy.stats import chisquare

    for own in grouped(entries, lambda entry: [(entry.problem.file, len(entry.problem.options))]).values():
        size, counts = len(own[0].problem.options), Counter(entry.problem.key for entry in own)
        [(key, most)] = counts.most_common(1)
        p, excess = float(chisquare([counts[at] for at in range(size)]).pvalue), most / len(own) - 1 / size
        if p < _SKEW_P and excess >= _SKEW_TO_NOTE:
            message = (
                f"{own[0].problem.file}: {LETTERS[key]} is the key of {most:,} of {len(own):,} questions, so "
                f"a model that always says it scores {most / len(own):.2f}, and not {1 / size:.2f}."
            )
            rows = [entry.finding_row() for entry in own if entry.problem.key == key]
            yield Finding(kind=results.SKEWED_LETTERS, fault=excess >= _SKEW_AT_FAULT, message=message, rows=rows)


def not_checked(
    problems: Sequence[Problem], clues: Sequence[Clue | None], training: Sequence[Problem], options: AuditOptions
) -> Iterator[str]:
    files = grouped(zip(problems, clues, strict=True), lambda row: [row[0].file])
    if not any(problem.options for problem in problems):
        yield "The answers: keys are checked only for multiple choice."
    elif blind := list(filter(None, map(_blind_spot, files.values()))):
        advice = _MORE_ADVICE if options.responses else _ADVICE
        yield f"A shift of the key in {blind[0]}{f' That goes for {len(blind)} files.' if blind[1:] else ''} {advice}"
    if not training:
        yield "Leakage: give the training set with --against TRAIN."
    if options.no_models:
        yield "Questions in other words, and altered copies of images: --no-models was given."
    everything = [*problems, *training]
    if lacking := {name for problem in everything if lacks_an_image(problem) for name in problem.image_names}:
        yield f"Altered copies of {len(lacking):,} images, whose files are not found. They are compared by name alone."


def _blind_spot(rows: Sequence[tuple[Problem, Clue | None]]) -> str | None:
    file, told = rows[0][0].file, [(problem, clue) for problem, clue in rows if clue]
    if len(told) < _FEWEST_CLUES:
        return f"{file}: too few rows have an explanation that points to an option."
    for is_blind, run in groupby(rows, key=lambda row: row[1] is None):
        if is_blind and len(own := list(run)) > _LONGEST_BLIND_RUN:
            return f"{file}, rows {own[0][0].row} to {own[-1][0].row}: nothing there points to an option."
    fits = sum(clue.option == problem.key for problem, clue in told)
    lead = (fits - sum(1 / len(problem.options) for problem, _ in told)) / len(told)
    if lead < _LEAST_LEAD_OVER_CHANCE and not any(find_shifts(*zip(*rows, strict=True))):
        source = "responses" if any(clue.kind == CHOSEN for _, clue in told) else "explanations"
        return (
            f"{file}: the {source} fit the key in {fits:,} of {len(told):,} rows, which is near chance. Either they "
            "are poor, or the key is wrong in another way than by up to 3 rows."
        )
    return None
