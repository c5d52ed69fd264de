"""Light and dark colour schemes, fonts and icons."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from regress_gui.present.plot.theme import DARK, LIGHT, Theme

SCHEMES = {"System": None, "Light": LIGHT, "Dark": DARK}
_Role = QPalette.ColorRole


def get_current_theme() -> Theme:
    is_dark = QApplication.palette().color(_Role.Base).lightness() < 128
    return DARK if is_dark else LIGHT


def apply_scheme(name: str) -> None:
    """Follow the system, or force light or dark.

    Some platforms ignore the hint without a palette.
    """
    theme = SCHEMES.get(name)
    if theme is None:
        QGuiApplication.styleHints().unsetColorScheme()
        QApplication.setPalette(QPalette())
        return
    scheme = Qt.ColorScheme.Dark if theme is DARK else Qt.ColorScheme.Light
    QGuiApplication.styleHints().setColorScheme(scheme)
    # Qt derives the outlines of controls from the window's colour, so that is not too dark.
    window = blend_colours(theme.background, theme.text, 0.11 if theme is DARK else 0.06)
    palette = QPalette(
        blend_colours(theme.background, theme.text, 0.18 if theme is DARK else 0.03), window
    )
    for colour, roles in (
        (theme.background, (_Role.Base, _Role.HighlightedText, _Role.ToolTipBase)),
        (theme.text, (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText)),
        (theme.point, (_Role.Highlight, _Role.Link, _Role.Accent)),
        (theme.muted, (_Role.PlaceholderText,)),
        (theme.grid, (_Role.AlternateBase,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    faded = blend_colours(theme.background, theme.text, 0.4)
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, faded)
    QApplication.setPalette(palette)


def blend_colours(base: str, other: str, fraction: float) -> QColor:
    """Return `base` mixed with `fraction` of `other`."""
    pairs = zip(bytes.fromhex(base[1:]), bytes.fromhex(other[1:]), strict=True)
    return QColor(*(round(a + (b - a) * fraction) for a, b in pairs))


def with_opacity(colour: str, opacity: float) -> QColor:
    translucent = QColor(colour)
    translucent.setAlphaF(opacity)
    return translucent


def create_scaled_font(widget: QWidget, factor: float, *, bold: bool = False) -> QFont:
    font = QFont(QApplication.font(widget))
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def set_bold(widget: QWidget, *, bold: bool) -> None:
    """Set only the font weight, so that the size is still inherited."""
    font = QFont()
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    widget.setFont(font)


def load_icon(name: str, size: int = 64) -> QIcon:
    """Load `name` from resources/icons, with its strokes in the text colour."""
    svg_source = files("regress_gui.resources").joinpath("icons", f"{name}.svg").read_bytes()
    renderer = QSvgRenderer(svg_source.replace(b"currentColor", get_current_theme().text.encode()))
    pixmap = QPixmap(size, size)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        renderer.render(painter)
    return QIcon(pixmap)
