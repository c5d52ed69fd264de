"""A short column and a long one give the same results."""

import polars as pl
import pytest

from regress_gui.files.parsing import texts

pytestmark = pytest.mark.parametrize("repeat_count", [1, 1_000])


def test_strips_whitespace_and_replaces_null(repeat_count):
    cells = pl.Series([" a\t", None, "\u00a0b", "c d"] * repeat_count)
    assert texts.strip_texts(cells).to_list() == ["a", "", "b", "c d"] * repeat_count


def test_replaces_characters_simultaneously(repeat_count):
    cells = pl.Series(["1.234,5", None, ""] * repeat_count)
    replaced = texts.replace_in_texts(cells, {",": ".", ".": "?"})
    assert replaced.to_list() == ["1?234.5", None, ""] * repeat_count


def test_matches_pattern_anywhere_but_not_in_null(repeat_count):
    cells = pl.Series(["1,5", None, "15", "a.b"] * repeat_count)
    assert texts.match_texts(cells, "[.,]").tolist() == [True, False, False, True] * repeat_count


def test_finds_distinct_texts_in_order_of_appearance(repeat_count):
    distinct, rows = texts.find_distinct_texts(pl.Series(["b", "b", "", "a"] * repeat_count))
    assert (distinct.to_list(), rows.tolist()) == (["b", "", "a"], [0, 2, 3])


def test_encodes_unlisted_text_as_minus_one(repeat_count):
    cells = pl.Series(["b", "c", "a"] * repeat_count)
    assert texts.encode_texts(cells, ["a", "b"]).tolist() == [1, -1, 0] * repeat_count
