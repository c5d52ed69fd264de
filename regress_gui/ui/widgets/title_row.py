"""A section heading that can show "Updating…"."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from regress_gui.i18n.messages import tr
from regress_gui.ui.widgets.labels import ElidedLabel, LinkButton, create_heading
from regress_gui.ui.widgets.layouts import create_row


class TitleRow(QWidget):
    def __init__(self, title: str, *links: LinkButton) -> None:
        super().__init__()
        self.status_label = ElidedLabel(tone="muted")
        row = create_row(self, spacing=10)
        label = create_heading(title)
        label.setContentsMargins(0, 8, 0, 2)  # level with the links
        for widget in (label, self.status_label, *links):
            row.addWidget(widget, int(widget is self.status_label), Qt.AlignmentFlag.AlignBottom)

    def set_updating(self, *, updating: bool) -> None:
        self.status_label.setText(tr("Updating…") if updating else "")
