import uuid

import numpy as np
import pytest

from regress_gui.files.reader import read_table


@pytest.mark.parametrize("row_count", [20, 6_000])
def test_distinct_and_repeated_texts_are_kept_as_written(row_count):
    random = np.random.default_rng(0)
    makers = (
        lambda _: str(uuid.UUID(bytes=random.bytes(16))),
        "user{}@example.org".format,
        "S{:04}".format,
        lambda _: "not measured today",
        lambda _: "ok",
    )
    texts = [makers[row % 5](row) for row in range(row_count)]
    data = "x,y,id\n" + "".join(f"{row},{row % 7}.5,{text}\n" for row, text in enumerate(texts))
    blocks = read_table(data.encode()).document.table.blocks
    assert [block.cells[2][row] for block in blocks for row in range(len(block))] == texts
