import os
import re
import subprocess
import sys

import pytest

from regress_gui.i18n.catalogs import list_languages
from regress_gui.i18n.selection import match_language
from tests.languages.catalogs import ROOT, extract_template, read_catalog

# Symbols, names, shortcuts and option values, which are the same in every language.
UNTRANSLATED = [
    "ANOVA",
    "LOD",
    "LOQ",
    "RSS",
    "SSE",
    "SST",
    "VIF",
    "diag",
    "exp",
    "median",
    "wxy",
    "and",
    "standards",
    "Deutsch",
    "English",
]
QT_WORDS = {"Scroll", "Left", "Right", "Export"}  # in the widgets of Qt and pyqtgraph


@pytest.fixture(scope="module")
def template():
    return extract_template()


def list_placeholders(text):
    return set(re.findall(r"\{[a-z_]\w*(?::[^{}]*)?\}", text))


@pytest.mark.parametrize("language", list_languages()[1:])
def test_catalog_translates_exactly_the_marked_messages(template, language):
    catalog = read_catalog(language)
    assert {(m.context, m.id) for m in catalog} == {(m.context, m.id) for m in template}
    assert not catalog.obsolete
    for message in list(catalog)[1:]:
        sources, texts = (
            (message.id, message.string)
            if message.pluralizable
            else ([message.id], [message.string])
        )
        assert not message.fuzzy, message.id
        assert len(texts) == (catalog.num_plurals if message.pluralizable else 1)
        for text in texts:
            assert text, message.id
            assert list_placeholders(text) == list_placeholders(sources[-1]), message.id
            assert text.count("&") == sources[-1].count("&"), message.id


def test_catalogs_have_no_text_of_each_other():
    for message in read_catalog("de"):
        assert not re.search("[\u3000-\u9fff\uff00-\uffef]", "".join(message.string))
    for message in list(read_catalog("zh_CN"))[1:]:
        text = re.sub(r"\{[^{}]*\}", "", "".join(message.string))
        if not re.search("[\u4e00-\u9fff]", text):
            assert all(word in str(message.id) for word in re.findall(r"[^\W\d]+", text)), text


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["de-AT"], "de"),
        (["zh-Hans-CN"], "zh_CN"),
        (["fr_FR", "de"], "de"),
        (["", "en-US", "de"], "en"),
        (["C"], "en"),
    ],
)
def test_language_is_the_first_that_has_a_catalog(names, expected):
    assert match_language(names) == expected


def test_pseudo_language_leaves_no_unmarked_word(tmp_path):
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    output = subprocess.run(
        [sys.executable, "-m", "tests.languages.pseudo_language"],
        cwd=ROOT,
        env=os.environ | homes,
        capture_output=True,
        text=True,
        check=True,
        timeout=200,
    )
    assert "SSE" in output.stdout
    assert set(output.stdout.split()) - {*UNTRANSLATED, *QT_WORDS} == set()
    assert "Traceback" not in output.stderr
