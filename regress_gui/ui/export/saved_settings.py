"""The last export settings, persisted in QSettings."""

from dataclasses import replace
from typing import cast

from PySide6.QtCore import QLocale, QSettings

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.figure import FigureStyle
from regress_gui.report.settings import ExportSettings, FigureSettings, Paper, ReportSection

_FIGURE_KEYS = ("width", "height", "dpi", "equation", "residuals")


def load_export_settings(document_id: str, style: FigureStyle) -> ExportSettings:
    """Load the settings. The title and notes are restored only for the same `document_id`."""
    defaults = ExportSettings()
    uses_letter = QLocale.system().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    paper = _read_setting("paper", str(Paper.LETTER if uses_letter else Paper.A4))
    settings = ExportSettings(
        author=_read_setting("author", ""),
        sections=frozenset(
            t for t in ReportSection if _read_setting(f"topics/{t}", t in defaults.sections)
        ),
        paper=Paper.LETTER if paper == Paper.LETTER else Paper.A4,
        figure=_load_figure_settings(style),
    )
    if _read_setting("owner", "") != document_id:
        return settings
    return replace(settings, title=_read_setting("title", ""), notes=_read_setting("notes", ""))


def save_export_settings(settings: ExportSettings, document_id: str, style: FigureStyle) -> None:
    values = {"owner": document_id, "paper": str(settings.paper)}
    values |= {"title": settings.title, "author": settings.author, "notes": settings.notes}
    sections = {f"topics/{section}": section in settings.sections for section in ReportSection}
    figure_values = {
        _get_figure_key(name, style): getattr(settings.figure, name) for name in _FIGURE_KEYS
    }
    store = QSettings()
    for key, value in (*values.items(), *sections.items(), *figure_values.items()):
        store.setValue(f"export/{key}", value)


def load_suffix(*, is_figure: bool) -> str:
    return _read_setting(_get_suffix_key(is_figure=is_figure), ".png" if is_figure else ".pdf")


def save_suffix(*, is_figure: bool, suffix: str) -> None:
    QSettings().setValue(f"export/{_get_suffix_key(is_figure=is_figure)}", suffix)


def _get_suffix_key(*, is_figure: bool) -> str:
    return "figure/suffix" if is_figure else "suffix"


def _get_figure_key(name: str, style: FigureStyle) -> str:
    """Each style has its own size; that of the default style is under the plain key."""
    is_own = name in ("width", "height") and style.size != FigureStyle.size
    return f"figure/{name}-{style.size[0]:g}x{style.size[1]:g}" if is_own else f"figure/{name}"


def _load_figure_settings(style: FigureStyle) -> FigureSettings:
    defaults = FigureSettings(*style.size)
    figure_settings = FigureSettings(
        **{
            key: _read_setting(_get_figure_key(key, style), getattr(defaults, key))
            for key in _FIGURE_KEYS
        }
    )
    try:
        figure_settings.validate_size()
    except Refusal:
        return FigureSettings()
    return figure_settings


def _read_setting[T: (str, bool, int, float)](key: str, default: T) -> T:
    return cast(T, QSettings().value(f"export/{key}", default, type(default)))
