"""What the app's pages call."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import clinjudge
from clinjudge.app.authoring.checklists import Checklists
from clinjudge.app.authoring.rubrics import Draft, RubricStore, check_draft, uploaded_draft, workbook_of
from clinjudge.app.ratings.blind import BlindRating
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.review import Review
from clinjudge.app.ratings.scales import scales_of
from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, Study
from clinjudge.models.hosted.routes import destination_of
from clinjudge.models.settings import ModelSettings
from clinjudge.results.ratings import Rating, RatingStore
from clinjudge.rubrics.reading import builtin_names, builtin_rubric
from clinjudge.rubrics.rubric import Criterion, Rubric
from tests.samples import figures, two_systems, visit


@pytest.fixture
def study(score):
    return Study(score(two_systems(12)).folder)


def rating(study, rater="Ann", scale=0):
    return BlindRating(study, rater, scales_of(study.store)[scale])


def test_the_order_is_fixed_for_a_rater_and_a_case_and_differs_between_them(study):
    def flawed_first(rater):
        return ["cardiology" in rating(study, rater).case(n).predictions[0].text for n in range(12)]

    assert flawed_first("Ann") == flawed_first("Ann") != flawed_first("Bo")
    assert set(flawed_first("Ann")) == {True, False}


def test_ratings_go_to_their_systems_and_are_set_beside_the_automatic_scores(study):
    blind = rating(study)
    for number in range(12):
        for at, prediction in enumerate(blind.case(number).predictions):
            blind.answer(number, at, 0, "2" if "cardiology" in prediction.text else "8")
    outcomes = Outcomes(study)
    [scale] = outcomes.scales
    assert [(r.system, r.mean.value, r.cases) for r in outcomes.by_system(scale)] == [("new", 2, 12), ("old", 8, 12)]
    found = {
        c["measure"]: c["statistics"]["pearson"]["value"]
        for c in clinjudge.agree("run", outcomes.labels(scale))["comparisons"]
    }
    assert found["recall"] == pytest.approx(1)


def test_a_rubric_counts_once_all_its_questions_are_answered(study):
    criteria = [Criterion(question="a", points=3), Criterion(question="b"), Criterion(question="c", applies_when="d")]
    study.store.add_scale(Rubric(name="mine", criteria=criteria))
    means = []
    for at, value in enumerate(("yes", "no", "not applicable")):
        rating(study, scale=2).answer(0, 0, at, value)
        means.append([r.mean.value for r in Outcomes(study).by_system(scales_of(study.store)[2])])
    assert means == [[], [], [0.75]]


def test_answers_about_a_changed_note_are_kept_and_count_again_when_it_is_back(score, study):
    rating(study).answer(0, 0, 0, "7")
    changed = Study(score([{**row, "note": f"{row['note']} New."} for row in two_systems(12)]).folder)
    assert (Outcomes(changed).outdated, rating(changed).case(0).predictions[0].answers) == (1, {})
    back = Study(score(two_systems(12)[::-1]).folder)
    assert list(rating(back).case(0).predictions[0].answers.values()) == ["7"]


def test_the_verdict_is_withheld_until_the_rater_answers_and_a_later_change_is_counted(study):
    def review():
        return Review(study, "Ann", RANDOM, "veracity")

    assert review().case(0).judge is None
    review().answer(0, "unclear")
    review().answer(0, review().case(0).judge.verdict)
    [label], [progress] = Outcomes(study).labels(None), Outcomes(study).progress(None)
    assert Outcomes(study).labels(None, first=True)[0]["label"] == "unclear"
    assert (label["first_label"], review().case(0).judge.agrees, progress.changed) == ("unclear", True, 1)


def test_a_doubtful_item_joins_the_random_sample_only_when_it_is_drawn(study):
    doubtful = Review(study, "Ann", DOUBTFUL, "veracity")
    assert "cardiology" in doubtful.case(0).item
    doubtful.answer(0, "no")
    [found] = clinjudge.agree("run", Outcomes(study).labels(None))["comparisons"]
    assert (found["sample"], found["corrections"]) == ("targeted", [])
    drawn = study.queues[RANDOM, "veracity"].index(study.queues[DOUBTFUL, "veracity"][0])
    Review(study, "Bo", RANDOM, "veracity").answer(drawn, "no")
    comparisons = clinjudge.agree("run", Outcomes(study).labels(None))["comparisons"]
    assert {c["sample"]: list(c["raters"]) for c in comparisons} == {"random": ["Bo"], "targeted": ["Ann"]}
    samples = []
    for _ in range(2):
        assert Review(study, "Ann", RANDOM, "veracity").case(drawn).answer == "no"
        samples.append(Outcomes(study).labels(None)[0]["sample"])
        for earlier in range(drawn):
            Review(study, "Ann", RANDOM, "veracity").answer(earlier, "yes")
    assert samples == ["targeted", "random"]


def test_an_answer_is_saved_though_the_run_was_scored_again_while_it_was_shown(score, study):
    review = Review(study, "Ann", RANDOM, "veracity")
    shown = review.case(0).item
    score(two_systems(12)[::-1], only="veracity")
    review.answer(0, "yes")
    assert [label["item"] for label in Outcomes(Study(study.folder)).labels(None)] == [shown]


def test_many_raters_at_once_lose_nothing():
    def work(rater):
        store = RatingStore(Path())
        for number in range(20):
            store.add(Rating(store.rater(f"r{rater}"), "t", str(number), "q", "id", "s", "yes"))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    assert len(set(RatingStore(Path()).history())) == 120
    assert Path("ratings.sqlite").stat().st_mode & 0o077 == 0


def test_a_newer_or_damaged_store_is_refused_and_left_as_it_is():
    with closing(sqlite3.connect("ratings.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(clinjudge.ClinjudgeError, match="newer"):
        RatingStore(Path())
    Path("ratings.sqlite").write_text("not a database, but long enough to be looked at")
    with pytest.raises(clinjudge.ClinjudgeError, match="damaged"):
        RatingStore(Path())


@pytest.mark.parametrize("name", builtin_names())
def test_a_rubric_goes_through_the_table_and_a_download_unchanged(name):
    rubric = builtin_rubric(name)
    assert (
        check_draft(Draft.of(rubric)).rubric
        == check_draft(uploaded_draft("a.xlsx", workbook_of(rubric))).rubric
        == rubric
    )


def test_a_rubrics_name_cannot_lead_out_of_its_folder():
    saved = RubricStore(Path("shelf")).save(Rubric(name="../../x", criteria=[Criterion(question="a")]))
    assert saved.resolve().parent.parent == Path("shelf").resolve()


def test_two_editors_checklists_are_both_kept_and_score_reads_them(score):
    study = Study(score([visit(id, checklist=["Dry cough", "*3 days"]) for id in "abc"], only="recall").folder)
    first, second = Checklists(study), Checklists(study)
    own, other, stale = first.draft("a"), second.draft("b"), second.draft("a")
    own.rows = [{"question": "fever"}]
    first.save(own)
    stale.rows[0]["question"] = "gout"
    with pytest.raises(clinjudge.ClinjudgeError, match="Someone else"):
        second.save(stale)
    other.rows[0]["question"] = "Wet cough"
    other.rows.append({"question": "rash", "importance": "critical"})
    saved = second.save(other)
    run = score([visit(id) for id in "abc"], checklist=saved, only="recall")
    assert list(run.verdicts["item"]) == [
        "fever",
        "Wet cough",
        "Wet cough: 3 days",
        "rash",
        "Dry cough",
        "Dry cough: 3 days",
    ]
    assert (figures(run, "recall")["critical_total"], saved.with_name("v1.csv").exists()) == (1, True)


@pytest.mark.parametrize(
    ("model", "api_base", "leaves"),
    [
        ("hf:any", None, False),
        ("gpt-4o", None, True),
        ("ollama_chat/llama3", None, None),
        ("ollama_chat/big:120b-cloud", None, True),
        ("hosted_vllm/m", "http://127.0.0.1:8000/v1", None),
        ("hosted_vllm/m", "https://localhost.ward.example/v1", True),
    ],
)
def test_whether_text_leaves_the_computer(model, api_base, leaves):
    assert destination_of(ModelSettings(model=model, api_base=api_base)).leaves is leaves
