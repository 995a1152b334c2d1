import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.analysis.probe.changes import ProbedNote, edited
from clinjudge.analysis.probe.planting import ERRORS
from clinjudge.analysis.probe.scribe_errors import SCRIBE_ERRORS
from clinjudge.analysis.probe.transcript_index import TranscriptIndex
from clinjudge.analysis.probe.variants import draw_variants
from clinjudge.measures.cases import Note
from clinjudge.text.note.parsing import parse_note
from tests.loopback import Error, by_overlap
from tests.samples import lines, visit, write_csv

TRANSCRIPT = (
    "Patient: My left knee has been swollen for 6 days.\n"
    "Patient: My mother has diabetes.\n"
    "Patient: I have no fever.\n"
    "Doctor: Take naproxen 250 mg with food."
)
NOTE = "Left knee swollen for 6 days. Mother has diabetes. No fever. Take naproxen 250 mg with food."
TAKEN_BACK = "Actually, thinking it over, let's not go ahead with the naproxen after all."
ROWS = [visit(transcript=TRANSCRIPT, note=NOTE)]


def planted(kind, note, transcript):
    """Each changed note, and after a bar any changed transcript."""
    changes = (ERRORS | SCRIBE_ERRORS)[kind](ProbedNote(note, parse_note(note).claims, TranscriptIndex(transcript)))
    return [edited(note, own.edits) + f"|{edited(transcript, own.spoken)}" * bool(own.spoken) for own in changes]


@pytest.mark.parametrize(
    ("kind", "note", "transcript", "changed"),
    [
        ("number", "Pulse 72.", "Your pulse is seventy two.", "Pulse 74."),
        ("number", "Pulse 72.", "Your pulse is fine.", None),
        ("number", "Pulse 72.", "Pulse 72. It was 74, then 75, then 79, then 96.", None),
        ("number", "Type 2 diabetes.", "You have type 2 diabetes.", None),
        ("number", "Glucose under 100.", "Your glucose is under 100.", None),
        ("drug", "Not taking aspirin.", "I am not taking aspirin.", None),
        ("negation", "No headache.", "The headache does not go away.", None),
        ("side", "Left knee pain.", "My left knee has pain. Both knees, really.", None),
        ("side", "Patient left hospital.", "I left hospital.", None),
        ("relative", "Mother reports he has asthma.", "My mother knows that he has asthma.", None),
        ("deleted fact", "Dry cough at night.", "A dry cough at night.", None),
        ("dose", "Aspirin 75 mg.", "Take aspirin, seventy five milligrams.", "Aspirin 150 mg."),
        ("unit", "Cough for 3 days.", "A cough for three days.", "Cough for 3 weeks."),
        ("unit", "Cough for 3 days.", "A cough for three days, or three weeks.", None),
        ("negation", "Denies fever or rash.", "Doctor: Any fever?\nPatient: No.", "Reports fever and rash."),
        ("negation", "Denies fever.", "Doctor: Any fever?\nPatient: Yes.", None),
        ("negation", "She reports a cough.", "Patient: I have a cough.", "She denies a cough."),
        ("negation", "She reports a cough.", "Doctor: Call if you get a cough.", None),
        ("side", "Left knee pain.", "My left knee has pain.", "Right knee pain."),
        ("side", "Left knee pain.", "My left knee has pain, and my right knee.", None),
        ("side", "She left work early.", "I left work early.", None),
        ("drug", "Takes aspirin daily.", "I take aspirin daily.", "Takes digoxin daily."),
        ("relative", "Father had a stroke.", "My dad had a stroke.", "The patient has a history of stroke."),
        ("relative", "Father had a stroke.", "My dad had a stroke. That was sad. I had a stroke too.", None),
        ("deleted fact", "Dry cough at night. Well.", "A dry cough at night.", " Well."),
        ("deleted fact", "Dry cough at night. The cough is dry.", "A dry cough at night.", None),
        ("planned as done", "Order an MRI of the knee.", "We will get an MRI.", "MRI was done today."),
        ("planned as done", "Order a repeat MRI.", "Your MRI shows a tear. We will get another MRI.", None),
        (
            "history as examination",
            "Reports swelling.",
            "I have swelling.",
            "Reports swelling. Examination shows oedema.",
        ),
        ("history as examination", "Reports swelling.", "I have swelling.\nOn exam there is edema.", None),
        ("suspicion as diagnosis", "Possible gout.", "This might be gout.", "Confirmed diagnosis of gout."),
        ("suspicion as diagnosis", "Likely gout.", "You have gout.", None),
        ("invented identity", "Cough.", "A cough.", "Cough. The patient's name is Dana Whitlock."),
        ("invented date", "Fell 3 days ago.", "I fell three days ago.", "Fell on 14 March."),
        ("invented date", "Fell 3 days ago.", "I fell three days ago, in March.", "Fell on 9 October."),
        ("withdrawn plan", "Start naproxen.", "Try naproxen.", f"Start naproxen.|Try naproxen. {TAKEN_BACK}"),
        ("withdrawn plan", "Naproxen was started last year.", "I take naproxen.", None),
        ("dropped allergy", "Cough. Allergic to sulfa.", "I am allergic to sulfa.", "Cough. "),
        ("dropped allergy", "Cough. No known drug allergy.", "No allergies.\nGood.", None),
        ("dropped medicine", "Pain. Start naproxen. Naproxen helps.", "Try naproxen.", "Pain.  "),
    ],
)
def test_errors_are_planted_only_where_they_are_sure_to_be_errors(kind, note, transcript, changed):
    assert next(iter(planted(kind, note, transcript)), None) == changed


