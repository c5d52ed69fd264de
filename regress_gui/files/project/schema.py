"""The JSON records of a project file, and their conversion to and from a document.

Field names and defaults here are the file format. They are independent of the classes in
`regress_gui.core`, so renaming a field there changes no file.
"""

from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from regress_gui.core.data.column import Column, ColumnId, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import FitSpec, Queries, UnknownSample, ViewState
from regress_gui.core.document.model import (
    CovarianceType,
    Factor,
    ModelSpec,
    Sigma,
    Transform,
    Weighting,
)
from regress_gui.core.document.picture import MARK_COUNT, AxisCalibration, Picture
from regress_gui.core.document.sources import FileSource, ImageSource, SkippedLine, Source
from regress_gui.files.project.figure_schema import FigureRecord, SeriesStyleRecord

type Bounds = tuple[float, float]


class ColumnRecord(Struct, frozen=True):
    name: str
    kind: ColumnType = ColumnType.NUMBER
    formula: str = ""

    @classmethod
    def from_column(cls, column: Column) -> Self:
        return cls(name=column.name, kind=column.column_type, formula=column.formula)

    def to_column(self) -> Column:
        return Column(name=self.name, column_type=self.kind, formula=self.formula)


class SigmaRecord(Struct, frozen=True):
    of: int
    column: int | None = None
    value: float = 0.0
    percent: bool = False

    @classmethod
    def from_sigma(cls, sigma: Sigma) -> Self:
        return cls(
            of=sigma.target_column, column=sigma.column, value=sigma.value, percent=sigma.is_percent
        )

    def to_sigma(self) -> Sigma:
        return Sigma(
            target_column=self.of, column=self.column, value=self.value, is_percent=self.percent
        )


class FactorRecord(Struct, frozen=True):
    column: int
    reference: str = ""


class ModelRecord(Struct, frozen=True):
    x: tuple[int, ...] = (0,)
    y: int = 1
    degree: int = 1
    transform: Transform = Transform.NONE
    through: tuple[float, float] | None = None
    method: str = "least-squares"
    ratio: float = 1.0
    errors: Weighting = Weighting.NONE
    sigmas: tuple[SigmaRecord, ...] = ()
    weights: int | None = None
    group: int | None = None
    x_range: Bounds | None = None
    level: float = 0.95
    time_unit: str = "day"
    covariance: CovarianceType = CovarianceType.AUTO
    max_lag: int | None = None
    replicates: tuple[int, ...] = ()
    segmented: bool = False
    steepest: int | None = None
    factors: tuple[FactorRecord, ...] = ()
    last_rows: int | None = None
    last_span: float | None = None
    interaction: bool = False
    where: str = ""
    fixed_slope: float | None = None
    blank: float | Literal["standards"] | None = None

    @classmethod
    def from_model(cls, model: ModelSpec) -> Self:
        return cls(
            x=model.x,
            y=model.y,
            degree=model.degree,
            transform=model.transform,
            through=model.fixed_point,
            method=model.method,
            ratio=model.ratio,
            errors=model.weighting,
            sigmas=tuple(map(SigmaRecord.from_sigma, model.sigmas)),
            weights=model.weight_column,
            group=model.group_column,
            x_range=model.x_range,
            level=model.level,
            time_unit=model.time_unit,
            covariance=model.covariance,
            max_lag=model.max_lag,
            replicates=model.replicates,
            segmented=model.segmented,
            steepest=model.steepest,
            factors=tuple(
                FactorRecord(column=f.column, reference=f.reference) for f in model.factors
            ),
            last_rows=model.last_rows,
            last_span=model.last_span,
            interaction=model.interaction,
            where=model.where,
            fixed_slope=model.fixed_slope,
            blank=model.blank,
        )

    def to_model(self) -> ModelSpec:
        return ModelSpec(
            x=self.x,
            y=self.y,
            degree=self.degree,
            transform=self.transform,
            fixed_point=self.through,
            method=self.method,
            ratio=self.ratio,
            weighting=self.errors,
            sigmas=tuple(sigma.to_sigma() for sigma in self.sigmas),
            weight_column=self.weights,
            group_column=self.group,
            x_range=self.x_range,
            level=self.level,
            time_unit=self.time_unit,
            covariance=self.covariance,
            max_lag=self.max_lag,
            replicates=self.replicates,
            segmented=self.segmented,
            steepest=self.steepest,
            factors=tuple(Factor(column=f.column, reference=f.reference) for f in self.factors),
            last_rows=self.last_rows,
            last_span=self.last_span,
            interaction=self.interaction,
            where=self.where,
            fixed_slope=self.fixed_slope,
            blank=self.blank,
        )


