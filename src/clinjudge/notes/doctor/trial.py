"""Have a judge check one fictional note that has a known error."""

import time

from clinjudge.core.judge import Judge
from clinjudge.judge.options import EMBEDDED
from clinjudge.notes.check.command import check_note
from clinjudge.notes.check.options import CheckOptions
from clinjudge.notes.doctor.findings import Finding, State
from clinjudge.notes.doctor.options import DoctorOptions

_TRANSCRIPT = """Doctor: What brings you in today?
Patient: I have had a sore throat for four days.
Doctor: Do you have any allergies?
Patient: I am allergic to latex.
Doctor: This is tonsillitis. Take penicillin 250 mg four times a day.
Doctor: Come back in one week."""
_ERROR = "Take penicillin 750 mg four times a day."
_NOTE = f"Sore throat for four days.\nAllergic to latex.\n{_ERROR}\nCome back in one week."
_UNANSWERED = "Check --api-base, the judge's parameters and the server's log, or raise --timeout."
_WEAK = "Name a more capable model, or measure this one with 'clinjudge probe'."


def try_judge(judge: str | Judge, options: DoctorOptions, api_base: str | None) -> Finding:
    # Each judge has a trial of its own, without the options that are for the other kind.
    idle = ["prompts"] if judge == EMBEDDED else ["thorough", "inference_model", "embedding_model"]
    given = {"judge": judge, "api_base": api_base, "second_opinion": False, **dict.fromkeys(idle)}
    started = time.monotonic()
    record = check_note(options.converted(CheckOptions, note=_NOTE, transcript=_TRANSCRIPT, only="veracity", **given))
    if record.status != "complete":
        why = record.stopped or record.gaps[0].reason
        fix = "" if ". " in why else _WEAK if record.usage.requests else _UNANSWERED
        return Finding("FAIL", "trial", f"The fictional note was not judged: {why.rstrip('.')}. {fix}".strip())
    start = _NOTE.index(_ERROR)
    wrong, true = list[object](), list[object]()
    for own in record.verdicts:
        (wrong if own.note_span and own.note_span[0] == start else true).append(own.verdict)
    state: State = "FAIL"
    if "no" not in wrong:
        text = f"It {'only doubted' if 'unclear' in wrong else 'passed'} the fictional note's wrong dose. {_WEAK}"
    elif "yes" not in true:
        text = f"It passed none of the fictional note's true statements. {_WEAK}"
    elif "no" in true:
        state, text = "note", f"It caught the fictional note's wrong dose, but refused a true statement too. {_WEAK}"
    else:
        cost = f" and ${record.usage.cost_usd:.4f}" if record.usage.cost_usd else ""
        state, text = "ok", f"It caught the fictional note's wrong dose, in {time.monotonic() - started:.1f} s{cost}."
    return Finding(state, "trial", text)
