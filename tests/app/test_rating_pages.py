"""Rating, reviewing and marking, in headless Chromium."""

import json
from pathlib import Path

import pytest
from PIL import Image

import clinjudge
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.review import answer_item
from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, Study
from clinjudge.core.summary import Figure
from clinjudge.report.wording import with_interval
from clinjudge.results.ratings import RatingStore
from tests.pages import is_in_sight
from tests.samples import SMALL_TALK, TRANSCRIPT, two_systems, visit, visits

USEFUL, SUPPORTED = "How useful", "Does the transcript support"
SELECT = """(text, words) => {
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words));
  const at = walker.currentNode.data.indexOf(words);
  getSelection().setBaseAndExtent(walker.currentNode, at, walker.currentNode, at + words.length);
}"""


def stored(run):
    return [(own.rater, own.system, own.value) for own in RatingStore(run.folder).history()]


def results(app, name="Reader"):
    reader = app.person("results", name)
    reader.press("Show the results")
    reader.sees("Download the answers")
    return reader


def mark(rater, pane, words, severity, category, comment=""):
    rater.page.get_by_role("group", name=pane, exact=True).evaluate(SELECT, words)
    rater.field(severity).check()
    rater.choose("It is about", category)
    rater.write("Comment", comment)
    rater.press("Save the mark")
    rater.page.locator("#new-mark").wait_for(state="hidden")


def test_on_a_phone_each_scale_stands_under_its_note(app, score):
    rater = app.start(run := score(two_systems(2))).person("rate", width=390)
    first, second = (note.bounding_box() for note in rater.page.locator(".prediction .text").all())
    scales = [scale.bounding_box() for scale in rater.page.get_by_role("group", name=USEFUL).all()]
    assert first["y"] < scales[0]["y"] < second["y"] < scales[1]["y"]
    rater.answer(USEFUL, "3", nth=1)
    assert stored(run) == [("Ann", "new" if "cardiology" in rater.texts(".prediction .text")[1] else "old", "3")]
    assert is_in_sight(rater.page.get_by_role("group", name="Transcript", exact=True))
    assert is_in_sight(rater.page.get_by_role("link", name="Next"))


def test_an_answer_is_stored_or_the_page_says_that_it_was_not(app, score):
    rater = app.start(run := score(two_systems(2)), password="correct horse").person("rate", password="correct horse")
    app.stop()
    rater.press("4")
    rater.sees("Not saved. The app does not answer")
    assert (rater.chosen(USEFUL), stored(run)) == ([None, None], [])
    app.start(run, password="correct horse")
    rater.answer(USEFUL, "5")
    rater.page.context.set_offline(True)
    rater.press("6")
    rater.sees("Not saved")
    assert (rater.chosen(USEFUL), rater.page.locator(".saved:visible").count()) == (["5", None], 0)
    rater.page.context.set_offline(False)
    rater.press("7")
    rater.follow("Next")  # at once, while the answer is on its way
    assert [value for *_, value in stored(run)] == ["5", "7"]


def test_a_colleagues_address_asks_who_you_are_and_an_old_tab_cannot_answer_for_another(app, score):
    ann = app.start(run := score(two_systems(2))).person("rate")
    ann.answer(USEFUL, "8")
    bo = app.person(ann.page.url, name=None)
    bo.sees("Who are you?")
    bo.sign_in("Bo")
    assert (bo.page.url, bo.chosen(USEFUL), "Ann" in bo.page.content()) == (ann.page.url, [None, None], False)
    tab = ann.page.context.new_page()
    tab.goto(f"{app.address}/who")
    tab.fill("[name=name]", "Cy")
    tab.press("[name=name]", "Enter")
    tab.get_by_text("You are Cy").wait_for()
    ann.press("1")
    ann.sees("opened by Ann, and you are now Cy")
    assert [(rater, value) for rater, _, value in stored(run)] == [("Ann", "8")]


