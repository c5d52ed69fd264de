"""The labels of Total and Average rows, and the statistics that each implies."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

import numpy as np

from regress_gui.core.data.arrays import FloatArray

Aggregate = Callable[[FloatArray], float | np.floating]

_SUM_OR_MEAN: tuple[Aggregate, ...] = (np.sum, np.mean)
_STANDARD_DEVIATIONS: tuple[Aggregate, ...] = (np.std, partial(np.std, ddof=1))
ANY_STATISTIC: tuple[Aggregate, ...] = (
    *_SUM_OR_MEAN,
    np.median,
    np.min,
    np.max,
    len,
    *_STANDARD_DEVIATIONS,
)


class LabelStrength(Enum):
    """How reliably a label alone identifies a summary row."""

    TOTAL = auto()
    CLEAR = auto()  # `Average`, which is seldom anything else
    VAGUE = auto()  # `Max`, `SD` or `Total N`, which may be a person, a state or an analyte


@dataclass(frozen=True)
class SummaryLabel:
    """A possible summary label, and the statistics that would confirm it."""

    text: str
    strength: LabelStrength
    statistics: tuple[Aggregate, ...]


_TOTALS = (
    r"totals? | sums? | summe | gesamt(?:summe)? | zwischensumme | somme | totale | totaal"
    r"| итого | всего | сумма | 合计 | 总计 | 合計 | 합계 | [Σ∑]"
)
_CLEAR = (
    r"averages? | avg | means? | median | variance | slope | intercept | s[ou]mm?a"
    r"| st(?:d|andard)?[.\ _]*(?:dev(?:iation)?|err(?:or)?)(?:\.[sp])? | (?:mean|average)\ ?±.*"
    r"| mittel(?:wert)? | durchschnitt | standardabweichung | moyenne | écart[-\ ]type"
    r"| promedio | média | gemiddelde | среднее | 平均[值値]? | 평균"
)
_PHRASES = r"\w[\w\ ]{0,30}\ (?:total|average|mean) | (?:total|average|mean)\ .{1,30}"
_SECONDARY = (
    r"mode | range | var | s\.?e\.?m? | %?\ ?(?:rsd|cv)\ ?%? | r[2²] | error | uncertainty"
    r"| (?:\d\d\ ?%\ ?)?ci"
)
_LABEL_RULES: tuple[tuple[str, LabelStrength, tuple[Aggregate, ...]], ...] = (
    (_TOTALS, LabelStrength.TOTAL, _SUM_OR_MEAN),
    (_CLEAR, LabelStrength.CLEAR, ANY_STATISTIC),
    (r"min(?:imum)?", LabelStrength.VAGUE, (np.min,)),
    (r"max(?:imum)?", LabelStrength.VAGUE, (np.max,)),
    (r"count | n", LabelStrength.VAGUE, (len,)),
    (r"s\.?d | std | stabw | σ | sigma", LabelStrength.VAGUE, _STANDARD_DEVIATIONS),
    (rf"all | overall | ave? | media | {_PHRASES}", LabelStrength.VAGUE, _SUM_OR_MEAN),
    (_SECONDARY, LabelStrength.VAGUE, ()),
)
_LABEL = re.compile(
    r"(?:(?:grand|sub|overall|column|sample|weighted)[ -]?)?"
    rf"(?:{'|'.join(f'({pattern})' for pattern, _, _ in _LABEL_RULES)})"
    r"(?:\ (?:values?|of\ .*|\(.*\)))? \.? \ ?[:=]?",
    re.VERBOSE | re.IGNORECASE,
)


def find_summary_labels(texts: Sequence[str]) -> Iterator[tuple[int, SummaryLabel]]:
    """Yield the index and value of each summary label in `texts`. It may be in Markdown bold."""
    for index, text in enumerate(texts):
        # This skips the regex for a column of ids.
        if " " not in text and ((len(text) > 30 and "±" not in text) or text[-2:].isdigit()):
            continue
        match = None if len(text) > 50 else _LABEL.fullmatch(text.strip("*_"))
        if match is not None and match.lastindex is not None:
            yield index, SummaryLabel(text, *_LABEL_RULES[match.lastindex - 1][1:])
