"""No command loses a finished verdict, and a `Run` keeps its own."""

import pickle
import shutil
from pathlib import Path

import pytest

import clinjudge
from clinjudge import ClinjudgeError, load_run
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.study import Study
from clinjudge.results.ratings import Rating, RatingStore
from tests.loopback import Error, by_overlap
from tests.samples import NOTE, TRANSCRIPT, lines, visit, visits, write_csv

QUESTION = {"question": "Which comes first?", "A": "Insulin", "B": "Metformin", "answer": "B", "response": "B"}


def kept(folder="run"):
    return sorted(Path(folder).glob("earlier/*"))


def results(folder):
    return {name: Path(folder, name).read_bytes() for name in ("summary.json", "verdicts.jsonl", "notes.jsonl")}


@pytest.mark.parametrize("fate", ["replaced", "deleted", "edited", "left behind"])
def test_a_run_gives_its_own_results_whatever_becomes_of_its_folder(score, monkeypatch, tmp_path, fate):
    first, other = score([visit("ann")], only="veracity"), score([visit("ann", note="A rash.")], out="other")
    loaded = load_run("run")
    if fate == "replaced":
        score([visit("bob", note="A rash.")], overwrite=True)
    elif fate == "deleted":
        shutil.rmtree("run")
    elif fate == "edited":
        Path("run/verdicts.jsonl").write_text("")
    else:
        monkeypatch.chdir(tmp_path / "other")
    for run in (first, loaded, pickle.loads(pickle.dumps(first))):
        assert (list(run.verdicts.verdict), set(run.notes.id)) == (["yes", "yes", "yes", "no"], {"ann"})
    assert clinjudge.compare(first, other)["pairs"][0]["differences"][0]["baseline"] == 0.75
    assert clinjudge.agree(first, [{"item_id": first.verdicts.item_id[0], "label": "yes"}])["unmatched"] == []
    clinjudge.write_report(first, out="first.html")
    assert "Refer to cardiology" in Path("first.html").read_text(encoding="utf-8")
    assert len(score([visit("ann")], only="veracity", facts_from=first, out="third").verdicts) == 4


def test_two_runs_of_one_folder_are_compared_and_neither_takes_the_others_report(score):
    first, second = score([visit()], only="veracity"), score([visit(note="No fever.")], only="veracity")
    [pair] = clinjudge.compare(first, second)["pairs"]
    assert (pair["baseline"], pair["candidate"], pair["differences"][0]["difference"]) == (
        "run (1)/s",
        "run (2)/s",
        0.25,
    )
    with pytest.raises(ClinjudgeError, match="another run's folder"):
        clinjudge.write_report(first)
    with pytest.raises(ClinjudgeError, match="named twice"):
        clinjudge.compare(second, "run")


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([visit("other")], {}),
        (visits(2), {"limit": 1}),
        (visits(2), {"only": "style"}),
        ([{**row, "transcript": f"{row['transcript']} Bye."} for row in visits(2)], {}),
        (visits(2), {"batch_size": 2, "max_cost": 1e-6}),
        (visits(2), {"batch_size": 2, "batch_out": "requests.jsonl"}),
    ],
)
def test_results_that_would_be_lost_are_kept_as_a_run_of_their_own(score, caplog, rows, options):
    score(visits(2))
    before = results("run")
    score(rows, **options)
    [folder] = kept()
    assert (results(folder), load_run(folder).status) == (before, "complete")
    assert str(folder) in caplog.text
    assert {path.stat().st_mode & 0o077 for path in (folder.parent, folder, *folder.iterdir())} == {0}


def test_each_of_many_quick_runs_is_kept(score):
    for id in "abcd":
        score([visit(id)], only="veracity")
    assert [lines(folder)[0]["id"] for folder in (*kept(), "run")] == list("abcd")


def test_resuming_adding_and_overwriting_keep_no_copy(server, score):
    server.respond = lambda call: Error(400) if "oom 1" in call.prompt else by_overlap(call)
    assert score(visits(2), only="veracity").status == "incomplete"
    server.respond = by_overlap
    for count in (2, 2, 3):
        assert score(visits(count)).status == "complete"
    score([visit()], overwrite=True)
    assert not kept()


