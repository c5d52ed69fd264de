"""The language and the number marks in effect: those of the process, or of an enclosing block.

Both start neutral, so the Python API gives the same text in every locale.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

SOURCE_LANGUAGE = "en"


class Conventions(NamedTuple):
    language: str = SOURCE_LANGUAGE
    decimal_mark: str = "."
    group_mark: str = ","


NEUTRAL = Conventions()
"""For what programs read: JSON, projects, CSV, scripts and commands."""

_process = [NEUTRAL]
_override = ContextVar[Conventions | None]("conventions", default=None)


def get_conventions() -> Conventions:
    return _override.get() or _process[0]


def set_process_conventions(conventions: Conventions) -> None:
    """Set the conventions of all threads. Call it before importing a module that has labels."""
    _process[0] = conventions


@contextmanager
def use_conventions(conventions: Conventions) -> Iterator[None]:
    """Override the conventions on this thread. It can also decorate a function."""
    with _override.set(conventions):
        yield


def use_language(language: str | None) -> AbstractContextManager[None]:
    """Override only the language on this thread, unless `language` is None."""
    conventions = get_conventions()
    return use_conventions(conventions._replace(language=language or conventions.language))


def localize_number(text: str) -> str:
    """Replace the point and the thousands commas in `text` with the marks in effect."""
    _, decimal_mark, group_mark = get_conventions()
    if (decimal_mark, group_mark) == (".", ","):
        return text
    return text.translate({ord("."): decimal_mark, ord(","): group_mark})
