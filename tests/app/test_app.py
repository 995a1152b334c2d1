"""The app in headless Chromium, against a real server."""

import json
import re
from pathlib import Path

import pytest

from clinjudge.app.launch import PASSWORD_VARIABLE
from clinjudge.core.summary import Figure
from clinjudge.report.wording import with_interval
from clinjudge.results.ratings import RatingStore
from clinjudge.rubrics.checklists import read_checklist
from clinjudge.rubrics.reading import load_rubric
from tests.samples import two_systems, write_csv
from tests.serving import Person, free_port, is_open, running_app

NAMES = {"old": "zebrafish", "new": "quokka"}
USEFUL, SUPPORTED = "How useful", "Does the transcript support"
MARKUP = "![a](http://127.0.0.2:9/a.png) <img src='http://127.0.0.2:9/b.png'> **bold** [link](http://x.test) :red[r]"


def notes(added=""):
    return [{**row, "system": NAMES[row["system"]], "note": f"{row['note']} {added}".strip()} for row in two_systems(6)]


def judged_by(server):
    return "--judge", "openai/gpt-4o", "--api-base", server.url


def test_a_rubric_is_written_mended_tried_and_saved_and_a_checklist_edited(browser, server, score, tmp_path):
    with running_app(tmp_path, score(notes()).folder, *judged_by(server)) as (address, _):
        author = Person(browser, f"{address}/?page=judge")
        author.sees("another program on this computer")
        server.respond, usual = (
            lambda _: "### Question 1\nResponse A: Yes.\n### Question 2\nResponse B: No.",
            server.respond,
        )
        author.press("Test this judge")
        author.sees("It works")
        server.respond = usual

        author.choose("Write a rubric")
        author.write("Question 1", "cough and fever")
        author.sees("two questions in one")
        author.write("Points 1", "two")
        author.sees("To mend: This must be a number")
        author.write("Points 1", "2")
        author.press("Save")
        author.sees("v1.xlsx")
        author.write("Question 1", "dry cough")
        author.page.get_by_text("two questions in one").wait_for(state="detached")
        author.page.reload()
        author.press("Save")
        author.sees("v2.xlsx")
        saved = [load_rubric(f"rubrics/my rubric/v{n}.xlsx").criteria[0] for n in (1, 2)]
        assert [(c.question, c.points) for c in saved] == [("cough and fever", 2), ("dry cough", 2)]

        author.choose("A note that I paste")
        author.write("Note", "She has a dry cough. No rash.")
        author.press("Try the rubric")
        author.sees("Yes (passes)")
        assert author.page.locator("mark").all_inner_texts() == ["She has a dry cough."]

        author.choose("Start from a ready-made rubric, a saved one or a file")
        author.page.locator("input[type=file]").set_input_files(
            write_csv("w.csv", [{"question": "rash", "points": "x"}])
        )
        author.press("Open this file")
        author.sees("mend row 1")

        author.choose("Edit a checklist")
        author.sees("Go to room 0")
        author.write("Item 1", "wet cough")
        author.press("Save")
        author.sees("v1.csv")
        author.write("Item 2", "no rash")
        author.press("Save")
        author.sees("v2.csv")
    listed = read_checklist("run/checklists/v2.csv", None)
    assert listed["v0"][1].text == "no rash"
    assert [listed[id][0].text for id in ("v0", "v1")] == ["wet cough", "dry cough"]