def test_only_a_deliberate_act_saves(app, score):
    rater = app.start(run := score(two_systems(2))).person("rate")
    rater.answer(USEFUL, "10")
    for key in ("ArrowDown", "ArrowUp", "ArrowLeft", "ArrowLeft", "Enter"):
        rater.page.keyboard.press(key)
    rater.page.get_by_role("button", name="8", pressed=True).wait_for()
    rater.follow("Review the judge")
    rater.page.get_by_role("button", name="Yes").focus()
    for key in ("ArrowRight", "ArrowDown", "ArrowRight"):
        rater.page.keyboard.press(key)
    rater.page.reload()
    assert [value for *_, value in stored(run)] == ["10", "8"]
    assert [
        words
        for words in ("The judge agrees", "The judge differs", "cited", "not there")
        if words in rater.page.content()
    ] == []


@pytest.mark.parametrize("width", [1366, 390])
def test_in_a_long_note_the_sentence_and_its_evidence_are_in_sight(app, score, width):
    note = "".join(f"Line {n} is about nothing.\n" for n in range(80)) + "No fever."
    run = score([visit(note=note, transcript=SMALL_TALK + TRANSCRIPT)], only="veracity")
    items = [
        (study := Study(run.folder)).load_item(own.item_id)[1].item
        for own in Study(run.folder).queues[RANDOM, "veracity"]
    ]
    rater = app.start(run).person(f"review?n={items.index('No fever.') + 1}", width=width)
    assert is_in_sight(rater.page.locator(".box mark"))
    assert is_in_sight(rater.page.locator(".fact.chosen")) and not study.store.history()
    rater.answer(SUPPORTED, "No")
    assert rater.texts(".box mark") == ["I have had no fever at all."]
    assert all(is_in_sight(rater.page.locator(own)) for own in (".fact.chosen", ".box mark", ".verdict"))


@pytest.mark.slow
def test_two_raters_at_once_and_agree_gives_the_pages_figures(app, score, cli):
    app.start(run := score(two_systems(6)))
    raters = {name: app.person("rate", name) for name in ("Ann", "Bo")}
    for at in (0, 1):
        for rater in raters.values():
            rater.press("3" if "cardiology" in rater.texts(".prediction .text")[at] else "9", nth=at)
    for rater in raters.values():
        rater.sees("has done 1")
        rater.follow("Review the judge")
    for number in range(1, 11):
        for name, rater in raters.items():
            doubts = "cardiology" in rater.texts("#answer .claim")[0] or (name == "Bo" and number % 4 == 0)
            rater.press("No" if doubts else "Yes")
        for rater in raters.values():
            rater.follow("Next")
    score(two_systems(6))
    again = app.person("rate", "ann")
    again.sees("Case 2 of 6")
    reader = results(app)
    rows = [row.split("\t") for row in reader.texts(".figures tr")]
    assert ["Ann", "2 of 12", "10", "0", "0", "0"] in rows
    assert {row[0]: row[1][:4] for row in rows if row[-2:] == ["1", "2"]} == {"new": "3.00", "old": "9.00"}
    comparisons = json.loads(cli("agree", run.folder, reader.download("Download the answers"), "--json").out)[
        "comparisons"
    ]
    [found] = (own for own in comparisons if own["unit"] == "items")
    for who, own, agreed in (
        ("The judge and a rater, on average", found, "18 of 20"),
        ("The raters with each other", found["among_raters"], "8 of 10"),
    ):
        assert 0 < (kappa := Figure(**own["statistics"]["kappa"])).value < 1
        assert [who, agreed, with_interval(kappa)] in rows


def test_beside_a_kappa_of_0_stands_how_often_they_agreed(app, score):
    study = Study((run := score(visits(5, facts=["no fever", "dry cough"]), only="veracity")).folder)
    for number, item in enumerate(study.queues[RANDOM, "veracity"]):
        answer_item(study, "Ann", RANDOM, item.item_id, "no" if number < 3 else "yes")
    [row] = (row for row in results(app.start(run)).texts(".figures tr") if "The judge and Ann" in row)
    assert row.split("\t")[1:] == ["7 of 10", "0.00"]


def test_every_difference_is_listed_and_leads_to_its_note(app, score):
    study = Study((run := score(visits(12, facts=["no fever", "dry cough", "a rash"]), only="veracity")).folder)
    doubtful = {item.item_id for item in study.queues[DOUBTFUL, "veracity"]}
    for item in study.items.values():
        answer_item(
            study,
            "Ann",
            DOUBTFUL if item.item_id in doubtful else RANDOM,
            item.item_id,
            "yes" if item.item_id in doubtful else "no",
        )
        answer_item(study, "Bo", RANDOM, item.item_id, "no" if item.item_id in doubtful else "yes")  # so all are split
    reader = results(app.start(run))
    assert len(listed := reader.texts(".difference")) == 36
    assert all(words in listed[0] for words in ("s, v0", "Ann: no", "Bo: yes", "I have had no fever at all."))
    reader.page.locator(".difference", has_text="dry cough").last.get_by_role("link").click()
    reader.sees("Note by s")
    assert (reader.texts("h1"), reader.texts(".box mark")) == (["v11"], ["I have had a dry cough for three days."])


