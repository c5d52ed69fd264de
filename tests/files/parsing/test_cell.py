import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.files.parsing.cell import parse_cell
from tests.files.tables import to_timestamp

NUMBERS = {
    " 1.5 ": 1.5,
    "1,5": 1.5,
    "1.234": 1.234,
    "0,123": 0.123,
    "−2.5e3": -2500,
    "+.5": 0.5,
    "5.": 5,
    "1.5D-02": 0.015,
    "1.5×10^3": 1500,
    "12.5%": 12.5,
    "12,5 %": 12.5,
    "-$1,234.50": -1234.5,
    "$-3": -3,
    "($1,234.50)": -1234.5,
    "1.234,56 €": 1234.56,
    "1\u202f234,5": 1234.5,
    "1'234.5": 1234.5,
    "1,234,567": 1234567,
    "12,34,567": 1234567,
    "\uff11\uff12.\uff15": 12.5,
}
DATES = {
    "2024-02-29": to_timestamp(2024, 2, 29),
    "2024/2/9 7:05": to_timestamp(2024, 2, 9, 7, 5),
    "2024-02-29T12:00:00.25Z": to_timestamp(2024, 2, 29, 12, 0, 0, 250_000),
    "2024-02-29 12:00+05:30": to_timestamp(2024, 2, 29, 6, 30),
    "2024-02-29T12:00:00-0800": to_timestamp(2024, 2, 29, 20),
    "18/03/2024": to_timestamp(2024, 3, 18),
    "3/18/24 12:15 AM": to_timestamp(2024, 3, 18, 0, 15),
    "03.04.2024": to_timestamp(2024, 4, 3),
    "31.12.65": to_timestamp(1965, 12, 31),
    "5-Jan-24": to_timestamp(2024, 1, 5),
    "Monday, March 4th, 2024 1:30 pm": to_timestamp(2024, 3, 4, 13, 30),
    "4. März 2024": to_timestamp(2024, 3, 4),
    "Sept 2024": to_timestamp(2024, 9, 1),
    "Sep-24": to_timestamp(2024, 9, 1),
    "2024 Q3": to_timestamp(2024, 7, 1),
    "2024-09": to_timestamp(2024, 9, 1),
    "2024年3月4日": to_timestamp(2024, 3, 4),
}
TIMES = {
    "9:05": 32_700,
    "9:5:3": 32_703,
    "12:00:01 AM": 1,
    "25:00:00": 90_000,
    "01:23.5": 83.5,
    "-00:00:30": -30,
}


@pytest.mark.parametrize(
    ("kind", "cases"),
    [(ColumnType.NUMBER, NUMBERS), (ColumnType.DATE, DATES), (ColumnType.TIME, TIMES)],
)
def test_parses_supported_number_and_date_formats(kind, cases):
    assert {text: parse_cell(text, kind) for text in cases} == cases


@pytest.mark.parametrize(
    "text",
    ["", "NaN", "inf", "1e999", "-", ".", "1,234", "1_000", "10²", "1.2.3", "1,23,4", "(5)", "0x1"],
)
def test_invalid_or_ambiguous_number_stays_text(text):
    assert parse_cell(text, ColumnType.NUMBER) == text


@pytest.mark.parametrize("text", ["03/04/2024", "2023-02-29", "2024-01-01 25:00", "Foo 2024", "5"])
def test_invalid_or_ambiguous_date_stays_text(text):
    assert parse_cell(text, ColumnType.DATE) == text


def test_text_column_keeps_its_spelling():
    assert [parse_cell(text, ColumnType.TEXT) for text in ("007", "1.50", "7")] == [
        "007",
        "1.50",
        7,
    ]


@given(
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from([ColumnType.NUMBER, ColumnType.TEXT]),
)
def test_number_reads_back_as_it_is_shown(value, kind):
    result = parse_cell(format_cell(value, kind), kind)
    assert (result, math.copysign(1, result)) == (value, math.copysign(1, value))


@given(st.integers(-4 * 10**15, 4 * 10**15), st.sampled_from([ColumnType.DATE, ColumnType.TIME]))
def test_time_reads_back_as_it_is_shown(microseconds, kind):
    assert parse_cell(format_cell(microseconds / 10**6, kind), kind) == microseconds / 10**6


def test_light_modules_load_no_heavy_library():
    modules = ", ".join(
        f"regress_gui.files.{m}" for m in ("parsing.cell", "loader", "project.recovery")
    )
    code = f"import sys, {modules}; sys.exit('polars' in sys.modules or 'openpyxl' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
