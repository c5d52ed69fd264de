import os
import random
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import ViewState
from regress_gui.files.project.project_file import open_project
from regress_gui.files.project.recovery import RecoveryCopy, find_abandoned_copies
from tests.files.documents import VIEW, apply_numbered_edit, make_full_document, make_large_document
from tests.files.tables import dump_document


def create_abandoned_copy(directory, document, path=None):
    copy = RecoveryCopy(directory)
    copy.store_document(document, VIEW, path)
    copy.close()


def test_abandoned_copies_are_recovered_newest_first_and_once(tmp_path):
    create_abandoned_copy(tmp_path, make_full_document())
    create_abandoned_copy(tmp_path, make_full_document(), tmp_path / "lab.regress")
    newer, older = find_abandoned_copies(tmp_path)
    assert (newer.name, older.name, find_abandoned_copies(tmp_path)) == ("lab.regress", "a.csv", [])
    document, view, path = newer.load_document()
    assert dump_document(document) == dump_document(make_full_document())
    assert (view, path) == (replace(VIEW, active_fit=document.fits[0].id), tmp_path / "lab.regress")
    newer.delete_files()
    older.delete_files()
    assert list(tmp_path.iterdir()) == []


def test_locked_copy_is_private_and_not_recovered(tmp_path):
    copy = RecoveryCopy(directory := tmp_path / "recovery")
    assert (find_abandoned_copies(directory), directory.exists()) == ([], False)
    with ThreadPoolExecutor(1) as worker:
        worker.submit(copy.store_document, make_full_document(), VIEW, None).result()
    assert find_abandoned_copies(directory) == []
    code = "import sys, pathlib, regress_gui.files.project.recovery as r; "
    code += "sys.exit(len(r.find_abandoned_copies(pathlib.Path(sys.argv[1]))))"
    subprocess.run([sys.executable, "-c", code, directory], check=True)
    if os.name == "posix":
        modes = {stat.S_IMODE(path.stat().st_mode) for path in directory.iterdir()}
        assert (stat.S_IMODE(directory.stat().st_mode), modes) == (0o700, {0o600})
    copy.close()


def test_discarded_copy_starts_again_but_closed_one_does_not(tmp_path):
    copy, document = RecoveryCopy(tmp_path), make_full_document()
    copy.store_document(document, VIEW, None)
    copy.delete_files()
    copy.store_document(document, VIEW, None)
    assert dump_document(copy.load_document()[0]) == dump_document(document)
    copy.delete_files()
    copy.close()
    copy.store_document(document, VIEW, None)
    assert list(tmp_path.iterdir()) == []


def test_edit_writes_only_what_changed_and_old_blocks_are_freed(tmp_path):
    create_abandoned_copy(tmp_path, make_large_document(40))
    (copy,) = find_abandoned_copies(tmp_path)
    original = document = copy.load_document()[0]
    (file,) = tmp_path.glob("*.recovery")
    size = file.stat().st_size
    copy.store_document(apply_numbered_edit(document, 1), VIEW, None)
    assert sum(log.stat().st_size for log in tmp_path.glob("*-wal")) < size / 30
    for number in range(60):
        copy.store_document(document := apply_numbered_edit(document, number), VIEW, None)
    copy.store_document(original, VIEW, None)  # as undo does
    assert copy.load_document()[0].table.get_extent(1) == (0, 0)
    copy.close()
    assert file.stat().st_size < 2.1 * size


@pytest.mark.parametrize("position", [0, 100_000])
def test_corrupt_copy_is_quarantined(tmp_path, position):
    create_abandoned_copy(tmp_path, make_large_document())
    (file,) = tmp_path.glob("*.recovery")
    data = bytearray(file.read_bytes())
    data[position : position + 5000] = b"\xff" * 5000
    file.write_bytes(data)
    for copy in find_abandoned_copies(tmp_path):
        with pytest.raises(Refusal, match=r"\.damaged"):
            copy.load_document()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [data]


def test_work_stored_after_failed_recovery_is_kept(tmp_path):
    create_abandoned_copy(tmp_path, make_full_document())
    (path,) = tmp_path.glob("*.recovery")
    with closing(sqlite3.connect(path, autocommit=True)) as database:
        database.execute("UPDATE piece SET checksum = 0 WHERE id > 0")
    (copy,) = find_abandoned_copies(tmp_path)
    with pytest.raises(Refusal):
        copy.load_document()
    copy.store_document(make_full_document(), ViewState(), None)
    assert dump_document(copy.load_document()[0]) == dump_document(make_full_document())
    copy.close()
    assert len(list(tmp_path.glob("*.damaged"))) == 1


def get_edit_number(document):
    """The edit that a document is from, having checked that all of it is from that edit."""
    number = int(document.figure.title)
    for position, block in enumerate(document.table.blocks):
        latest = max(0, number - (number - position) % 3)
        assert block.cells[1].extent == (latest, latest)
    return number


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_hundred_kills_lose_no_stored_edit_and_break_no_file(tmp_path):
    rng = random.Random(0)
    with subprocess.Popen(
        [sys.executable, "-m", "tests.files.editor", tmp_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[3],
    ) as editor:
        for kill in range(100):
            editor.stdin.write(b"start\n")
            editor.stdin.flush()
            pid, stored = map(int, editor.stdout.readline().split())
            time.sleep(rng.uniform(0, 0.02))
            os.kill(pid, signal.SIGKILL)
            for line in iter(editor.stdout.readline, b"dead\n"):
                stored = int(line.split()[1])
            if kill % 4:  # otherwise the next editor meets the copy as the kill left it
                (copy,) = find_abandoned_copies(tmp_path / "recovery")
                assert get_edit_number(copy.load_document()[0]) in (stored, stored + 1)
                copy.close()
            if (tmp_path / "work.regress").exists():
                assert get_edit_number(open_project(tmp_path / "work.regress")[0]) <= stored
    assert (tmp_path / "work.regress").exists()
