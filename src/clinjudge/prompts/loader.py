"""Load the built-in templates, and any that a user's folder replaces."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib import resources
from itertools import product
from pathlib import Path

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.files.decoding import read_text
from clinjudge.files.limits import SETTINGS_FILE

SUFFIX = ".j2"
GENERATE, QA, FUZZ, PROBE = "generate", "qa", "fuzz", "probe"
_PROBE_TEXT = "1 probe text"
_PROBE_BACKGROUND = "probe case"
_PROBE_QUESTIONS = ["first probe", "second probe"]
_PROBES = {"text": _PROBE_TEXT, "background": _PROBE_BACKGROUND, "questions": _PROBE_QUESTIONS}
_VARIABLES = {
    "veracity": ("text", "questions", "partial", "reasons"),
    "recall": ("text", "questions", "partial", "reasons"),
    "rubric": ("text", "questions", "partial"),
    "criteria": ("text", "questions", "partial"),
    "answer": ("text", "questions", "background"),
    "rewrite": ("text", "questions", "background"),
    "facts": ("text",),
    "checklist": ("text", "partial"),
}


def builtin_templates(folder: str = "", suffix: str = SUFFIX) -> dict[str, str]:
    """Return each template's text, by file name."""
    files = resources.files("clinjudge.prompts").joinpath(folder).iterdir()
    return {file.name: file.read_text(encoding="utf-8") for file in files if file.name.endswith(suffix)}


def sandbox(sources: Mapping[str, str]) -> jinja2.Environment:
    return _sandbox(tuple(sources.items()))


@lru_cache(maxsize=16)  # or each single check would compile its templates anew
def _sandbox(sources: tuple[tuple[str, str], ...]) -> jinja2.Environment:
    return ImmutableSandboxedEnvironment(
        loader=jinja2.DictLoader(dict(sources)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _rendered(
    environment: jinja2.Environment, file: str, folder: Path, variables: Mapping[str, object], offered: Sequence[str]
) -> str:
    try:
        return environment.get_template(file).render(variables).strip()
    except jinja2.TemplateSyntaxError as error:
        place = f"{folder / (error.name or file)}, line {error.lineno}"
        raise ClinjudgeError(f"{place}: {error.message} Correct the template.") from None
    except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError, RecursionError) as error:
        # Other messages could quote the text that the template was working on.
        is_ours = isinstance(error, jinja2.exceptions.SecurityError | jinja2.TemplateNotFound) or str(error).endswith(
            "is undefined"
        )
        cause = error if is_ours else f"it looks up or works out what it cannot ({type(error).__name__})"
        raise ClinjudgeError(f"{folder / file}: {cause}. The template can use: {', '.join(offered)}.") from None


class Template:
    """One template, from the user's file if one is given, and otherwise the built-in one of that folder and name."""

    def __init__(self, file: Path | None, folder: str, name: str) -> None:
        self.path = file or Path(name)
        self.source = read_text(file, SETTINGS_FILE) if file else builtin_templates(folder)[name]
        self._environment = sandbox({self.path.name: self.source})

    def filled(self, variables: Mapping[str, object]) -> str:
        return _rendered(self._environment, self.path.name, self.path.parent, variables, list(variables))


class Prompts:
    def __init__(self, overrides: Path | None = None) -> None:
        builtin = builtin_templates()
        sources = builtin | (_read_overrides(overrides, sorted(builtin)) if overrides else {})
        self.edited = {name for name in _VARIABLES if sources[name + SUFFIX] != builtin[name + SUFFIX]}
        in_use = {file for file in sources if file.removesuffix(SUFFIX) in _VARIABLES or file in str(sources.values())}
        self.digest = digest({file: sources[file] for file in in_use})
        self._folder = overrides or Path()
        self._environment = sandbox(sources)
        if overrides is not None:
            for name in _VARIABLES:
                self._check(name)

    def render(self, name: str, **variables: object) -> str:
        return _rendered(self._environment, name + SUFFIX, self._folder, variables, _VARIABLES[name])

    def can_ask_for_reasons(self, name: str) -> bool:
        return len({self.render(name, **_PROBES, partial=False, reasons=own) for own in (False, True)}) > 1

    def _check(self, name: str) -> None:
        """Refuse a template that leaves out the text, since it would still get verdicts, which would mean nothing."""
        needed = {_PROBE_TEXT: "{{ text }}"}
        if "background" in _VARIABLES[name]:
            needed[_PROBE_BACKGROUND] = "{{ background }}"
        if "questions" in _VARIABLES[name]:
            layout = "each of the questions under a line '### Question N'"
            needed |= dict.fromkeys([*_PROBE_QUESTIONS, "### Question 1\n", "### Question 2\n"], layout)
        for partial, reasons in product((False, True), repeat=2):
            probe = {**_PROBES, "partial": partial, "reasons": reasons}
            prompt = self.render(name, **{variable: probe[variable] for variable in _VARIABLES[name]})
            for piece, description in needed.items():
                if piece not in prompt:
                    raise ClinjudgeError(f"{self._folder / (name + SUFFIX)}: the template must show {description}.")


def _read_overrides(folder: Path, known: list[str]) -> dict[str, str]:
    files = sorted(path for path in folder.glob("[!.]*") if SUFFIX in path.suffixes or ".jinja" in path.name)
    if not files:
        raise ClinjudgeError(f"{folder}: no templates are there. To get the built-in ones, run: clinjudge prompts DIR")
    for path in files:
        if path.name not in known:
            raise ClinjudgeError(f"{path}: no prompt has this name. Use one of: {', '.join(known)}.")
    return {path.name: read_text(path, SETTINGS_FILE) for path in files}