def test_a_stopped_run_of_another_judge_is_kept(server, score):
    server.respond = lambda call: Error(402) if "Room 1" in call.prompt else by_overlap(call)
    score(visits(1), only="veracity")
    assert score(visits(2), only="veracity").status == "stopped"
    score(visits(1), only="veracity", judge="openai/gpt-4o-mini")
    assert [{line["judge"] for line in lines(folder)} for folder in kept()] == [{"openai/gpt-4o"}]


def test_an_edited_note_costs_its_own_requests_and_every_raters_answer_stays_in_use(server, score):
    rows = visits(2)
    for line in lines(score(rows, only="veracity").folder)[::5]:
        RatingStore(Path("run")).add(Rating("Ann", "random", line["item_id"], line["item"], line["id"], "s", "yes"))
    server.calls.clear()
    score([rows[0], {**rows[1], "note": "No fever."}], only="veracity")
    assert len(server.calls) == 2
    labelled = [{label["id"] for label in Outcomes(Study(folder)).labels(None)} for folder in (Path("run"), *kept())]
    assert labelled == [{"v0"}, {"v0", "v1"}]


def test_an_input_is_not_replaced_by_results(score):
    Path("notes.jsonl").write_text(text := '{"note": "No fever.", "transcript": "No fever."}')
    with pytest.raises(ClinjudgeError, match="is an input"):
        score("notes.jsonl", out=".")
    assert Path("notes.jsonl").read_text() == text


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("probe DATA JUDGE", "trials.jsonl"),
        ("rubric try style DATA JUDGE", "verdicts.jsonl"),
        ("qa open DATA JUDGE", "items.jsonl"),
        ("qa mcq DATA", "items.jsonl"),
        ("qa blank DATA --metrics none", "items.jsonl"),
        ("qa fuzz DATA --model gpt-4o --api-base URL --rounds 1 --controls 0", "items.jsonl"),
        ("qa audit DATA --no-models", "summary.json"),
    ],
)
def test_every_command_keeps_last_months_results(cli, server, command, file):
    server.respond = lambda call: "Answer: B" if "\nB. " in call.prompt else by_overlap(call)
    command = command.replace("JUDGE", "--judge gpt-4o --api-base URL").replace("URL", server.url)
    stored = []
    for month in ("jan", "feb", "feb"):
        Path(month).mkdir(exist_ok=True)
        row = {**QUESTION, **visit(month), "question": f"Which comes first in {month}?", "rules": "Names a drug."}
        assert cli(*command.replace("DATA", str(write_csv(f"{month}/visits.csv", [row]))).split()).status == 0
        [folder] = Path("runs").iterdir()
        stored.append((folder / file).read_bytes())
    assert [(own / file).read_bytes() for own in kept(folder)] == stored[:1] != stored[1:2]


def test_generate_keeps_the_notes_that_a_rerun_lacks(server):
    def generate(context):
        rows = [{"id": "a", "transcript": TRANSCRIPT, "context": context}]
        clinjudge.generate(rows, model="gpt-4o", api_base=server.url, out="notes.csv")

    server.respond = lambda call: NOTE if "asthma" in call.prompt else "No fever."
    generate("asthma")
    before = Path("notes.csv").read_bytes()
    generate("asthma")
    generate("gout")
    assert [(folder / "notes.csv").read_bytes() for folder in kept("notes.csv.replies")] == [before]


def test_disagreements_replace_only_their_own_file(cli, score):
    write_csv("labels.csv", [{"item_id": score([visit()], only="veracity").verdicts.item_id[0], "label": "no"}])
    command = ["agree", "run", "labels.csv", "--disagreements", "mine.csv"]
    assert [cli(*command).status for _ in range(2)] == [0, 0]
    Path("mine.csv").write_text("id,comment\n")
    assert (cli(*command).status, Path("mine.csv").read_text()) == (2, "id,comment\n")
