"""Users' own judges and measures are loaded and checked here."""

import inspect
import os
import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import entry_points
from numbers import Real
from pathlib import Path
from typing import TypeVar, get_args

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.questions import (
    CATEGORIES,
    Answer,
    Fault,
    Question,
    Scale,
    Severity,
    Unjudged,
    UnjudgedKind,
    Verdict,
)
from clinjudge.text.phrases import listed
from clinjudge.text.segment import Segment

T = TypeVar("T")
MEASURES, JUDGES = "clinjudge.measures", "clinjudge.judges"


def installed(group: str) -> list[str]:
    """Return the names that are offered. No package's code is run."""
    return sorted(entry_points(group=group).names)


def load_plugin(group: str, name: str, kind: type[T]) -> T:
    """Load an entry point, which names an instance, or else a class or function that makes one without arguments."""
    offered = {point.value: point for point in entry_points(group=group, name=name)}
    if len(offered) > 1:
        raise ClinjudgeError(f"'{name}' is offered by {listed(sorted(offered))}. Uninstall all but one.")
    [(home, point)] = offered.items()
    try:
        loaded = point.load()
        made = loaded if isinstance(loaded, kind) else loaded()
    except Exception as error:
        cause = f"there is no module {error.name}" if isinstance(error, ModuleNotFoundError) else failure_of(error)
        raise ClinjudgeError(f"'{name}' ({home}) cannot be loaded: {cause}. Mend its package.") from None
    if not isinstance(made, kind):
        raise ClinjudgeError(f"'{name}' ({home}) is no clinjudge.{kind.__name__}. Make it a subclass of that.")
    if getattr(made, "name", None) != name:
        raise ClinjudgeError(f"'{name}' ({home}) calls itself otherwise. Give it and its entry point the same name.")
    return made


def valid_unjudged(why: Unjudged) -> Unjudged:
    if why.kind not in get_args(UnjudgedKind):
        return Unjudged("the code gave an Unjudged of an unknown kind")
    return replace(why, reason=str(why.reason))


def if_valid(question: Question, answer: object, shown: Callable[[Segment], bool]) -> Answer:
    """Pass on an answer from a user's code if it is well formed. Nothing else may become a score or evidence."""
    if isinstance(answer, Unjudged):
        return valid_unjudged(answer)
    if not isinstance(answer, Verdict):
        return Unjudged("the code gave neither a Verdict nor an Unjudged")
    if isinstance(offered := question.answers, Scale):
        is_offered = isinstance(answer.value, Real) and offered.low <= float(answer.value) <= offered.high
    else:
        is_offered = answer.value in [option.value for option in offered]
    if not is_offered:
        return Unjudged("the code gave an answer that the question does not offer")
    if not all(isinstance(own, Segment) and shown(own) for own in answer.evidence):
        return Unjudged("the code cited evidence that is no segment of the text")
    support = answer.support
    if not (support is None or (isinstance(support, Real) and 0 <= float(support) <= 1)):
        return Unjudged("the code gave a support that is not between 0 and 1")
    if answer.fault not in (None, *get_args(Fault)):
        return Unjudged("the code named a fault that is neither 'contradicted' nor 'unsupported'")
    if answer.fault and answer.value != "no":
        return Unjudged("the code named a fault, and its answer is not 'no'")
    if answer.severity not in (None, *get_args(Severity)):
        return Unjudged("the code gave a severity that is neither 'major' nor 'minor'")
    if answer.category not in (None, *CATEGORIES):
        return Unjudged(f"the code gave a category that is none of: {', '.join(CATEGORIES)}")
    return replace(
        answer,
        value=float(answer.value) if isinstance(offered, Scale) else str(answer.value),
        explanation=str(answer.explanation),
        evidence=tuple(answer.evidence),
        support=None if support is None else float(support),
    )


def checked_name(extension: object, *coroutines: str) -> str:
    """Return a user's judge's or measure's name, once that and the kinds of its methods are right."""
    name, kind = getattr(extension, "name", None), type(extension).__name__
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w-]{0,59}", name)):
        raise ClinjudgeError(
            f"The class {kind} needs a name of up to 60 letters, digits, underscores and dashes. "
            'Set one, as in name = "my_name".'
        )
    for method in (own for own in coroutines if not inspect.iscoroutinefunction(getattr(extension, own))):
        raise ClinjudgeError(f"{kind}.{method} is a plain function. Write it as 'async def {method}'.")
    return name


def failure_of(error: Exception) -> str:
    """Say how a user's code failed, or let the traceback through where that is asked for."""
    if isinstance(error, ClinjudgeError) or os.environ.get("CLINJUDGE_DEBUG"):
        raise error
    frames, ours = traceback.extract_tb(error.__traceback__), str(Path(__file__).parents[1]) + os.sep
    own = next((frame for frame in frames if not frame.filename.startswith(ours)), frames[-1])
    place = f"{Path(own.filename).name}, line {own.lineno}"
    return f"its code raised {type(error).__name__} in {place} (CLINJUDGE_DEBUG=1 shows the traceback)"
