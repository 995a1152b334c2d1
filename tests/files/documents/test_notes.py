import base64
import json
from pathlib import Path

import pytest

from clinjudge import ClinjudgeError
from clinjudge.notes.reading import read_notes
from clinjudge.text.note.parsing import parse_note
from tests.samples import write_csv

NOTE = "Subjective:\nCough, café au lait spots.\nPlan:\n- Rest\n- Fluids"
EXPECTED = [("Subjective", "Cough, café au lait spots."), ("Plan", "Rest"), ("Plan", "Fluids")]


def attached(text, kind="text/plain", encoding="utf-8"):
    return {"attachment": {"contentType": kind, "data": base64.b64encode(text.encode(encoding)).decode()}}


def document(*content, id="d1", encounter="e1", **fields):
    context = {"encounter": [{"reference": f"Encounter/{encounter}"}]}
    return {"resourceType": "DocumentReference", "id": id, "context": context, "content": list(content), **fields}


def bundle(*resources):
    return {"resourceType": "Bundle", "entry": [{"resource": resource} for resource in resources]}


def sections(cell):
    [note] = read_notes([[{"note": cell}]], {})
    return [(segment.section, segment.text) for segment in parse_note(note.text).claims]


@pytest.mark.parametrize(
    "stored",
    [
        {"subjective": "Cough, café au lait spots.", "objective": None, "PLAN": ["Rest", "Fluids"]},
        {"S": "Cough, café au lait spots.", "P": "- Rest\n- Fluids"},
        {
            "title": "Visit 12",
            "templateRef": "soap",
            "sections": [
                {"key": "S_1", "title": "Subjective", "text": "Cough, café au lait spots."},
                {"title": "Plan", "sort": 1, "updatedAt": "2026-01-01", "content": ["Rest", "Fluids"]},
            ],
        },
        {
            "ClinicalDocumentation": {
                "Sections": [
                    {
                        "SectionName": name,
                        "Summary": [{"EvidenceLinks": [{"SegmentId": "a"}], "SummarizedSegment": own} for own in said],
                    }
                    for name, said in (("SUBJECTIVE", ["Cough, café au lait spots."]), ("PLAN", ["- Rest\n", "Fluids"]))
                ]
            }
        },
        {
            "subjective": {"text": "Cough, café au lait spots.", "confidence": 0.9},
            "plan": {"items": ["Rest", "Fluids"], "evidence": [3]},
        },
        document(attached("%PDF", "application/pdf"), attached(NOTE.replace("\n", "\r\n"))),
        document(attached(NOTE, "text/plain; charset=ISO-8859-1", "latin-1")),
        document(
            attached(
                "<style>p{}</style><h2>Subjective</h2><p>Cough,\ncaf&eacute; <b>au</b> lait spots.<del>Fever.</del></p>"
                "<h2>Plan</h2><ul><li><p>Rest</p><li>Fluids</ul>",
                "text/html",
            )
        ),
        bundle(
            document({"attachment": {"url": "Binary/b"}}),
            {"resourceType": "Binary", "id": "b", **attached(NOTE)["attachment"]},
        ),
    ],
)
def test_a_stored_note_reads_like_its_text(stored):
    assert sections(stored) == sections(json.dumps(stored)) == sections(repr(stored)) == EXPECTED
    assert sections(f"```json\n{json.dumps(stored)}\n```") == EXPECTED


def test_nothing_in_a_section_map_is_lost():
    stored = {
        "historyOfPresentIllness": "Cough.",
        "vitals": {"SpO2": "97%", "febrile": False},
        "medications": [{"name": "Amoxicillin", "dose": "500 mg"}],
        "assessment": {"allergies": ["Latex"], "gout": {"plan": "rest"}},
        "plan": [{"order": "X-ray", "text": "today"}, {"text": "Resuscitation", "code": "DNR"}],
    }
    assert sections(stored) == [
        ("History of present illness", "Cough."),
        ("Vitals", "SpO2: 97%"),
        ("Vitals", "Febrile: no"),
        ("Medications", "Name: Amoxicillin, Dose: 500 mg"),
        ("Assessment", "Gout: Plan - rest"),
        ("Allergies", "Latex"),
        ("Plan", "Order: X-ray, today"),
        ("Plan", "Resuscitation, Code: DNR"),
    ]
    assert sections('{"plan": "Rest and') == [("Note", '{"plan": "Rest and')]


