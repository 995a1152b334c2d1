"""Audits a benchmark: its key, its duplicates, and what it shares with a training set."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.core.hashing import digest
from clinjudge.core.signature import signature, signature_part
from clinjudge.files.decoding import takes_encoding
from clinjudge.files.tables import table_path
from clinjudge.files.writing import check_new_file, check_target
from clinjudge.models.local.checkpoints import find_checkpoint, require_local_extra
from clinjudge.models.local.encoders import BULK_TOKENS, Embedder
from clinjudge.models.local.image_encoder import ImageEncoder
from clinjudge.models.store import ReplyStore
from clinjudge.notes.reading import data_name
from clinjudge.qa.audit.caveats import not_checked
from clinjudge.qa.audit.copies import SUFFIXES, TEST_FILE, TRAIN_FILE, write_copy, write_shuffled
from clinjudge.qa.audit.entries import Entry, questions_in, read_rows
from clinjudge.qa.audit.findings import AuditState, check_duplicates, check_keys, check_leaks, check_rows
from clinjudge.qa.audit.images import ImageSearch
from clinjudge.qa.audit.options import AuditOptions
from clinjudge.qa.audit.overlap import Comparer, grouped
from clinjudge.qa.audit.printer import audit_page, pairs_page
from clinjudge.qa.audit.profile import profile_of, topic_map
from clinjudge.qa.audit.results import DUPLICATE, FORMAT, LEAK, PAIRS_FILE, SHIFTED_KEY, AuditSummary, Written
from clinjudge.qa.audit.splitting import leak_free
from clinjudge.qa.audit.texts import TextSearch
from clinjudge.qa.audit.vectors import VectorCache
from clinjudge.qa.benchmark.marking import choice_of
from clinjudge.qa.questions.bare_responses import with_response_bases
from clinjudge.qa.questions.gathering import with_responses
from clinjudge.qa.questions.key_check import Clue, clue_in, most_chosen
from clinjudge.qa.questions.problems import Problem, files_of
from clinjudge.qa.systems.responders import Response
from clinjudge.results.files import REPORT_FILE, SUMMARY_FILE
from clinjudge.runs.folder import open_run_folder
from clinjudge.runs.scoring import Data, default_folder, tables_of

_USUAL_TEST_SHARE = 0.2


@dataclass(frozen=True)
class AuditJob:
    problems: Sequence[Problem]
    clues: Sequence[Clue | None]
    training: Sequence[Problem]
    options: AuditOptions
    folder: Path


@takes_encoding
def audit(data: Data, **options: Any) -> dict[str, Any]:
    """Run `clinjudge qa audit`, whose flags are the `options`. Returns summary.json's content: see `passed`."""
    return run_audit(prepare_audit(data, **options)).model_dump(mode="json", exclude_unset=True)


def prepare_audit(data: Data, **given: Any) -> AuditJob:
    options = AuditOptions.read(given)
    if not all(map(find_spec, ("faiss", "sklearn"))):
        raise missing_extra("An audit", "audit")
    tables, against, answers = (
        [] if own is None else tables_of(own) for own in (data, options.against, options.responses)
    )
    if options.test_share and not options.split:
        raise ClinjudgeError("--test-share needs --split. Add that, or leave it out.")
    if options.against_images and not against:
        raise ClinjudgeError("--against-images needs --against. Add that, or leave it out.")
    folder = options.out or default_folder("+".join(map(data_name, tables)), "audit")
    _check_targets(
        options, folder, [p for t in (*tables, *against, *answers) for f in files_of(t) if (p := table_path(f))]
    )
    columns = {name: header for name, header in options.columns.items() if name != "response" or not answers}
    rows = read_rows(tables, columns, options.key_base, options.images)
    training = read_rows(against, columns, options.key_base, options.against_images or options.images)
    problems = questions_in(rows)
    if options.shuffle and not all(problem.options for problem in problems):
        raise ClinjudgeError("--shuffle is for multiple-choice questions, and these have no options. Leave it out.")
    answered = with_response_bases(
        with_responses(problems, answers, options.columns) if answers else rows, options.key_base
    )
    chosen = most_chosen((p, choice_of(p, Response(p.response)).option) for p in answered if p.response)
    clues = [clue_in(problem) or chosen.get(problem.id) for problem in problems]
    return AuditJob(problems, clues, questions_in(training), options, folder)


