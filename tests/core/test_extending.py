"""A measure and a judge from outside the package get all that the built-in ones get."""

import asyncio
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import clinjudge
from clinjudge import ClinjudgeError, Item, Judge, Measure, Question, Scale, Segment, Share, Unjudged, Verdict
from clinjudge.app.ratings.review import Review
from clinjudge.app.ratings.study import RANDOM, Study
from tests.house_rules import EXAMPLE, classifier
from tests.samples import NOTE, TRANSCRIPT, figures, lines, two_systems, visit, visits, write_csv


@pytest.fixture
def package(tmp_path, monkeypatch):
    """The example as pip would leave it. The release tests install it with pip itself."""
    shutil.copytree(EXAMPLE / "house_rules", tmp_path / "site/house_rules")
    (metadata := tmp_path / "site/house_rules-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: house-rules\nVersion: 1.0\n")
    groups = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    points = (f"[{group}]\n{name} = {home}\n" for group, own in groups.items() for name, home in own.items())
    (metadata / "entry_points.txt").write_text("".join(points))
    monkeypatch.syspath_prepend(tmp_path / "site")
    return metadata


@pytest.fixture
def service(package, monkeypatch):
    with classifier() as running:
        monkeypatch.setenv("CLASSIFIER_URL", running.url)
        yield running


def follow_up_notes():
    """Only the old system's notes have the follow-up, and only one visit has warfarin."""
    rows = two_systems(12)
    for row in rows:
        row["transcript"] += "\nDoctor: Stay on the warfarin." * (row["id"] == "v0")
        row["note"] += " Does the note record a follow-up appointment." * (row["system"] == "old")
    return rows


class Words(Judge):
    name = "words"

    def __init__(self, answer=lambda question, brief: Verdict("yes", "It is so.")):
        self._answer = answer

    async def answer(self, brief):
        return [self._answer(question, brief) for question in brief.questions]


class Brevity(Measure):
    name = "brevity"

    def __init__(self, most=30):
        self.most = most

    async def items(self, case, judge):
        answer = Verdict("yes" if len(case.text.split()) <= self.most else "no", "Counted.", case.sentences[:1])
        return [Item(Question("Is it short?"), answer)]


def test_an_installed_measure_is_scored_gated_compared_reported_and_reviewed(package, cli, server):
    judge = "--judge", "openai/gpt-4o", "--api-base", server.url, "--measure", "follow_up", "--only", "follow_up"
    arguments = "score", write_csv("n.csv", [{**row, "checklist": ""} for row in follow_up_notes()]), *judge
    ended = cli(*arguments, "--out", "run", "--fail-over", "follow_up.notes_lacking=0.5", "--show-text")
    assert ended.status == 1 and "No follow-up, critical" in ended.out and "notes lacking follow-up" in ended.out
    assert re.search(r"Gate passed.* for old", ended.out) and re.search(r"Gate FAILED.* for new", ended.out)
    old = figures(clinjudge.load_run("run"), "follow_up", "old")
    assert (old["score"], old["critical"], old["notes_lacking"]) == (12 / 13, 0, 1 / 12)
    assert old["interval"][0] < old["score"] < old["interval"][1]
    asked = len(server.calls)
    assert (cli(*arguments, "--out", "run").status, len(server.calls)) == (0, asked)

    shutil.rmtree(package)  # from here on, the stored run is all there is
    [pair] = clinjudge.compare("run")["pairs"]
    outcomes = {own["label"]: own["outcome"] for own in pair["differences"]}
    assert (outcomes["follow-up"], outcomes["notes lacking follow-up"], pair["items_lost"]) == ("worse", "worse", 12)
    assert cli("compare", "run", "--fail-on-regression").status == 1
    assert cli("report", "run", "--fail-under", "old:follow_up.critical=1", "--export", "all.csv").status == 1
    assert "Questions on follow-up that the notes pass" in Path("run/report.html").read_text(encoding="utf-8")
    assert "No follow-up" in Path("all.csv").read_text(encoding="utf-8")
    labels = [{"item_id": line["item_id"], "label": line["verdict"]} for line in lines("run")]
    [found] = clinjudge.agree("run", labels)["comparisons"]
    assert (found["measure"], found["statistics"]["kappa"]["value"], len(found["corrections"])) == ("follow_up", 1, 2)
    assert Review(Study(Path("run")), "Ann", RANDOM, "follow_up").case(0).choices == ["yes", "no"]


