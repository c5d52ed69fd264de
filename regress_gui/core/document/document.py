"""The document: all user data as one immutable value. Undo restores the previous value."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regress_gui.core.data.column import Column, ColumnId
from regress_gui.core.data.table import Table
from regress_gui.core.document.figure import FigureSpec, SeriesStyle
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.ids import FitId as FitId
from regress_gui.core.document.ids import SeriesId as SeriesId
from regress_gui.core.document.model import DEFAULT_MODEL, ModelSpec, map_columns
from regress_gui.core.document.picture import Picture
from regress_gui.core.document.sources import (
    RECORDED_ROW_COUNT,
    FileSource,
    ImageSource,
    SkippedLine,
    Source,
    compute_row_checksums,
    summarize_sources,
)


@dataclass(frozen=True)
class UnknownSample:
    """A sample whose x is estimated from its `readings` of y.

    `sigma_or_weight` is one reading's σ or weight, for a fit that takes those from a column. With
    `is_raw`, the readings are of the column that y is a formula of.
    """

    readings: tuple[float, ...]
    name: str = ""
    sigma_or_weight: float | None = None
    dilution: float = 1.0
    is_raw: bool = False


@dataclass(frozen=True)
class Queries:
    """The quantities to compute from the fit."""

    predict_at: tuple[tuple[float, ...], ...] = ()  # one value per numeric x column
    unknowns: tuple[UnknownSample, ...] = ()
    formulas: tuple[str, ...] = ()  # of m and b
    formula_units: tuple[tuple[str, str], ...] = ()  # a formula, and the unit that the user gave it
    x_intercept: bool = False
    limits: bool = False  # back-calculated standards, and limits of detection
    extreme_lines: bool = False
    compare_weights: bool = False
    agreement: bool = False  # of x and y, as two methods of measuring one quantity
    percent_differences: bool = False  # the agreement is that of differences in percent


@dataclass(frozen=True)
class FitSpec:
    """One fit. An empty `name` is generated from what distinguishes it from the others."""

    model: ModelSpec[ColumnId]
    queries: Queries = Queries()
    name: str = ""
    styles: tuple[SeriesStyle, ...] = ()
    id: FitId = field(default_factory=FitId, compare=False, repr=False)
    # The last result of `get_model`, as every edit asks for the models of hundreds of fits.
    _memo: list[tuple[Columns, ModelSpec]] = field(
        default_factory=list, init=False, compare=False, repr=False
    )

    def get_model(self, table: Table) -> ModelSpec:
        """Return the model with the indices that its columns have in `table`."""
        for columns, model in self._memo:
            if columns is table.columns:
                return model
        model = map_columns(self.model, table.column_indices)
        self._memo[:] = [(table.columns, model)]
        return model

    def with_model(self, model: ModelSpec, table: Table, queries: Queries) -> FitSpec:
        """Return the fit with `model`, which has the indices of columns in `table`."""
        fit = FitSpec(
            map_columns(model, table.column_ids), queries, self.name, self.styles, self.id
        )
        fit._memo.append((table.columns, model))
        return fit

    def get_style(self, group: str = "") -> SeriesStyle:
        return next((style for style in self.styles if style.group == group), None) or SeriesStyle(
            group
        )

    def with_style(self, style: SeriesStyle) -> FitSpec:
        others = tuple(other for other in self.styles if other.group != style.group)
        return replace(
            self, styles=others if style == SeriesStyle(style.group) else (*others, style)
        )


@dataclass(frozen=True)
class ViewState:
    """The viewport in plot coordinates, sort order and active fit: saved, but not undoable."""

    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    sort_column: ColumnId | None = None
    sort_descending: bool = False
    locked: bool = False
    active_fit: FitId | None = None


@dataclass(frozen=True, eq=False)
class Document:
    """One table with one or more fits. Without `sources`, the data were entered by hand."""

    table: Table
    fits: tuple[FitSpec, ...]
    sources: tuple[Source, ...] = ()
    figure: FigureSpec = field(default_factory=FigureSpec)

    @cached_property
    def fit_indices(self) -> dict[FitId, int]:
        return {fit.id: index for index, fit in enumerate(self.fits)}

    @cached_property
    def models(self) -> tuple[ModelSpec, ...]:
        """The model of each fit, with the indices of its columns."""
        return tuple(fit.get_model(self.table) for fit in self.fits)

    def get_fit(self, fit_id: FitId | None) -> FitSpec:
        """Return the fit `fit_id`; the first one if there is no such fit."""
        return self.fits[self.fit_indices.get(fit_id, 0) if fit_id else 0]

    @cached_property
    def source(self) -> Source | None:
        """A description of all sources together."""
        return summarize_sources(self.sources)

    @property
    def skipped_lines(self) -> tuple[SkippedLine, ...]:
        return self.source.skipped if self.source else ()

    @property
    def image_source(self) -> ImageSource | None:
        """The source of a document that began with a picture."""
        return next((s for s in self.sources[:1] if isinstance(s, ImageSource)), None)

    @property
    def picture(self) -> Picture | None:
        return self.image_source.picture if self.image_source else None

    @property
    def file_sources(self) -> dict[int, FileSource]:
        return {k: s for k, s in enumerate(self.sources) if isinstance(s, FileSource)}

    def with_source(self, index: int, source: Source) -> Document:
        """Return the document with `source` at `index`, which may be one past the end."""
        return replace(self, sources=(*self.sources[:index], source, *self.sources[index + 1 :]))

    @property
    def flags_mouse_edits(self) -> bool:
        """Whether the data were measured, and not entered by hand or taken from a picture."""
        return bool(self.sources) and self.picture is None


def create_document(table: Table | None = None, model: ModelSpec = DEFAULT_MODEL) -> Document:
    """Return a document with one fit, by default of an empty table with an x and a y column."""
    table = Table((Column("x"), Column("y"))) if table is None else table
    return Document(table, (FitSpec(map_columns(model, table.column_ids)),))


def create_file_document(
    table: Table,
    x: int,
    y: int,
    name: str = "",
    description: str = "",
    skipped: tuple[SkippedLine, ...] = (),
) -> Document:
    """Return a document of the file `name`, with one fit of the column at index `y` on `x`."""
    last_rows = table.take_rows(np.arange(max(len(table) - RECORDED_ROW_COUNT, 0), len(table)))
    source = FileSource(
        name,
        description,
        skipped,
        columns=frozendict((column.name, column.id) for column in table.columns),
        last_rows=compute_row_checksums(last_rows),
    )
    return create_document(table, ModelSpec((x,), y)).with_source(0, source)


def detach_sources(document: Document) -> Document:
    """Return `document`, which was read from bytes, without a file to read again."""
    sources = tuple(Source(s.name, s.description, s.skipped) for s in document.sources)
    return replace(document, sources=sources)
