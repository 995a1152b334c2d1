"""These options name the set-up to be examined."""

from clinjudge.core.options import flag
from clinjudge.judge.options import JudgesGiven, LiveJudgeOptions
from clinjudge.models.settings import Positive


class DoctorOptions(LiveJudgeOptions):
    judge: JudgesGiven = flag((), "J", "A judge to try on one fictional note. Without one, nothing is sent.")
    timeout: Positive = flag(120, "SECONDS", "How long each judge may take over that note.")
