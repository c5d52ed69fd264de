"""User settings for an export."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.ids import SeriesId
from regress_gui.files.options import AUTOMATIC, ReadOptions
from regress_gui.files.signatures import FileSignature, read_signature
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.axes import Range

SIDE_MM_RANGE = (50, 500)
DPI_RANGE = (50, 1_200)
_MAX_PIXELS = 60_000_000

type PageSize = tuple[float, float]
"""Width and height in millimetres."""


class ReportSection(StrEnum):
    """The optional sections of a report, in order. The fit result is always included."""

    FIGURE = "figure"
    STATISTICS = "statistics"
    CHECKS = "checks"
    DIAGNOSTIC_PLOTS = "diagnostics"
    QUERIES = "answers"
    UNUSED = "unused"
    DATA = "data"
    WORKING = "working"
    METHOD = "method"


SECTION_LABELS = {
    ReportSection.FIGURE: tr("Figure"),
    ReportSection.STATISTICS: tr("Statistics"),
    ReportSection.CHECKS: tr("Checks"),
    ReportSection.DIAGNOSTIC_PLOTS: tr("Diagnostic plots"),
    ReportSection.QUERIES: tr("Predictions and derived quantities"),
    ReportSection.UNUSED: tr("Rows not in the fit"),
    ReportSection.DATA: tr("Data and residuals"),
    ReportSection.WORKING: tr("Worked solution"),
    ReportSection.METHOD: tr("Method and command"),
}


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"

    @property
    def size(self) -> PageSize:
        return (215.9, 279.4) if self is Paper.LETTER else (210.0, 297.0)


@dataclass(frozen=True)
class DocumentOrigin:
    """A document as loaded from `path` (None for standard input), before any edit.

    `options` are those that the user specified, not those that the reader detected.
    """

    path: Path | None
    document: Document
    options: ReadOptions = AUTOMATIC
    is_project: bool = False
    _file_signature: FileSignature | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_file_signature", read_signature(self.path))

    @property
    def is_current(self) -> bool:
        """Whether the file is unchanged since this object was created."""
        return self.path is None or (
            self._file_signature is not None and self._file_signature == read_signature(self.path)
        )


@dataclass(frozen=True)
class FigureSettings:
    """Figure options. The size is in millimetres; `dpi` applies to PNG, TIFF and to density images.

    `view` is the plot's ranges in the window; without it, the axes are fitted to the data.
    """

    width: float = 160.0
    height: float = 110.0
    dpi: int = 300
    equation: bool = True
    residuals: bool = False
    view: tuple[Range, Range] | None = None
    active_series: SeriesId | None = None

    def validate_size(self) -> None:
        if not all(
            SIDE_MM_RANGE[0] <= side <= SIDE_MM_RANGE[1] for side in (self.width, self.height)
        ):
            raise Refusal(
                tr(
                    "The figure size is {width:g} × {height:g} mm. Each side must be "
                    "{minimum} to {maximum} mm.",
                    width=self.width,
                    height=self.height,
                    minimum=SIDE_MM_RANGE[0],
                    maximum=SIDE_MM_RANGE[1],
                )
            )
        if not DPI_RANGE[0] <= self.dpi <= DPI_RANGE[1]:
            raise Refusal(
                tr(
                    "The resolution is {dpi:,} dpi. It must be {minimum} to {maximum:,} dpi.",
                    dpi=self.dpi,
                    minimum=DPI_RANGE[0],
                    maximum=DPI_RANGE[1],
                )
            )
        if self.width * self.height * (self.dpi / 25.4) ** 2 > _MAX_PIXELS:
            raise Refusal(
                tr(
                    "The figure would have over {max_pixels:,} pixels. Lower its size "
                    "or resolution.",
                    max_pixels=_MAX_PIXELS,
                )
            )


@dataclass(frozen=True)
class ExportSettings:
    """Export options. With `figure_only`, a PDF contains the figure instead of the report.

    `origin` is the input file: an export must not overwrite it, and the report's command reads it.
    """

    title: str = ""
    author: str = ""
    notes: str = ""
    sections: frozenset[ReportSection] = frozenset(ReportSection) - {
        ReportSection.WORKING,
        ReportSection.DIAGNOSTIC_PLOTS,
    }
    paper: Paper = Paper.A4
    figure: FigureSettings = FigureSettings()
    figure_only: bool = False
    origin: DocumentOrigin | None = None
    language: str | None = None  # None for that of the window or the command

    @property
    def page_size(self) -> PageSize:
        """The size of the paper, which is turned to landscape to print a wide figure."""
        width, height = self.paper.size
        is_landscape = self.figure_only and self.figure.width > self.figure.height
        return (height, width) if is_landscape else (width, height)


def select_fitted_series(snapshot: Snapshot, settings: FigureSettings) -> FigureSettings:
    """Return `settings` with an active fit that has a line; raise Refusal if none has one."""
    active, fit_id = settings.active_series, snapshot.require_fitted(settings.active_series).spec.id
    return (
        settings
        if active and active.fit_id is fit_id
        else replace(settings, active_series=SeriesId(fit_id))
    )
