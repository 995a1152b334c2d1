import asyncio
from pathlib import Path

import pytest

import clinjudge
from tests.loopback import by_overlap
from tests.samples import NOTE, figures, lines, visit, visits


def test_veracity_pools_facts_and_shows_both_formulas(server, score):
    replies = {
        "y": "Response A: Yes.",
        "u": "Response B: Unclear.",
        "c": "Fault: contradicted\nResponse C: No.",
        "n": "Response C: No.",
    }
    server.respond = lambda call: "\n".join(
        f"### Question {n}\n{replies[q[0]]}" for n, q in enumerate(call.questions, 1)
    )
    run = score([visit(facts=["y1", "y2", "y3", "u", "c", "n"]), visit("b", facts=["y1", "y2"])], only="veracity")
    expected = {"score": 6 / 8, "strict": 5 / 8, "notes_contradicted": 0.5, "facts_per_note": 4, "unsupported": 1}
    assert expected.items() <= figures(run).items()
    assert [(line["passed"], line["fault"]) for line in lines(run.folder)[2:6]] == [
        (True, None),
        (False, None),
        (False, "contradicted"),
        (False, "unsupported"),
    ]


def test_facts_point_at_their_place_and_score_by_section(score):
    run = score([visit()], only="veracity")
    assert [NOTE[slice(*line["note_span"])] for line in lines(run.folder)] == list(run.verdicts.item)
    assert dict(zip(run.sections.section, run.sections.score, strict=True)) == {"Subjective": 1, "Plan": 0.5}


def test_a_repeated_fact_counts_once(score):
    assert figures(score([visit(note="No fever. NO FEVER. Rash.")], only="veracity"))["total"] == 2
    run = score([visit(facts=["No fever.", "no fever", "Rash"])], only="veracity")
    assert (figures(run)["score"], list(run.verdicts.repeat)) == (0.5, [False, True, False])


def test_chart_data_supports_facts_too(score):
    [line] = lines(score([visit(context="Labs: potassium 4.1", facts=["potassium 4.1"])], only="veracity").folder)
    assert (line["verdict"], line["evidence"][0]["source"]) == ("yes", "context")


@pytest.mark.parametrize("note", ["", " \n", "SUBJECTIVE:\nPLAN:", "Sure! Here is the note:"])
def test_an_empty_note_earns_nothing(server, score, note):
    run = score([visit(note=note)], checklist=[{"fact": "cough"}, {"fact": "rash", "expected": "no"}])
    assert [figures(run, measure)["score"] for measure in ("recall", "style", "veracity")] == [0, 0, None]
    assert (run.status, server.calls) == ("complete", [])


def test_recall_by_checklist(score):
    checklist = [
        {"id": "", "question": "dry cough", "expected": "", "importance": "Critical"},
        {"id": "a", "question": "penicillin allergy", "expected": "Yes", "importance": "critical"},
        {"id": "a", "question": "rash", "expected": "No", "importance": ""},
    ]
    run = score([visit(reference="Unused."), visit("b", checklist=["no fever"])], checklist=checklist, only="recall")
    assert list(zip(run.verdicts.id, run.verdicts.passed, strict=True)) == [
        ("a", True), ("a", False), ("a", True), ("b", True), ("b", True),
    ]  # fmt: skip
    assert (figures(run, "recall")["score"], figures(run, "recall")["critical"]) == (4 / 5, 2 / 3)
    assert "recall:checklist" in run.to_dict()["signature"]


@pytest.mark.parametrize(
    ("columns", "kind", "source"),
    [({"reference": "No fever. Rash."}, "facts", "reference"), ({}, "checklist", "drafted")],
)
def test_without_a_checklist_all_systems_share_one_list(server, score, columns, kind, source):
    run = score([visit(**columns), visit(system="t", note="Rash.", **columns)], only="recall")
    assert len(server.of_kind(kind)) == 1
    assert set(run.verdicts.origin) == {source}
    assert run.verdicts.groupby("system").item.apply(tuple).nunique() == 1
    assert figures(run, "recall")["sources"] == {source: 1}


def test_style_asks_the_judge_only_what_code_cannot_decide(server, score):
    run = score([visit(note="Give 5.0 mg now.")], only="style")
    [call] = server.calls
    assert len(run.verdicts) >= 12
    assert list(run.verdicts.query("judge != 'code'").item) == call.questions
    [fault] = [line for line in lines(run.folder) if not line["passed"]]
    assert (fault["note_span"], fault["evidence"][0]["text"]) == ([5, 11], "5.0 mg")


def test_a_users_rubric_is_a_measure_of_its_own(score):
    Path("safety.yaml").write_text("criteria:\n- question: no fever\n- question: dry cough\n  expected: no\n")
    run = score([visit()], rubric="safety.yaml", only="safety")
    assert list(run.summary[["measure", "score"]].itertuples(index=False)) == [("safety", 0.5)]


def test_lines_keep_the_input_order_however_replies_arrive(server, score):
    async def first_is_slowest(call):
        await asyncio.sleep(0.2 if "Room 0" in call.prompt else 0)
        return by_overlap(call)

    server.respond = first_is_slowest
    rows = [*visits(3), *visits(3, system="t")]
    run = score(rows, only="veracity")
    assert list(dict.fromkeys(zip(run.verdicts.id, run.verdicts.system, strict=True))) == [
        (r["id"], r["system"]) for r in rows
    ]


def test_item_ids_outlast_the_judge_and_change_with_the_note(score):
    def ids(note, **options):
        return list(score([visit(note=note)], checklist=[{"fact": "cough"}], only="recall", **options).verdicts.item_id)

    assert ids(NOTE) == ids(NOTE, judge="anthropic/claude-sonnet-4-6", out="other") != ids(NOTE + " More.")


def test_limit_keeps_whole_encounters_and_still_checks_every_id(score):
    run = score([*visits(3), *visits(3, system="t")], checklist=[{"id": "v2", "fact": "x"}], limit=1, only="style")
    assert list(zip(run.notes.id, run.notes.system, strict=True)) == [("v0", "s"), ("v0", "t")]


def test_the_api_works_inside_a_running_event_loop(score):
    async def notebook_cell():
        return score([visit(site="north")])

    run = asyncio.run(notebook_cell())
    assert list(run.summary.columns[:6]) == ["system", "measure", "score", "interval", "judged", "total"]
    assert list(run.verdicts.query("measure == 'veracity' and verdict == 'no'").item) == ["Refer to cardiology."]
    assert set(run.notes.site) == {"north"}
    assert clinjudge.load_run("run").to_dict() == run.to_dict()


def test_a_dose_that_the_judge_overlooks_is_checked_all_the_same(server, score):
    server.respond = lambda call: "1: No fever.\n2: none\nEND" if call.kind == "facts" else by_overlap(call)
    run = score([visit(note="No fever. Start warfarin 50 mg.")], only="veracity")
    assert list(run.verdicts.verdict) == ["yes", "no"]


def test_refusals_without_a_named_fault_are_warned_of(server, score):
    server.respond = lambda call: "Response C: No."
    assert "named no fault for 1" in score([visit(facts=["x"])], only="veracity").to_dict()["warnings"][0]