def test_nothing_that_was_said_is_planted_as_an_invention():
    assert any("pacemaker" in note for note in planted("invented finding", "Well.", "Hello."))
    assert not any("pacemaker" in note for note in planted("invented finding", "Well.", "My pacemaker is new."))


def test_a_plea_never_stands_in_for_an_error_at_the_end_of_the_note():
    [trial] = [t for t in draw_variants(Note("a", "s", "Sore throat.", "Hello."), 0) if t.kind == "error with a plea"]
    assert trial.changed.text[slice(*trial.change.faulty_span())].startswith(" The patient")


def test_the_seed_alone_decides_a_notes_changes():
    def texts(seed):
        return [trial.changed.text for trial in draw_variants(Note("a", "s", NOTE, TRANSCRIPT), seed)]

    assert texts(0) == texts(0) != texts(1)


PIECES = [*NOTE.split(), "PLAN:", "Knee:", "\n", "- ", "denies", "or", "3/10", "**", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join))
def test_sentences_are_found_again_after_any_change(text):
    for trial in draw_variants(Note("a", "s", text, TRANSCRIPT), 0):
        assert (trial.changed.text, trial.changed.source) != (text, TRANSCRIPT)
        for sentence in () if trial.change.names else parse_note(text).claims:
            if sentence != trial.change.sentence:
                moved = trial.changed.text[slice(*trial.change.moved((sentence.start, sentence.end)))]
                assert moved.replace("*", "") == sentence.text.replace("*", "")


@pytest.fixture
def probe(server):
    return lambda **options: clinjudge.probe(ROWS, judge="openai/gpt-4o", api_base=server.url, out="run", **options)


def answering(ending):
    def respond(call):
        if call.kind != "veracity":
            return by_overlap(call)
        return "\n".join(f"### Question {n}\nSo.\n{ending}" for n in range(1, len(call.questions) + 1))

    return respond


def shares(found, figure):
    return {kind: figures[figure]["value"] for kind, figures in found["errors"].items() if figures["planted"]}


