"""Extract the marked messages. `python -m tests.languages.catalogs [LANGUAGE…]` updates the
catalogs.
"""

import sys
from pathlib import Path

from babel.messages import Catalog, extract, pofile

ROOT = Path(__file__).parents[2]
CATALOG_DIRECTORY = ROOT / "resources" / "locale"


def extract_template():
    template = Catalog(project="regress-gui")
    keywords = {"tr": None, "tr_plural": (1, 2), "tr_context": ((1, "c"), 2)}
    entries = extract.extract_from_dir(ROOT / "regress_gui", keywords=keywords)
    for path, _, message, _, context in entries:
        template.add(message, locations=[(path, None)], context=context).flags.clear()
    return template


def read_catalog(language):
    with (CATALOG_DIRECTORY / f"{language}.po").open("rb") as file:
        return pofile.read_po(file)


def write_catalog(catalog):
    with (CATALOG_DIRECTORY / f"{catalog.locale_identifier}.po").open("wb") as file:
        pofile.write_po(file, catalog, width=100, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    existing = [path.stem for path in CATALOG_DIRECTORY.glob("*.po")]
    for language in {*existing, *sys.argv[1:]}:
        catalog = read_catalog(language) if language in existing else Catalog(language, fuzzy=False)
        catalog.update(extract_template(), no_fuzzy_matching=True, update_creation_date=False)
        write_catalog(catalog)
