"""The markup of titles and labels."""

import pytest

from regress_gui.core.document.markup import parse_markup, restore_markup, to_plain_text
from regress_gui.present.formatting.text import wrap_markup


@pytest.mark.parametrize(
    "text",
    ["a*b*c", "k_obs_1", "<i>x</i>", "$x$", r"C:\items", r"\it", r"\it{}", r"\it{a", "{a}", "_{}"],
)
def test_text_without_markup_is_literal(text):
    assert parse_markup(text) == [(text, "", False)]
    assert to_plain_text(text) == text


@pytest.mark.parametrize(
    ("markup", "runs", "plain"),
    [
        (r"\it{E. coli} K12", [("E. coli", "", True), (" K12", "", False)], "E. coli K12"),
        (r"\it{k}_{obs}", [("k", "", True), ("obs", "_", False)], "k_obs"),
        (r"\it{K^{-1}}", [("K", "", True), ("−1", "^", True)], "K⁻¹"),
        (r"x_{\it{i}+1}", [("x", "", False), ("i", "_", True), ("+1", "_", False)], "x_i+1"),
        ("a_{b_{2}}", [("a_{b", "", False), ("2", "_", False), ("}", "", False)], "a_{b₂}"),
    ],
)
def test_parses_italics_and_scripts(markup, runs, plain):
    assert parse_markup(markup) == runs
    assert to_plain_text(markup) == plain


def test_wrapped_lines_keep_their_styles():
    lines = wrap_markup(r"Growth of \it{Escherichia coli} in H_{2}O", 23, 2)
    assert lines == [r"Growth of \it{Escherichia}", r"\it{coli} in H_{2}O"]


def test_elided_text_keeps_styles_of_both_ends():
    markup = r"\it{Escherichia coli} per cm^{2}"
    assert restore_markup(markup, ["Esch…r cm2"]) == [r"\it{Esch}…r cm^{2}"]
