from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge import ClinjudgeError
from clinjudge.models.config import named_models
from tests.samples import KEY, visit

HEAD = '[judges.ward]\nmodel = "gpt-4o"\n'


def test_a_named_judge_brings_its_endpoint_key_limits_prices_and_parameters(server, score, monkeypatch):
    Path("clinjudge.toml").write_text(
        f'[judges.ward]\nmodel = "hosted_vllm/ours"\napi_base = "{server.url}/v1"\napi_key_env = "WARD_KEY"\n'
        "output_tokens = 256\ninput_price = 1\noutput_price = 0\nparameters = { seed = 7, top_k = 5 }\n",
        encoding="utf-8-sig",
    )
    options = {"judge": "ward", "api_base": None, "only": "veracity", "max_cost": 1}
    with pytest.raises(ClinjudgeError, match="Set WARD_KEY"):
        score([visit(facts=["x"])], **options)
    monkeypatch.setenv("WARD_KEY", "ward-secret")
    summary = score([visit(facts=["x"])], **options).to_dict()
    [call] = server.calls
    assert (call.path, call.headers["authorization"]) == ("/v1/chat/completions", "Bearer ward-secret")
    assert {"model": "ours", "seed": 7, "top_k": 5, "max_tokens": 256}.items() <= call.body.items()
    assert summary["usage"]["cost_usd"] == pytest.approx(summary["usage"]["prompt_tokens"] / 1e6)
    assert "seed=7" in summary["signature"]
    assert "ward-secret" not in str(summary)


def test_thinking_claude_is_sent_no_temperature(server, score):
    Path("clinjudge.toml").write_text('[judges.c]\nmodel = "claude-sonnet-4-6"\nparameters.reasoning_effort = "low"')
    score([visit()], judge="c", only="style")
    assert "thinking" in server.calls[0].body
    assert "temperature" not in server.calls[0].body


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEAD + "rpm = fast", "line 3: not valid TOML"),
        ("[judges.ward]\nrpm = 5", "judges.ward.model: this is missing"),
        ('[judge.ward]\nmodel = "x"', "Use judges if you meant that"),
        (HEAD + "concurency = 4", "Use concurrency if you meant that"),
        (HEAD + "rpm = 0", "judges.ward.rpm"),
        (HEAD + 'parameters.extra_body = "top_k"', "as a table"),
        (HEAD + "input_price = 1", "give both"),
        (HEAD + f'api_key = "{KEY}"', "keys do not belong in this file"),
        (HEAD + f'api_key_env = "{KEY}"', "not the key itself"),
        (HEAD + f'parameters.extra_headers.x = "{KEY}"', "would be stored with the results"),
        (HEAD + f'parameters.extra_body.api_key = "{KEY}"', "would be stored with the results"),
        (HEAD + 'parameters.fallbacks = ["other"]', "not a parameter that can be passed on"),
        (HEAD + 'parameters.reasoning_effort = "low"', "does not take these parameters: reasoning_effort"),
        (HEAD + '[judges.local]\nmodel = "gpt-4o"', "always means the embedded judge"),
        ("format = 2", "newer clinjudge"),
    ],
)
def test_mistakes_are_named_and_no_key_is_repeated(server, score, text, complaint):
    Path("judges.toml").write_text(text)
    with pytest.raises(ClinjudgeError) as error:
        score([visit()], judge="ward", config="judges.toml")
    assert complaint in str(error.value)
    assert KEY not in str(error.value)
    assert not server.calls


PIECES = st.sampled_from(
    [HEAD, "\n", "rpm", "format", "judges", "parameters", " = ", "1", "nan", '"x"', "[", "]", "{}", "."]
)


@given(st.lists(PIECES, max_size=10).map("".join))
def test_any_text_gives_judges_or_an_error_that_names_the_file(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(text)
    try:
        assert all(judge.model for judge in named_models(path).values())
    except ClinjudgeError as error:
        assert "any.toml" in str(error)