def test_two_raters_answers_outlive_a_restart_and_a_new_score_and_agree_gives_the_pages_kappa(
    browser, score, cli, tmp_path
):
    run, given = score(notes()), {}
    with running_app(tmp_path, run.folder) as (address, _):
        raters = {name: Person(browser, address) for name in ("Ann", "Bo")}
        for name, rater in raters.items():
            rater.write("Your name", name)
            rater.press("Start")
        for name, rater in raters.items():
            rater.sees("Prediction 2")
            given[name] = ["3" if "cardiology" in text else "9" for text in rater.texts()[1:]]
            rater.answer(USEFUL, "5")  # and then corrects it
        for at in (0, 1):
            for name, rater in raters.items():
                rater.answer(USEFUL, given[name][at], at)
        for rater in raters.values():
            rater.sees("You have done 1")
            rater.choose("Review the judge")
        for number in range(1, 11):
            for name, rater in raters.items():
                rater.sees(f"Item {number} of")
                assert "The judge" not in " ".join(rater.page.locator(".plain").all_inner_texts())
                doubts = "cardiology" in rater.page.locator(".claim").inner_text() or (name == "Bo" and number % 4 == 0)
                rater.answer(SUPPORTED, "No" if doubts else "Yes")
            for rater in raters.values():
                rater.sees(re.compile("The judge (agrees|differs)"))
                rater.press("Next")

    score(notes())
    with running_app(tmp_path, run.folder) as (address, log):
        for name in given:
            rater = Person(browser, f"{address}/?rater={name.lower()}")
            rater.sees("Case 2 of 6")
            rater.press("Back")
            rater.sees("Case 1 of 6")
            assert rater.chosen(USEFUL) == given[name]
        rater.choose("Results")
        rater.press("Show the results")
        rater.sees("Download the answers")
        rows = [row.split("\t") for row in rater.page.locator("table.words tr").all_inner_texts()]
        with rater.page.expect_download() as download:
            rater.press("Download the answers")
        download.value.save_as("labels.csv")
    assert ["Ann", "2 of 12", "10", "0", "0"] in rows
    assert {row[0]: row[1][:4] for row in rows if row[-2:] == ["1", "2"]} == {"quokka": "3.00", "zebrafish": "9.00"}
    [found] = (
        c for c in json.loads(cli("agree", "run", "labels.csv", "--json").out)["comparisons"] if c["unit"] == "items"
    )
    for who, own in (
        ("The judge and a rater, on average", found),
        ("The raters with each other", found["among_raters"]),
    ):
        assert 0 < (kappa := Figure(**own["statistics"]["kappa"])).value < 1
        assert [who, "10", with_interval(kappa)] in rows
    assert "cough" not in log.read_text()


def test_the_blind_page_names_no_system_shows_text_as_text_and_asks_nothing_of_the_outside(browser, score, tmp_path):
    criterion = {"question": MARKUP, "options": {MARKUP: 1, "www.x.test a@x.test :smile:": 0}}
    Path("odd.json").write_text(json.dumps({"criteria": [criterion]}))
    run = score(notes(MARKUP), out="quokka-run")
    RatingStore(run.folder).add_scale(odd := load_rubric("odd.json"))
    secret = {PASSWORD_VARIABLE: "correct horse"}
    with running_app(tmp_path, run.folder, "--for-raters", **secret) as (address, _):
        assert not is_open("127.0.0.2", int(address.rpartition(":")[2]))
        rater = Person(browser, f"{address}/?rater=Ann&page=results&scale={odd.digest}")
        rater.write("Password", "wrong guess")
        rater.press("Enter")
        rater.sees("That is not the password")
        assert b"cough" not in b"".join(rater.received)
        rater.write("Password", "correct horse")
        rater.press("Enter")
        rater.sees("Prediction 2")
        assert all(text.endswith(MARKUP) for text in rater.texts()[1:])
        main = rater.page.get_by_test_id("stMain")
        assert MARKUP in main.get_by_role("radiogroup").first.inner_text().replace("\u2060", "")
        assert (
            main.locator("img, a, .plain strong, label strong").evaluate_all("all => all.map(e => e.outerHTML)") == []
        )
    sent = b"".join(rater.received)
    assert b"Prediction 2" in sent
    assert [word for word in (*NAMES.values(), "It is there", "It is not there") if word.encode() in sent] == []
    assert [url for url in rater.requested if not url.startswith((address, "data:", "blob:"))] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], PASSWORD_VARIABLE),
        (["nowhere"], "no finished run"),
        (["--judge", "gpt-nine"], "not a known"),
    ],
)
def test_it_does_not_start_on_bad_usage(cli, server, arguments, cause):
    ended = cli("app", "--port", free_port(), *arguments)
    assert (ended.status, cause in ended.err) == (2, True)
    assert "is in use" in cli("app", "--port", server.port).err
