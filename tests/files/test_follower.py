import pytest

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.merge import append_rows
from regress_gui.files.follower import read_appended_rows, start_following
from regress_gui.files.loader import open_document
from regress_gui.files.options import AUTOMATIC
from regress_gui.files.reader import read_table


def list_rows(document):
    table = document.table
    return [
        [table.get_cell(row, column) for column in range(len(table.columns))]
        for row in range(len(table))
    ]


TEXTS = {
    "plain": "t,y\n" + "".join(f"{k},{k * k / 8 + 100}\n" for k in range(90)),
    "german": "# Messung\r\nDatum;Zeit;T (°C)\r\n"
    + "".join(f"13.02.2024;10:{k:02}:00;{20 + k},25\r\n" for k in range(40)),
    "midnight": "Time,T\n"
    + "".join(f"{(22 + k // 6) % 24:02}:{k % 6}0:00,{k}.5\n" for k in range(40)),
    "headerless": "".join(f"{k}\t{3 * k + 0.125}\tok\n" for k in range(30)),
}


@pytest.mark.parametrize("step", [7, 53, 400])
@pytest.mark.parametrize("name", TEXTS)
def test_following_gives_the_rows_of_the_whole_file(tmp_path, name, step):
    data, path = TEXTS[name].encode(), tmp_path / "log.csv"
    path.write_bytes(data[:150])
    document, state = open_document(path)[0], None
    for count, start in enumerate(range(150, len(data), step)):
        with path.open("ab") as file:
            file.write(data[start : start + step])
        if state is None or count % 5 == 0:  # as when a project is opened again
            state, appended = start_following(document.sources[0], path, AUTOMATIC)
            document = append_rows(0, path, appended, document)
        state, appended = read_appended_rows(state)
        document = append_rows(0, path, appended, document) if appended else document
    assert list_rows(document) == list_rows(read_table(data).document)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: path.write_text("t,y\n"), "truncated"),
        (lambda path: path.write_text(TEXTS["plain"].replace("t,y", "t,z")), "replaced"),
        (lambda path: path.unlink(), "deleted"),
        (lambda path: path.write_text(TEXTS["plain"] + "t,y,z\n1,2,3\n2,3,4\n"), "columns"),
        (lambda path: path.write_text(TEXTS["plain"] + "a,b\n1,2\n2,3\n"), "columns"),
    ],
)
def test_following_stops_with_the_cause(tmp_path, change, cause):
    (path := tmp_path / "log.csv").write_text(TEXTS["plain"])
    state, _ = start_following(read_table(path).document.sources[0], path, AUTOMATIC)
    state, _ = read_appended_rows(state)
    change(path)
    with pytest.raises(Refusal, match=cause):
        read_appended_rows(state)


def test_following_refuses_another_file_of_the_same_name(tmp_path):
    (path := tmp_path / "log.csv").write_text(TEXTS["plain"])
    source = read_table(path).document.sources[0]
    path.write_text("t,y\n" + "".join(f"{k},{k + 100.5}\n" for k in range(95)))
    with pytest.raises(Refusal, match="no longer has the rows"):
        start_following(source, path, AUTOMATIC)


def follow_bytes(path, *parts):
    """Return the rows after `path` is opened with the first of `parts`, and gains the others."""
    path.write_bytes(parts[0])
    document = open_document(path)[0]
    state, appended = start_following(document.sources[0], path, AUTOMATIC)
    for count in range(2, len(parts) + 1):
        document = append_rows(0, path, appended, document) if appended else document
        path.with_suffix(".new").write_bytes(b"".join(parts[:count]))
        path.with_suffix(".new").replace(path)
        state, appended = read_appended_rows(state)
    table = append_rows(0, path, appended, document).table
    return [[table.get_cell(row, k) for k in range(3)] for row in range(len(table))]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("missing_count", [30, 4, 3, 2])
def test_rewritten_log_gains_rows_in_any_encoding(tmp_path, line_end, encoding, missing_count):
    rows = [[k, 2 * k, "ok"] for k in range(1, 9)] + [[9, 18, "over 30 °C"]]
    lines = ["t,y,note", *(",".join(map(str, row)) for row in rows)]
    data = "".join(line + line_end for line in lines).encode(encoding)
    parts = data[:-missing_count], data[-missing_count:] + f"10,20,ok{line_end}".encode()
    assert follow_bytes(tmp_path / "log.csv", *parts) == [*rows, [10, 20, "ok"]]
