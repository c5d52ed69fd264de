"""Choose the language and the number marks from an option and from the system's locale."""

import locale
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

lazy from babel import Locale, UnknownLocaleError
lazy from babel.numbers import get_decimal_symbol, get_group_symbol

from regress_gui.i18n.catalogs import list_languages
from regress_gui.i18n.conventions import SOURCE_LANGUAGE, Conventions
from regress_gui.i18n.messages import tr
from regress_gui.system import is_windows, read_windows_number_marks

_NEUTRAL_LOCALES = ("", "C", "en_US", "en_GB")  # for these, Babel's data need not be loaded


def match_language(locale_names: Iterable[str]) -> str:
    """Return the language of the first of `locale_names`, such as `de-AT`, that has a catalog."""
    languages = {language.partition("_")[0]: language for language in list_languages()}
    for name in (name.replace("-", "_") for name in locale_names):
        if name in list_languages():
            return name
        if match := languages.get(name.partition("_")[0]):
            return match
    return SOURCE_LANGUAGE


def read_environment_conventions(language: str | None) -> Conventions:
    """Return the conventions of the system's locale, with `language` if it is given."""
    language = language or match_language([_read_locale_name("LANGUAGE", "LC_ALL", "LC_MESSAGES")])
    if is_windows():
        return create_conventions(language, *read_windows_number_marks())
    if (name := _read_locale_name("LC_ALL", "LC_NUMERIC")) not in _NEUTRAL_LOCALES:
        with suppress(ValueError, UnknownLocaleError):
            return create_conventions(language, get_decimal_symbol(name), get_group_symbol(name))
    return Conventions(language)


def create_conventions(language: str, decimal_mark: str, group_mark: str) -> Conventions:
    """Return conventions whose marks differ, which those that a user has customized may not."""
    decimal_mark = "," if decimal_mark == "," else "."
    if group_mark == decimal_mark:
        group_mark = "." if decimal_mark == "," else ","
    return Conventions(language, decimal_mark, group_mark)


def add_language_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--language", choices=list_languages(), help=tr("by default that of the system")
    )


def find_language_option(argv: Sequence[str]) -> str | None:
    """Return a valid `--language` in `argv`. The parser's own messages depend on it."""
    options = {*argv, *map("=".join, pairwise(argv))}
    return next((name for name in list_languages() if f"--language={name}" in options), None)


def get_language_name(language: str) -> str:
    """Return the name of `language` in that language."""
    return Locale.parse(language).get_display_name() or language


def _read_locale_name(*variables: str) -> str:
    try:
        return locale.getdefaultlocale((*variables, "LANG"))[0] or ""
    except ValueError:  # not the name of a locale
        return ""
