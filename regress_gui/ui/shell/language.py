"""The window's language: from the option, the Language menu or the system, in that order."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QSettings, QTranslator
from PySide6.QtWidgets import QMenu

from regress_gui.i18n.catalogs import list_languages
from regress_gui.i18n.conventions import (
    SOURCE_LANGUAGE,
    set_process_conventions,
    use_language,
)
from regress_gui.i18n.messages import tr
from regress_gui.i18n.selection import create_conventions, get_language_name, match_language

_KEY = "language"


def install_language(app: QCoreApplication, requested: str | None) -> None:
    """Set the language and number marks. The window's modules must be imported after this."""
    system = QLocale.system()
    language = match_language([requested or _read_saved_language(), *system.uiLanguages()])
    set_process_conventions(
        create_conventions(language, system.decimalPoint(), system.groupSeparator())
    )
    if language != SOURCE_LANGUAGE:  # Qt's own buttons and dialogs
        translator = QTranslator(app)
        directory = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if translator.load(f"qtbase_{language}", directory):
            app.installTranslator(translator)


def populate_language_menu(show_notice: Callable[[str], object], menu: QMenu) -> None:
    def select_language(language: str) -> None:
        QSettings().setValue(_KEY, language)
        language = match_language([language, *QLocale.system().uiLanguages()])
        with use_language(language):
            text = str(tr("The language changes when regress-gui is next started."))
        show_notice(text)

    for language in ("", *list_languages()):
        name = get_language_name(language) if language else tr("System")
        action = menu.addAction(name, partial(select_language, language))
        action.setCheckable(True)
        action.setChecked(language == _read_saved_language())


def _read_saved_language() -> str:
    return str(QSettings().value(_KEY, ""))
