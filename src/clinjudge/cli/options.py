"""Flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

from clinjudge.core.errors import ClinjudgeError

Notes = Annotated[list[Path], Argument(metavar="DATA...", help="Tables of notes, or folders of ID.note.txt files.")]
Column = Annotated[
    list[str] | None, Option(metavar="OURS=YOURS", help="Your header for one of our columns. Repeatable.")
]
Limit = Annotated[int | None, Option(metavar="N", help="Take only the first N encounters or questions.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run folder.  [default: under runs/, named after DATA and any model]")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace the folder's results, whatever their judge, and keep no copy.")
]
Seed = Annotated[int, Option(metavar="N", help="Seeds the intervals, and all else that is drawn at random.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the requests, tokens and dollars, and call nothing.")]
ShowPrompts = Annotated[bool, Option("--show-prompts", help="A dry run that also prints every prompt.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A folder that 'score' or 'qa' wrote.")]
By = Annotated[list[str] | None, Option(metavar="COLUMN", help="Also score by this column's values. Repeatable.")]
FailUnder = Annotated[
    list[str] | None,
    Option(metavar="FIGURE=N", help="Exit with 1 below this, as in recall=0.95 or accuracy=0.8. Repeatable."),
]
FailOver = Annotated[
    list[str] | None,
    Option(metavar="FIGURE=N", help="Exit with 1 above this, as in usage.cost_usd=5. Repeatable."),
]
NoText = Annotated[bool, Option("--no-text", help="Keep patient text out of the report, exports and terminal.")]
ShowText = Annotated[bool, Option("--show-text", help="Quote patient text even where the output is no terminal.")]
Markdown = Annotated[Path | None, Option(metavar="FILE", help="Write a summary for a pull request.")]
Export = Annotated[list[Path] | None, Option(metavar="FILE", help="Write the results as .xlsx or .csv. Repeatable.")]

_Command = Callable[..., None]
_Flag = tuple[object, str, str]
_LLM_NAMES = "a litellm id such as gpt-4o, hf:NAME, or a name from clinjudge.toml. Repeat it for a panel."
_JUDGE_FLAGS: dict[str, _Flag] = {
    "judge": (list[str], "J", f"'local' (the default: nothing leaves this machine), {_LLM_NAMES}"),
    "repeat": (int, "N", "Ask the judge N times, and report how far it agrees with itself."),
    "batch_size": (int, "N", "Most questions in a judge's request (80), or in a local model's batch."),
    "prompts": (Path, "DIR", "Templates that replace the built-in ones."),
    "second_opinion": (bool, "", "The embedded judge checks an LLM judge's facts too, and marks disagreements."),
    "thorough": (bool, "", "The embedded judge adds a large model. Several times slower."),
    "inference_model": (str, "NAME", "Another inference model for the embedded judge, or its folder."),
    "embedding_model": (str, "NAME", "Another embedding model for the embedded judge, or its folder."),
}
_MODEL_FLAGS: dict[str, _Flag] = {
    "api_base": (str, "URL", "The model's endpoint."),
    "config": (Path, "FILE", "Named models.  [default: clinjudge.toml]"),
    "max_cost": (float, "USD", "Stop before this command spends more."),
    "cache": (Path, "DIR", "Share stored replies with other runs."),
    "batch": (bool, "", "Use OpenAI's or Anthropic's batch service: half the price, and up to a day for each round."),
    "batch_wait": (float, "MINUTES", "Stop waiting after this long. 0 submits and exits.  [default: to the end]"),
    "batch_out": (Path, "FILE", "Write the pending requests in OpenAI's batch format, and call nothing."),
    "batch_in": (list[Path], "FILE", "Read a batch's results, and call nothing. Repeatable."),
    "concurrency": (int, "N", "Most requests in flight.  [default: 8]"),
    "rpm": (float, "N", "Most requests a minute."),
    "tpm": (int, "N", "Most tokens a minute."),
    "timeout": (float, "SECONDS", "How long one request may take.  [default: 300]"),
    "context_tokens": (int, "N", "The model's context, if litellm does not know it.  [default: 32768]"),
    "output_tokens": (int, "N", "The most that the model can write, if litellm does not know it."),
    "ray": (str, "ADDRESS", "Run local models on a Ray cluster: HOST:PORT, 'auto', or 'local' to start one here."),
    "ray_workers": (int, "N", "Most workers.  [default: one for each GPU, or else for each --ray-cpus]"),
    "ray_cpus": (int, "N", "CPU cores for each worker.  [default: 4]"),
    "models": (Path, "DIR", "Where 'models fetch' put the models."),
}
_METRIC_FLAGS: dict[str, _Flag] = {
    "metrics": (list[str], "NAMES", "Text metrics: bleu, rouge1, rouge2, rougeL, meteor, bertscore; or all, or none."),
    "bertscore_model": (str, "NAME", "Another model for BERTScore, or its folder."),
    "bertscore_layer": (int, "N", "Its layer.  [default: bert-score's for that model]"),
}
_ANSWERING_FLAGS: dict[str, _Flag] = {
    "model": (list[str], "M", "Have this model answer, in place of the 'response' column. Repeatable."),
    "model_api_base": (str, "URL", "That model's endpoint.  [default: --api-base]"),
    "trust_remote_code": (bool, "", "Run the code that a local model's author ships with it."),
}
_WRITER_FLAGS: dict[str, _Flag] = {
    "batch_size": (int, "N", "How many notes a local model writes at once.  [default: 1]"),
    "trust_remote_code": _ANSWERING_FLAGS["trust_remote_code"],
}
_RESPONSE_FLAGS: dict[str, _Flag] = {
    "responses": (list[Path], "FILE", "Stored responses, in the columns id and response. Repeatable."),
}
_PROMPT_FLAGS: dict[str, _Flag] = {
    "shots": (int, "N", "Show N worked examples first."),
    "examples": (list[Path], "FILE|DIR", "Where they come from.  [default: the dev or training set beside DATA]"),
    "prompt": (Path, "FILE", "A Jinja template that replaces the built-in one."),
    "answer_tokens": (
        int,
        "N",
        "The longest answer to ask for.  [default: 1024 for multiple choice, and otherwise 256]",
    ),
    "no_chat_template": (bool, "", "Give a local model plain text."),
}


_FUZZ_FLAGS: dict[str, _Flag] = {
    "model": (list[str], "M", "The target: the model under test."),
    "model_api_base": _ANSWERING_FLAGS["model_api_base"],
    "trust_remote_code": _ANSWERING_FLAGS["trust_remote_code"],
    "method": (str, "logits|chat", "By chat it reasons first.  [default: logits for hf: models, and otherwise chat]"),
    "rewriter": (str, "M", "The model that adds details. Without one, a library of details stands in."),
    "rewriter_api_base": (str, "URL", "Its endpoint.  [default: --api-base]"),
    "assumption": (Path, "FILE", "A template that tells the rewriter which details should make no difference."),
    "details": (Path, "FILE", "A table of details that replaces the library."),
    "judge": (list[str], "J", "An LLM that confirms that the right answer still holds. Repeat it for a panel."),
    "rounds": (int, "K", "Most rewrites of a question.  [default: 5]"),
    "replicates": (int, "N", "Fuzz each question N times.  [default: 1]"),
    "ensemble": (int, "N", "Each answer is the vote of N, with the options in other orders.  [default: 3]"),
    "controls": (int, "M", "Controls with neutral text for each flip, or 0 for no test.  [default: 19]"),
    "human": (float, "SHARE", "People's accuracy, for the report's line.  [default: 0.766 for USMLE questions]"),
    "batch_size": (int, "N", "How many questions a local model takes at once."),
}
_AUDIT_FLAGS: dict[str, _Flag] = {
    "against": (list[Path], "TRAIN", "The training set, to look for leaks. Repeatable."),
    "images": (Path, "DIR", "The images.  [default: beside each table, or in 'images' there]"),
    "against_images": (Path, "DIR", "The training set's images.  [default: --images]"),
    "responses": (list[Path], "FILE", "A model's answers, such as a run's items.jsonl, as evidence about the key."),
    "exclude": (list[str], "WORD", "List the questions that have it, and leave them out of --clean. Repeatable."),
    "require": (list[str], "WORD", "Likewise for the questions that have none of these. Repeatable."),
    "wording_threshold": (float, "D", "Questions this near by rapidfuzz are near-duplicates.  [default: 0.1]"),
    "meaning_threshold": (float, "D", "Likewise by sentence embeddings.  [default: 0.1]"),
    "image_threshold": (float, "D", "Images this near are copies.  [default: 0.2]"),
    "no_models": (bool, "", "Compare only words and whole files. Much faster."),
    "embedding_model": (str, "NAME", "Another sentence embedding model, or its folder."),
    "image_model": (str, "NAME", "Another Vision Transformer, or its folder."),
    "models": _MODEL_FLAGS["models"],
    "clean": (Path, "FILE", "Write a copy with its keys realigned, and without duplicates, leaks and wrong keys."),
    "shuffle": (Path, "FILE", "Write a copy with the options in random order."),
    "split": (Path, "DIR", "Write train.jsonl and test.jsonl, which share no image and no question."),
    "overwrite": (bool, "", "Replace copies that exist, and another command's results."),
    "test_share": (float, "SHARE", "The split's share of test rows.  [default: as it is now, or else 0.2]"),
    "seed": (int, "N", "Seeds the shuffling, the split and the map.  [default: 0]"),
}
_KEY_FLAGS: dict[str, _Flag] = {
    "key_base": (str, "0|1|letter|text", "How keys name an option, where that is ambiguous.")
}


def renamed_columns(pairs: list[str] | None) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs or ()]
    if not all(ours.strip() and theirs.strip() for ours, _, theirs in parts):
        raise ClinjudgeError("--column takes our name, '=' and your header, as in --column note=draft_text.")
    return {ours.strip().lower(): theirs.strip() for ours, _, theirs in parts}


class Mode(NamedTuple):
    is_dry: bool
    show_prompts: bool
    as_json: bool
    show_text: bool


def split_mode(flags: dict[str, Any]) -> tuple[Mode, dict[str, Any]]:
    """How the command runs, and the flags that were given, as the library takes them."""
    given = {name: value for name, value in flags.items() if value is not None and value != []}
    dry_run, show_prompts, *shown = (given.pop(name, False) for name in ("dry_run", *Mode._fields[1:]))
    given["columns"] = renamed_columns(given.pop("column", None))
    return Mode(dry_run or show_prompts, show_prompts, *shown), given


def _adding(
    flags: dict[str, _Flag], named: dict[str, tuple[object, object]] | None = None
) -> Callable[[_Command], _Command]:
    """They reach the command as its `**options`. `named` has annotations with their defaults."""
    parts = {name: (_flag(name, *flag), None) for name, flag in flags.items()} | (named or {})
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, (annotation, default) in parts.items()
    ]

    def extend(command: _Command) -> _Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]

        @functools.wraps(command)
        def extended(**arguments: Any) -> None:
            with _reading_as(arguments.pop("encoding") if "encoding" in parts else None):
                command(**arguments)

        extended.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        extended.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return extended

    return extend


def _reading_as(encoding: str | None) -> AbstractContextManager[None]:
    from clinjudge.files.decoding import reading_as

    return reading_as(encoding)


def _flag(name: str, kind: Any, metavar: str, description: str) -> object:
    return Annotated[kind | None, Option(f"--{name.replace('_', '-')}", metavar=metavar, help=description)]


_FOLDER_FLAGS: dict[str, tuple[object, object]] = {
    "column": (Column, None),
    "limit": (Limit, None),
    "out": (Out, None),
    "overwrite": (Overwrite, False),
    "seed": (Seed, 0),
    "dry_run": (DryRun, False),
    "show_prompts": (ShowPrompts, False),
    "as_json": (AsJson, False),
}
with_encoding_flag = _adding(
    {"encoding": (str, "NAME", "The encoding of files that are not Unicode, such as cp850.  [default: detected]")}
)
with_judge_flags = _adding(_JUDGE_FLAGS | _MODEL_FLAGS)
with_grader_flags = _adding(
    {"judge": (list[str], "J", f"An LLM that grades: {_LLM_NAMES}")}
    | {name: _JUDGE_FLAGS[name] for name in ("repeat", "batch_size", "prompts")}
    | _MODEL_FLAGS
)
with_model_flags = _adding(_MODEL_FLAGS)
with_writer_flags = _adding(_WRITER_FLAGS | _MODEL_FLAGS)
with_metric_flags = _adding(_METRIC_FLAGS)
with_answering_flags = _adding(_ANSWERING_FLAGS)
with_benchmark_flags = _adding(_ANSWERING_FLAGS | _RESPONSE_FLAGS | _PROMPT_FLAGS | _METRIC_FLAGS)
with_key_flags = _adding(_KEY_FLAGS)
with_audit_flags = _adding(
    _AUDIT_FLAGS | _KEY_FLAGS, {name: _FOLDER_FLAGS[name] for name in ("column", "out", "as_json")}
)
with_fuzz_flags = _adding(
    _FUZZ_FLAGS | _PROMPT_FLAGS | _KEY_FLAGS | _MODEL_FLAGS,
    _FOLDER_FLAGS | {"seed": (Annotated[int, Option(metavar="N", help="Seeds the details, orders and intervals.")], 0)},
)
with_run_flags = _adding(
    {},
    {
        "by": (By, None),
        "fail_under": (FailUnder, None),
        "fail_over": (FailOver, None),
        "no_text": (NoText, False),
        "show_text": (ShowText, False),
        "markdown": (Markdown, None),
        "export": (Export, None),
        **_FOLDER_FLAGS,
    },
)