def run_audit(job: AuditJob) -> AuditSummary:
    options = job.options
    with open_run_folder(job.folder, overwrite=options.overwrite) as folder, closing(ReplyStore(job.folder)) as store:
        if not options.overwrite:
            folder.earlier("audit", AuditSummary)
        state, training = check_keys(job.problems, job.clues), list(map(Entry, job.training))
        comparer, models = _comparer([*state.entries, *training], options, VectorCache(store, options.progress))
        within = comparer.within(state.entries)
        leaks = comparer.between(state.entries, training) if training else None
        check_leaks(state, leaks.matches if leaks else [])
        check_duplicates(state, within.matches)
        check_rows(state, options.exclude, options.require)
        spots = topic_map(state.entries, comparer.texts, options.seed)
        settings = options.model_dump(include={"wording_threshold", "meaning_threshold", "image_threshold", "seed"})
        summary = AuditSummary(
            format=FORMAT,
            kind="audit",
            signature=signature(
                {"questions": digest([(p.id, p.shown, p.key) for p in job.problems]), "models": models, **settings}
            ),
            passed=not any(finding.fault for finding in state.findings),
            questions=len(job.problems),
            against=len(training) or None,
            images=len({image for entry in state.entries for image in entry.images}),
            findings=sorted(state.findings, key=lambda finding: not finding.fault),
            not_checked=list(not_checked(job.problems, job.clues, job.training, options)),
            profile=profile_of(state.entries, spots),
            written=list(_write_copies(state, job, training, comparer)),
        )
        contents = {
            PAIRS_FILE: pairs_page(summary, within, leaks, options),
            REPORT_FILE: audit_page(summary, [*state.entries, *training], spots),
            SUMMARY_FILE: [summary.model_dump_json(indent=2, exclude_unset=True), "\n"],
        }
        folder.write(contents, {SUMMARY_FILE: _findings})
    return summary


def _findings(path: Path) -> list[object]:
    stored = json.loads(path.read_bytes())
    return [signature_part(stored["signature"], "questions"), *stored["findings"]]


def _check_targets(options: AuditOptions, folder: Path, inputs: Sequence[Path]) -> None:
    halves = [("--split", options.split / name) for name in (TRAIN_FILE, TEST_FILE) if options.split]
    copies = [
        (flag, path) for flag, path in (("--clean", options.clean), ("--shuffle", options.shuffle), *halves) if path
    ]
    for flag, path in copies:
        check_new_file(path, flag, SUFFIXES, inputs, overwrite=options.overwrite)
    check_target(folder / SUMMARY_FILE, "--out", inputs)
    if len({path.resolve() for _, path in copies}) < len(copies):
        raise ClinjudgeError("Two of the copies would be the same file. Name another.")


def _comparer(entries: Sequence[Entry], options: AuditOptions, cache: VectorCache) -> tuple[Comparer, list[str]]:
    texts, pictures = [entry.text for entry in entries], [p for entry in entries for p in entry.problem.pictures]
    if options.no_models:
        return Comparer(TextSearch(texts, None, cache), None, options), []
    require_local_extra("An audit by meaning", ", or give --no-models")
    reader = find_checkpoint(options.embedding_model, options.models)
    encoder = ImageEncoder(find_checkpoint(options.image_model, options.models)) if pictures else None
    images = ImageSearch(pictures, encoder, cache) if encoder else None
    comparer = Comparer(TextSearch(texts, Embedder(reader, BULK_TOKENS), cache), images, options)
    return comparer, [reader.label, *([encoder.checkpoint.label] if encoder else [])]


def _write_copies(state: AuditState, job: AuditJob, training: Sequence[Entry], comparer: Comparer) -> Iterator[Written]:
    options, keyless = job.options, dict.fromkeys(state.keyless, SHIFTED_KEY)
    keyed = [entry for entry in state.entries if entry not in keyless]
    if options.clean:
        kept = [entry.problem for entry in state.entries if entry not in state.unfit]
        suspect = state.suspect - state.unfit.keys()
        remark = f"Rows kept that only resemble a training row: {len(suspect):,}. Check them in {PAIRS_FILE}."
        yield write_copy(options.clean, kept, state.unfit, remark if suspect else None)
    if options.shuffle:
        yield write_shuffled(options.shuffle, keyed, keyless, options.seed)
    if options.split:
        pool = [own[0] for own in grouped([*keyed, *training], lambda entry: [entry.identity]).values()]
        share = options.test_share or (len(keyed) / len(pool) if training else _USUAL_TEST_SHARE)
        train, test = leak_free(pool, set(keyed) if training else (), share, comparer, options.seed)
        if not (train and test):
            raise ClinjudgeError("--split: the rows share so much that one side would be empty. Lower --test-share.")
        leaking = dict.fromkeys({*keyed, *training} - {*pool}, DUPLICATE) | dict.fromkeys(
            {*pool} - {*train, *test}, LEAK
        )
        yield write_copy(options.split / TRAIN_FILE, [entry.problem for entry in train], leaking)
        yield write_copy(options.split / TEST_FILE, [entry.problem for entry in test], keyless)
