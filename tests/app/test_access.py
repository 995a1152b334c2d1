"""Who may see what, and whether every page can be used at every width."""

import json
from pathlib import Path

import httpx
import pytest

from clinjudge.app.settings import PASSWORD_VARIABLE
from clinjudge.results.ratings import RatingStore
from clinjudge.rubrics.reading import load_rubric
from tests.pages import Person
from tests.samples import ATTACK, SMALL_TALK, two_systems, write_csv
from tests.serving import free_port, is_open, running_app

NAMES = {"old": "zebrafish", "new": "quokka"}
FAULTS = """() => {
  const shown = (all) => [...document.querySelectorAll(all)].filter((e) => e.checkVisibility() && !e.matches(".skip"));
  return [
    ...shown("input, select, textarea").filter((e) => !e.labels?.length),
    ...shown("main *, nav *").filter((e) => e.getBoundingClientRect().right > innerWidth),
    ...shown("button, .button, th, td").filter((e) => e.scrollWidth > e.clientWidth + 1),
  ].map((e) => e.outerHTML);
}"""


def notes(added=""):
    return [{**row, "system": NAMES[row["system"]], "note": f"{row['note']} {added}".strip()} for row in two_systems(2)]


def test_with_a_password_and_for_raters_nothing_names_a_system_and_text_stays_text(browser, score, tmp_path):
    Path("odd.json").write_text(json.dumps({"criteria": [{"question": ATTACK, "options": {"<b>a</b>": 1, "b": 0}}]}))
    run = score(notes(ATTACK), out="quokka-run")
    RatingStore(run.folder).add_scale(odd := load_rubric("odd.json"))
    with running_app(tmp_path, run.folder, "--for-raters", **{PASSWORD_VARIABLE: "correct horse"}) as (address, log):
        assert not is_open("127.0.0.2", int(address.rpartition(":")[2]))
        rater = Person(browser, address, name=None)
        rater.write("Your name", "<i>Ann</i>")
        rater.write("Password", "wrong guess")
        rater.press("Start")
        rater.sees("That is not the password")
        assert rater.page.context.cookies() == []
        rater.sign_in("<i>Ann</i>", "correct horse")
        base, get = rater.page.url.partition("/rate")[0], rater.page.request.get
        rater.page.goto(f"{base}/rate?scale={odd.digest}")
        assert all(text.endswith(ATTACK) for text in rater.page.locator(".prediction .text").all_text_contents())
        rater.answer("Note 1", "<b>a</b>")
        assert rater.page.locator("img, i, main b, main script").count() == 0
        sent = " ".join(get(f"{base}/{page}").text() for page in ("rate", "review", "mark"))
        assert "cough" in sent
        assert [word for word in (*NAMES.values(), "It is there", "It is not there") if word in sent] == []
        closed = [f"{base}/{page}" for page in ("report", "results", "labels.csv", "download/report.html", "checklist")]
        assert {get(url).status for url in (*closed, f"{address}/score", f"{address}/rubrics")} == {404}
        assert "cough" not in httpx.get(f"{base}/rate", follow_redirects=True, trust_env=False).text
        assert httpx.post(f"{base}/rate?scale=0-10&n=1", data={"rater": ""}, trust_env=False).status_code == 401
    assert [url for url in rater.requested if not url.startswith((address, "data:"))] == []
    assert "cough" not in log.read_text() and not Path("runs").exists()


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("POST", {"Origin": "http://elsewhere.test"}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ("GET", {"Host": "elsewhere.test"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ("POST", {"Sec-Fetch-Site": "same-origin"}, 303),
    ],
)
def test_no_other_site_reads_or_posts(app, method, headers, status):
    form = {"name": "Ann", "then": "//elsewhere.test"}
    reply = httpx.request(method, f"{app.start().address}/who", headers=headers, data=form, trust_env=False)
    assert (reply.status_code, reply.headers.get("location", "/")) == (status, "/")
    assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]


def test_every_page_fits_a_phone_a_tablet_and_a_small_laptop(app, score):
    rows = [{**row, "transcript": SMALL_TALK + row["transcript"]} for row in notes("W" * 90)]
    person = app.start(score(rows)).person("review")
    person.answer("Does the transcript support", "Unclear")
    urls = [person.page.url, *map(app.url, ("rate", "mark", "checklist", "results"))]
    person.follow("Results").press("Show the results")
    person.sees("Progress")
    person.follow("Rubrics").press("Open")
    person.sees("Question 1")
    urls.append(person.page.url)
    person.follow("Score my notes").upload("Excel", write_csv("notes.csv", rows))
    person.press("Upload the table")
    person.sees("4 notes of 2 visits")
    for url in [person.page.url, *urls, *(app.address + path for path in ("/", "/score", "/rubrics", "/judges"))]:
        person.page.goto(url)
        for width in (390, 800, 1024):
            person.page.set_viewport_size({"width": width, "height": 780})
            assert (url, width, person.page.evaluate(FAULTS)) == (url, width, [])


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
