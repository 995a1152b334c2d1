"""A check's outcome is put together here, and it is decided whether the note passes."""

from collections.abc import Iterator, Sequence

from clinjudge.core.case import Case
from clinjudge.core.records import VerdictRecord
from clinjudge.core.risk import MAJOR, UNGRADED, Risk
from clinjudge.core.summary import GateResult, Outcome, Score
from clinjudge.report.wording import gap_sentence, gate_sentence
from clinjudge.results.gates.checking import check_gates
from clinjudge.results.gates.naming import RISK, Gate
from clinjudge.results.scored import ScoredRun
from clinjudge.text.phrases import counted


class CheckFinding(VerdictRecord):
    """This is the verdict of an item that failed, or that needs a person's review."""

    label: str
    """This is a few words, such as "Contradicted, major"."""


class CheckRecord(Outcome):
    """This is the outcome of checking one note."""

    passed: bool
    reasons: list[str]
    """These say why the note did not pass, and quote no patient text."""
    risk: Risk | None
    findings: list[CheckFinding]
    """The worst comes first."""
    scores: dict[str, Score]
    verdicts: list[VerdictRecord]
    gates: list[GateResult]
    judge: str
    signature: str
    note: str
    """This and the next three are the texts as they were read. Spans and evidence count their code points."""
    transcript: str
    reference: str
    context: str


def check_record(note: Case, run: ScoredRun, gates: Sequence[Gate]) -> CheckRecord:
    """The run has this one note."""
    judged, summary = run.load(0), run.summary
    results = [own.model_copy(update={"system": None}) for own in check_gates(gates, run)]
    # A limit on cost says nothing about the note, so it cannot stand in for the usual rule.
    has_limits = any(gate.measure or gate.figure.startswith(RISK) for gate in gates)
    deciding = [] if has_limits else _deciding_measures(run)
    reasons = [
        *(["The note is empty, or has no clinical content."] if run.notes[0].is_empty or not note.sentences else ()),
        *(sentence for name in deciding for sentence in _faults(run, name)),
        *(gate_sentence(own) for own in results if not own.passed),
        *([f"The judge stopped: {summary.stopped}"] if summary.stopped else ()),
        *(
            gap_sentence(gap, None)
            for gap in summary.gaps
            if gap.kind != "pending" and (gap.leaves_work or gap.measure in deciding)
        ),
    ]
    ranked = ((run.measures[own.measure].finding(own), own) for own in judged.verdicts)
    return CheckRecord(
        **{name: getattr(summary, name) for name in (*Outcome.model_fields, "judge", "signature")},
        **{
            name: getattr(judged.note, name)
            for name in ("risk", "scores", "note", "transcript", "reference", "context")
        },
        passed=not reasons and summary.status == "complete",
        reasons=reasons,
        findings=[
            CheckFinding(**record.model_dump(exclude_unset=True), label=finding.label)
            for finding, record in sorted(ranked, key=lambda pair: -pair[0].priority)
            if finding.priority
        ],
        verdicts=judged.verdicts,
        gates=results,
    )


def _deciding_measures(run: ScoredRun) -> list[str]:
    """Errors and omissions decide. Where neither is looked for, the other measures do, or any note would pass."""
    return [name for name, own in run.measures.items() if own.grades_harm] or list(run.measures)


def _faults(run: ScoredRun, name: str) -> Iterator[str]:
    measure, counts = run.measures[name], run.notes[0].tallies[name].counts
    if measure.checks_claims:
        found = [(counts[fault], "fact", fault) for fault in ("contradicted", "unsupported")]
    elif measure.grades_harm:
        found = [(counts[MAJOR], "major omission", "found"), (counts[UNGRADED], "omission", "of unknown severity")]
    else:
        found = [(counts["failed"], "item", "failed")]
    if parts := [f"{counted(number, noun)} {state}" for number, noun, state in found if number]:
        yield f"{name}: {', '.join(parts)}."
