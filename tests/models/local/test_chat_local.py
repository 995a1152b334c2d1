import pytest

import clinjudge
from tests.samples import figures, visit

pytestmark = pytest.mark.models


def test_a_weak_local_model_gives_unjudged_items_and_no_score(tmp_path):
    (tmp_path / "clinjudge.toml").write_text(
        '[judges.tiny]\nmodel = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"\noutput_tokens = 256\n'
        "parameters.max_time = 3\n"
    )
    run = clinjudge.score([visit(facts=["The patient has a rash."])], judge="tiny", only="veracity", max_cost=0)
    usage = run.to_dict()["usage"]
    assert (usage["requests"], usage["cost_usd"]) == (3, 0)
    assert usage["completion_tokens"] > 0
    assert (run.status, figures(run)["score"], figures(run)["total"]) == ("incomplete", None, 1)
    assert "hf:HuggingFaceTB/SmolLM2-135M-Instruct@" in run.to_dict()["signature"]


@pytest.mark.parametrize(
    ("name", "complaint"), [("sentence-transformers/all-MiniLM-L6-v2", "no chat model"), (".", "is not a model")]
)
def test_what_cannot_judge_is_refused(name, complaint):
    with pytest.raises(clinjudge.ClinjudgeError, match=complaint):
        clinjudge.score([visit()], judge=f"hf:{name}")
