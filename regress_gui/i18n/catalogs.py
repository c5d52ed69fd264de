"""Find and load the gettext catalogs, which are compiled in memory from their `.po` files."""

import gettext
from functools import cache
from importlib.resources import files
from io import BytesIO

lazy from babel.messages import mofile, pofile

from regress_gui.i18n.conventions import SOURCE_LANGUAGE


@cache
def list_languages() -> list[str]:
    names = sorted(entry.name for entry in (files("regress_gui.resources") / "locale").iterdir())
    return [SOURCE_LANGUAGE, *(name.removesuffix(".po") for name in names if name.endswith(".po"))]


@cache
def load_translations(language: str) -> gettext.NullTranslations:
    if language == SOURCE_LANGUAGE:
        return gettext.NullTranslations()
    compiled = BytesIO()
    with files("regress_gui.resources").joinpath("locale", f"{language}.po").open("rb") as file:
        mofile.write_mo(compiled, pofile.read_po(file))
    return gettext.GNUTranslations(BytesIO(compiled.getvalue()))
