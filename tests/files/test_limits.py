import os
import random
import threading
import tracemalloc
import zipfile

import pytest

from regress_gui.core.data.progress import Cancelled
from regress_gui.core.data.refusal import Refusal
from regress_gui.files import limits
from regress_gui.files.loader import open_document
from regress_gui.files.options import ReadOptions
from regress_gui.files.reader import read_table

UNREADABLE = {
    "empty": (b"", "empty"),
    "blank": (b"\xef\xbb\xbf \r\n\r\n", "empty"),
    "prose": (b"Dear Ann,\nthe data is attached.\n", "no rows of numbers"),
    "binary": (random.Random(0).randbytes(100_000), "not a text file"),
    "cut xls": (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    "cut workbook": (b"PK\x03\x04" + bytes(600), "damaged"),
    "wide": (b"1," * 10_001 + b"1\n", "10,000"),
    "wide with spaces": (b"1 " * 10_001 + b"1\n", "10,000"),
    "one long line": (b"1" * 3_000_000, "1,000,000 characters"),
}


@pytest.mark.parametrize(("data", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_error_names_file_and_cause(data, cause):
    with pytest.raises(Refusal, match=rf"a\.csv.*{cause}"):
        read_table(data, name="a.csv")


def test_non_regular_file_is_rejected(tmp_path):
    with pytest.raises(Refusal, match=r"gone\.csv.*no such file"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(Refusal, match="folder"):
        read_table(tmp_path)


def test_file_name_is_not_treated_as_glob(tmp_path):
    (tmp_path / "a1.csv").write_text("1,1\n")
    (tmp_path / "a[1].csv").write_text("2,2\n")
    assert read_table(tmp_path / "a[1].csv").document.table.get_cell(0, 0) == 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["x,y\n1,2\n"], daemon=True).start()
    assert open_document(pipe)[0].table.get_cell(0, 1) == 2


def test_too_many_cells_are_rejected_in_modest_memory():
    data = b",".join(b"c%d" % n for n in range(1000)) + b"\n" + b"1,2\n" * 300_000
    tracemalloc.start()
    with pytest.raises(Refusal, match="200,000,000 cells"):
        read_table(data, ReadOptions(header_row=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_oversized_workbook_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2_000_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/sharedStrings.xml", bytes(3_000_000))
    with pytest.raises(Refusal, match="unpacks to 3 MB"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "options",
    [
        {"separator": "::"},
        {"decimal": "'"},
        {"date_order": "x"},
        {"encoding": "x"},
        {"header_row": 9},
    ],
)
def test_impossible_options_are_rejected(options):
    with pytest.raises(Refusal):
        read_table(b"x,y\n1,2\n", ReadOptions(**options))


@pytest.mark.usefixtures("small_chunks")
def test_progress_rises_to_one_and_can_cancel():
    data = b"x\ty\n" + b"1,234\t1\n" * 50_000 + b"0,5\t1\n"
    fractions = []
    read_table(data, progress=fractions.append)
    assert (fractions == sorted(fractions), fractions[-1], len(set(fractions)) > 10) == (
        True,
        1,
        True,
    )

    def raise_cancelled(done):
        if done > 0.2:
            raise Cancelled

    threads = threading.active_count()
    with pytest.raises(Cancelled):
        read_table(data, progress=raise_cancelled)
    assert threading.active_count() == threads
