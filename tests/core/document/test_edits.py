import random
from dataclasses import replace

import numpy as np
import pytest

from regress_gui.core.data.block import BLOCK_ROWS, Block, Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.diff import compute_diff
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.sort_order import SortOrder, compute_sort_keys
from regress_gui.core.document import column_edits, row_edits
from regress_gui.core.document.history import History
from regress_gui.core.document.model import Sigma, Weighting
from regress_gui.core.document.paste import paste_block
from regress_gui.core.document.sources import Source
from tests.documents import analyze_first_fit, fit_rational_line, make_document


def get_rows(table):
    return [
        tuple(table.get_cell(r, c) for c in range(len(table.columns))) for r in range(len(table))
    ]


def split_into_small_blocks(document, size):
    whole = document.table.take_rows(np.arange(len(document.table)))
    blocks = tuple(
        whole.take_rows(slice(position, position + size)) for position in range(0, len(whole), size)
    )
    return replace(document, table=replace(document.table, blocks=blocks))


def apply_random_edit(rng, document, rows):
    """Edits the document, and separately a plain list of [x, y, used]."""
    rows = [list(row) for row in rows]
    selected_indices = sorted(rng.sample(range(len(rows)), rng.randint(1, 3)))
    x, y = 1.7e9 + rng.random(), rng.gauss(0, 1) * 10.0 ** rng.randint(-100, 100)
    match rng.choice(["add", "add", "insert", "set", "text", "delete", "out", "back"]):
        case "add":
            return row_edits.add_row(document, {0: x, 1: y}), [*rows, [x, y, True]]
        case "insert":
            rows.insert(selected_indices[0], ["", "", True])
            return row_edits.insert_blank_rows(document, selected_indices[0], 1), rows
        case "delete":
            included = [
                row for position, row in enumerate(rows) if position not in selected_indices
            ]
            return row_edits.delete_rows(document, np.array(selected_indices)), included
        case "set" | "text" as kind:
            cell = y if kind == "set" else "n/a"
            for position in selected_indices:
                rows[position][1] = cell
            return row_edits.set_cells(
                document, np.array(selected_indices), {1: Cells.from_values([cell])}
            ), rows
        case kind:
            for position in selected_indices:
                rows[position][2] = kind == "back"
            return row_edits.set_excluded(
                document, np.array(selected_indices), is_excluded=kind == "out"
            ), rows


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_and_undos_keep_exact_fit(seed):
    rng = random.Random(seed)
    x, y = [1.7e9 + rng.random() for _ in range(60)], [rng.random() for _ in range(60)]
    history = History(split_into_small_blocks(make_document({"x": x, "y": y}), 7))
    expected = {history.document: [[a, b, True] for a, b in zip(x, y, strict=True)]}
    analysis = analyze_first_fit(history.document)
    for _ in range(120):
        step = rng.random()
        if step < 0.25:
            history.undo()
        elif step < 0.35:
            history.redo()
        else:
            document, rows = apply_random_edit(rng, history.document, expected[history.document])
            expected[document] = rows
            history.push_edit("Edit", document)
        analysis, rows = analyze_first_fit(history.document, analysis), expected[history.document]
        assert get_rows(history.document.table) == [(a, b) for a, b, _ in rows]
        used = [(a, b) for a, b, used in rows if used and str not in (type(a), type(b))]
        assert (analysis.fit.slope, analysis.fit.intercept) == fit_rational_line(used)
        assert analysis.fit.n == len(used)


@pytest.mark.parametrize("seed", range(4))
def test_diff_and_sort_order_track_rows_through_edits(seed):
    rng = random.Random(seed)
    document = split_into_small_blocks(
        make_document({"x": rng.sample(range(200), 200), "y": [0] * 200}), 9
    )
    order = SortOrder.from_keys(document.table.get_values(0))
    for step in range(60):
        old, row = document.table, rng.randrange(len(document.table))
        if rng.random() < 0.6:
            document = row_edits.delete_rows(document, np.array([row]))
        else:
            document = row_edits.add_row(document, {0: 1000 + step, 1: 0})
        change, x = compute_diff(old, document.table), document.table.get_values(0)
        assert len(change) == 1
        moved = change.map_rows(np.arange(len(old)))
        assert (x[moved[moved >= 0]] == old.get_values(0)[moved >= 0]).all()
        order, indices = order.apply_diff(change), np.arange(len(x))
        assert x[order.to_rows(indices)].tolist() == sorted(x)
        assert (order.to_positions(order.to_rows(indices)) == indices).all()


