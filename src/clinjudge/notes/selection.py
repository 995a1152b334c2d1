"""The measures for notes are chosen here."""

from collections.abc import Sequence

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.measure import Measure
from clinjudge.measures.catalog import is_reserved
from clinjudge.measures.outside import OutsideMeasure
from clinjudge.measures.recall import Recall
from clinjudge.measures.rubric import RubricMeasure, Style
from clinjudge.measures.text_metrics import METRICS
from clinjudge.measures.veracity import Veracity
from clinjudge.notes.options import MeasureOptions
from clinjudge.rubrics.reading import builtin_rubric, load_rubric
from clinjudge.rubrics.rubric import STYLE


class OfferedMeasures:
    """These are the built-in measures, and the user's rubrics and measures. A rubric named style replaces ours."""

    def __init__(self, options: MeasureOptions, metrics: Sequence[Measure] = ()) -> None:
        taken, self._metrics = set[str](), metrics
        self._style, self._further = Style(builtin_rubric(STYLE)), list[Measure]()
        for source, rubric in zip(options.rubric, map(load_rubric, options.rubric), strict=True):
            if (key := rubric.name.casefold()) in taken or is_reserved(key):
                raise ClinjudgeError(
                    f"{source}: another measure is named '{rubric.name}'. Rename the rubric or its file."
                )
            taken.add(key)
            if key == STYLE:
                self._style = Style(rubric)
            else:
                self._further.append(RubricMeasure(rubric.name, rubric))
        for measure in map(OutsideMeasure.of, options.measures):
            if (key := measure.name.casefold()) in (*taken, STYLE) or is_reserved(key):
                raise ClinjudgeError(f"Another measure is named '{measure.name}'. Give yours a name of its own.")
            taken.add(key)
            self._further.append(measure)

    @property
    def names(self) -> list[str]:
        return [Recall.name, STYLE, Veracity.name, *(own.name for own in (*self._further, *self._metrics))]

    def choose(self, only: Sequence[str]) -> tuple[list[Measure], list[Measure]]:
        """Return the measures to be scored, and those that `only` leaves out."""
        whole = {own.name.casefold() for own in self._further}  # a rubric's name can hold a comma
        given = (text.casefold() for text in only)
        wanted = {name.strip() for text in given for name in ([text] if text in whole else text.split(","))} - {""}
        if unknown := wanted - {name.casefold() for name in self.names}:
            is_a_metric = min(unknown) in map(str.casefold, METRICS)
            raise ClinjudgeError(
                f"--only: '{min(unknown)}' is not a measure. Choose from: {', '.join(self.names)}."
                + " A text metric needs 'score' with --metrics too." * is_a_metric
            )
        others = [o.name for o in (Recall(), self._style, *self._further) if not wanted or o.name.casefold() in wanted]
        veracity = Veracity([own.name for own in self._metrics] or others or [Recall.name, STYLE])
        offered = [Recall(), self._style, veracity, *self._further]
        left_out = [own for own in offered if wanted and own.name.casefold() not in wanted]
        return [*(own for own in offered if own not in left_out), *self._metrics], left_out


def unscored_warnings(left_out: Sequence[Measure]) -> list[Notice]:
    given = [own.name for own in left_out if own.setup and not isinstance(own, Style)]
    return [Notice(f"'{name}' is not scored, since --only does not name it.") for name in given[:1]]
