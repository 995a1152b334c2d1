"""Examine the machine and then each judge. No failure ends the examination, so one run shows them all."""

from collections.abc import Iterator
from dataclasses import replace

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.extensions import JUDGES, installed
from clinjudge.core.judge import Judge
from clinjudge.judge.options import EMBEDDED, EMBEDDING_MODEL, THOROUGH_MODEL
from clinjudge.models.config import named_models
from clinjudge.models.options import HF_PREFIX, ModelOptions
from clinjudge.models.selection import model_settings
from clinjudge.notes.doctor.findings import Finding, shareable
from clinjudge.notes.doctor.hosted import examine_hosted
from clinjudge.notes.doctor.machine import examine_local_models, examine_machine
from clinjudge.notes.doctor.options import DoctorOptions
from clinjudge.notes.doctor.trial import try_judge
from clinjudge.text.phrases import capitalised

_STAYS_HERE = Finding("ok", "text", "No text leaves this computer.")
_NOT_TRIED = Finding(
    "note", "trial", "None was made. --judge NAME tries a judge, such as 'local', on a fictional note."
)


def examine(options: DoctorOptions) -> Iterator[tuple[str, Finding]]:
    """Yield each finding as it is made, with what it is about."""
    options.check_needed("judge", "api_base")
    subjects = [("This machine", examine_machine(options.config))]
    said = set[Finding]()
    for judge in dict.fromkeys([*(options.judge or [EMBEDDED]), *[EMBEDDED] * options.second_opinion]):
        subjects.append((f"The judge {judge if isinstance(judge, str) else judge.name}", _judge(judge, options)))
    for subject, findings in subjects:
        for finding in findings:
            if finding.topic == "settings" and finding in said:
                continue  # a fault in clinjudge.toml holds for every judge
            said.add(finding)
            yield shareable(subject), replace(finding, text=shareable(finding.text))


def _judge(judge: str | Judge, options: DoctorOptions) -> Iterator[Finding]:
    topic, api_base = "settings", None
    try:
        if judge == EMBEDDED:
            names = [options.inference_model, options.embedding_model, EMBEDDING_MODEL]
            names += [THOROUGH_MODEL] * options.thorough
            found = [_STAYS_HERE, *examine_local_models(names, options.models, "The embedded judge")]
        elif isinstance(judge, Judge) or judge in installed(JUDGES):
            found = [Finding("note", "text", "It makes its own calls, so ask its author where text goes.")]
        else:
            named, shared = named_models(options.config), options.converted(ModelOptions)
            settings = model_settings(judge, named, shared, shares_api_base=len(options.judge) > 1)
            api_base = settings.api_base
            if settings.model.startswith(HF_PREFIX):
                names = [settings.model.removeprefix(HF_PREFIX)]
                found = [_STAYS_HERE, *examine_local_models(names, options.models, "A local model")]
            else:
                found = list(examine_hosted(settings))
        yield from found
        topic = "trial"
        if all(own.state != "FAIL" for own in found):
            yield try_judge(judge, options, api_base) if options.judge else _NOT_TRIED
    except ClinjudgeError as error:
        text = str(error).removeprefix(f"{judge}: ")
        yield Finding("FAIL", topic, capitalised(text) if text != str(error) else text)
