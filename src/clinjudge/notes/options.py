"""These are the options of the commands that read notes and transcripts."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, PositiveInt

from clinjudge.core.options import NameOrFolder, Names, OnePath, Options, Words, flag, one_or_more, required
from clinjudge.files.options import AnyTable, AnyTables, EncodingOptions, TableOptions, Tables
from clinjudge.judge.options import JudgeOptions
from clinjudge.measures.options import MetricOptions
from clinjudge.models.options import WriterOptions
from clinjudge.runs.options import JobOptions, ScoringOptions

if TYPE_CHECKING:
    from clinjudge.core.measure import Measure
    from clinjudge.core.options import Loose
    from clinjudge.results.run import Run

    _Measures = Loose[Measure | str | Sequence[Measure | str], tuple[Measure | str, ...]]
    _AnyRun = Run | str | os.PathLike[str] | None
else:
    _Measures, _AnyRun = Annotated[tuple[Any, ...], BeforeValidator(one_or_more)], Any


class NotesOptions(JudgeOptions, JobOptions, TableOptions):
    data: Tables = required("DATA...", "Tables of notes, or folders of ID.note.txt files.", kw_only=False)


class MeasureOptions(Options):
    rubric: Names = flag((), "FILE|NAME", "A further rubric.")
    measures: _Measures = flag((), "NAME", "A further measure, from an installed package.", name="--measure")
    only: Words = flag((), "MEASURES", "Only these, such as recall,veracity.")


class ScoreOptions(MeasureOptions, MetricOptions, NotesOptions, ScoringOptions):
    checklist: AnyTables = flag((), "FILE|DIR", "What each note must record.")
    facts_from: _AnyRun = flag(None, "RUN", "Verify the facts that this run's judge extracted.")


class EstimateOptions(ScoreOptions):
    show_prompts: bool = False


class DemoOptions(JudgeOptions, JobOptions):
    out: OnePath = flag(Path("runs/demo"), "DIR", "The folder for its input files and results.")


class GenerateOptions(WriterOptions, JobOptions, TableOptions):
    data: Tables = required("DATA...", "Tables, or folders of ID.transcript.txt files.", kw_only=False)
    model: Names = required("M", "A litellm id, hf:NAME, or a name from clinjudge.toml.")
    out: OnePath = required("FILE", "The file of notes: .csv, .jsonl, .xlsx and more.")
    prompt: Names = flag(("soap",), "FILE|NAME", "A Jinja template, 'soap' (the default) or 'detailed'.")
    system: str | None = flag(None, "NAME", "The notes' system.  [default: the model]")


class RubricOptions(EncodingOptions):
    rubric: NameOrFolder = required(
        "RUBRIC", "A workbook, CSV or YAML file, or a built-in rubric's name.", kw_only=False
    )


class TryOptions(JudgeOptions, JobOptions, TableOptions, RubricOptions):
    data: AnyTables = flag((), "[DATA]...", "Notes.  [default: the workbook's own, or fictional ones]", kw_only=False)
    expected: AnyTable = flag(None, "FILE", "Your own answers: id, question, expected.")
    limit: PositiveInt | None = flag(None, "N", "How many of DATA's encounters.  [default: 3]")


class DraftOptions(JudgeOptions, JobOptions, TableOptions):
    data: Tables = required("DATA...", "Transcripts or reference notes.", kw_only=False)
    out: OnePath = flag(Path("checklist.xlsx"), "FILE", "The workbook or CSV file to write.")
    source: Literal["transcript", "reference"] | None = flag(
        None, "transcript|reference", "The source.  [default: any reference]", name="--from"
    )
