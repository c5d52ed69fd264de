"""A seeded random walk over fits, columns and files. WALK_STEPS and WALK_SEED choose another.

Each cell is a function of its file, its row's key and its field, so any row can be checked.
"""

import os
import random

import numpy as np
import pytest

from tests.user import CTRL, SHIFT, Key, append_text

STEPS = int(os.environ.get("WALK_STEPS", "400")) // 8
FIELDS = ["key", "a", "b", "c", "d", "e"]


def compute_cell(file_index, key, field_name):
    factor = FIELDS.index(field_name)
    return key + factor * (100 * file_index + key * key % (7 + factor) + key / 4)


class SourceWalker:
    """`fields` has the field of each column id, from the names at the time of the first read."""

    def __init__(self, user, directory, seed):
        self.user, self.directory, self.rng = user, directory, random.Random(seed)
        self.keys, self.last_key, self.excluded = [], 0, set()
        user.drop_file(self.create_file())
        self.fields = {column.id: column.name for column in self.document.table.columns}

    @property
    def document(self):
        return self.user.workspace.document

    def get_path(self, file_index):
        return self.directory / f"run{file_index}.csv"

    def format_row(self, file_index, key):
        return ",".join(str(compute_cell(file_index, key, name)) for name in FIELDS) + "\n"

    def create_key(self):
        self.last_key += self.rng.choice([2, 3])
        return self.last_key

    def write_file(self, file_index):
        rows = (self.format_row(file_index, key) for key in self.keys[file_index])
        self.get_path(file_index).write_text(",".join(FIELDS) + "\n" + "".join(rows))
        return self.get_path(file_index)

    def create_file(self):
        self.keys.append([self.create_key() for _ in range(6)])
        return self.write_file(len(self.keys) - 1)

    def list_names(self):
        """Return the names of the files' columns, apart from the key."""
        return [c.name for c in self.document.table.columns[1:] if c.id in self.fields]

    def take_step(self):
        """Make one edit, and return the ids of the fits that it may change; None for all."""
        steps = [
            *(self.duplicate_fit, self.select_fits, self.choose_column, self.choose_shape),
            *(self.rename_column, self.delete_column, self.exclude_row, self.undo_and_redo),
            *(self.reload_files, self.follow_files, self.add_file),
        ]
        return self.rng.choices(steps, [2, 3, 4, 2, 2, 2, 2, 1, 2, 2, 1])[0]()

    def duplicate_fit(self):
        if len(self.document.fits) < 4:
            self.user.choose_menu_entry("Fit", "Duplicate fit")
        else:
            self.user.choose_menu_entry("Fit", "Delete fit")
        return set()

    def select_fits(self):
        if len(self.document.fits) > 1:
            self.user.window.tables.currentWidget().setFocus()
            self.user.press_key(
                *self.rng.choice([(Key.Key_A, CTRL), (Key.Key_Up,), (Key.Key_Down,)])
            )
        return set()

    def choose_column(self):
        targets, name = (
            self.user.workspace.series_selection.fit_ids,
            self.rng.choice(self.list_names()),
        )
        self.user.click_cell(0, 1 + self.user.list_column_names().index(name))
        self.user.choose_menu_entry(
            "Data", "This column", self.rng.choice(["Use as x", "Use as y"])
        )
        return targets

    def choose_shape(self):
        label = self.rng.choice(["Straight line", "Through the origin", "Polynomial"])
        self.user.choose_option(self.user.form.shape.choice, label)
        return self.user.workspace.series_selection.fit_ids

    def rename_column(self):
        """Rename a column, if possible to the name of another field."""
        unused = [name for name in FIELDS if name not in self.user.list_column_names()]
        name = self.rng.choice(self.user.list_column_names()[1:])
        self.user.rename_column(name, self.rng.choice(unused or [f"{name}2 again"]))
        return set()

    def delete_column(self):
        if len(self.list_names()) > 2:
            self.user.delete_column(self.rng.choice(self.list_names()))
        return set()

    def exclude_row(self):
        row = self.rng.randrange(min(len(self.document.table), 12))
        self.user.click_cell(row, 0)
        self.excluded ^= {self.document.table.get_cell(row, 0)}

    def undo_and_redo(self):
        self.user.press_key(Key.Key_Z, CTRL)
        self.user.wait_until_idle()
        self.user.press_key(Key.Key_Z, CTRL | SHIFT)
        return set()

    def reload_files(self):
        file_index = self.rng.randrange(len(self.keys))
        self.keys[file_index].insert(self.rng.randrange(5), self.create_key())
        self.write_file(file_index)
        self.user.reload_files()

    def follow_files(self):
        self.user.choose_menu_entry("File", "Follow")
        file_index = self.rng.randrange(len(self.keys))
        self.keys[file_index].append(key := self.create_key())
        append_text(self.get_path(file_index), self.format_row(file_index, key))
        self.user.wait_until(lambda: len(self.document.table) == sum(map(len, self.keys)), 20)
        self.user.choose_menu_entry("File", "Follow")

    def add_file(self):
        self.user.add_files(self.create_file())

    def assert_cells_equal_their_sources(self):
        table = self.document.table
        file_indices = {key: index for index, keys in enumerate(self.keys) for key in keys}
        keys = table.get_values(0).astype(int).tolist()
        assert sorted(keys) == sorted(file_indices)
        assert self.user.get_rows() == [
            tuple(
                compute_cell(file_indices[key], key, self.fields[column.id])
                if column.id in self.fields
                else self.get_path(file_indices[key]).name
                for column in table.columns
            )
            for key in keys
        ]
        is_excluded = table.take_rows(np.arange(len(table))).get_excluded(0)
        assert set(table.get_values(0)[is_excluded].tolist()) == self.excluded


def list_estimates(user):
    return {
        series.id: series.fit and [term.estimate for term in series.fit.coefficients]
        for series in user.workspace.snapshot.series
    }


@pytest.mark.parametrize("seed", [int(os.environ.get("WALK_SEED", "1")) + k for k in range(2)])
def test_untargeted_fits_keep_their_coefficients_and_cells_equal_their_sources(
    user, tmp_path, seed
):
    walker = SourceWalker(user, tmp_path, seed)
    for _ in range(STEPS):
        before = list_estimates(user)
        targets = walker.take_step()
        user.wait_until(lambda: user.workspace.jobs.is_idle and not user.workspace.is_updating)
        walker.assert_cells_equal_their_sources()
        after = list_estimates(user)
        for series_id in before.keys() & after.keys() if targets is not None else ():
            assert series_id.fit_id in targets or after[series_id] == before[series_id]
