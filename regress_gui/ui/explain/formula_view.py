"""One typeset formula, whose terms can be pointed at with the mouse or the arrow keys."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from regress_gui.i18n.messages import tr
from regress_gui.present.explain.notation import Node, to_plain_text
from regress_gui.report.writers.formula_images import FormulaImage, FormulaStyle, TermBounds
from regress_gui.ui.widgets.appearance import with_opacity

_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class FormulaView(QLabel):
    """A QLabel, so that screen readers treat its name as text."""

    term_hovered = Signal(str)
    """The hovered term, or "" for none."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setAccessibleDescription(
            tr("The left and right keys highlight its terms on the plot.")
        )
        self._rendered: tuple[FormulaImage, FormulaStyle] | None = None
        self._decoded: QImage | None = None
        self._term = ""

    def show_formula(self, formula: Node, image: FormulaImage, style: FormulaStyle) -> None:
        if self._rendered is None or self._rendered[0] is not image:
            self._rendered, self._decoded = (image, style), None
            self.setAccessibleName(to_plain_text(formula))
            self.setFixedHeight(round(image.height / style.pixel_ratio))
            self.update()

    def get_regions(self) -> list[tuple[str, QRectF]]:
        """Return each term with its rectangle."""
        if self._rendered is None:
            return []
        image, style = self._rendered
        return [
            (term_bounds.term, _to_region(term_bounds, style.font_size))
            for term_bounds in image.term_bounds
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._rendered is None:
            return
        image, style = self._rendered
        if self._decoded is None:
            self._decoded = QImage.fromData(image.png)
            self._decoded.setDevicePixelRatio(style.pixel_ratio)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.hasFocus():
                painter.setBrush(with_opacity(style.theme.point, 0.1))
                painter.drawRoundedRect(self.rect(), 4, 4)
            painter.setBrush(with_opacity(style.theme.selection, 0.3))
            for term, region in self.get_regions():
                if term == self._term:
                    painter.drawRoundedRect(region, 3, 3)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.drawImage(QPointF(), self._decoded)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        candidates = (
            (t, r) for t, r in self.get_regions() if r.adjusted(-6, -2, 6, 2).contains(position)
        )
        nearest = min(
            candidates,
            key=lambda candidate: _compute_distance(candidate[1], position),
            default=("", None),
        )
        self._set_hovered_term(nearest[0])

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered_term("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        terms = list(dict.fromkeys(term for term, _ in self.get_regions()))
        if (step := _ARROWS.get(Qt.Key(event.key()))) and terms:
            index = terms.index(self._term) if self._term in terms else min(-step, 0)
            self._set_hovered_term(terms[(index + step) % len(terms)])
        else:
            event.ignore()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._set_hovered_term("")
        self.update()

    def _set_hovered_term(self, term: str) -> None:
        if term != self._term:
            self._term = term
            self.term_hovered.emit(term)
            self.update()


def _to_region(term_bounds: TermBounds, size: float) -> QRectF:
    return QRectF(
        term_bounds.left - 1,
        term_bounds.baseline - 0.88 * size,
        term_bounds.right - term_bounds.left + 2,
        1.2 * size,
    )


def _compute_distance(region: QRectF, position: QPointF) -> float:
    return max(region.left() - position.x(), position.x() - region.right(), 0)
