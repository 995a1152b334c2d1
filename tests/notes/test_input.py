"""Bad input is reported with file and row, before any model is called."""

from pathlib import Path

import pytest

from clinjudge import ClinjudgeError
from clinjudge.notes.reading import read_notes
from tests.samples import NOTE, TRANSCRIPT, visit, write_csv


@pytest.mark.parametrize(
    ("rows", "options", "complaint"),
    [
        ([{"id": "a", "text": NOTE}], {}, "notes.csv, row 1: there is no 'note' column"),
        ([{"id": "a", "note": NOTE}], {}, "no 'transcript' column"),
        ([visit(), visit("b", transcript=" ")], {}, "notes.csv, row 3: the transcript is missing"),
        (
            [visit(), visit("b"), visit()],
            {},
            "notes.csv, row 4: the same system and the same id 'a' as notes.csv, row 2",
        ),
        ([visit(facts='["a", ')], {}, "row 2: 'facts' starts like a list"),
        ([visit(facts='["a", ""]')], {}, "row 2: 'facts' must be a list of texts"),
        ([visit()], {"columns": {"note": "draft"}}, "Check the name given to --column"),
        ([visit()], {"columns": {"notes": "note"}}, "no such column"),
        ([visit()], {"only": "truth"}, "'truth' is not a measure"),
        ([visit()], {"limit": 0}, "--limit: input should be greater than 0"),
        ([visit()], {"concurrency": 0}, "--concurrency: input should be greater"),
        ([visit()], {"juge": "x"}, "'juge' is not an option"),
        (
            [visit("007")],
            {"checklist": [{"id": "7", "fact": "x"}]},
            "row 1: no note has the id '7'. Did you mean '007'?",
        ),
        ([visit()], {"checklist": [{"id": "a", "fact": ""}]}, "row 1: the question or fact is blank"),
        ([visit()], {"checklist": [{"fact": "x", "expected": "maybe"}]}, "row 1: 'expected' must be yes or no"),
        ([visit()], {"checklist": [{"fact": "x", "importance": "hi"}]}, "row 1: 'importance' must be"),
        ([visit()], {"checklist": [{"fact": "x"}, {"fact": "X", "expected": "no"}]}, "expects the opposite answer"),
    ],
)
def test_refused(server, score, rows, options, complaint):
    with pytest.raises(ClinjudgeError) as error:
        score(write_csv("notes.csv", rows), **options)
    assert complaint in str(error.value)
    assert "cough" not in str(error.value)
    assert not server.calls
    assert not Path("run").exists()


def test_other_names_for_columns_and_their_defaults():
    rows = [{"Dialogues": TRANSCRIPT, "Reference Summaries": "Cough.", "Draft": NOTE, "note": "x", "Site": "north"}]
    [note] = read_notes([write_csv("gpt.csv", rows)], {"note": "draft"})
    assert (note.system, note.text, note.transcript, note.reference) == ("gpt", NOTE, TRANSCRIPT, "Cough.")
    assert note.columns == {"note": "x", "Site": "north"}


def test_without_ids_notes_pair_by_transcript():
    rows = [{"model": m, "transcript": t, "note": NOTE} for m, t in (("x", "a b"), ("y", "a  b\n"), ("x", "c"))]
    first, second, third = (note.id for note in read_notes([rows], {}))
    assert first == second != third


def test_files_of_one_name_are_different_systems():
    for folder in ("old", "new"):
        Path(folder).mkdir()
        write_csv(f"{folder}/notes.csv", [{"id": "a", "note": NOTE}])
    assert [note.system for note in read_notes(["old/notes.csv", "new/notes.csv"], {})] == ["old/notes", "new/notes"]


def test_a_folder_of_text_files():
    Path("ward").mkdir()
    Path("ward/007.transcript.txt").write_text(TRANSCRIPT, encoding="utf-16")
    with pytest.raises(ClinjudgeError, match=r"no 007\.note\.txt"):
        read_notes(["ward"], {})
    Path("ward/007.note.txt").write_text(NOTE)
    [note] = read_notes(["ward"], {})
    assert (note.id, note.system, note.text, note.transcript) == ("007", "ward", NOTE, TRANSCRIPT)


def test_an_encounters_reference_holds_for_every_system():
    notes = read_notes([[visit(reference=""), visit(system="t", reference="Cough."), visit("b", reference="")]], {})
    assert [note.reference for note in notes] == ["Cough.", "Cough.", ""]


def test_input_that_skews_a_comparison_is_warned_of(score):
    rows = [visit(), visit(system="t", transcript="Doctor: Another visit."), visit("b", note=" ", reference="Cough.")]
    warnings = " ".join(score(rows).to_dict()["warnings"])
    for warning in ("row 3 is empty", "row 2 is judged against another transcript", "not like for like", "sources"):
        assert warning in warnings


def test_a_list_as_numpy_prints_it():
    assert read_notes([[visit(facts="['Cough.' \"It's dry.\"\n 'Rash.']")]], {})[0].facts == (
        "Cough.",
        "It's dry.",
        "Rash.",
    )


def test_checklist_columns_that_are_not_read_are_named(score, caplog):
    score([visit()], checklist=write_csv("c.csv", [{"Case": "b", "Question": "rash"}]), only="recall")
    assert "c.csv: these columns are not read: Case." in caplog.text