def test_its_questions_count_as_patient_text(package, score):
    score(follow_up_notes(), measures="follow_up", only="follow_up", no_text=True, export="all.csv")
    assert not [
        name for name in ("run/summary.json", "run/report.html", "all.csv") if "warfarin" in Path(name).read_text()
    ]


def test_an_installed_judge_is_resumed_gated_and_asked_only_for_what_is_missing(service, cli):
    arguments = "score", write_csv("n.csv", visits(6)), "--judge", "endpoint", "--only", "veracity", "--out", "run"
    assert "endpoint makes its own calls" in cli(*arguments, "--dry-run").out and not service.claims
    service.broken = {"Room 3"}
    ended = cli(*arguments)
    assert (
        ended.status == 3
        and "its code raised HTTPStatusError in judge.py" in ended.out
        and "Room" not in ended.out + ended.err
    )
    service.broken, service.claims = set(), []
    assert (cli(*arguments, "--fail-under", "veracity=0.9").status, len(service.claims)) == (1, 5)
    found = figures(clinjudge.load_run("run"))
    assert (found["score"], found["judged"], found["unsupported"], bool(found["interval"])) == (0.8, 30, 6, True)
    [quote] = lines("run")[0]["evidence"]
    assert quote["text"] == TRANSCRIPT[quote["start"] : quote["end"]] and "dry cough" in quote["text"]
    service.claims = []
    assert (cli(*arguments).status, service.claims) == (0, [])


def test_it_is_asked_once_for_an_answers_rules_and_score():
    class Slow(Judge):
        name = "slow"

        async def answer(self, brief):
            await asyncio.sleep(0.01)
            asked.append(brief)
            return [Verdict(7 if isinstance(own.answers, Scale) else "yes", "") for own in brief.questions]

    asked, rows = [], [{"question": f"Why {n}?", "rules": "1. Is kind.", "response": f"Because {n}."} for n in range(3)]
    assert (figures(clinjudge.score_answers(rows, judge=Slow()), "open", "data")["score"], len(asked)) == (7, 3)


def test_it_votes_in_a_panel_and_is_probed(service, score):
    run = score([visit()], judge=["endpoint", "openai/gpt-4o"], only="veracity")
    assert [member["judge"] for member in lines("run")[0]["members"]] == ["endpoint", "openai/gpt-4o"]
    assert run.to_dict()["agreement"]["veracity"]["unanimous"] == 1
    assert clinjudge.probe(visits(2), judge="endpoint")["errors"]["dose"]["caught"]["value"] == 1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda *_: Verdict("Yes!", ""), "does not offer"),
        (lambda *_: "yes", "neither a Verdict nor an Unjudged"),
        (lambda *_: Verdict("yes", "", (Segment("transcript", 0, 4, "Made"),)), "no segment of the text"),
        (lambda *_: Verdict("yes", "", support=7), "not between 0 and 1"),
        (lambda *_: Verdict("no", "", fault="wrong"), "neither 'contradicted' nor 'unsupported'"),
        (lambda *_: Verdict("yes", "", fault="contradicted"), "its answer is not 'no'"),
        (lambda *_: Unjudged("n/a", "skip"), "unknown kind"),
        (lambda question, _: {}[question.text], "KeyError in test_extending.py"),
    ],
)
def test_a_faulty_answer_is_no_verdict_and_is_not_stored(answer, reason):
    run = clinjudge.score([visit()], judge=Words(answer), only="veracity", out="run", fail_under="veracity=0")
    [gap] = run.to_dict()["gaps"]
    assert (run.status, run.passed, figures(run)["judged"]) == ("incomplete", False, 0)
    assert reason in gap["reason"] and "cough" not in Path("run/summary.json").read_text()


def test_another_argument_is_another_judge_or_measure():
    options = {"judge": Words(), "only": "brevity", "out": "run"}
    assert figures(clinjudge.score([visit()], measures=Brevity(), **options), "brevity")["score"] == 1
    with pytest.raises(ClinjudgeError, match=r"another measure \(brevity\)"):
        clinjudge.score([visit()], measures=Brevity(3), **options)
    with pytest.raises(ClinjudgeError, match="another judge"):
        clinjudge.score([visit()], measures=Brevity(), **options | {"judge": Words(lambda *_: Unjudged("no"))})
    other = clinjudge.score([visit()], measures=Brevity(3), **options | {"out": "other"})
    with pytest.raises(ClinjudgeError, match="the measure's code differs"):
        clinjudge.compare("run", other)


