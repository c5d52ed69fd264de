"""The labels of Total and Average rows, and the statistics that each implies."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regress_gui.core.data.arrays import FloatArray

type Statistics = tuple[Callable[[FloatArray], float | np.floating], ...]

_SDS: Statistics = (np.std, partial(np.std, ddof=1))
_SPREADS: Statistics = (
    *_SDS,
    np.var,
    partial(np.var, ddof=1),
    lambda v: v.std() / (len(v) - 1) ** 0.5,
)
ANY_STATISTIC: Statistics = (np.sum, np.mean, np.median, np.min, np.max, len, *_SDS)

_CLEAR_LABELS: dict[str, Statistics] = {
    r"""totals? | sums? | summe | gesamt(?:summe)? | zwischensumme | somme | totale | totaal
    | s[ou]mm?a | итого | всего | сумма | 合计 | 总计 | 合計 | 합계 | [Σ∑]""": (np.sum, np.mean),
    r"""averages? | avg | means? | (?:mean|average)\ ?±.* | mittel(?:wert)? | durchschnitt
    | moyenne | promedio | média | gemiddelde | среднее | 平均[值値]? | 평균""": (np.mean,),
    r"median": (np.median,),
    r"""variance | st(?:d|andard)?[.\ _]*(?:dev(?:iation)?|err(?:or)?)(?:\.[sp])?
    | standardabweichung | écart[-\ ]type""": _SPREADS,
    r"slope | intercept": (),
}
_VAGUE_LABELS: dict[str, Statistics] = {
    r"min(?:imum)?": (np.min,),
    r"max(?:imum)?": (np.max,),
    r"count | n": (len,),
    r"s\.?d | std | stabw | σ | sigma": _SDS,
    r"""all | overall | ave? | media | \w[\w\ ]{0,30}\ (?:total|average|mean)
    | (?:total|average|mean)\ .{1,30}""": (np.sum, np.mean),
    r"""mode | range | var | s\.?e\.?m? | %?\ ?(?:rsd|cv)\ ?%? | r[2²] | error | uncertainty
    | (?:\d\d\ ?%\ ?)?ci""": (),
}
_LABELS = [*_CLEAR_LABELS.items(), *_VAGUE_LABELS.items()]
_LABEL = re.compile(
    r"(?:(?:grand|sub|overall|column|sample|weighted)[ -]?)?"
    rf"(?:{'|'.join(f'({pattern})' for pattern, _ in _LABELS)})"
    r"(?:\ (?:values?|of\ .*|\(.*\)))? \.? \ ?[:=]?",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class SummaryLabel:
    """A possible summary label, and the statistics that would confirm it."""

    text: str
    statistics: Statistics
    is_clear: bool  # like `Average`; `Max`, `SD` or `Total N` may be a person, state or analyte


def find_summary_labels(texts: Sequence[str]) -> Iterator[tuple[int, SummaryLabel]]:
    """Yield the index and value of each summary label in `texts`. It may be in Markdown bold."""
    for index, text in enumerate(texts):
        # This skips the regex for a column of ids.
        if " " not in text and ((len(text) > 30 and "±" not in text) or text[-2:].isdigit()):
            continue
        if len(text) <= 50 and (match := _LABEL.fullmatch(text.strip("*_"))) and match.lastindex:
            pattern, statistics = _LABELS[match.lastindex - 1]
            yield index, SummaryLabel(text, statistics, pattern in _CLEAR_LABELS)