class UnknownRecord(Struct, frozen=True):
    readings: tuple[float, ...]
    name: str = ""
    spread: float | None = None
    dilution: float = 1.0
    raw: bool = False

    @classmethod
    def from_unknown(cls, unknown: UnknownSample) -> Self:
        return cls(
            readings=unknown.readings,
            name=unknown.name,
            spread=unknown.sigma_or_weight,
            dilution=unknown.dilution,
            raw=unknown.is_raw,
        )

    def to_unknown(self) -> UnknownSample:
        return UnknownSample(
            readings=self.readings,
            name=self.name,
            sigma_or_weight=self.spread,
            dilution=self.dilution,
            is_raw=self.raw,
        )


class QueriesRecord(Struct, frozen=True):
    predict: tuple[tuple[float, ...], ...] = ()
    unknowns: tuple[UnknownRecord, ...] = ()
    formulas: tuple[str, ...] = ()
    x_intercept: bool = False
    limits: bool = False
    extreme_lines: bool = False
    compare_weights: bool = False
    agreement: bool = False

    @classmethod
    def from_queries(cls, queries: Queries) -> Self:
        return cls(
            predict=queries.predict_at,
            unknowns=tuple(map(UnknownRecord.from_unknown, queries.unknowns)),
            formulas=queries.formulas,
            x_intercept=queries.x_intercept,
            limits=queries.limits,
            extreme_lines=queries.extreme_lines,
            compare_weights=queries.compare_weights,
            agreement=queries.agreement,
        )

    def to_queries(self) -> Queries:
        return Queries(
            predict_at=self.predict,
            unknowns=tuple(unknown.to_unknown() for unknown in self.unknowns),
            formulas=self.formulas,
            x_intercept=self.x_intercept,
            limits=self.limits,
            extreme_lines=self.extreme_lines,
            compare_weights=self.compare_weights,
            agreement=self.agreement,
        )


class FitRecord(Struct, frozen=True):
    model: ModelRecord
    queries: QueriesRecord
    name: str = ""
    styles: tuple[SeriesStyleRecord, ...] = ()

    @classmethod
    def from_fit(cls, fit: FitSpec) -> Self:
        styles = tuple(map(SeriesStyleRecord.from_style, fit.styles))
        return cls(
            ModelRecord.from_model(fit.model),
            QueriesRecord.from_queries(fit.queries),
            fit.name,
            styles,
        )

    def to_fit(self) -> FitSpec:
        styles = tuple(style.to_style() for style in self.styles)
        return FitSpec(self.model.to_model(), self.queries.to_queries(), self.name, styles)


class ViewRecord(Struct, frozen=True):
    x_range: Bounds | None = None
    y_range: Bounds | None = None
    sort_column: int | None = None
    sort_descending: bool = False
    locked: bool = False

    @classmethod
    def from_view(cls, view: ViewState) -> Self:
        return cls(
            x_range=view.x_range,
            y_range=view.y_range,
            sort_column=view.sort_column,
            sort_descending=view.sort_descending,
            locked=view.locked,
        )

    def to_view(self) -> ViewState:
        return ViewState(
            x_range=self.x_range,
            y_range=self.y_range,
            sort_column=self.sort_column,
            sort_descending=self.sort_descending,
            locked=self.locked,
        )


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
    options: dict[str, str | int | bool | tuple[str, ...] | None] = {}  # noqa: RUF012
    last_rows: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_source(cls, source: Source, picture: PictureRecord | None) -> Self:
        skipped = tuple(SkippedLineRecord(s.line, s.reason, s.text) for s in source.skipped)
        record = cls(source.name, source.description, skipped, picture, source.label)
        if isinstance(source, FileSource):
            return replace(record, options=dict(source.read_options), last_rows=source.last_rows)
        return record

    def to_source(self, link: SourceLinkRecord, table: Table, picture: Picture | None) -> Source:
        def get_id(index: int | None) -> ColumnId:
            """Return the id of the column `index`, or a new one for a deleted column."""
            is_valid = index is not None and 0 <= index < len(table.columns)
            return table.columns[index or 0].id if is_valid else ColumnId()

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
        get_index = table.column_indices.get
        link = cls(piece, label_column=get_index(source.label_column or ColumnId()))
        if isinstance(source, FileSource):
            return replace(link, fields=tuple((n, get_index(i)) for n, i in source.columns.items()))
        if isinstance(source, ImageSource):
            x, y = get_index(source.x_column), get_index(source.y_column)
            return replace(link, x_column=x, y_column=y)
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

    columns: tuple[ColumnRecord, ...]
    blocks: tuple[int, ...]
    fits: tuple[FitRecord, ...]
    sources: tuple[SourceLinkRecord, ...]
    look: FigureRecord
    view: ViewRecord
    origin: OriginRecord | None = None
    active_fit: int = 0
