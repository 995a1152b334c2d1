"""Blind ratings and reviews, below the pages."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import clinjudge
from clinjudge.app.ratings.blind import BlindRating
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.review import Review, answer_item
from clinjudge.app.ratings.scales import scales_of
from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, Study
from clinjudge.models.hosted.routes import destination_of
from clinjudge.models.settings import ModelSettings
from clinjudge.results.ratings import Rating, RatingStore
from clinjudge.rubrics.rubric import Criterion, Rubric
from tests.samples import two_systems


@pytest.fixture
def study(score):
    return Study(score(two_systems(12)).folder)


def rating(study, rater="Ann", scale=0):
    return BlindRating(study, rater, scales_of(study.store)[scale])


def answer(study, rater, queue, number, value):
    answer_item(study, rater, queue, study.queues[queue, "veracity"][number].item_id, value)


def test_the_order_is_fixed_for_a_rater_and_a_case_and_differs_between_them(study):
    def flawed_first(rater):
        return ["cardiology" in rating(study, rater).case(n).predictions[0].text for n in range(12)]

    assert flawed_first("Ann") == flawed_first("Ann") != flawed_first("Bo")
    assert set(flawed_first("Ann")) == {True, False}


def test_ratings_go_to_their_systems_and_are_set_beside_the_automatic_scores(study):
    blind = rating(study)
    for number in range(12):
        for prediction in blind.case(number).predictions:
            blind.answer(prediction.key, 0, "2" if "cardiology" in prediction.text else "8")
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
        rating(study, scale=2).answer(study.cases[0][0].key, at, value)
        means.append([r.mean.value for r in Outcomes(study).by_system(scales_of(study.store)[2])])
    assert means == [[], [], [0.75]]


def test_answers_about_a_changed_note_are_kept_and_count_again_when_it_is_back(score, study):
    rating(study).answer(rating(study).case(0).predictions[0].key, 0, "7")
    changed = Study(score([{**row, "note": f"{row['note']} New."} for row in two_systems(12)]).folder)
    assert (Outcomes(changed).outdated, rating(changed).case(0).predictions[0].answers) == (1, {})
    back = Study(score(two_systems(12)[::-1]).folder)
    assert list(rating(back).case(0).predictions[0].answers.values()) == ["7"]


def test_the_verdict_is_withheld_until_the_rater_answers_and_a_later_change_is_counted(study):
    def review():
        return Review(study, "Ann", RANDOM, "veracity")

    assert review().case(0).judge is None
    answer(study, "Ann", RANDOM, 0, "unclear")
    answer(study, "Ann", RANDOM, 0, review().case(0).judge.verdict)
    [label], [progress] = Outcomes(study).labels(None), Outcomes(study).progress(None)
    assert Outcomes(study).labels(None, first=True)[0]["label"] == "unclear"
    assert (label["first_label"], review().case(0).judge.agrees, progress.changed) == ("unclear", True, 1)


def test_a_doubtful_item_joins_the_random_sample_only_when_it_is_drawn(study):
    doubtful = Review(study, "Ann", DOUBTFUL, "veracity")
    assert "cardiology" in doubtful.case(0).item
    answer(study, "Ann", DOUBTFUL, 0, "no")
    [found] = clinjudge.agree("run", Outcomes(study).labels(None))["comparisons"]
    assert (found["sample"], found["corrections"]) == ("targeted", [])
    drawn = study.queues[RANDOM, "veracity"].index(study.queues[DOUBTFUL, "veracity"][0])
    answer(study, "Bo", RANDOM, drawn, "no")
    comparisons = clinjudge.agree("run", Outcomes(study).labels(None))["comparisons"]
    assert {c["sample"]: list(c["raters"]) for c in comparisons} == {"random": ["Bo"], "targeted": ["Ann"]}
    samples = []
    for _ in range(2):
        assert Review(study, "Ann", RANDOM, "veracity").case(drawn).answer == "no"
        samples.append(Outcomes(study).labels(None)[0]["sample"])
        for earlier in range(drawn):
            answer(study, "Ann", RANDOM, earlier, "yes")
    assert samples == ["targeted", "random"]


def test_an_answer_is_saved_though_the_run_was_scored_again_while_it_was_shown(score, study):
    shown = Review(study, "Ann", RANDOM, "veracity").case(0)
    score(two_systems(12)[::-1], only="veracity")
    answer_item(Study(study.folder), "Ann", RANDOM, shown.item_id, "yes")
    assert [label["item"] for label in Outcomes(Study(study.folder)).labels(None)] == [shown.item]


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
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(clinjudge.ClinjudgeError, match="newer"):
        RatingStore(Path())
    Path("ratings.sqlite").write_text("not a database, but long enough to be looked at")
    with pytest.raises(clinjudge.ClinjudgeError, match="damaged"):
        RatingStore(Path())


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
