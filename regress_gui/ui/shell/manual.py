"""The manual, shown from the pages that ship with the package."""

from importlib.resources import files

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextCursor, QTextImageFormat
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from regress_gui.i18n.conventions import get_conventions
from regress_gui.i18n.messages import tr
from regress_gui.ui.widgets.layouts import Stretch, create_row

_PAGES = (
    "getting-started",
    "installing",
    "window",
    "opening-files",
    "pictures",
    "following",
    "saving",
    "models",
    "several-fits",
    "templates",
    "standard-errors",
    "checks",
    "diagnose",
    "predict",
    "pendulum",
    "calibration",
    "method-comparison",
    "explain",
    "figure",
    "reports",
    "languages",
    "command-line",
    "python",
    "getting-started.de",
    "getting-started.zh_CN",
    "project-format",
    "speed",
    "architecture",
    "changelog",
)
_PICTURE_WIDTH = 620


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("regress-gui manual"))
        self.resize(940, 640)
        directory = files("regress_gui.resources") / "docs"
        self._texts = [(directory / f"{name}.md").read_text("utf-8") for name in _PAGES]
        self.contents = QListWidget()
        self.contents.setAccessibleName(tr("Pages"))
        self.contents.setMaximumWidth(230)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts])
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page = QTextBrowser(openLinks=False, searchPaths=[str(directory)])
        self.page.setAccessibleName(tr("Page"))
        self.page.document().setDocumentMargin(16)
        self.page.anchorClicked.connect(self._follow_link)
        self.contents.currentRowChanged.connect(self._show_page)
        create_row(self, self.contents, Stretch(self.page), margins=None)

    def open_page(self, name: str) -> None:
        translated = f"{name}.{get_conventions().language}"
        self.contents.setCurrentRow(_PAGES.index(translated if translated in _PAGES else name))
        self.show()
        self.raise_()

    def _follow_link(self, link: QUrl) -> None:
        if (name := link.fileName().removesuffix(".md")) in _PAGES:
            self.open_page(name)

    def _show_page(self, index: int) -> None:
        self.page.setMarkdown(self._texts[index])
        cursor = QTextCursor(self.page.document())
        while not (cursor := self.page.document().find("\ufffc", cursor)).isNull():
            picture: QTextImageFormat = cursor.charFormat().toImageFormat()
            picture.setWidth(_PICTURE_WIDTH)
            cursor.setCharFormat(picture)
