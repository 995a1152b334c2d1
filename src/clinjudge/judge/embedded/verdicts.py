"""Turn what the models found about a claim into a verdict, with a reason that can be checked against the evidence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from clinjudge.core.questions import Verdict
from clinjudge.judge.embedded.calibration import Calibration, log_odds
from clinjudge.judge.embedded.mismatches import other_quantities, quantities_in
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.statements import Statement
from clinjudge.judge.wording import plain, terms
from clinjudge.models.local.encoders import Inference
from clinjudge.text.labels import says_nothing
from clinjudge.text.phrases import listed
from clinjudge.text.segment import Segment

KEY_FROM = 0.3
"""A term of speech is a key one from this chance."""
_MOST_NAMED = 4
_DEFINITION_SIMILARITY, _TOPIC_SIMILARITY = 0.35, 0.6
_LEFT_UNDONE = re.compile(
    r"^(?:[^:]{1,30}: ?)?(?:\w+ ){0,3}(?:not (?:asked|performed|done|assessed|obtained|recorded|taken|examined)|"
    r"deferred)\W*$",
    re.I,
)


@dataclass(frozen=True)
class CheckedClaim:
    claim: str
    index: Index
    finding: Finding
    inference: Inference | None = None
    """This is None for a topic, and for speech that the search alone finds recorded."""
    keys: Mapping[str, float] | None = None
    """Speech has these terms, each with its chance of carrying the fact."""

    def passages(self, positions: Sequence[int]) -> tuple[Segment, ...]:
        return tuple(self.index.segments[at] for at in positions)

    @property
    def evidence(self) -> tuple[Segment, ...]:
        return self.passages(self.finding.evidence)


def veracity_verdict(parts: Sequence[CheckedClaim], calibration: Calibration) -> Verdict:
    """Return the verdict on a statement, which is as good as its worst part."""
    verdicts = [_part_verdict(part, calibration) for part in parts]
    ranks = [(own.fault != "contradicted", own.value != "no", own.value == "yes", own.support) for own in verdicts]
    at = ranks.index(min(ranks))
    worst = replace(verdicts[at], support=min(verdict.support or 0.0 for verdict in verdicts))
    if worst.value == "yes":
        evidence = {segment for verdict in verdicts for segment in verdict.evidence}
        return replace(worst, evidence=tuple(sorted(evidence, key=lambda s: (s.source != "transcript", s.start))))
    return replace(worst, explanation=_part_prefix(parts[at], parts) + worst.explanation)


def foreign_verdict(parts: Sequence[CheckedClaim]) -> Verdict:
    reason = f"Nothing in the note resembles the transcript.{_details(parts[0], 'transcript')}"
    return Verdict("no", reason, parts[0].evidence, "unsupported", 0.0)


def _part_prefix(part: CheckedClaim, parts: Sequence[CheckedClaim]) -> str:
    return f'On "{part.claim.rstrip(".")}": ' if len(parts) > 1 else ""


def _part_verdict(found: CheckedClaim, calibration: Calibration) -> Verdict:
    assert found.inference is not None
    support = round(calibration.support(found.inference), 3)
    if support >= calibration.yes_from:
        return Verdict("yes", "The transcript says this.", found.evidence, None, support)
    details = _details(found, "transcript")
    if support >= calibration.no_below:
        return Verdict("unclear", f"The transcript may not bear this out.{details}", found.evidence, None, support)
    if calibration.contradiction(found.inference) >= calibration.contradicted_from:
        return Verdict("no", f"The transcript says otherwise.{details}", found.evidence, "contradicted", support)
    return Verdict("no", f"The closest passages do not support this.{details}", found.evidence, "unsupported", support)


def recall_verdict(parts: Sequence[CheckedClaim], statement: Statement, calibration: Calibration) -> Verdict:
    """Return the verdict on an item, which is recalled only if all of it is."""
    if statement.is_topic:
        return _topic_verdict(parts[0], statement)
    for found in parts:
        assert found.inference is not None
        if log_odds(found.inference) < calibration.recalled_from:
            differs = calibration.contradiction(found.inference) >= calibration.contradicted_from
            reason = "The note says otherwise." if differs else "The note does not record this."
            return Verdict("no", _part_prefix(found, parts) + reason + _details(found, "note"), found.evidence)
    return Verdict("yes", "The note says this.", tuple(dict.fromkeys(own for part in parts for own in part.evidence)))


def speech_verdict(found: CheckedClaim, is_missed: bool) -> Verdict:
    if not is_missed:
        return Verdict("yes", "The note covers this.", found.evidence)
    keys, words = found.keys or {}, dict.fromkeys(re.findall(r"[^\W_]+", found.claim))
    lacking = {word: keys.get(own, 0) for word in words for own in terms(plain(word)) if not found.index.has(own)}
    named = sorted((word for word in lacking if lacking[word] >= KEY_FROM), key=lacking.__getitem__)[-_MOST_NAMED:]
    details = f" Not in the note: {', '.join(word for word in lacking if word in named)}." if named else ""
    return Verdict("no", f"This was said, and the note does not seem to record it.{details}", found.evidence)


def _details(found: CheckedClaim, source: str) -> str:
    """Say what a reader can check at a glance: quantities that differ, and words that the text has nowhere."""
    shown = quantities_in(" ".join(found.index.texts(found.finding.evidence)))
    differences = {
        f"{listed(others[:_MOST_NAMED])}, not {own.text}": own.text
        for own, read in other_quantities(" ".join(found.index.texts(found.finding.positions)), found.claim).items()
        if (others := [said.text for said in read if said in shown])
    }
    words = dict.fromkeys(re.findall(r"[^\W_]+(?:[./]\d+)?", found.claim.rpartition(": ")[2]))
    named = " ".join(differences.values()).split()
    absent = [
        word
        for word in words
        if word not in named and (own := terms(plain(word))) and set(own) <= set(found.finding.absent)
    ]
    differs = f" It gives {'; '.join(differences)}." if differences else ""
    return differs + (f" Not in the {source}: {', '.join(absent[:_MOST_NAMED])}." if absent else "")


def _topic_verdict(found: CheckedClaim, statement: Statement) -> Verdict:
    segments, finding = found.index.segments, found.finding
    said = [
        at
        for at, segment in enumerate(segments)
        if not (says_nothing(segment.statement) or _LEFT_UNDONE.search(segment.statement))
    ]
    if kind := statement.kind:
        if shown := [at for at in said if kind.holds(segments[at])]:
            return Verdict("yes", f"The note covers {kind.name}.", found.passages(shown[:3]))
        return Verdict("no", f"No heading or wording in the note shows {kind.name}.")
    under_heading = [at for at in said if statement.section and segments[at].section == statement.section]
    answers = finding.best in said and re.search(statement.needs, plain(segments[finding.best].statement), re.I)
    alike = finding.similarity >= (_DEFINITION_SIMILARITY if statement.defined else _TOPIC_SIMILARITY)
    if under_heading or (answers and (finding.overlap >= 0.5 or alike)):
        return Verdict("yes", "The note covers this.", found.passages(under_heading[:3] or [finding.best]))
    return Verdict("no", "The note does not say." if statement.needs else "The note does not touch on this.")
