"""An audit checks a benchmark's key, its duplicates, and what it shares with a training set."""

import json
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import cast

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.core.hashing import digest
from clinjudge.core.options import keywords
from clinjudge.core.signature import signature, signature_part
from clinjudge.core.summary import FORMAT, as_dict
from clinjudge.files.tables import joined_names, table_paths
from clinjudge.files.writing import check_new_file, check_target
from clinjudge.models.local.checkpoints import find_checkpoint, require_local_extra
from clinjudge.models.local.encoders import BULK_TOKENS, Embedder, ImageEncoder
from clinjudge.qa.audit.copies import SUFFIXES, TEST_FILE, TRAIN_FILE, leak_free, write_copy, write_shuffled
from clinjudge.qa.audit.entries import Entry, questions_in, read_rows
from clinjudge.qa.audit.findings import AuditState, check_duplicates, check_keys, check_leaks, check_rows, not_checked
from clinjudge.qa.audit.images import ImageSearch
from clinjudge.qa.audit.options import AuditOptions
from clinjudge.qa.audit.overlap import Comparer, grouped
from clinjudge.qa.audit.printer import audit_page, pairs_page
from clinjudge.qa.audit.profile import profile_of, topic_map
from clinjudge.qa.audit.results import DUPLICATE, LEAK, PAIRS_FILE, SHIFTED_KEY, AuditDict, AuditSummary, Written
from clinjudge.qa.audit.texts import TextSearch
from clinjudge.qa.audit.vectors import VectorCache
from clinjudge.qa.benchmark.attempts import choice_of
from clinjudge.qa.questions.bare_responses import with_response_bases
from clinjudge.qa.questions.gathering import columns_of_questions, with_responses
from clinjudge.qa.questions.key_check import clue_in, most_chosen
from clinjudge.qa.questions.problems import files_of
from clinjudge.qa.systems.responders import Response
from clinjudge.results.files import REPORT_FILE, SUMMARY_FILE
from clinjudge.runs.runner import Job, Session, default_folder, run_job

_USUAL_TEST_SHARE = 0.2
_SIGNED_OPTIONS = ("wording_threshold", "meaning_threshold", "image_threshold", "seed")


@keywords(AuditOptions)
def audit(options: AuditOptions) -> AuditDict:
    """Run `clinjudge qa audit`, whose flags are the keywords. It returns summary.json's content: see `passed`."""
    return cast("AuditDict", run_job(AuditJob(options), as_dict))


class AuditJob(Job[AuditSummary]):
    kind, record = "audit", AuditSummary

    def __init__(self, options: AuditOptions) -> None:
        if not all(map(find_spec, ("faiss", "sklearn"))):
            raise missing_extra("An audit", "audit")
        options.check_needed("split", "test_share")
        options.check_needed("against", "against_images")
        folder, answers = options.out or default_folder(joined_names(options.data), "audit"), options.responses
        tables = (*options.data, *options.against, *answers)
        _check_targets(options, folder, table_paths(*chain(*map(files_of, tables))))
        columns = columns_of_questions(options.columns, answers)
        rows = read_rows(options.data, columns, options.key_base, options.images)
        training = read_rows(options.against, columns, options.key_base, options.against_images or options.images)
        self.options, self._problems, self._training = options, questions_in(rows), questions_in(training)
        if options.shuffle and not all(problem.options for problem in self._problems):
            raise ClinjudgeError("--shuffle is for multiple-choice questions, and these have no options. Leave it out.")
        answered = with_responses(self._problems, answers, options.columns) if answers else rows
        answered = with_response_bases(answered, options.key_base)
        chosen = most_chosen((p, choice_of(p, Response(p.response)).option) for p in answered if p.response)
        self._clues = [clue_in(problem) or chosen.get(problem.id) for problem in self._problems]
        super().__init__(options, folder, len(self._problems))

    def run(self, session: Session) -> AuditSummary:
        options, problems = self.options, self._problems
        session.guard()
        state, training = check_keys(problems, self._clues), list(map(Entry, self._training))
        cache = VectorCache(session.calls.store, options.progress)
        comparer, models = _comparer([*state.entries, *training], options, cache)
        within = comparer.within(state.entries)
        leaks = comparer.between(state.entries, training) if training else None
        check_leaks(state, leaks.matches if leaks else [])
        check_duplicates(state, within.matches)
        check_rows(state, options.exclude, options.require)
        spots = topic_map(state.entries, comparer.texts, options.seed)
        questions = digest([(p.id, p.shown, p.key) for p in problems])
        settings = {name: getattr(options, name) for name in _SIGNED_OPTIONS}
        summary = AuditSummary(
            format=FORMAT,
            kind="audit",
            signature=signature({"questions": questions, "models": models, **settings}),
            passed=not any(finding.fault for finding in state.findings),
            questions=len(problems),
            against=len(training) or None,
            images=len({image for entry in state.entries for image in entry.images}),
            findings=sorted(state.findings, key=lambda finding: not finding.fault),
            not_checked=list(not_checked(problems, self._clues, self._training, options)),
            profile=profile_of(state.entries, spots),
            written=list(_write_copies(state, options, training, comparer)),
        )
        pages = {
            PAIRS_FILE: pairs_page(summary, within, leaks, options),
            REPORT_FILE: audit_page(summary, [*state.entries, *training], spots),
        }
        session.write(summary, pages, {SUMMARY_FILE: _findings})
        return summary


def _findings(path: Path) -> list[object]:
    stored = json.loads(path.read_bytes())
    return [signature_part(stored["signature"], "questions"), *stored["findings"]]


def _check_targets(options: AuditOptions, folder: Path, inputs: Sequence[Path]) -> None:
    halves = [("--split", options.split / name) for name in (TRAIN_FILE, TEST_FILE) if options.split]
    given = [("--clean", options.clean), ("--shuffle", options.shuffle), *halves]
    copies = [(flag, path) for flag, path in given if path]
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


def _write_copies(
    state: AuditState, options: AuditOptions, training: Sequence[Entry], comparer: Comparer
) -> Iterator[Written]:
    keyless = dict.fromkeys(state.keyless, SHIFTED_KEY)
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
        leaking = dict.fromkeys({*keyed, *training} - {*pool}, DUPLICATE)
        leaking |= dict.fromkeys({*pool} - {*train, *test}, LEAK)
        yield write_copy(options.split / TRAIN_FILE, [entry.problem for entry in train], leaking)
        yield write_copy(options.split / TEST_FILE, [entry.problem for entry in test], keyless)
