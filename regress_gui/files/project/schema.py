"""The JSON records of a project file, and their conversion to and from a document.

Field names and defaults here are the file format. They are independent of the classes in
`regress_gui.core`, so renaming a field there changes no file.
"""

from typing import Any, Self

from msgspec import Struct, ValidationError, convert, structs

from regress_gui.core.data.column import ColumnId
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import FitSpec, Queries
from regress_gui.core.document.figure import SeriesStyle
from regress_gui.core.document.model import (
    Factor,
    ModelSpec,
    Sigma,
    Weighting,
    map_columns,
)
from regress_gui.core.document.options import MODEL_OPTIONS
from regress_gui.core.document.picture import MARK_COUNT, AxisCalibration, Picture
from regress_gui.core.document.sources import FileSource, ImageSource, SkippedLine, Source
from regress_gui.files.project.settings_keys import decode_settings, encode_settings
from regress_gui.files.project.validation import CorruptProjectError, validate_fit
from regress_gui.i18n.messages import tr

type Settings = dict[str, Any]
"""A record with the keys of `settings_keys`."""


class ModelColumnsRecord(Struct, frozen=True):
    """The keys of a model that name columns. Its other keys are the names of MODEL_OPTIONS."""

    x: tuple[int, ...] = (0,)
    y: int = 1
    errors: Weighting = Weighting.NONE
    sigmas: tuple[Settings, ...] = ()
    weights: int | None = None
    group: int | None = None
    replicates: tuple[int, ...] = ()
    factors: tuple[Settings, ...] = ()


def _encode_model(model: ModelSpec) -> dict[str, Any]:
    record = ModelColumnsRecord(
        x=model.x,
        y=model.y,
        errors=model.weighting,
        sigmas=encode_settings(model.sigmas),
        weights=model.weight_column,
        group=model.group_column,
        replicates=model.replicates,
        factors=encode_settings(model.factors),
    )
    options = {name: option.get_value(model) for name, option in MODEL_OPTIONS.items()}
    return structs.asdict(record) | options


def _decode_model(data: dict[str, Any]) -> ModelSpec:
    """Raises CorruptProjectError if a value of `data` has the wrong type."""
    try:
        record = convert(data, ModelColumnsRecord)
        model = ModelSpec(
            record.x,
            record.y,
            weighting=record.errors,
            sigmas=tuple(decode_settings(sigma, Sigma[int]) for sigma in record.sigmas),
            weight_column=record.weights,
            group_column=record.group,
            replicates=record.replicates,
            factors=tuple(decode_settings(factor, Factor[int]) for factor in record.factors),
        )
        for name, option in MODEL_OPTIONS.items():
            if data.get(name) is not None:
                model = option.apply_value(model, option.parse(data[name], name))
    except (Refusal, ValidationError) as error:
        raise CorruptProjectError(tr("a setting of its model is out of range")) from error
    return model


class FitRecord(Struct, frozen=True):
    model: dict[str, Any]
    queries: Settings
    name: str = ""
    styles: tuple[Settings, ...] = ()

    @classmethod
    def from_fit(cls, fit: FitSpec, table: Table) -> Self:
        return cls(
            _encode_model(fit.get_model(table)),
            encode_settings(fit.queries),
            fit.name,
            encode_settings(fit.styles),
        )

    def to_fit(self, table: Table) -> FitSpec:
        styles = tuple(decode_settings(style, SeriesStyle) for style in self.styles)
        model, queries = _decode_model(self.model), decode_settings(self.queries, Queries)
        validate_fit(model, queries, len(table.columns))
        return FitSpec(map_columns(model, table.column_ids), queries, self.name, styles)


class SkippedLineRecord(Struct, frozen=True):
    line: int
    reason: str
    text: str = ""


class CalibrationRecord(Struct, frozen=True):
    marks: tuple[tuple[float, float], ...]
    values: tuple[float | None, float | None, float | None, float | None]
    log_x: bool
    log_y: bool

    @classmethod
    def from_calibration(cls, calibration: AxisCalibration) -> Self:
        x1, x2, y1, y2 = calibration.values
        return cls(calibration.marks, (x1, x2, y1, y2), calibration.log_x, calibration.log_y)

    def to_calibration(self) -> AxisCalibration:
        return AxisCalibration(
            marks=self.marks[:MARK_COUNT], values=self.values, log_x=self.log_x, log_y=self.log_y
        )


