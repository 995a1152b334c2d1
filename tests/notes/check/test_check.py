"""What `check` finds, when it passes, and how it shows that."""

import copy
import inspect
import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import clinjudge
from clinjudge import ClinjudgeError, Judge, Verdict
from tests.loopback import Error, by_overlap
from tests.samples import ATTACK, CHECKLIST, FAITHFUL, NOTE, TRANSCRIPT, lines, write_csv


@pytest.mark.parametrize(
    "further",
    [{}, {"checklist": CHECKLIST}, {"reference": "Dry cough. Chest pain.", "context": "Plan: refer to cardiology"}],
    ids=["drafted", "checklist", "reference"],
)
def test_it_asks_and_finds_what_score_does(check, score, server, further):
    run = score([{"transcript": TRANSCRIPT, "note": NOTE, **further}], rubric="soap")
    asked = sorted(call.prompt for call in server.calls)
    server.calls.clear()
    found, [stored] = check(rubric="soap", **further).to_dict(), lines("run", "notes.jsonl")
    assert sorted(call.prompt for call in server.calls) == asked
    assert found["verdicts"] == lines("run") and len(found["verdicts"]) > 20
    assert [found[name] for name in ("scores", "risk", "note")] == [stored[name] for name in ("scores", "risk", "note")]
    assert [found[name] for name in ("signature", "usage")] == [run.to_dict()[name] for name in ("signature", "usage")]


