import resource
import subprocess
import sys

import pytest

from tests.oversized import OVERSIZED, command_for

MEMORY_CAP = 2**30


def capped(arguments, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    command = [sys.executable, "-m", "clinjudge", *arguments]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, **options)


@pytest.mark.parametrize("name", OVERSIZED)
def test_what_is_over_a_limit_is_refused_under_a_memory_cap(name):
    write, refusal = OVERSIZED[name]
    write(name)
    ended = capped(command_for(name))
    assert ended.returncode == 2 and name in (said := ended.stdout + ended.stderr) and refusal in said


def test_a_stream_without_an_end():
    assert "over the limit of 5 MiB" in capped(["rubric", "check", "/dev/zero"]).stdout
    assert "does not fit in memory" in capped(["score", "/dev/zero"]).stderr
