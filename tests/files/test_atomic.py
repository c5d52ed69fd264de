import errno
import os
import signal
import stat
from contextlib import contextmanager

import pytest

from regress_gui.core.data.progress import Cancelled
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import ViewState
from regress_gui.files.atomic import write_atomically
from regress_gui.files.formats.csv_writer import write_csv
from regress_gui.files.project.project_file import save_project
from regress_gui.files.project.recovery import RecoveryCopy, find_abandoned_copies
from tests.files.documents import make_full_document, make_large_document
from tests.files.tables import dump_document

WRITERS = {
    "csv": lambda path, **more: write_csv(make_large_document().table, path, **more),
    "project": lambda path, **more: save_project(path, make_large_document(), ViewState(), **more),
}
each_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@pytest.fixture
def old(tmp_path):
    """A file that must be whole, and alone in its folder, when the test ends."""
    (path := tmp_path / "old.txt").write_text("old")
    yield path
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@contextmanager
def limit_file_size(size):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@each_writer
def test_disk_full_during_write_keeps_old_file(old, write):
    with pytest.raises(Refusal, match=r"old\.txt"), limit_file_size(100_000):
        write(old)


@each_writer
def test_disk_full_during_fsync_keeps_old_file(old, write, monkeypatch):
    def raise_disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(Refusal, match=r"old\.txt.*disk is full"):
        write(old)


@each_writer
def test_cancelling_leaves_old_file(old, write):
    def raise_cancelled(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        write(old, progress=raise_cancelled)


def test_full_disk_leaves_last_recovery_copy_and_later_stores_work(tmp_path):
    copy, large = RecoveryCopy(tmp_path), make_large_document()
    copy.store_document(make_full_document(), ViewState(), None)
    with pytest.raises(Refusal, match="recovery copy"), limit_file_size(100_000):
        copy.store_document(large, ViewState(), None)
    assert dump_document(copy.load_document()[0]) == dump_document(make_full_document())
    copy.store_document(large, ViewState(), None)
    copy.close()
    (actual,) = find_abandoned_copies(tmp_path)
    assert dump_document(actual.load_document()[0]) == dump_document(large)
    actual.close()


def test_missing_directory_or_directory_as_target_is_rejected(tmp_path):
    with pytest.raises(Refusal, match="does not exist"), write_atomically(tmp_path / "gone" / "a"):
        pass
    with pytest.raises(Refusal, match="not a file"), write_atomically(tmp_path):
        pass


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_links_and_permissions_are_kept(tmp_path):
    (target := tmp_path / "target").touch()
    target.chmod(0o640)
    (link := tmp_path / "link").symlink_to(target)
    with write_atomically(link) as draft:
        draft.write_text("new")
    mode = stat.S_IMODE(target.stat().st_mode)
    assert (link.is_symlink(), target.read_text(), mode) == (True, "new", 0o640)
