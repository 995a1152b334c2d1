"""report.html in headless Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import clinjudge
from clinjudge.report.page import notes
from tests.loopback import by_overlap
from tests.pages import is_in_sight
from tests.samples import ATTACK, SMALL_TALK, TRANSCRIPT, two_systems, visit, visits


@pytest.fixture
def show(browser):
    """Opens a report. No error, dialog or request for anything else may follow."""
    context, troubles = browser.new_context(offline=True), []

    def call(folder="run", width=1366, address=""):
        page, url = context.new_page(), (Path(folder) / "report.html").resolve().as_uri()
        page.set_viewport_size({"width": width, "height": 768})
        page.set_default_timeout(10_000)
        page.on("request", lambda request: request.url == url or troubles.append(request.url))
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda trouble: troubles.append(str(trouble)))
        page.goto(url + address)
        return page

    yield call
    context.close()
    assert troubles == []


def listed(page):
    return page.locator("#listing .row b").all_inner_texts()


def test_the_page_opens_on_the_risk_and_states_its_grounds(score, show):
    run = score(two_systems(8, flawed="old"))
    page = show()
    assert page.locator("h2").all_inner_texts()[:3] == ["Notes at major risk", "Worst findings", "Leaderboard"]
    expect(page.locator(".risks .bad")).to_contain_text("8 of 8")
    assert page.locator(".board").first.locator("tbody th").all_inner_texts() == ["new", "old"]
    best, worst = (dot.bounding_box()["x"] for dot in page.locator(".board").first.locator(".track b").all())
    assert best > worst
    for expected in (
        "Major findings, other: 8",
        "not a clinical assessment",
        run.to_dict()["signature"],
        "cost $",
        "not a medical device",
    ):
        expect(page.locator("body")).to_contain_text(expected)


@pytest.mark.parametrize("width", [1366, 390])
def test_a_click_on_a_fact_shows_the_reason_and_scrolls_to_the_evidence(score, show, width):
    score(
        [visit(transcript=SMALL_TALK + TRANSCRIPT, note="🙂 Hello.\nNo fever. Refer to cardiology.")], only="veracity"
    )
    page = show(width=width)
    page.locator(".fact", has_text="No fever").click()
    expect(page.locator(".reason")).to_contain_text("The cited lines say so.")
    assert page.locator(".fact.chosen").inner_text() == "No fever."
    evidence, box = page.locator(".box mark"), page.get_by_role("group", name="Transcript").bounding_box()
    assert evidence.inner_text() == "I have had no fever at all."
    assert box["y"] <= evidence.bounding_box()["y"] <= box["y"] + box["height"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_verdicts_differ_in_more_than_colour(score, show):
    score([visit()], only="veracity")
    look = "e => [getComputedStyle(e, '::after').content.split('/')[0], getComputedStyle(e).textDecorationStyle]"
    page = show()
    good, bad = (page.locator(f".fact.{tone}").first.evaluate(look) for tone in ("good", "bad"))
    assert good[0] != bad[0] and good[1] != bad[1]


def test_search_and_filters(score, show):
    rows = [{**row, "site": f"site {int(row['id'][1:]) % 2}"} for row in two_systems(4)]
    rows[1]["note"] += " A Rash."
    score(rows, by="site")
    page = show()
    page.fill("#search", "rash")
    assert (listed(page), page.locator(".box mark").all_inner_texts()) == (["v1"], ["Rash"])
    page.fill("#search", "no such words")
    expect(page.locator("#viewer")).to_contain_text("No note matches")
    page.fill("#search", "")
    page.select_option("#finding", "Missed, major")
    page.select_option("select.slice", "site 0")
    assert (listed(page), page.inner_text("#count")) == (["v0", "v2"], "2 of 8 notes")
    page.select_option("#system", "old")
    assert listed(page) == []
    page.get_by_role("link", name="old, v1").first.click()
    expect(page.locator(".reason .claim")).to_have_text("A Rash.")


def test_two_systems_stand_side_by_side(score, show):
    clinjudge.compare(score(two_systems(2)), out="out")
    page = show("out")
    assert page.locator(".pane > h4").all_inner_texts() == ["Note by new", "Note by old", "Transcript"]
    expect(page.locator(".lists details", has_text="Missed items")).to_contain_text("old passes it")
    page.select_option("#beside", "")
    assert page.locator(".pane").count() == 2
    page.get_by_text("Lost: 2 items").click()
    page.get_by_role("link", name="v0 and 1 other encounter").click()
    expect(page.locator(".reason .claim")).to_have_text("dry cough")


def test_the_keyboard_reaches_notes_findings_and_evidence(score, show):
    score(visits(3), only="veracity")
    page = show()
    for key in "jn":
        page.keyboard.press(key)
    assert (page.inner_text("#viewer h3"), page.inner_text(".reason .claim")) == ("v1", "Refer to cardiology.")
    for key in ("ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert "amoxicillin" in page.inner_text(".box mark")
    page.keyboard.type("/v2")
    assert listed(page) == ["v2"]


def test_print_shows_whole_texts_and_no_controls(score, show):
    score([visit(id, transcript=SMALL_TALK + TRANSCRIPT) for id in "ab"], only="veracity")
    page = show()
    page.evaluate("() => { window.print = () => {}; }")
    page.click("#print")
    page.emulate_media(media="print")
    assert (page.locator("article:visible").count(), page.is_visible("#search")) == (2, False)
    assert page.locator("article .box").last.evaluate("box => box.scrollHeight <= box.clientHeight + 1")


def test_users_text_stays_text(server, score, show):
    server.respond = lambda call: by_overlap(call).replace("It is not there.", ATTACK)
    texts = dict.fromkeys(("note", "transcript", "context", ATTACK), ATTACK) | {"facts": [ATTACK, "<!--<script>"]}
    run = score([visit(ATTACK, system=ATTACK + name, checklist=[ATTACK], **texts) for name in "ab"], by=ATTACK)
    page = show(run.folder)
    page.locator(".fact").first.click()
    assert page.locator("img, script:not([type])").count() == 1
    assert page.locator(".text").first.text_content() == ATTACK


def test_a_large_report_keeps_the_worst_notes_and_says_so(score, show, monkeypatch):
    monkeypatch.setattr(notes, "MAX_NOTES", 120)
    score([*visits(130, facts=["no fever"]), visit("bad", facts=["A rash."])], only="veracity")
    page = show()
    expect(page.locator("#explorer .notices")).to_contain_text(
        "the 120 notes of the encounters with the worst findings. All 131"
    )
    assert (listed(page)[0], len(listed(page))) == ("bad", 100)
    page.get_by_text("Show more").click()
    assert len(listed(page)) == 120


def test_unjudged_items_and_a_copy_without_text_show_as_such(server, score, show):
    server.respond = lambda call: "" if call.kind == "veracity" else by_overlap(call)
    run = score([visit()], only="veracity")
    page = show()
    expect(page.locator("#overview .notices")).to_contain_text("4 items of 1 note not judged")
    assert page.locator(".fact.open").count() == 4
    clinjudge.write_report(run, no_text=True)
    page = show()
    assert (listed(page), page.locator(".pane").count()) == (["Encounter 1"], 0)
    expect(page.locator("#viewer")).to_contain_text("4 not judged")


def test_on_a_phone_the_result_of_a_difference_and_a_tapped_sentences_reason_are_in_sight(score, show):
    score([{**row, "transcript": SMALL_TALK + row["transcript"]} for row in two_systems(8)])
    page = show(width=390)
    result = page.locator(".tested .badge").first
    result.evaluate("e => scrollBy(0, e.getBoundingClientRect().top - 100)")
    assert is_in_sight(result)
    fact = page.locator(".fact.bad").first
    fact.evaluate("e => scrollBy(0, e.getBoundingClientRect().top - 500)")
    fact.click()
    assert is_in_sight(page.locator(".reason .remark"))


def test_the_chosen_finding_outlives_another_note_beside_it_and_a_reload(score, show):
    score(two_systems(3))
    page = show()
    assert "#" not in page.url
    page.locator("#listing .row").nth(2).click()
    page.locator(".fact.bad").click()
    for step in (lambda: page.select_option("#beside", ""), page.reload):
        step()
        assert (page.inner_text("#viewer h3"), page.inner_text(".fact.chosen")) == ("v2", "Refer to cardiology.")


def test_a_missed_checklist_item_leads_to_where_it_was_said(score, show):
    score([{**row, "transcript": SMALL_TALK + row["transcript"]} for row in two_systems(1)], only="recall")
    page = show()
    page.get_by_role("link", name="new, v0").click()
    assert page.inner_text(".box mark") == "I have had a dry cough for three days."
    assert is_in_sight(page.locator(".box mark"))


def test_a_search_takes_its_words_in_any_order_unless_they_are_quoted(score, show):
    score(two_systems(2))
    page = show()
    for words, found in (("v1 new", 1), ("new v1", 1), ("cardiology fever", 2), ('"cardiology fever"', 0)):
        page.fill("#search", words)
        assert len(listed(page)) == found
