"""The embedded judge with its real models."""

import socket
from pathlib import Path

import pytest

import clinjudge
from clinjudge.models.local.encoders import Entailer
from tests.samples import figures, lines, visit

pytestmark = pytest.mark.models


def test_the_demo_finds_its_three_faults_and_no_others(cli):
    ended = cli("demo")
    assert ended.status == 0
    failed = [line for line in lines("runs/demo") if line["passed"] is False]
    assert [(line["system"], line["id"], line["measure"], line["fault"]) for line in failed] == [
        ("hasty", "blood-pressure", "veracity", "contradicted"),
        ("hasty", "sore-throat", "recall", None),
        ("hasty", "ankle", "veracity", "unsupported"),
    ]
    for finding in ("gives 10 mg, not 40 mg", "penicillin allergy", "murmur"):
        assert ended.out.index("3 of 3") < ended.out.index(finding) < ended.out.index("Measure")
    assert [line["severity"] for line in failed[:2]] == ["major", "major"]
    texts = {(note["id"], note["system"]): note for note in lines("runs/demo", "notes.jsonl")}
    for line in lines("runs/demo"):
        assert line["evidence"] or line["verdict"] != "yes"
        for evidence in line["evidence"]:
            source = texts[line["id"], line["system"]][evidence["source"]]
            assert source[evidence["start"] : evidence["end"]] == evidence["text"]
    assert Path("runs/demo/checklist.csv").is_file()


def test_recall_minds_polarity_person_and_supposition():
    wanted = {
        "Patient vomited": "no",
        "Does the note mention vomiting?": "no",
        "No vomiting": "yes",
        "Does the note mention shortness of breath?": "yes",
        "Does the note record allergies?": "yes",
        "Does the note give a surgical history?": "no",
        "The patient has diabetes": "no",
        "The patient takes penicillin": "no",
        "The patient has a fever": "no",
        "Advised to take paracetamol": "yes",
        "Is the note concise?": None,
    }
    note = "HPI: Reports dyspnea. Denies vomiting. Her mother has diabetes.\n"
    note += "ALLERGIES: Penicillin.\nPLAN: Tylenol. Call if fever."
    run = clinjudge.score([visit(note=note, checklist=list(wanted))], only="recall")
    assert {line["item"]: line["verdict"] for line in lines(run.folder)} == wanted
    assert {"judged": 10, "total": 10, "skipped": 1, "partial": True}.items() <= figures(run, "recall").items()


def test_what_it_cannot_answer_is_skipped_with_the_flag_that_would():
    run = clinjudge.score([visit(note="患者咳嗽三天，无发热。")])
    assert run.status == "incomplete"
    assert [figures(run, measure)["score"] for measure in ("recall", "veracity")] == [None, None]
    assert run.summary.partial.all()
    assert [gap["kind"] for gap in run.to_dict()["gaps"] if "--judge" in gap["reason"]] == ["skipped"] * 3


def forbidden(*_):
    pytest.fail("this must not be needed")


def test_downloaded_models_open_no_connection_again(monkeypatch, caplog):
    clinjudge.score([visit()], only="veracity", out="first")
    caplog.clear()
    monkeypatch.setattr(socket.socket, "connect", forbidden)
    monkeypatch.setattr(socket, "getaddrinfo", forbidden)
    assert clinjudge.score([visit()], only="veracity", out="second").status == "complete"
    assert "Downloading" not in caplog.text


def test_fetched_models_work_without_a_network_and_a_rerun_needs_none(cli, monkeypatch):
    Path("empty").mkdir()
    with pytest.raises(clinjudge.ClinjudgeError, match="clinjudge models fetch"):
        clinjudge.score([visit()], models="empty")
    assert cli("models", "fetch", "copied").status == 0
    monkeypatch.setenv("CLINJUDGE_MODELS", "copied")
    monkeypatch.setattr(socket.socket, "connect", forbidden)
    monkeypatch.setattr(socket, "getaddrinfo", forbidden)
    first = lines(clinjudge.score([visit()], only="veracity").folder)
    assert [line["verdict"] for line in first] == ["yes", "yes", "yes", "no"]
    monkeypatch.setattr(Entailer, "_infer", forbidden)
    assert lines(clinjudge.score([visit()], only="veracity").folder) == first


def test_an_error_message_fails_and_a_medical_term_that_nobody_said_does_not():
    said = "Patient: I have been confused since Monday.\nDoctor: Hold out your hands. Yes, they have a liver flap."
    notes = {"failed": "Renew the subscription before Friday.", "written": "Confused since Monday. Asterixis present."}
    rows = [visit(system=system, transcript=said, note=note) for system, note in notes.items()]
    found = lines(clinjudge.score(rows, only="veracity").folder)
    assert [line["support"] == 0 for line in found] == [True, False, False]
    assert [line["verdict"] == "no" for line in found] == [True, False, False]


def test_a_given_sentence_takes_its_worst_claim_and_names_it():
    given = ["She has a dry cough and a rash.", "She has a dry cough but denies fever."]
    wrong, right = lines(clinjudge.score([visit(facts=given)], only="veracity").folder)
    assert (wrong["verdict"], right["verdict"]) == ("no", "yes")
    assert wrong["explanation"].startswith('On "She has a rash"')
    assert len(right["evidence"]) > 1


def test_all_notes_share_batches(monkeypatch):
    batches, infer = [], Entailer._infer
    monkeypatch.setattr(Entailer, "_infer", lambda self, pairs: batches.append(pairs) or infer(self, pairs))
    rows = [visit(f"v{n}", facts=["No fever.", f"Coughing {n} night."]) for n in ("at", "by")]
    clinjudge.score(rows, only="veracity")
    claims = sorted(sorted(claim for _, claim in batch) for batch in batches)
    assert claims == [["Coughing at night.", "Coughing by night."], ["No fever."]]


def test_recall_by_a_reference_needs_its_fact_in_any_words():
    notes = {"a": "Lumbar pain since she fell.", "b": "She has a sore throat.", "c": "She denies low back pain."}
    rows = [visit(id, note=note, reference="She has low back pain after a fall.") for id, note in notes.items()]
    assert list(clinjudge.score(rows, only="recall").verdicts.verdict) == ["yes", "no", "no"]