def test_marks_and_corrected_severities_are_counted_and_exported(app, score, cli):
    rows = [
        visit(
            note="🙂 No fever. Take amoxicillin 500 mg daily. Refer to cardiology. Stop warfarin.",
            checklist=["no fever"],
        )
    ]
    rater = app.start(run := score(rows, only="veracity,recall"), for_raters=True).person().follow("Mark errors")
    assert "It is not there" not in rater.page.content()
    mark(rater, "Note", "500 mg", "Major", "medication", "=It was 250 mg")
    mark(rater, "Note", "ardiolog", "Major", "plan")
    mark(rater, "Transcript", "from today", "Major", "plan")
    rater.press("Change", nth=2)
    rater.field("Minor").check()
    rater.page.fill("[name=words]", "today")
    rater.press("Save the mark")
    rater.sees("Omission, minor")
    rater.page.get_by_role("group", name="Transcript", exact=True).focus()
    for key in ("ArrowRight", "ArrowRight", "Enter", "Tab", "Space", "Tab", "h", "Tab", "Enter"):
        rater.page.keyboard.press(key)
    rater.sees("Omission, major")
    rater.press("Show the judge's findings")
    rater.sees("You find it")
    rater.page.context.set_offline(True)
    rater.page.get_by_role("group", name="Your grade: Stop warfarin.").get_by_text("Major").click()
    rater.sees("Not saved")
    rater.page.context.set_offline(False)
    rater.answer("Your grade: Refer to cardiology.", "Major")
    rater.sees("Not saved")
    rater.answer("Your grade: Stop warfarin.", "Major")
    assert rater.texts("#marks .entry > p.remark:not(.status)")[:2] == [
        "The judge missed this.",
        "The judge had this: Refer to cardiology.",
    ]
    rater.page.get_by_text("Is that not so?").nth(1).click()
    rater.choose("It is the same as", "", nth=1)
    rater.press("Correct it")
    rater.page.get_by_text("The judge had this").wait_for(state="detached")

    app.stop()
    reader = results(app.start(run))
    reader.sees(sentence := "The judge had 2 of the raters' 5 major findings")
    labels = reader.download("Download the answers")
    assert sentence in cli("agree", run.folder, labels).out
    found = clinjudge.agree(run, labels)["major_findings"]
    assert {own["words"] for own in found["missed"]} == {
        "500 mg",
        "Patient: I have had a dry cough for three days.",
        "cardiology",
    }
    assert '"major","medication","\'=It was 250 mg","error",' in labels.read_text()
    assert {row["first_label"] for row in Outcomes(Study(run.folder)).labels(None)} == {""}


def test_answers_with_images_are_rated_and_reviewed(app, score, server):
    Image.new("RGB", (60, 40), "red").save("scan.png")
    row = {"question": "What is shown?", "image": "scan.png", "answer": "a lung", "response": "A lung."}
    Path("exam.jsonl").write_text(json.dumps(row))
    rater = app.start(run := clinjudge.benchmark("vqa", "exam.jsonl", metrics="none", out="vqa")).person("rate")
    assert rater.page.get_by_role("img").evaluate("image => image.naturalWidth") == 60
    rater.sees("The right answer")
    rater.answer(USEFUL, "9")
    assert [value for *_, value in stored(run)] == ["9"] and "Mark errors" not in rater.page.content()

    app.stop()
    asked = [{"question": "I feel shaky. What now?", "response": "Eat a snack.", "rules": "1. Eat a snack."}]
    run = clinjudge.score_answers(asked, judge="openai/gpt-4o", api_base=server.url, out="open")
    rater = app.start(run).person("review")
    rater.sees("I feel shaky")
    rater.page.locator("#answer .answers button").first.click()
    rater.sees("Its answer:")
    results(app).sees("Can the judge be trusted?")
