import pytest

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column
from regress_gui.i18n.conventions import Conventions, use_conventions
from regress_gui.present.formatting.cells import format_cells

MEASURED, FORMULA = Column("y"), Column("z", formula="y/3")


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        (MEASURED, [78.60000000000001, -3.0, "n/a", ""], ["78.6", "−3", "n/a", ""]),
        (MEASURED, [1.0976270078546495, 2.5], ["1.097627008", "2.5"]),
        (MEASURED, [1700000000.125, 1700000000.25], ["1700000000.125", "1700000000.25"]),
        (MEASURED, [123456789012.0, 1.0], ["123456789012", "1"]),
        (MEASURED, [2.5e-7, 1e300], ["2.5×10⁻⁷", "1×10³⁰⁰"]),
        (FORMULA, [0.0593 / 3, 0.05], ["0.019767", "0.050000"]),
        (FORMULA, [0.1 + 0.2, 1.25, 0.0], ["0.30", "1.25", "0.00"]),
        (FORMULA, [1 / 293.2, 1 / 298.2], ["0.00341064", "0.00335345"]),
        (FORMULA, [1e4 / 3, 1e-2 / 3], ["3333.3", "0.00333"]),
        (FORMULA, [1e-9 / 3, 0.0], ["3.3333×10⁻¹⁰", "0"]),
        (FORMULA, [""], [""]),
        (Column("y", decimals=2), [2.675, -0.001, 3.0, "x"], ["2.68", "0.00", "3.00", "x"]),
        (Column("y", decimals=10**9), [0.5], ["0.500000000000000"]),
    ],
)
def test_cells_are_rounded_for_display(column, values, expected):
    assert format_cells(Cells.from_values(values), column) == expected


def test_padded_cells_share_their_decimals_and_have_the_local_mark():
    with use_conventions(Conventions("de", ",", ".")):
        texts = format_cells(Cells.from_values([1.0, 2.25, "a.b"]), MEASURED, is_padded=True)
    assert texts == ["1,00", "2,25", "a.b"]
