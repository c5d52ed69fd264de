"""What the name of a column or row denotes. It counts only where the values agree with it."""

import re

from regress_gui.core.data.column import Column
from regress_gui.files.parsing.numbers import is_unit_symbol

_TIME_NAME = re.compile(
    r"(?:.*[\W_])?(?:time|zeit|temps|tiempo|elapsed|timestamp|epoch|date|year|jahr)(?:[\W_].*)?"
    r"|.*(?:时间|時間).*|(?-i:t)|ms|millis|micros|(?:sec|min)s?|(?:second|minute|hour|day)s?",
    re.IGNORECASE,
)
_TIME_UNITS = frozenset(("s", "sec", "ms", "µs", "us", "min", "h", "hr", "d", "days", "hours"))
_QUANTITY = re.compile(
    r"""(?<![^\W_])(?: [ck]on[cz](?:entra\w+)? | dos(?:e|is|age) | amount | abs(?:orb\w+)? | od
    | extinktion | signal | response | intensity | fluorescence | area | temp(?:erat\w+)? | masse?
    | weight | gewicht | length | länge | height | höhe | width | depth | distance | weg | position
    | extension | radius | diameter | volumen? | density | pressure | druck | force | kraft | load
    | stress | strain | speed | velocity | rate | voltage | spannung | current | strom\w* | power
    | resistance | energy | frequency | period | wavelength | angle | ph | age | day | week | month
    | price | cost | sales | yield )(?![^\W\d_]) | ^[xy]$
    | 浓度 | 濃度 | 吸光度 | 温度 | 质量 | 长度 | 体积 | 电压 | 电流 | 电阻 | 压强 | 距离""",
    re.IGNORECASE | re.VERBOSE,
)
_ITEM = r"""(?: trial | run | sample | test | obs | observation | row | point | pt | pnt | reading
    | measurement | meas | record | replicate | rep | repeat | repetition | attempt | determination
    | experiment | expt? | subject | student | patient | participant | person | case | item | serial
    | seq | sequence | scan | entry | line | step | set | shot | frame | event | injection | batch
    | lot | group | team | standard | std | calibrator | solution | mixture | specimen | object
    | tube | flask | vial | well | beaker | cuvette | bottle | jar | dish | plate | lane | slide
    | animal | mouse | rat | fish | plant | tree | leaf | pot | plot | site | station | unit | part
    | versuch | messung | messpunkt | punkt | probe | proband | gruppe | durchgang | lösung | kolben
    | röhrchen | reagenzglas | küvette | essai | mesure | échantillon | étalon | fiole | muestra
    | ensayo | tubo | medida | medición | prueba | patrón | punto | amostra | ensaio | ponto
    | campione | prova | misura | meting | proef | опыт | проба | образец | измерение
    | (?:实验|试验|测量|測定)?(?:次数|回数) | 实验 | 试验 | 试管 | 样品 | 組 | 组别? | 試料 )"""
_NUMBER_WORD = r"(?:no|nr|num|number|nummer|n[uú]m[eé]ro|n[°º]|№|\#|id|index|idx|номер)"
_COUNTER_NAME = re.compile(
    rf"""(?:.*[\W_]|data)?{_ITEM}\.? | {_ITEM}s | (?:{_ITEM}|sl?)[\W_]*{_NUMBER_WORD}\.?
    | (?!.*(?:\ of\ |order|harmonic|\bmode\b|atomic|quantum|carbon|fringe|\bring))
      (?:.*[\W_]|.*(?-i:[a-z](?=[IN])))?{_NUMBER_WORD}(?:[\W_].*)?
    | .*[\#号號호] | s/?n | column\ 1""",
    re.IGNORECASE | re.VERBOSE,
)
IDENTIFIER_NAME = re.compile(
    rf"{_ITEM}[\W_]*{_NUMBER_WORD}\.? | .+[\ _]id | 编号 | Unnamed:\ 0 | rownames | \.\.\.1",
    re.IGNORECASE | re.VERBOSE,
)
LABEL_NAME = re.compile(
    r"(?:.*[\W_])?(?:name|id|label|sample|group|type|site|station|subject|treatment|species|well"
    r"|country|city|region|material|location|item|student|probe|sensor|channel"
    r"|proben|extra[ck]t|muestra|échantillon|样品|wavelength|wellenlänge|λ)s?(?:[\W_].*)?",
    re.IGNORECASE,
)
MINUTES_NAME = re.compile(r"(?<![:\w])(?:mm?|min)[:：](?:ss?|se[ck])|stop ?watch|分[:：]秒", re.I)
HOURS_NAME = re.compile(
    r"(?<!\w)(?:hh?|hr|std)[:：](?:mm?|min)|clock|time of day|uhrzeit|\b(?:hour|heure|hora|utc|gmt)"
    r"|local time|时刻|時刻",
    re.I,
)
UNKNOWNS_TITLE = re.compile(r"unknown|\bsamples\b|unbekannt|\bproben\b|inconnu|未知", re.IGNORECASE)
TEMPERATURE_NAME = re.compile(r"temp(?!s|o)|[°º] ?[CF]|℃|温度|^T°|^T \(K\)", re.IGNORECASE)


def is_time_name(name: str) -> bool:
    """Return whether the column `name` denotes a time, by its words or by its unit."""
    column = Column(name[:100])
    return column.unit in _TIME_UNITS or _TIME_NAME.fullmatch(column.quantity) is not None


def find_quantity(name: str) -> str:
    """Return the word or unit by which `name` denotes a quantity, or "" if it has neither."""
    if match := _QUANTITY.search((column := Column(name[:100])).quantity):
        return match[0].casefold()
    return "time" if is_time_name(name) else column.unit if is_unit_symbol(column.unit) else ""


def is_counter_name(name: str) -> bool:
    """Return whether `name` denotes things that are counted, such as tubes, and no quantity."""
    return not find_quantity(name) and bool(_COUNTER_NAME.fullmatch(Column(name[:100]).quantity))


def mask_numbering(label: str) -> str:
    """Return `label` without what tells `Std 1` from `Std 2`, or `Run A` from `Run B`."""
    return re.sub(r"\d+|\b[A-Z]\b", "0", label)
