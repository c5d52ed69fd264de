"""Print the words that the window and the report show unmarked. Run it in a process of its own."""

import gettext
import html
import re
import sys
import tempfile
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QComboBox, QMenu, QTabWidget, QWidget

from regress_gui.i18n import messages
lazy from regress_gui.core.data.progress import ignore_progress
lazy from regress_gui.report.export import export_snapshot
lazy from regress_gui.report.settings import ExportSettings, ReportSection
lazy from regress_gui.ui.files.examples import EXAMPLES
lazy from regress_gui.ui.shell.main_window import MainWindow

WORD = re.compile(r"[A-Za-z]{3,}")


class PseudoTranslations(gettext.NullTranslations):
    """Replace each Latin letter outside a placeholder with a Cyrillic one."""

    def gettext(self, message):
        return re.sub(
            r"\{[^{}]*\}|[A-Za-z]",
            lambda match: match[0] if match[0][1:] else chr(ord(match[0].lower()) + 975),
            message,
        )

    def pgettext(self, context, message):
        return self.gettext(message)

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


def iterate_window_texts(window):
    for menu in window.findChildren(QMenu):
        menu.aboutToShow.emit()
    for item in (*window.findChildren(QWidget), *window.findChildren(QAction)):
        for name in ("text", "title", "toolTip", "accessibleName", "placeholderText"):
            yield item.property(name) or ""
        if isinstance(item, QComboBox):
            yield from map(item.itemText, range(item.count()))


def wait_until_idle(window):
    QApplication.processEvents()
    while not window.workspace.jobs.is_idle:
        QApplication.processEvents()


def collect_unmarked_words(report_path):
    window, words = MainWindow(), set()
    window.show()
    for example in EXAMPLES:
        window.opener.load_document(example.load_document)
        wait_until_idle(window)
        for tabs in window.findChildren(QTabWidget):
            for index in range(tabs.count()):
                tabs.setCurrentIndex(index)
                wait_until_idle(window)
        settings = ExportSettings(sections=frozenset(ReportSection))
        export_snapshot(window.workspace.snapshot, report_path, settings, ignore_progress)
        page = re.sub(r"(?s)<(style|pre)\b.*?</\1>", "", report_path.read_text("utf-8"))
        text = html.unescape(
            re.sub(r"<[^<>]*>", " ", " ".join([page, *iterate_window_texts(window)]))
        )
        words |= set(WORD.findall(text))
    for path in (Path(__file__).parents[2] / "resources" / "samples").iterdir():
        words -= set(WORD.findall(path.read_text("utf-8")))
    return words


if __name__ == "__main__":
    messages.load_translations = lambda _: PseudoTranslations()
    app = QApplication(sys.argv[:1])
    with tempfile.TemporaryDirectory() as directory:
        print(*sorted(collect_unmarked_words(Path(directory) / "report.html")))
