import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.files.formats.csv_writer import format_tsv, write_csv
from regress_gui.files.paste import read_pasted
from regress_gui.files.reader import read_table
from tests.files.tables import get_block_rows, get_rows, to_timestamp

TEXTS = [
    "=1+1",
    "+x",
    "-x",
    "@A1",
    "'=1",
    "'90s",
    "# no comment",
    'a,"b"',
    "two\nlines",
    "µ",
    "007",
]


def make_table(**columns):
    kinds = {"when": ColumnType.DATE, "clock": ColumnType.TIME, "note": ColumnType.TEXT}
    headers = [Column(name, kinds.get(name, ColumnType.NUMBER)) for name in columns]
    return Table.from_columns(headers, [Cells.from_values(cells) for cells in columns.values()])


def write_and_read(table, directory):
    write_csv(table, directory / "a.csv")
    return read_table(directory / "a.csv").document.table


def test_writes_standard_csv(tmp_path):
    table = make_table(when=[to_timestamp(2024, 3, 4), ""], clock=[90.5, -90_000.0], y=[1.0, "NA"])
    write_csv(table, tmp_path / "a.csv")
    expected = b"when,clock,y\r\n2024-03-04,00:01:30.500,1\r\n,-25:00:00.000,NA\r\n"
    assert (tmp_path / "a.csv").read_bytes() == expected


def test_every_float_round_trips_bit_for_bit(tmp_path):
    bits = np.random.default_rng(0).integers(0, 2**64, 40_000, np.uint64).view(np.float64)
    values = np.concatenate([[-0.0, 5e-324, 1.234, 250], bits[np.isfinite(bits)]])
    table = write_and_read(
        Table.from_columns([Column("x"), Column("y")], [values, -values]), tmp_path
    )
    assert table.get_values(0).tobytes() == values.tobytes()
    assert table.get_values(1).tobytes() == (-values).tobytes()


@pytest.mark.parametrize("step", [86_400 * 10**6, 10**6, 1000, 1])
def test_dates_and_times_round_trip(tmp_path, step):
    ticks = np.random.default_rng(0).integers(-4 * 10**15, 4 * 10**15, 900) // step * step
    seconds = (ticks / 1e6).tolist()
    table = make_table(when=seconds, y=[1.5] * 900, clock=seconds)
    again = write_and_read(table, tmp_path)
    assert (again.columns, get_rows(again)) == (table.columns, get_rows(table))


def test_text_stays_text_in_spreadsheet_and_round_trips(tmp_path):
    size = len(TEXTS)
    numbers = ["1,234", "-5 or so", *map(float, range(2, size))]
    table = make_table(**{"note": TEXTS, "=x": numbers, "400": [0.5] * size})
    again = write_and_read(table, tmp_path)
    assert (again.columns, get_rows(again)) == (table.columns, get_rows(table))
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        assert not any(cell[0] in "=+-@" for row in csv.reader(file) for cell in row)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.just(""), min_size=1))
def test_copied_cells_paste_as_they_were(cells):
    table = make_table(x=cells)
    text = format_tsv(table.columns, table.blocks[0], header=False)
    assert get_block_rows(read_pasted(text)[2]) == get_rows(table)


def test_copy_has_tabs_and_may_have_names():
    table = make_table(x=[1.0, 2.5], note=["a\tb", ""])
    assert format_tsv(table.columns, table.blocks[0], header=True) == 'x\tnote\n1\t"a\tb"\n2.5\t\n'