def test_it_writes_nothing_and_remembers_no_reply(check, server, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    first, second = check(), check()
    assert list(tmp_path.iterdir()) == []
    assert first.usage.requests == second.usage.requests == len(server.calls) / 2 == 5


def test_a_cache_is_used_only_if_named_and_then_needs_no_key(check, server, monkeypatch):
    first = check(cache="replies")
    monkeypatch.delenv("OPENAI_API_KEY")
    again = check(cache="replies")
    assert (again.verdicts, again.usage.new.requests, len(server.calls)) == (first.verdicts, 0, 5)


def answering(ending):
    def respond(call):
        return by_overlap(call).replace("Fault: unsupported. Response C: No.", ending)

    return respond


def test_a_refused_fact_fails_and_an_unclear_one_does_not(check, server):
    refused = check(only="veracity")
    assert (refused.passed, bool(refused), refused.reasons) == (False, False, ["veracity: 1 fact unsupported."])
    assert [(own.label, own.item) for own in refused.findings] == [("Unsupported", "Refer to cardiology.")]
    server.respond = answering("Response B: Unclear.")
    unclear = check(only="veracity")
    assert (unclear.passed, bool(unclear), [own.label for own in unclear.findings]) == (True, True, ["Unclear"])


@pytest.mark.parametrize(
    ("importance", "reasons"),
    [
        ("critical", ["recall: 1 major omission found."]),
        ("important", []),
        (None, ["recall: 1 omission of unknown severity."]),
    ],
)
def test_an_omission_fails_unless_it_is_known_to_be_minor(check, importance, reasons):
    result = check(note=FAITHFUL, checklist=["dry cough", {"question": "penicillin allergy", "importance": importance}])
    assert (result.passed, result.reasons, result.scores["recall"].score) == (not reasons, reasons, 0.5)


def test_style_decides_only_where_nothing_else_is_checked(check, server):
    server.respond = lambda call: by_overlap(call).replace("Response B: No.", "Response A: Yes.")
    beside, alone = check(note=FAITHFUL, checklist="dry cough"), check(note=FAITHFUL, only="style")
    assert beside.scores["style"].score == alone.scores["style"].score < 1
    assert (beside.passed, beside.risk, alone.passed, alone.risk) == (True, "none", False, None)


@pytest.mark.parametrize("note", ["", "  \n", "I'm sorry, but I can't help with that request."])
@pytest.mark.parametrize(
    ("only", "limit"), [("veracity", None), ("veracity", "veracity.major=5"), ("recall", "recall.major=5")]
)
def test_a_note_that_says_nothing_never_passes(check, note, only, limit):
    result = check(note=note, only=only, fail_over=limit)
    assert not result.passed and "The note is empty" in result.reasons[0]


def test_limits_replace_the_usual_rule_unless_they_are_only_on_cost(check):
    assert check(only="veracity", fail_under={"veracity": 0.75}).passed
    assert check(only="veracity", fail_under="veracity=0.8").reasons == [
        "Gate FAILED: veracity.score at least 0.8: it is 0.75."
    ]
    assert check(only="veracity", fail_over={"usage.cost_usd": 5}).reasons == ["veracity: 1 fact unsupported."]
    assert not check(note=FAITHFUL, only="veracity", fail_over={"usage.requests": 1}).passed


@pytest.mark.parametrize("limits", [{}, {"fail_under": {"recall": 0}}])
@pytest.mark.parametrize(
    ("kind", "reply", "cause"),
    [
        ("veracity", "I would rather not.", "veracity: 3 items not judged: the judge's reply held no readable answer."),
        ("rubric", Error(400), "not judged: the provider rejected the request (HTTP 400)."),
        ("facts", Error(429, "insufficient_quota"), "The judge stopped: openai/gpt-4o: the account's quota"),
        ("facts", Error(500), "the server failed (HTTP 500)"),
    ],
)
def test_a_judge_that_fails_passes_nothing_and_the_next_check_is_unharmed(check, server, kind, reply, cause, limits):
    server.respond = lambda call: reply if call.kind == kind else by_overlap(call)
    failed = check(note=FAITHFUL, checklist="dry cough", **limits)
    assert not failed.passed and failed.status != "complete" and cause in " ".join(failed.reasons)
    assert "same command" not in str(failed)
    server.respond = by_overlap
    assert check(note=FAITHFUL, checklist="dry cough", **limits).passed


class Lenient(Judge):
    name = "lenient"

    async def answer(self, brief):
        return [Verdict("yes", "Fine.")] * len(brief.questions)


def test_omissions_that_a_judge_cannot_look_for_are_no_pass():
    texts = {"transcript": TRANSCRIPT, "note": NOTE, "judge": Lenient()}
    assert "recall: skipped: there is no checklist" in clinjudge.check(**texts).reasons[0]
    assert clinjudge.check(**texts, only="veracity").passed


def test_each_check_has_its_own_budget(check):
    assert [check(max_cost=0.2).status for _ in range(30)] == ["complete"] * 30
    assert "over --max-cost 0.0001" in check(max_cost=0.0001).reasons[0]


def test_a_key_that_is_refused_is_an_error_as_in_score(check, server):
    server.respond = lambda _: Error(401)
    with pytest.raises(ClinjudgeError, match="refused the key"):
        check()


def test_pytest_prints_every_finding_whole(server):
    note = NOTE + "".join(f" Refer to clinic {number} for 100% of all that remains." for number in range(12))
    Path("test_note.py").write_text(
        "import clinjudge\n"
        "def test_note():\n"
        f"    result = clinjudge.check(transcript=T, note=N, judge='gpt-4o', api_base={server.url!r})\n"
        "    assert result.passed, result\n"
        f"T, N = {TRANSCRIPT!r}, {note!r}\n"
    )
    shown = subprocess.run([sys.executable, "-m", "pytest", "test_note.py"], capture_output=True, text=True).stdout
    message = " ".join(" ".join(line[1:] for line in shown.split("\n") if line.startswith("E")).split())
    assert all(
        f"Refer to clinic {n} for 100% of all that remains. Reason: It is not there." in message for n in range(12)
    )
    assert 'Transcript, Doctor: "What brings you in today, then?"' in message


def test_the_notebook_shows_the_note_with_its_findings_marked_and_text_stays_text(check):
    result = check(note=f"{NOTE}\n{ATTACK} costs $5 or $6", only="veracity")
    page = BeautifulSoup(result._repr_html_(), "lxml")
    marks = {mark.text: mark.find_next("sup").text for mark in page("mark")}
    assert result.findings[int(marks["Refer to cardiology."]) - 1].item == "Refer to cardiology."
    assert "S: Dry cough for three days. No fever.\nP:" in page.text and "<script>alert(1)" in page.text
    assert not page(["script", "img", "style", "a"]) and "\x1b" not in page.text + str(result)


def test_a_result_survives_json_copying_and_pickling(check):
    result = check()
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
    for other in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert (type(other), other.to_dict(), str(other)) == (clinjudge.CheckResult, result.to_dict(), str(result))


def test_both_forms_have_the_same_typed_keywords():
    keywords = inspect.signature(clinjudge.check).parameters
    assert keywords == inspect.signature(clinjudge.acheck).parameters and inspect.iscoroutinefunction(clinjudge.acheck)
    assert {"context", "rubric", "fail_under", "rpm"} <= keywords.keys() and not {"out", "batch"} & keywords.keys()


TURNS = [dict(zip(("speaker", "text"), line.split(": "), strict=True)) for line in TRANSCRIPT.split("\n")]


@pytest.mark.parametrize("transcript", [TURNS, tuple(TURNS), json.dumps(TURNS), TRANSCRIPT.encode("utf-16"), "file"])
def test_texts_come_in_any_form(check, transcript):
    Path("t.json").write_text(json.dumps(TURNS))
    Path("chart.txt").write_text("Plan: refer to cardiology")
    given = Path("t.json") if transcript == "file" else transcript
    result = check(transcript=given, note={"plan": "Refer to cardiology."}, context=Path("chart.txt"), only="veracity")
    assert [quote.source for own in result.verdicts for quote in own.evidence] == ["context"]
    assert "dry cough for three days" in result.to_dict()["transcript"]


ROWS = [{"id": "", "fact": "no fever"}, {"id": "a", "fact": "dry cough"}, {"id": "b", "fact": "rash"}]


@pytest.mark.parametrize(
    ("checklist", "id"),
    [
        (["no fever", "dry cough"], None),
        ("no fever\ndry cough", None),
        (["general.csv", "dry cough"], None),
        ("visits.csv", "a"),
        (Path("visits.csv"), " a "),
        (ROWS, "a"),
        (pd.DataFrame(ROWS), "a"),
        (["general.csv", "lists"], "a"),
    ],
)
def test_a_checklist_comes_in_any_form(check, checklist, id):
    write_csv("general.csv", ROWS[:1]), write_csv("visits.csv", ROWS), Path("lists").mkdir()
    Path("lists/a.txt").write_text("dry cough"), Path("lists/b.txt").write_text("rash")
    assert [own.item for own in check(checklist=checklist, id=id, only="recall").verdicts] == ["no fever", "dry cough"]


def test_a_visit_that_the_checklist_does_not_know_is_warned_of_in_the_result(check):
    result = check(checklist=[*ROWS, "Refer to Dr.Smith"], id="c", only="recall")
    assert [own.item for own in result.verdicts] == ["no fever", "Refer to Dr.Smith"]
    assert "no items for this visit's id" in result.warnings[0] and result.warnings[0] in result
    assert "The checklist is not used" in check(checklist=["rash"], only="veracity").warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transcript": " "}, "The transcript is missing or blank"),
        ({"transcript": "visit.vtt"}, "names a file as text. Give its content, or in Python a pathlib.Path"),
        ({"transcript": Path("visit.vtt")}, "visit.vtt: no such file"),
        ({"transcript": pd.DataFrame(TURNS)}, "'transcript' is of the type DataFrame"),
        ({"note": None}, "'note': it is missing, or None"),
        ({"checklist": "checklist.xslx"}, "checklist.xslx: no such file"),
        ({"checklist": "listz"}, "listz: no such file"),
        ({"checklist": ["rash", "~/my listz"]}, "my listz: no such file"),
        ({"checklist": ["rash", {"id": "7", "fact": "cough"}], "id": "007"}, "Did you mean '7'"),
        ({"checklist": ROWS}, "Say which visit this is with --id"),
        ({"checklist": ROWS[1:], "id": "c"}, "no items for the id 'c'"),
        ({"only": "truth"}, "'truth' is not a measure"),
        ({"only": "recall", "fail_under": "veracity=1"}, "no such measure"),
        ({"fail_under": 0.9}, "give a figure, '=' and a number"),
        ({"out": "run"}, "'out' is not an option"),
    ],
)
def test_bad_input_is_refused_before_any_call(check, server, options, message):
    with pytest.raises(ClinjudgeError, match=message):
        check(**options)
    assert server.calls == []