def test_an_empty_note_earns_nothing_whatever_the_code_says():
    run = clinjudge.score([visit(note=""), visit("b")], judge=Words(), measures=Brevity(), only="brevity", out="run")
    assert run.verdicts["passed"].tolist() == [False, True]


def test_writing_nothing_does_not_pay_where_the_items_come_from_the_note():
    class Doses(Measure):
        name = "doses"

        def questions(self, case):
            yield from (Question(f"Is {dose} safe?") for dose in re.findall(r"\d+ mg", case.text))

    rows = [{**row, "note": "" if row["system"] == "new" and row["id"] > "v4" else NOTE} for row in two_systems(20)]
    run = clinjudge.score(rows, judge=Words(), measures=Doses(), only="doses", out="run", fail_under="doses=0.9")
    assert [gate["passed"] for gate in run.to_dict()["gates"]] == [True, False]
    assert (figures(run, "doses", "new")["judged"], figures(run, "doses", "new")["notes_empty"]) == (15, 0.25)
    assert not clinjudge.compare(run, fail_on_regression=True)["gates"][0]["passed"]


def test_points_and_scales():
    class Graded(Measure):
        name, by_points = "graded", True

        def questions(self, case):
            return [
                Question("How good?", Scale(1, 5), points=3),
                Question("Is it signed?", sees=("note", "transcript")),
            ]

    def answer(question, brief):
        return Verdict(4, "") if isinstance(question.answers, Scale) else Verdict("yes", "", brief.segments[-1:])

    run = clinjudge.score([visit()], judge=Words(answer), measures=Graded(), only="graded", out="run")
    assert (figures(run, "graded")["score"], lines("run")[1]["evidence"][0]["source"]) == (3.25 / 4, "transcript")


def measure(**members):
    return type("Own", (Measure,), {"name": "own", "questions": lambda *_: [Question("Is it?")], **members})()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measures": "follow_op"}, "Choose from: follow_up"),
        ({"measures": Brevity}, "takes instances"),
        ({"measures": measure(name="Veracity")}, "Another measure is named"),
        ({"measures": measure(name="a=b")}, "needs a name"),
        ({"measures": [measure(), measure()]}, "Another measure is named"),
        ({"measures": measure(finding=print)}, "a member 'finding'"),
        ({"measures": measure(priority=0)}, "priority"),
        ({"measures": measure(further=[Share("judged", "x")])}, "a built-in figure has this name"),
        ({"measures": measure(further=[Share("x", "x", part="wrong")])}, "further.0.part"),
        ({"measures": measure(questions=lambda *_: [Question("How?", Scale(1, 5))])}, "Set by_points"),
        ({"measures": measure(questions=lambda *_: [Question("Is it?", expected="Yes")])}, "not offered"),
        (
            {"measures": measure(questions=lambda *_: [Question("Is it?", importance="Critical")])},
            "'importance' is wrong",
        ),
        ({"measures": measure(questions=lambda *_: [Question("Is it?", tags="dose")])}, "'tags' is wrong"),
        ({"measures": measure(questions=lambda _, case: [Question("Is it?", tags=(case.text,))])}, "does not list"),
        ({"measures": measure(questions=lambda *_: ["Is it?"])}, "of the type str"),
        ({"measures": measure(items=lambda *_: [])}, "async def items"),
        (
            {"measures": measure(by_points=True, questions=lambda *_: [Question("How?", Scale(1, 5), "no")])},
            "not offered",
        ),
        ({"judge": Words}, "Give judge=Words"),
        ({"judge": type("Own", (Words,), {"answer": lambda *_: []})()}, "async def answer"),
        ({"max_cost": 1}, "makes its own calls"),
        ({"batch": True}, "--batch is for an LLM judge"),
        ({"judge": "endpoint"}, "cannot be loaded: its code raised KeyError"),
    ],
)
def test_a_mistake_in_an_extension_is_named(package, options, message):
    with pytest.raises(ClinjudgeError, match=message):
        clinjudge.score([visit()], **{"judge": Words(), "out": "run", **options})


def test_a_name_in_the_settings_is_never_taken_for_an_installed_judge(service, cli):
    Path("clinjudge.toml").write_text('[judges.endpoint]\nmodel = "gpt-4o"')
    ended = cli("score", write_csv("n.csv", [visit()]), "--judge", "endpoint")
    assert (ended.status, "is both" in ended.err, service.claims) == (2, True, [])
