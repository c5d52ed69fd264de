"""The entries of a column's menu that change the model's inputs."""

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.user import Key, enter_text

X = np.arange(1.0, 10)
BATCH = np.array([1, 2, 3] * 3)
Y = np.array([3.1, 9.8, 5.2, 6.1, 12.7, 8.3, 8.8, 16.1, 10.9])


@pytest.fixture
def loaded(user, tmp_path):
    columns = np.column_stack([X, Y, BATCH])
    np.savetxt(tmp_path / "a.csv", columns, "%g", ",", header="x,y,batch", comments="")
    user.drop_file(tmp_path / "a.csv")
    return user


def choose_column_entry(user, section, entry):
    user.click_cell(0, section)
    user.choose_menu_entry("Data", "This column", entry)
    user.wait_until_idle()


def test_edited_formula_updates_its_cells_and_the_fit(loaded):
    loaded.expect_dialogs(enter_text("x^2"))
    loaded.choose_menu_entry("Data", "Add formula column")
    choose_column_entry(loaded, 4, "Use as x")
    loaded.expect_dialogs(enter_text("1/x"))
    choose_column_entry(loaded, 4, "Edit name or formula")
    assert [row[3] for row in loaded.get_rows()] == pytest.approx(1 / X)
    assert loaded.fit.slope == pytest.approx(np.polyfit(1 / X, Y, 1)[0])
    loaded.choose_menu_entry("Edit", "Undo")
    loaded.wait_until_idle()
    assert loaded.fit.slope == pytest.approx(np.polyfit(X**2, Y, 1)[0])


def test_invalid_formula_keeps_the_dialog_open_and_the_column_unchanged(loaded):
    messages = []

    def enter_unknown_name(dialog):
        enter_text("2*mass")(dialog)
        messages.extend(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())
        QTest.keyClick(dialog, Key.Key_Escape)

    loaded.expect_dialogs(enter_text("x^2"))
    loaded.choose_menu_entry("Data", "Add formula column")
    loaded.expect_dialogs(enter_unknown_name)
    choose_column_entry(loaded, 4, "Edit name or formula")
    assert any("mass" in message for message in messages)
    assert [row[3] for row in loaded.get_rows()] == pytest.approx(X**2)


def test_numeric_column_becomes_categorical_and_numeric_again(loaded):
    def assert_coefficients(*terms):
        expected = np.linalg.lstsq(np.column_stack([np.ones(9), X, *terms]), Y)[0]
        assert [term.estimate for term in loaded.fit.coefficients] == pytest.approx(expected)

    choose_column_entry(loaded, 3, "Use as a categorical x")
    assert "batch[3]" in loaded.equation
    assert_coefficients(BATCH == 2, BATCH == 3)
    choose_column_entry(loaded, 3, "Use as a numeric x")
    assert_coefficients(BATCH)