STATEMENT = {
    "id": "s1",
    "section": "plan",
    "text": "Rest.",
    "evidence": [{"turn": 1, "quote": "rest"}],
    "origin": "model",
}
REPLY = {"role": "assistant", "content": '{"plan": "Rest."}', "reasoning_content": "Perhaps pneumonia."}


@pytest.mark.parametrize(
    "stored",
    [
        {"note": {"visit_id": "v-77", "statements": [STATEMENT], "model": "small-8b", "usage": {"input_tokens": 412}}},
        {
            "id": "c-1",
            "object": "chat.completion",
            "choices": [{"index": 0, "message": REPLY, "finish_reason": "stop"}],
        },
        {"content": [{"type": "thinking", "thinking": "Perhaps pneumonia."}, {"type": "text", "text": "Plan: Rest."}]},
        {"status": "completed", "plan": "Rest.", "SessionId": "0b7c", "meta": {"latency_ms": 5, "region": "eu"}},
        '<think>Pneumonia?</think>\n{"plan": "Rest."}',
    ],
)
def test_a_programs_bookkeeping_is_no_claim(stored):
    assert sections(stored) == [("Plan", "Rest.")]


def test_a_field_that_only_looks_like_bookkeeping_is_a_claim():
    stored = {
        "name": "Ida Marsh",
        "temperature": 38.5,
        "thyroid": "enlarged",
        "qtc_ms": 480,
        "todays_story": "Itchy hands.",
        "immunizations": [{"name": "MMR", "status": "completed"}],
        "metadata": {"patient_age": 64, "run": 3},
    }
    assert sections(stored) == [
        *(("Note", own) for own in ("Name: Ida Marsh", "Temperature: 38.5", "Thyroid: enlarged", "Qtc ms: 480")),
        ("Note", "Patient age: 64"),
        ("Todays story", "Itchy hands."),
        ("Immunizations", "Name: MMR, Status: completed"),
    ]


@pytest.mark.parametrize(("link", "said"), [({"identifier": {"value": "7"}}, "I cough."), ({"reference": "#e"}, "")])
def test_a_transcript_goes_only_to_its_own_encounter(link, said, caplog):
    both = [document(attached(NOTE)), document(attached("I cough."), type={"text": "Transcript"})]
    Path("export.json").write_text(json.dumps(bundle(*(own | {"context": {"encounter": [link]}} for own in both))))
    assert read_notes(["export.json"], {})[0].transcript == said
    assert ("share no encounter" in caplog.text) == (not said)


@pytest.mark.parametrize("as_lines", [False, True])
def test_an_export_is_a_table_of_notes(as_lines, caplog):
    resources = [
        {"resourceType": "Patient", "id": "p"},
        document(attached("Old."), id="d0", status="superseded"),
        document(attached("Wrong patient."), id="d3", status="current", docStatus="entered-in-error"),
        document(attached(NOTE)),
        document(attached('[{"role": "Doctor", "text": "Rest."}]'), date="2026-02", type={"text": "Transcript"}),
        document(attached("Patient: I cough."), id="t", type={"text": "Visit transcript"}),
        document(attached("Well."), id="d2", encounter="e2"),
    ]
    Path("export.json").write_text("\n".join(map(json.dumps, resources if as_lines else [bundle(*resources)])))
    notes = [(note.id, note.text, note.transcript) for note in read_notes(["export.json"], {})]
    assert (
        notes == [("e1", NOTE, "Patient: I cough.\n[Doctor]: Rest."), ("e2", "Well.", "")]
        and "superseded" in caplog.text
    )


@pytest.mark.parametrize(
    ("stored", "complaint"),
    [
        (document({"attachment": {"url": "https://example.org/SECRET"}}), "links are not followed"),
        (document(attached("SECRET", "image/tiff")), "holds no text, HTML"),
        (document({"attachment": {"data": "SECRET, and plain!"}}), "in base64"),
        (document(attached("SECRET"), status="superseded"), "superseded or in error"),
        (bundle(document(attached("SECRET")), document(attached("SECRET"))), "found 2"),
        ({"resourceType": "Patient", "name": "SECRET"}, "found 0"),
    ],
)
def test_errors_name_the_row_and_quote_no_text(stored, complaint):
    with pytest.raises(ClinjudgeError) as error:
        read_notes([write_csv("n.csv", [{"note": json.dumps(stored)}])], {})
    assert "n.csv, row 2" in str(error.value) and complaint in str(error.value) and "SECRET" not in str(error.value)
