"""The document: all user data as one immutable value. Undo restores the previous value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regress_gui.core.data.column import Column
from regress_gui.core.data.table import Table
from regress_gui.core.document.figure import FigureSpec, SeriesStyle
from regress_gui.core.document.model import ModelSpec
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
    x_intercept: bool = False
    limits: bool = False  # back-calculated standards, and limits of detection
    extreme_lines: bool = False
    compare_weights: bool = False
    agreement: bool = False  # of x and y, as two methods of measuring one quantity


@dataclass(frozen=True)
class FitSpec:
    """One fit. An empty `name` is generated from what distinguishes it from the others."""

    model: ModelSpec = field(default_factory=ModelSpec)
    queries: Queries = field(default_factory=Queries)
    name: str = ""
    styles: tuple[SeriesStyle, ...] = ()

    def get_style(self, group: str = "") -> SeriesStyle:
        return next((style for style in self.styles if style.group == group), None) or SeriesStyle(
            group
        )

    def with_style(self, style: SeriesStyle) -> FitSpec:
        others = (other for other in self.styles if other.group != style.group)
        return replace(self, styles=(*others, *[style] * (style != SeriesStyle(style.group))))


@dataclass(frozen=True)
class ViewState:
    """The viewport, in plot coordinates, and the sort order: saved, but not undoable."""

    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    sort_column: int | None = None
    sort_descending: bool = False
    locked: bool = False


@dataclass(frozen=True, eq=False)
class Document:
    """One table with one or more fits.

    `model`, `queries`, `fit_name` and `styles` belong to the active fit, so that code for one fit
    need not know of `other_fits`. Without `sources`, the data were entered by hand.
    """

    table: Table = field(default_factory=lambda: Table((Column("x"), Column("y"))))
    model: ModelSpec = field(default_factory=ModelSpec)
    sources: tuple[Source, ...] = ()
    queries: Queries = field(default_factory=Queries)
    figure: FigureSpec = field(default_factory=FigureSpec)
    fit_name: str = ""
    styles: tuple[SeriesStyle, ...] = ()
    other_fits: tuple[FitSpec, ...] = ()
    active_index: int = 0

    @cached_property
    def source(self) -> Source | None:
        """A description of all sources together."""
        return summarize_sources(self.sources)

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

    @cached_property
    def fits(self) -> tuple[FitSpec, ...]:
        """Every fit in order, with the active one at `active_index`."""
        active = FitSpec(self.model, self.queries, self.fit_name, self.styles)
        return (
            *self.other_fits[: self.active_index],
            active,
            *self.other_fits[self.active_index :],
        )

    def with_fits(self, fits: Sequence[FitSpec], active_index: int | None = None) -> Document:
        """Return the document with `fits`; by default the active index stays, if it exists."""
        index = min(self.active_index if active_index is None else active_index, len(fits) - 1)
        fit, others = fits[index], (*fits[:index], *fits[index + 1 :])
        return Document(
            self.table,
            fit.model,
            self.sources,
            fit.queries,
            self.figure,
            fit.name,
            fit.styles,
            others,
            index,
        )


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
    return Document(table, ModelSpec(x=(x,), y=y), (source,))


def detach_sources(document: Document) -> Document:
    """Return `document`, which was read from bytes, without a file to read again."""
    sources = tuple(Source(s.name, s.description, s.skipped) for s in document.sources)
    return replace(document, sources=sources)
