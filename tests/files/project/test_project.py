import json
import random
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import ViewState, create_document
from regress_gui.files.loader import open_document
from regress_gui.files.project.project_file import open_project, save_project
from tests.documents import set_fit
from tests.files.documents import VIEW, make_full_document, make_large_document
from tests.files.tables import dump_document


@pytest.fixture
def path(tmp_path):
    save_project(path := tmp_path / "a #1%20.regress", make_full_document(), VIEW)
    return path


def execute_sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("make", [create_document, make_full_document, make_large_document])
def test_project_round_trips(tmp_path, make):
    original = make()
    save_project(
        path := tmp_path / "any name",
        original,
        replace(VIEW, sort_column=original.table.columns[1].id),
    )
    for source in (path, path.read_bytes()):
        document, view, read_result = open_document(source)
        assert (dump_document(document), read_result) == (dump_document(original), None)
        assert view == replace(
            VIEW, sort_column=document.table.columns[1].id, active_fit=document.fits[0].id
        )
    assert list(tmp_path.iterdir()) == [path]


def test_format_is_as_documented(path):
    pieces = {n: (crc, data) for n, crc, data in execute_sql(path, "SELECT * FROM piece")}
    assert all(zlib.crc32(data, n) == crc for n, (crc, data) in pieces.items())
    block = json.loads(pieces[json.loads(pieces[0][1])["blocks"][0]][1])
    assert np.frombuffer(pieces[block["cells"][3]["values"]][1], "<f8").tolist() == [1, 2, 3]
    assert execute_sql(path, "PRAGMA application_id") + execute_sql(
        path, "PRAGMA user_version"
    ) == [(0x52475253,), (3,)]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 4", "newer"),
        ("PRAGMA application_id = 0", "other program"),
        ("CREATE VIEW extra AS SELECT 1", "tables"),
        ("DELETE FROM piece WHERE id = 2", "missing"),
        ("UPDATE piece SET data = zeroblob(length(data)) WHERE id = 1", "checksum"),
    ],
)
def test_damaged_or_newer_file_is_rejected_by_name(path, statement, cause):
    execute_sql(path, statement)
    with pytest.raises(Refusal, match=rf"a #1%20\.regress.*{cause}"):
        open_project(path)


def test_project_that_is_no_database_is_not_read_as_data(path):
    path.write_text("1,2\n3,4\n")
    with pytest.raises(Refusal, match="damaged"):
        open_document(path)


def test_changed_bytes_never_change_data(path):
    rng, data = random.Random(0), path.read_bytes()
    used = [position for position, byte in enumerate(data) if byte]
    refused = 0
    for position in rng.sample(used, 400) + list(range(120)):
        flipped = (
            data[:position] + bytes([data[position] ^ 1 << rng.randrange(8)]) + data[position + 1 :]
        )
        try:
            document, _ = open_project(flipped if position % 8 else data[:position])
        except Refusal:
            refused += 1
        else:
            assert dump_document(document) == dump_document(make_full_document())
    assert refused > 300


def replace_cells(*cells):
    return create_document(Table(create_document().table.columns, (Block.from_cells(cells),)))


@pytest.mark.parametrize(
    "document",
    [
        set_fit(create_document(), degree=10**6),
        set_fit(create_document(), fixed_point=(np.nan, 0.0)),
        replace_cells(Cells(np.ones(3))),
        replace_cells(Cells(np.ones(3)), Cells(np.ones(2))),
        replace_cells(Cells(np.ones(1)), Cells(np.array([np.inf]))),
        replace_cells(Cells(np.ones(1)), Cells(np.array([np.nan]), np.array([7], np.uint32))),
    ],
)
def test_invalid_content_with_valid_checksums_is_rejected(path, document):
    save_project(path, document, ViewState())
    with pytest.raises(Refusal, match="damaged"):
        open_project(path)


def edit_outline(path, change):
    outline = json.loads(execute_sql(path, "SELECT data FROM piece WHERE id = 0")[0][0])
    change(outline)
    data = json.dumps(outline).encode()
    execute_sql(
        path, f"UPDATE piece SET data = x'{data.hex()}', checksum = {zlib.crc32(data)} WHERE id = 0"
    )


@pytest.mark.parametrize(
    "values", [{"y": 4}, {"x": [-1]}, {"x": "a"}, {"level": []}, {"transform": "a"}]
)
def test_invalid_model_with_a_valid_checksum_is_rejected(path, values):
    edit_outline(path, lambda outline: outline["fits"][0]["model"].update(values))
    with pytest.raises(Refusal, match="damaged"):
        open_project(path)


def test_invalid_view_is_reset_without_losing_data(path):
    save_project(path, create_document(), ViewState(x_range=(0.0, np.inf), locked=True))
    edit_outline(path, lambda outline: outline["view"].update(sort_column=9))
    document, view = open_project(path)
    assert view == ViewState(locked=True, active_fit=document.fits[0].id)