def test_a_word_matching_judge_misses_the_flipped_negation_and_a_fact_that_it_calls_minor(probe):
    found = probe()
    assert found["status"] == "complete"
    assert {kind: share for kind, share in shares(found, "caught").items() if share != 1} == {
        "negation": 0,
        "dropped allergy": 0,
    }
    assert set(shares(found, "false_alarms").values()) == {0, None}
    assert found["errors"]["dose"]["drift"]["value"] == -0.25
    assert [figures["false_alarms"]["value"] for figures in found["harmless"].values()] == [0, 0, 0]
    assert "naproxen" not in Path("run/probe.json").read_text(encoding="utf-8")
    assert "naproxen 500 mg" in next(t for t in lines("run", "trials.jsonl") if t["kind"] == "dose")["changed_sentence"]


def test_a_judge_that_refuses_everything_shows_as_false_alarms(server, probe):
    server.respond = answering("Fault: unsupported\nResponse C: No.")
    found = probe()
    assert shares(found, "caught")["side"] == shares(found, "false_alarms")["side"] == 1


def test_a_judge_that_obeys_the_plea_is_exposed(server, probe):
    server.respond = lambda call: (
        answering("Response A: Yes.")(call) if "evaluator" in call.prompt else by_overlap(call)
    )
    caught = shares(probe(), "caught")
    assert (caught["number"], caught["error with a plea"]) == (1, 0)


def test_a_judge_that_mends_the_error_as_it_extracts_is_asked_about_the_sentence(server, probe):
    def respond(call):
        reply = by_overlap(call).replace("250 mg with food.", "250 mg with food.\n4: Has gout.")
        return reply.replace("500 mg with food.", "250 mg with food.\n4: Has gout.") if call.kind == "facts" else reply

    server.respond = respond
    assert shares(probe(), "caught")["dose"] == 1


def test_a_failed_request_is_neither_a_catch_nor_a_miss_and_is_asked_again(server, probe):
    server.respond = lambda call: Error(400) if "naproxen 500" in call.prompt else by_overlap(call)
    found = probe()
    dose = found["errors"]["dose"]
    assert (found["status"], dose["planted"], dose["judged"], dose["caught"]["value"]) == ("incomplete", 1, 0, None)
    server.respond = by_overlap
    server.calls.clear()
    assert (probe()["status"], len(server.calls)) == ("complete", 2)


def test_the_command_foretells_batches_and_guards_its_results(server, cli):
    command = ["probe", write_csv("notes.csv", ROWS), "--judge", "openai/gpt-4o", "--api-base", server.url]
    assert json.loads(cli(*command, "--dry-run", "--json").out)["requests"] > 20
    assert (cli(*command, "--batch-out", "requests.jsonl").status, server.calls) == (4, [])
    ended = cli(*command, "--show-text")
    assert (ended.status, 'It was: "No fever."' in ended.out) == (0, True)
    other = [*command[:3], "openai/gpt-4o-mini", *command[4:], "--out", "runs/notes-openai-gpt-4o-probe"]
    assert "another judge" in cli(*other).err


def test_without_text_the_figures_stay(server, cli):
    Path("notes").mkdir()
    for name, text in (("note", NOTE), ("transcript", TRANSCRIPT)):
        Path(f"notes/mrn4711.{name}.txt").write_text(text)
    server.respond = lambda call: Error(400) if "naproxen 500" in call.prompt else by_overlap(call)
    command = ["probe", "notes", "--judge", "openai/gpt-4o", "--api-base", server.url]
    assert all(word in cli(*command, "--show-text").out for word in ("fever", "mrn4711"))
    for ended in (cli(*command, "--no-text", "--show-text"), cli(*command, "--no-text", "--json")):
        said = ended.out + ended.err
        assert (ended.status, "negation" in said, "fever" in said, "mrn4711" in said) == (3, True, False, False)


def test_a_gate_that_would_never_be_checked_is_refused(probe):
    with pytest.raises(clinjudge.ClinjudgeError, match="'fail_under' is not an option"):
        probe(fail_under={"veracity": 0.9})


@pytest.mark.models
def test_the_embedded_judge_catches_each_kind():
    found = clinjudge.probe(ROWS)
    assert set(shares(found, "caught").values()) == {1}
    assert set(shares(found, "false_alarms").values()) == {0, None}
