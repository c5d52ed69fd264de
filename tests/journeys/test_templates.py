"""Set an analysis up once, and use it on other files."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox
from scipy import stats

from tests.documents import write_plate
from tests.user import CTRL, LEFT, Key, append_text, enter_file_name, press_button

WEEK_1 = "t,y,note\n1,2,a\n2,4,b\n3,60,c\n4,8,d\n5,10,e\n"
WEEK_2 = "y,t\n3,1\n6,2\n10,3\n12,4\n"
SLOPE_2 = np.polyfit([1, 2, 3, 4], [3, 6, 10, 12], 1)[0]


@pytest.fixture
def lab(user, tmp_path):
    """Save the first week as a project, with its third row excluded."""
    (tmp_path / "week1.csv").write_text(WEEK_1)
    (tmp_path / "week2.csv").write_text(WEEK_2)
    user.drop_file(tmp_path / "week1.csv")
    user.click_cell(2, 0)
    user.expect_dialogs(enter_file_name(tmp_path / "week1.regress"))
    user.press_key(Key.Key_S, CTRL)
    user.wait_until_idle()
    return user


def replace_data(user, path, *handlers):
    user.expect_dialogs(enter_file_name(path), *handlers)
    user.choose_menu_entry("File", "Replace data…")
    user.wait_until_idle()


def click_ok(dialog):
    QTest.mouseClick(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)


def press_labelled_button(label):
    return lambda box: QTest.mouseClick(next(b for b in box.buttons() if label in b.text()), LEFT)


def test_replacement_is_one_undo_step_and_saves_under_a_new_name(lab, tmp_path):
    saved = (tmp_path / "week1.regress").read_bytes()
    replace_data(lab, tmp_path / "week2.csv")
    assert (lab.list_column_names(), lab.fit.n) == (["t", "y"], 4)
    assert lab.fit.slope == pytest.approx(SLOPE_2)
    assert "week2.csv" in lab.window.windowTitle()
    lab.press_key(Key.Key_Z, CTRL)
    assert (lab.fit.n, lab.fit.slope) == (4, 2)
    lab.choose_menu_entry("Edit", "Redo")
    lab.expect_dialogs(enter_file_name(tmp_path / "week2.regress"))
    lab.press_key(Key.Key_S, CTRL)
    lab.wait_until_idle()
    assert (tmp_path / "week2.regress").exists()
    assert (tmp_path / "week1.regress").read_bytes() == saved


def test_unmatched_column_is_mapped_by_the_user(lab, tmp_path):
    (path := tmp_path / "renamed.csv").write_text("t,other,signal\n1,9,5\n2,3,10\n3,4,15\n")

    def choose_signal(dialog):
        (choice,) = dialog.choices.values()
        assert not dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).isEnabled()
        QTest.keyClicks(choice, "signal")
        click_ok(dialog)

    replace_data(lab, path, lambda dialog: QTest.keyClick(dialog, Key.Key_Escape))
    assert lab.fit.slope == 2
    replace_data(lab, path, choose_signal)
    assert (lab.list_column_names(), lab.fit.slope) == (["t", "y", "other"], 5)


def test_following_the_new_file_leaves_the_old_rows_as_they_were(lab, tmp_path):
    rows = lab.get_rows()
    replace_data(lab, tmp_path / "week2.csv")
    lab.choose_menu_entry("File", "Follow")
    append_text(tmp_path / "week2.csv", "15,5\n")
    lab.wait_until(lambda: lab.get_rows()[-1] == (5, 15), 20)
    assert "(following)" in lab.window.windowTitle()
    lab.choose_menu_entry("File", "Follow")
    assert "(following)" not in lab.window.windowTitle()
    lab.press_key(Key.Key_Z, CTRL)
    assert lab.get_rows() == rows


@pytest.mark.parametrize(("answer", "row_count"), [("Replace", 4), ("Paste cells", 5)])
def test_table_pasted_over_a_file_offers_replacement(lab, answer, row_count):
    lab.click_cell(0, 1)
    lab.expect_dialogs(press_labelled_button(answer))
    lab.paste_text("t\ty\n1\t3\n2\t6\n3\t10\n4\t12\n")
    lab.wait_until_idle()
    assert (len(lab.get_rows()), lab.get_rows()[2][:2]) == (row_count, (3, 10))
    assert (lab.fit.slope == pytest.approx(SLOPE_2)) == (answer == "Replace")


def test_apply_to_files_lists_a_bad_file_and_fits_the_others(lab, tmp_path):
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n2,3\n")
    (tmp_path / "week3.csv").write_text("t,y\n1,1\n2,8\n3,15\n")
    names, messages = ("week2.csv", "bad.csv", "week3.csv"), []

    def read_failures(box):
        messages.append(box.text())
        press_button("Ok")(box)

    paths = " ".join(f'"{tmp_path / name}"' for name in names)
    lab.expect_dialogs(enter_file_name(paths), click_ok, read_failures)
    lab.choose_menu_entry("File", "Apply to files")
    lab.wait_until(lambda: messages)
    assert "bad.csv has no columns “t”, “y”" in messages[0]
    rows = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert {row["File"]: float(row["Slope"]) for row in rows} == pytest.approx(
        {"week2.csv": SLOPE_2, "week3.csv": 7}
    )
    assert sorted(path.name for path in tmp_path.glob("*.pdf")) == ["week2.pdf", "week3.pdf"]
    assert (lab.fit.slope, lab.window.isWindowModified()) == (2, False)


PLATE_MAP = np.arange(96.0).reshape(8, 12) ** 0.5
MAP_LINES = ["\t".join(map(str, row)) for row in PLATE_MAP]
PASTED_VALUES = {
    "map": "\n".join(MAP_LINES),
    "labelled map": "\n".join(
        [
            "\t".join(["µM", *map(str, range(1, 13))]),
            *map("{}\t{}".format, "ABCDEFGH", MAP_LINES, strict=True),
        ]
    ),
    "column": "\n".join(map(str, PLATE_MAP.ravel())),
    "row": "\t".join(MAP_LINES),
}


def test_rates_of_a_plate_are_fitted_against_pasted_values(user, tmp_path):
    times, wells = write_plate(tmp_path / "plate.csv", time_count=6)
    user.drop_file(tmp_path / "plate.csv")
    user.choose_option(user.form.columns.y, "Several columns…")
    user.click_button(user.form.columns.responses.all_link)
    user.wait_until_idle()
    user.expect_dialogs(press_button("Discard"))
    user.click_button(user.window.tables.fit_link)
    user.wait_until(lambda: "Name" in user.list_column_names())
    user.wait_until_idle()
    assert user.list_column_names()[:4] == ["Name", "Value", "Slope (per s)", "Slope SE (per s)"]
    lines = [stats.linregress(times, y) for y in wells.values()]
    expected = np.polyfit(PLATE_MAP.ravel(), [line.slope for line in lines], 1)[0]
    for text in PASTED_VALUES.values():
        user.paste_text(text)
        user.wait_until_idle()
        assert (user.fit.n, user.fit.slope) == (96, pytest.approx(expected))
        bars = user.canvas.markers.observations.sigma_y
        assert bars == pytest.approx([line.stderr for line in lines])
        user.press_key(Key.Key_Z, CTRL)
    user.paste_text("\n".join(["blank\t\t" + "\t".join(["0,5"] * 10), *["\t".join("2" * 12)] * 7]))
    user.wait_until_idle()
    assert [row[1] for row in user.get_rows()] == ["blank", "", *[0.5] * 10, *[2] * 84]


def test_groups_named_by_numbers_give_the_x_of_their_results(user, tmp_path):
    rows = (f"{t},{c * t + t % 2},{c} mM\n" for c in (1, 2, 5) for t in range(5))
    (path := tmp_path / "rates.csv").write_text("t (s),d (m),dose\n" + "".join(rows))
    user.drop_file(path)
    user.workspace.update_models("Group", lambda model: replace(model, group_column=2))
    user.expect_dialogs(press_button("Discard"))
    user.click_button(user.window.tables.fit_link)
    user.wait_until(lambda: "Name" in user.list_column_names())
    assert user.list_column_names()[2] == "Slope (m/s)"
    assert (user.fit.slope, user.fit.intercept) == pytest.approx((1, 0))