def test_edit_shares_every_block_that_it_does_not_touch():
    x = np.arange(5.0 * BLOCK_ROWS)
    before = make_document({"x": x, "y": x})
    after = row_edits.set_cells(before, np.array([BLOCK_ROWS]), {1: Cells.from_values([0.5])})
    assert [a is b for a, b in zip(before.table.blocks, after.table.blocks, strict=True)] == [
        1,
        0,
        1,
        1,
        1,
    ]
    assert compute_diff(before.table, after.table).added.tolist() == [BLOCK_ROWS]
    assert before.table.get_cell(BLOCK_ROWS, 1) == BLOCK_ROWS


def test_mouse_edits_are_counted_only_in_loaded_data():
    typed = make_document({"x": [1, 2], "y": [1, 2]})
    counts = []
    for document in (typed, replace(typed, sources=(Source("a.csv"),))):
        document = row_edits.add_row(document, {0: 3, 1: 3}, by_mouse=True)
        document = row_edits.set_cells(
            document, np.array([0, 2]), {1: Cells.from_values([9])}, by_mouse=True
        )
        statistics = analyze_first_fit(document).statistics
        counts.append((statistics.added_by_mouse, statistics.moved_by_mouse))
    assert counts == [(0, 0), (1, 1)]


def test_sorting_puts_numbers_then_text_then_blanks():
    table = make_document({"x": [3, "b", "", -1, "A"], "y": [0] * 5}).table
    assert SortOrder.from_keys(compute_sort_keys(table, 0)).rows.tolist() == [3, 0, 4, 1, 2]


def test_paste_grows_table_and_follows_given_rows():
    document = make_document({"x": [1, 2], "y": [3, 4]})
    block = Block.from_cells([Cells.from_values([7, 8, 9]), Cells.from_values(["a", "b", "c"])])
    pasted = paste_block(
        document,
        np.array([1, 0, 2]),
        1,
        [Column("p"), Column("q", ColumnType.TEXT)],
        block,
        has_header=True,
    )
    assert get_rows(pasted.table) == [(1, 8, "b"), (2, 7, "a"), ("", 9, "c")]
    assert [column.name for column in pasted.table.columns] == ["x", "y", "q"]


def test_date_pasted_among_numbers_is_not_read_as_one():
    document, day = (
        make_document({"x": [1, 2], "y": [3, 4]}),
        Block.from_cells([Cells.from_values([86_400])]),
    )
    pasted = paste_block(document, np.array([0]), 0, [Column("d", ColumnType.DATE)], day)
    assert pasted.table.get_cell(0, 0) == "1970-01-02"


def test_deleting_column_keeps_model_on_same_data():
    columns = {"note": [0, 0, 0], "x": [1, 2, 3], "y": [2, 5, 7], "s": [1, 2, 1]}
    document = make_document(
        columns, x=(1,), y=2, weighting=Weighting.SIGMA_Y, sigmas=(Sigma(2, 3),)
    )
    after = column_edits.delete_column(document, 0)
    assert analyze_first_fit(after).fit.slope == analyze_first_fit(document).fit.slope == 2.5
    with pytest.raises(Refusal, match="being fitted"):
        column_edits.delete_column(after, 0)


@pytest.mark.parametrize("fraction", [0.1, 0.6])
def test_rows_excluded_of_many_blocks_give_rational_line(fraction):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 300))
    document = split_into_small_blocks(make_document({"x": x, "y": y}), 10)
    out = rng.random(300) < fraction
    edited = row_edits.set_excluded(document, np.flatnonzero(out), is_excluded=True)
    assert compute_diff(document.table, edited.table) is None
    analysis = analyze_first_fit(edited, analyze_first_fit(document))
    for fit, included in ((analysis.fit, ~out), (analysis.fit_with_excluded, slice(None))):
        assert (fit.slope, fit.intercept) == fit_rational_line(
            [*zip(x[included], y[included], strict=True)]
        )
