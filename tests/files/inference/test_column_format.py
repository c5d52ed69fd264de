"""Decimal marks, date orders and kinds come from the whole file, or are asked for."""

from datetime import date, timedelta

import pytest

from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.options import AmbiguousInputError
from regress_gui.files.reader import read_table
from tests.files.tables import get_line_numbers, get_points, get_rows, read_text, to_timestamp

MANY = 20_000
pytestmark = pytest.mark.usefixtures("small_chunks")


@pytest.mark.parametrize(
    ("usual", "last", "first_value", "last_value"),
    [
        ("1,234", "0,5", 1.234, 0.5),
        ("1,234", "1,234.5", 1234, 1234.5),
        ("1.234", "1.234,5", 1234, 1234.5),
        ("1.234", "0.5", 1.234, 0.5),
        ("7", "2,5", 7, 2.5),
        ("0,5", "1.234", 0.5, 1234),
        ("0.5", "1,234", 0.5, 1234),
        ("0.5", "12,5", 0.5, 12.5),
        ("0.5", "−3", 0.5, -3),
        ("0.5", "inf", 0.5, "inf"),
        ("0.5", "NaN", 0.5, "NaN"),
        ("0.5", "1e999", 0.5, "1e999"),
        ("0.5", "3 kg", 0.5, "3 kg"),
        ("NA", "2.5", "NA", 2.5),
        ("31/01/2024", "01/02/2024", to_timestamp(2024, 1, 31), to_timestamp(2024, 2, 1)),
        ("03/04/2024", "03/18/2024", to_timestamp(2024, 3, 4), to_timestamp(2024, 3, 18)),
        ("03/04/2024", "18/03/2024", to_timestamp(2024, 4, 3), to_timestamp(2024, 3, 18)),
        ("2024-01-31", "2024-02-30", to_timestamp(2024, 1, 31), "2024-02-30"),
        (
            "2024-01-31",
            "2024-01-31 06:00+01:00",
            to_timestamp(2024, 1, 31),
            to_timestamp(2024, 1, 31, 5),
        ),
    ],
)
@pytest.mark.parametrize("separator", "\t;")
def test_last_line_affects_format_inference(usual, last, first_value, last_value, separator):
    text = "x;y\n" + f"{usual};1\n" * (MANY + 1) + f"{last};2\n"
    table = read_text(text.replace(";", separator)).table
    assert [table.get_cell(row, 0) for row in (0, MANY, MANY + 1)] == [first_value] * 2 + [
        last_value
    ]


def test_reads_text_cell_after_sampled_rows(monkeypatch):
    monkeypatch.undo()
    table = read_text("x\ty\n" + "1.234\t7\n" * 899_998 + "1.234,5\t7\n" + "2.000\t7\n" * 9).table
    assert (table.get_extent(0), get_line_numbers(table)[-1]) == ((1234, 2000), 900_009)


@pytest.mark.parametrize(
    ("usual", "last", "option"),
    [
        ("250", "1,234", "--decimal"),
        ("7", "1.234", "--decimal"),
        ("0.5", "1,234;1\n2,5", "--decimal"),
        ("01/01/2024", "01/02/2024", "--date-order"),
        ("18/03/2024", "03/18/2024;1\n03/04/2024", "--date-order"),
    ],
)
def test_ambiguity_after_sampled_rows_raises(usual, last, option):
    with pytest.raises(AmbiguousInputError, match=f"line 20,002.*{option}"):
        read_text("x;y\n" + f"{usual};1\n" * MANY + f"{last};2\n")


def test_count_that_gains_thousands_points_raises_ambiguity_error():
    with pytest.raises(AmbiguousInputError, match=r"1\.000 on line 1,001"):
        read_text("n\ty\n" + "".join(f"{n:,}\t7\n" for n in range(1, 3000)).replace(",", "."))


def test_each_choice_resolves_ambiguity():
    data = b"when\ty\n03/04/2024\t1,234\n05/04/2024\t2,345\n"
    with pytest.raises(AmbiguousInputError) as first:
        read_table(data)
    assert "3 April 2024 or 4 March 2024" in first.value.question
    with pytest.raises(AmbiguousInputError) as second:
        read_table(data, first.value.choices[1][1])
    document = read_table(data, second.value.choices[1][1]).document
    assert get_points(document) == [
        (to_timestamp(2024, 3, 4), 1.234),
        (to_timestamp(2024, 5, 4), 2.345),
    ]


def test_separator_determines_mark_of_three_decimal_numbers():
    assert get_points(read_text("x;y\n1;1,234\n")) == [(1, 1.234)]
    assert get_points(read_text("x\ty\n1\t1.234\n")) == [(1, 1.234)]


def test_proven_column_resolves_ambiguous_column():
    assert get_points(read_text("x\ty\n1,234\t0,5\n")) == [(1.234, 0.5)]
    assert get_points(read_text("x\ty\n1,234\t0.5\n")) == [(1234, 0.5)]


def test_ambiguous_unused_column_stays_text():
    document = read_text("x,y,checked\n1,2,03/04/2024\n2,4,05/04/2024\n")
    assert get_rows(document.table)[0] == [1, 2, "03/04/2024"]
    assert "“checked” kept as text" in document.source.description


def test_two_digit_years_parse_in_correct_order():
    days = [date(2024, 3, 1) + timedelta(n) for n in range(20)]
    document = read_text("".join(f"{day:%d/%m/%y},1\n" for day in days))
    assert get_points(document)[-1] == (to_timestamp(2024, 3, 20), 1)
    with pytest.raises(AmbiguousInputError, match="--date-order ymd"):
        read_text("".join(f"{day:%y-%m-%d},1\n" for day in days))


def test_numbers_in_other_units_are_not_mixed():
    table = read_text("Mass (g),y\n1 g,1\n2,2\n3 kg,3\n4 g,4\n").table
    assert [row[0] for row in get_rows(table)] == [1, 2, "3 kg", 4]


def test_labels_with_digits_are_text():
    table = read_text("well,x,y\n1A,1,2\n1B,2,4\n2C,3,6\n").table
    assert table.columns[0].column_type is ColumnType.TEXT


def test_encoding_is_detected_beyond_file_start():
    data = ("x,y,note\n" + "1,2,ok\n" * 100_000 + "3,4,25 °C\n").encode("cp1252")
    assert read_table(data).document.table.get_cell(100_000, 2) == "25 °C"


def test_wrong_encoding_is_rejected_by_line():
    with pytest.raises(Refusal, match=r"Line 2 is not ascii text.*--encoding"):
        read_text("x,y\n1,µ\n", encoding="ascii")
