import pytest

from clinjudge import ClinjudgeError
from clinjudge.core.questions import Question, Unjudged, Verdict, Vote
from clinjudge.judge.panel import decide
from clinjudge.stats.concordance import AgreementTally
from tests.loopback import by_overlap
from tests.samples import figures, lines, visit


@pytest.mark.parametrize(
    ("votes", "expected", "outcome"),
    [
        ("yes yes no", "yes", "yes"),
        ("yes no", "yes", "tie: no"),
        ("yes no", "no", "tie: yes"),
        ("yes unclear", "yes", "tie: unclear"),
        ("yes unclear no", "yes", "tie: no"),
        ("yes yes failed", "yes", "yes"),
        ("yes no failed", "yes", "failed"),
        ("yes failed", "yes", "failed"),
        ("yes yes pending", "yes", "pending"),
        ("yes skipped", "yes", "yes"),
        ("skipped skipped", "yes", "skipped"),
    ],
)
def test_majority(votes, expected, outcome):
    answers = [Verdict(word, "") if word in ("yes", "unclear", "no") else Unjudged("", word) for word in votes.split()]
    decided = decide(Question("q", expected=expected), tuple(Vote("j", answer) for answer in answers))
    assert (decided.kind if isinstance(decided, Unjudged) else "tie: " * decided.tie + decided.value) == outcome
    assert [vote.answer for vote in decided.votes] == answers


def test_a_panel_votes_on_one_set_of_facts_and_a_tie_does_not_pass(server, score):
    def respond(call):
        reply = by_overlap(call)
        return reply.replace("Response C: No.", "Response A: Yes.") if "claude" in call.body["model"] else reply

    server.respond = respond
    run = score([visit()], judge=["gpt-4o", "claude-sonnet-4-6"], only="veracity")
    assert [call.body["model"] for call in server.of_kind("facts")] == ["gpt-4o"]
    *agreed, tied = lines(run.folder)
    assert [(line["passed"], line["tie"]) for line in (*agreed, tied)] == [(True, False)] * 3 + [(False, True)]
    assert [(m["judge"], m["verdict"]) for m in tied["members"]] == [("gpt-4o", "no"), ("claude-sonnet-4-6", "yes")]
    assert figures(run)["score"] == 0.75
    assert {"items": 4, "unanimous": 0.75, "ties": 1}.items() <= run.to_dict()["agreement"]["veracity"].items()


def test_repeats_are_real_calls(server, score):
    server.respond = lambda call: "Unsaid. Response C: No." if len(server.calls) == 2 else "Said. Response A: Yes."
    run = score([visit(facts=["x"])], repeat=3, only="veracity")
    assert len(server.calls) == 3
    assert (figures(run)["score"], run.to_dict()["agreement"]["veracity"]["pairwise"]) == (1, pytest.approx(1 / 3))


@pytest.mark.parametrize(
    "options",
    [
        {"judge": ["gpt-4o", "openai/gpt-4o"]},
        {"judge": ["gpt-4o", "gpt-5"], "repeat": 2},
        {"judge": "local", "api_base": None, "repeat": 2},
    ],
)
def test_agreement_that_would_mean_nothing_is_refused(score, options):
    with pytest.raises(ClinjudgeError, match="--repeat"):
        score([visit()], **options)


def test_kappa_is_fleisss_and_undefined_without_variety():
    varied, uniform = AgreementTally(), AgreementTally()
    for votes in ("yyy", "nnn", "yyn", "ynn"):
        varied.add(votes)
        uniform.add("yy")
    assert varied.result().kappa == pytest.approx((2 / 3 - 0.5) / 0.5)
    assert (uniform.result().kappa, uniform.result().unanimous) == (None, 1)
