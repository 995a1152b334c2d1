from pathlib import Path

import pytest

from clinjudge import ClinjudgeError
from clinjudge.prompts.loader import Prompts
from tests.samples import visit


def test_an_edited_copy_reaches_the_judge_and_the_signature(cli, server, score):
    before = score([visit()], only="veracity").to_dict()["signature"]
    assert cli("prompts", "mine").status == 0
    template = Path("mine/veracity.j2")
    template.write_text(template.read_text() + "\nBe strict.")
    after = score([visit()], only="veracity", prompts="mine", out="other").to_dict()["signature"]
    assert server.calls[-1].prompt.endswith("Be strict.")
    assert before != after
    assert cli("prompts", "mine").status == 2
    assert template.read_text().endswith("Be strict.")


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("veracity.j2", "{{ transcript }}", "'transcript' is undefined"),
        ("veracity.j2", "{% for %}", "line 1"),
        ("veracity.j2", '{% include "questions.j2" %}', "must show {{ text }}"),
        ("recall.j2", "{{ text }} {{ questions }}", "### Question N"),
        ("facts.j2", "{{ text.__class__.__mro__ }}", "unsafe"),
        ("veracty.j2", "x", "no prompt has this name"),
    ],
)
def test_a_faulty_template_is_refused_at_once(tmp_path, name, text, complaint):
    (tmp_path / name).write_text(text)
    with pytest.raises(ClinjudgeError) as error:
        Prompts(tmp_path)
    assert complaint in str(error.value)
    assert name in str(error.value)
