"""Raters' marks, set beside the judge's findings."""

import pytest

import clinjudge
from tests.loopback import by_overlap
from tests.samples import TRANSCRIPT, visit

NOTE = "Take amoxicillin 500 mg, and stop warfarin.\nNo fever."


@pytest.fixture
def run(score, server):
    facts = "1: Take amoxicillin 500 mg\n1: stop warfarin\n2: No fever.\nEND"
    server.respond = lambda call: facts if call.kind == "facts" else by_overlap(call)
    return score([visit(note=NOTE, checklist=["dry cough", "no fever"])], only="veracity,recall")


def mark(kind, words, rater="Ann", severity="major"):
    return {"id": "a", "marked_as": kind, "item": words, "label": "fail", "rater": rater, "severity": severity}


@pytest.mark.parametrize(
    ("kind", "words", "found"),
    [
        ("error", "warfarin", 1),
        ("error", "Take amoxicillin 500 mg,  and stop warfarin.", 1),
        ("error", "500 mg", 0),
        ("error", "No fever", 0),
        ("omission", "I have had a dry cough for three days.", 1),
        ("omission", "three days", 0),
    ],
)
def test_a_mark_is_found_only_if_a_failed_item_is_about_its_words(run, kind, words, found):
    figures = clinjudge.agree(run, [mark(kind, words)])["major_findings"]
    assert (figures["total"], figures["found"], len(figures["missed"])) == (1, found, 1 - found)


def test_a_fault_counts_once_and_only_if_someone_calls_it_major(run):
    graded = {"id": "a", "item": "stop warfarin", "label": "no", "rater": "Cy", "severity": "major"}
    marks = [mark("error", "warfarin"), mark("error", "500"), mark("error", "500 mg", "Bo")]
    labels = [graded, *marks, mark("error", "fever", severity="minor"), mark("error", "not in the note")]
    found = clinjudge.agree(run, labels)
    assert [found["major_findings"][name] for name in ("total", "found", "marked")] == [2, 1, 2]
    assert (found["major_findings"]["missed"][0]["raters"], len(found["unmatched"])) == (["Ann", "Bo"], 1)
    assert clinjudge.agree(run, labels, no_text=True)["major_findings"]["missed"] == []


def test_a_fault_that_the_judge_was_not_asked_to_look_for_is_no_miss(score):
    figures = clinjudge.agree(score([visit()], only="veracity"), [mark("omission", TRANSCRIPT[:20])])["major_findings"]
    assert (figures["total"], figures["unjudged"], figures["share"]["value"]) == (0, 1, None)


def test_a_rater_can_correct_the_match(run):
    [cough] = run.verdicts.query("item == 'dry cough'").item_id
    labels = [mark("omission", "three days") | {"same_as": cough}, mark("error", "warfarin") | {"same_as": "none"}]
    assert [own["words"] for own in clinjudge.agree(run, labels)["major_findings"]["missed"]] == ["warfarin"]


def test_a_sentence_that_is_only_like_a_missed_item_is_not_it_and_a_graded_item_is_not_counted_twice(score):
    said = "I stopped warfarin last week.\nI stopped metformin last week.\nI have no fever."
    run = score([visit(transcript=said, checklist=["stopped metformin last week", "no fever"])], only="recall")
    graded = {"id": "a", "item": "no fever", "label": "no", "rater": "Cy", "severity": "major"}
    marks = [mark("omission", line) for line in said.split("\n")]
    figures = clinjudge.agree(run, [graded, *marks])["major_findings"]
    assert (figures["total"], figures["found"]) == (3, 1)
