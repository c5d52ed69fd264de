"""Mark a message for translation, and fill in its named placeholders."""

from collections.abc import Callable, Iterable
from string import Formatter
from typing import Any, Self

from regress_gui.i18n.catalogs import load_translations
from regress_gui.i18n.conventions import (
    NEUTRAL,
    SOURCE_LANGUAGE,
    get_conventions,
    localize_number,
    use_conventions,
)


class Message(str):
    """Translated text that can be rendered again under other conventions.

    `str()` and `format()` render it. Constants, snapshots and sources hold messages from before
    an export chose its language.
    """

    __slots__ = ("render",)
    render: Callable[[], str]

    def __new__(cls, render: Callable[[], str]) -> Self:
        message = super().__new__(cls, render())
        message.render = render
        return message

    def __str__(self) -> str:
        return self.render()

    def __format__(self, format_spec: str) -> str:
        return format(self.render(), format_spec)

    def __add__(self, other: str) -> str:
        return join_text("", (self, other))

    def __radd__(self, other: str) -> str:
        return join_text("", (other, self))

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


class _LocaleFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, int | float):
            return localize_number(format(value, format_spec))
        return format(value, format_spec)


_FORMATTER = _LocaleFormatter()


def _fill_placeholders(text: str, values: dict[str, object]) -> str:
    has_neutral_marks = get_conventions()[1:] == NEUTRAL[1:]
    return text.format_map(values) if has_neutral_marks else _FORMATTER.vformat(text, (), values)


def tr(message: str, /, **values: object) -> str:
    """Translate `message`, and fill in `values`. Without `values`, braces stay as they are."""

    def render() -> str:
        text = load_translations(get_conventions().language).gettext(message)
        return _fill_placeholders(text, values) if values else text

    return Message(render)


def tr_context(context: str, message: str, /) -> str:
    """Translate `message`, a word with several meanings, in the one that `context` names."""
    return Message(lambda: load_translations(get_conventions().language).pgettext(context, message))


def tr_plural(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Translate the form that suits `count`, which is also the placeholder `count`."""

    def render() -> str:
        text = load_translations(get_conventions().language).ngettext(singular, plural, int(count))
        return _fill_placeholders(text, {"count": int(count)} | values)

    return Message(render)


def join_text(separator: str, parts: Iterable[str]) -> str:
    """Join `parts` so that the messages among them can still be rendered again."""
    items = tuple(parts)
    return Message(lambda: str(separator).join(map(str, items)))


def capitalize_text(text: str) -> str:
    """Capitalize the first letter of `text`, and leave the others as they are."""
    return Message(lambda: (rendered := str(text))[:1].upper() + rendered[1:])


def decapitalize_text(text: str) -> str:
    """Start `text` in lower case, in English only: other languages may capitalize their nouns."""
    text = str(text)
    return text[:1].lower() + text[1:] if get_conventions().language == SOURCE_LANGUAGE else text


def render_neutral(text: str) -> str:
    """Return a message in English, to be stored or compared."""
    with use_conventions(NEUTRAL):
        return str(text)