class PictureRecord(Struct, frozen=True):
    """`image` is the id of the piece that holds the file."""

    image: int
    calibration: CalibrationRecord
    draft: CalibrationRecord


class SourceRecord(Struct, frozen=True):
    """What a source is, apart from the columns that it fills."""

    name: str
    reading: str = ""
    skipped: tuple[SkippedLineRecord, ...] = ()
    picture: PictureRecord | None = None
    label: str = ""
    options: dict[str, str | int | bool | tuple[str, ...] | None] = {}
    last_rows: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_source(cls, source: Source, picture: PictureRecord | None) -> Self:
        skipped = tuple(SkippedLineRecord(s.line, s.reason, s.text) for s in source.skipped)
        record = cls(source.name, source.description, skipped, picture, source.label)
        if isinstance(source, FileSource):
            return structs.replace(
                record, options=dict(source.read_options), last_rows=source.last_rows
            )
        return record

    def to_source(self, link: SourceLinkRecord, table: Table, picture: Picture | None) -> Source:
        def get_id(index: int | None) -> ColumnId:
            """Return the id of the column `index`, or a new one for a deleted column."""
            return table.get_column_id(index) or ColumnId()

        common: dict[str, Any] = {
            "name": self.name,
            "description": self.reading,
            "skipped": tuple(SkippedLine(s.line, s.reason, s.text) for s in self.skipped),
            "label": self.label,
            "label_column": None if link.label_column is None else get_id(link.label_column),
        }
        if picture is not None:
            x, y = get_id(link.x_column), get_id(link.y_column)
            return ImageSource(**common, picture=picture, x_column=x, y_column=y)
        if not link.fields:
            return Source(**common)
        return FileSource(
            **common,
            columns=frozendict((name, get_id(index)) for name, index in link.fields),
            read_options=frozendict(self.options),
            last_rows=self.last_rows,
        )


class SourceLinkRecord(Struct, frozen=True):
    """The piece id of a source, and the index of each column that it fills; None if deleted."""

    piece: int
    fields: tuple[tuple[str, int | None], ...] = ()
    label_column: int | None = None
    x_column: int | None = None
    y_column: int | None = None

    @classmethod
    def from_source(cls, source: Source, piece: int, table: Table) -> Self:
        get_index = table.get_column_index
        link = cls(piece, label_column=get_index(source.label_column))
        if isinstance(source, FileSource):
            return structs.replace(
                link, fields=tuple((n, get_index(i)) for n, i in source.columns.items())
            )
        if isinstance(source, ImageSource):
            x, y = get_index(source.x_column), get_index(source.y_column)
            return structs.replace(link, x_column=x, y_column=y)
        return link


class OriginRecord(Struct, frozen=True):
    """The file that a recovery copy belongs to, and the Unix time of the last write."""

    name: str
    path: str | None
    saved_at: float
    signature: tuple[int, int, int] | None = None  # of the file at `path`, as the window knew it


class CellsRecord(Struct, frozen=True):
    """The piece ids of one column of a block."""

    values: int
    codes: int | None = None
    labels: int | None = None
    excluded: int | None = None


class BlockRecord(Struct, frozen=True):
    """The row count of a block, and the piece ids of its arrays."""

    rows: int
    cells: tuple[CellsRecord, ...]
    flags: int
    reasons: CellsRecord
    lines: int
    sources: int | None = None


class OutlineRecord(Struct, frozen=True):
    """Piece 0: the settings, and the piece ids of the blocks and of the sources."""

    columns: tuple[Settings, ...]
    blocks: tuple[int, ...]
    fits: tuple[FitRecord, ...]
    sources: tuple[SourceLinkRecord, ...]
    look: Settings
    view: Settings
    origin: OriginRecord | None = None
    active_fit: int = 0
