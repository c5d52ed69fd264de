import pytest

from regress_gui.files.formats import delimited


@pytest.fixture
def small_chunks(monkeypatch):
    """Makes a file of a few thousand rows take the path of a huge one, through many chunks."""
    monkeypatch.setattr(delimited, "CHUNK_SIZE", 1 << 13)
