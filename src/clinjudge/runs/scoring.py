"""A scoring job judges cases by measures, and writes their scores, gates and report."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from clinjudge.core.case import Case, Notice
from clinjudge.core.items import Measured
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure
from clinjudge.core.summary import Summary
from clinjudge.core.tasks import run_blocking
from clinjudge.files.tables import Table, table_paths
from clinjudge.report.contents import Contents
from clinjudge.report.outputs import check_outputs, write_outputs
from clinjudge.report.page.render import render_page
from clinjudge.results.files import REPORT_FILE, RunFiles
from clinjudge.results.gates.checking import check_gates
from clinjudge.results.gates.naming import read_gates
from clinjudge.results.passed_over import passed_over
from clinjudge.results.scored import ScoredRun
from clinjudge.results.slices import make_slicers
from clinjudge.runs.judging import Collector, judge_cases, setups
from clinjudge.runs.options import ScoringOptions
from clinjudge.runs.runner import Job, Session, check_inputs_stay
from clinjudge.runs.spool import FINISHED, Spool


class ScoringJob(Job[RunFiles]):
    record = Summary
    unscored: Sequence[Measure] = ()
    """These were given, and are not scored this time. Their hashes are stored, so a later run can add them."""

    def __init__(
        self,
        options: ScoringOptions,
        folder: Path,
        cases: Sequence[Case],
        measures: Sequence[Measure],
        inputs: Sequence[Table],
        warnings: Iterable[Notice],
        usual_slices: Sequence[str] = (),
    ) -> None:
        self._options, self.measures = options, measures
        by_name, systems = {own.name: own for own in measures}, dict.fromkeys(case.system for case in cases)
        self._gates = read_gates(options.fail_under, options.fail_over, by_name, systems)
        self._slicers = make_slicers([*usual_slices, *options.by], [case.columns for case in cases])
        check_outputs(options, table_paths(*inputs))
        check_inputs_stay(options.out or folder, table_paths(*inputs))
        super().__init__(options, options.out or folder, len(cases), warnings)

    def guard(self, session: Session, judge: Judge, setup: Mapping[str, object]) -> None:
        session.guard(judge_identity=judge.identity(), setup=setup, rubrics=setups([*self.unscored, *self.measures]))

    def score(self, session: Session, judge: Judge, cases: Sequence[Case], signed: Mapping[str, object]) -> RunFiles:
        """Judge the cases, and write the results. `signed` has further parts of the signature."""
        if session.is_dry:
            run_blocking(judge_cases(cases, [own for own in self.measures if own.asks_a_judge], judge, lambda *_: None))
            session.end_dry_run()
        collector = Collector(cases, self.measures)
        with closing(Spool(self.folder)) as spool:
            with session.progress(f"Judging {self.unit}s", len(cases)) as advance:

                def on_judged(position: int, measured: dict[str, Measured]) -> None:
                    judged = collector.add(position, measured)
                    spool.add(position, replace(judged, passed_over=passed_over(judged, collector.measures)))
                    advance()

                run_blocking(judge_cases(cases, self.measures, judge, on_judged))
            collector.warn(session.calls)
            outcome = session.finish(collector.gaps())
            summary = collector.summary(outcome, judge, session.calls, signed, self._options.seed, self.unscored)
            run = ScoredRun(self.folder, summary, collector.measures, collector.notes(), spool.load)
            self._write(session, run, spool)
        return RunFiles(self.folder)

    @abstractmethod
    def additions(self, run: ScoredRun) -> tuple[dict[str, object], dict[str, Iterator[str]]]:
        """Return this command's own fields of the summary, and its own files."""

    def _write(self, session: Session, run: ScoredRun, spool: Spool) -> None:
        added, files = self.additions(run)
        run = replace(run, summary=run.summary.model_copy(update=added))
        gates = check_gates(self._gates, run)
        contents = Contents.of_run(run, self._slicers, gates, with_text=not self._options.no_text)
        session.write(contents.summary(), {**spool.files(), **files, REPORT_FILE: render_page(contents)}, FINISHED)
        write_outputs(self._options, contents)
