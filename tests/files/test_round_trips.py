"""Random tables, written in random combinations of the forms that people use."""

import csv
import io
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.formats import delimited
from regress_gui.files.inference import column_reader
from regress_gui.files.parsing import texts
from regress_gui.files.paste import read_pasted
from regress_gui.files.reader import read_table
from tests.files.tables import get_line_numbers, get_names, get_points, get_rows

SAMPLES = sorted((Path(__file__).parent / "samples").glob("g*"))
NUMBER_FORMS = ["{:.2f}", "{:,.2f}", "{:.8e}", "{:.8E}", "{:.2f}%", "${:,.2f}", "{:+.4f}"]
DATE_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%Y/%m/%d", "%b %d, %Y"]
CLOCK_FORMS = ["", " %H:%M", " %H:%M:%S", " %I:%M:%S %p", " %H:%M:%S.%f", " %H:%M:%S%z"]
MISSING = ["NA", "#N/A", "#DIV/0!", "-", ".", "***", "n/a", ""]


def generate_number_column(rng, size, comma):
    form, minus = rng.choice(NUMBER_FORMS), rng.choice("-−")
    values = [rng.randint(-(10**6), 10**7) / 100 for _ in range(size)]
    marks = str.maketrans(",.E", ".,D") if comma else str.maketrans("E", "D")
    return values, [form.format(value).translate(marks).replace("-", minus) for value in values]


def generate_date_column(rng, size, spaced):
    clock = "" if spaced else rng.choice(CLOCK_FORMS)
    form = rng.choice(DATE_FORMS[: -1 if spaced else None]) + clock
    zone = timezone(timedelta(hours=-3.5)) if "%z" in clock else UTC
    step = timedelta(days=1, minutes=37 * bool(clock), seconds=1.25 * ("%f" in clock))
    moments = [datetime(2023, 12, 28, tzinfo=zone) + n * step for n in range(size)]
    return [moment.timestamp() for moment in moments], [f"{moment:{form}}" for moment in moments]


def generate_file(rng, size):
    """A file's bytes, with the names, points and line numbers that it should give."""
    separator, comma = rng.choice(",;\t| "), rng.random() < 0.4
    spaced = separator == " "
    dated = rng.random() < 0.3
    xs, x_texts = (
        generate_date_column(rng, size, spaced)
        if dated
        else generate_number_column(rng, size, comma)
    )
    ys, y_texts = generate_number_column(rng, size, comma)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    names, units = ["Time", "Température"], ["s", "°C"]
    lead = rng.choice([None, None, "Trial", "Label"] + [""] * (not spaced))
    header = lead is not None or rng.random() < 0.8
    with_units = header and not spaced and rng.random() < 0.3
    noted, trailing = header and rng.random() < 0.3, not spaced and rng.random() < 0.2
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])

    def format_line(first, cells, note):
        cells = [first] * (lead is not None) + cells + [note] * noted + [""] * trailing
        if spaced:
            return "".join(f"{cell or 'NA':>18}" for cell in cells)
        out = io.StringIO()
        csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="").writerow(cells)
        return out.getvalue()

    lines = [f"sep={separator}"] * (not spaced and rng.random() < 0.1)
    lines += rng.choice(
        [[], [], ["Bench 4, run 2" if header else "Bench 4", ""], ["# logger v2", "# 10 Hz"]]
    )
    if header:
        lines += rng.choice([[], [f"Gain{separator}10", f"Probe{separator}A", ""]])
        lines += [format_line(lead, names, "Note")] + [format_line("", units, "")] * with_units
    points, numbers = [], []
    for n in range(size):
        if n > 1 and rng.random() < 2 / size:
            lines.append(rng.choice(["", "# paused", "  "]))
        missing = n > 1 and rng.random() < 2 / size
        label = f"s{n}" if lead == "Label" else str(n + 1)
        note = rng.choice(["ok", "wet"] if spaced else ["ok", "", 'a "b", c; d'])
        lines.append(
            format_line(label, [x_texts[n], rng.choice(MISSING) if missing else y_texts[n]], note)
        )
        numbers.append(len(lines))
        points += [(xs[n], ys[n])] * (not missing)
    if lead and rng.random() < 0.5:
        label, divisor = rng.choice([("Total", 1), ("Average", len(points))])
        summary = f"{sum(y for _, y in points) / divisor:.2f}".replace(".", "," if comma else ".")
        lines.append(format_line(label, [x_texts[0], summary], ""))
    end = rng.choice(["\n", "\r\n", "\r"])
    text = end.join(lines) + end * rng.randint(0, 2)
    data = (text.replace("−", "-") if encoding == "cp1252" else text).encode(encoding)
    full_names = [f"{a} ({b})" for a, b in zip(names, units, strict=True)] if with_units else names
    return data, full_names if header else ["Column 1", "Column 2"], points, numbers


@pytest.fixture
def scale_chunks(monkeypatch):
    """Return a function that makes the reader split `data` into many chunks, as a huge file is.

    An irregular chunk is bisected to under 1/16 of the chunk size, and each part is slow to read.
    The size grows with `data`, so that a long file gives dozens of parts and not a thousand.
    """

    def set_chunk_size(data):
        monkeypatch.setattr(delimited, "CHUNK_SIZE", max(1 << 13, len(data) // 2))

    return set_chunk_size


@pytest.mark.parametrize(("size", "count"), [(3, 150), (12, 200), (150, 40), (1500, 16)])
def test_every_combination_of_forms_gives_the_same_table(scale_chunks, size, count):
    for seed in range(count):
        data, names, points, lines = generate_file(random.Random(f"{size} {seed}"), size)
        scale_chunks(data)
        document = read_table(data).document
        actual = [
            get_names(document.table)[position]
            for position in (*document.models[0].x, document.models[0].y)
        ]
        assert (actual, get_points(document)) == (names, points), data[:600]
        assert get_line_numbers(document.table) == lines, data[:600]


def generate_mutation(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        position, length = rng.randrange(len(data) + 1), rng.choice([0, 1, 1, 5, 40, 10**6])
        piece = rng.choice([*(bytes([b]) for b in b'",;\t\n\r #\0-.:/'), b"", b"9" * 400])
        data[position : position + length] = rng.choice(
            [piece, piece, rng.randbytes(2), data[: position // 2]]
        )
    return bytes(data)


@pytest.mark.parametrize("seed", range(4))
def test_a_mutated_file_gives_a_table_or_a_refusal(scale_chunks, seed):
    rng = random.Random(seed)
    originals = [path.read_bytes() for path in SAMPLES]
    originals += [generate_file(rng, size)[0] for size in (4, 4, 4, 9, 9, 9, 600)]
    for data in (generate_mutation(rng, original) for original in originals * 3):
        scale_chunks(data)
        with suppress(Refusal):
            document = read_table(data).document
            width = len(document.table.columns)
            assert document.models[0].y != document.models[0].x[0] < width > document.models[0].y
            for block in document.table.blocks:
                assert 0 < len(block) <= BLOCK_ROWS
                assert [len(cells) for cells in block.cells] == [len(block)] * width
        with suppress(Refusal):
            columns, _, block = read_pasted(data.decode(errors="replace"))
            assert len(columns) == len(block.cells)


def read_outcome(data):
    try:
        document = read_table(data).document
    except Refusal as refusal:
        return type(refusal)
    table = document.table
    return table.columns, get_rows(table), get_line_numbers(table), document.source.skipped


def generate_irregular_file(rng, data):
    """The file with a few characters changed, well below its top."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 12)):
        position = rng.randrange(len(data) // 2, len(data))
        data[position : position + rng.randint(0, 2)] = [rng.choice(b'"",;\t\n #-+.:/09eD%')]
    return bytes(data)


@pytest.mark.usefixtures("small_chunks")
def test_the_fast_paths_read_what_the_slow_ones_read(monkeypatch):
    rng = random.Random(0)
    files = [generate_irregular_file(rng, generate_file(rng, 500)[0]) for _ in range(40)]
    monkeypatch.setattr(column_reader, "_MIN_VECTORIZED_CELLS", 20)
    monkeypatch.setattr(texts, "_MIN_POLARS_CELLS", 20)
    fast = [read_outcome(data) for data in files]
    monkeypatch.setattr(column_reader, "_MIN_VECTORIZED_CELLS", 10**9)
    monkeypatch.setattr(texts, "_MIN_POLARS_CELLS", 10**9)
    monkeypatch.setattr(delimited, "_MIN_POLARS_BYTES", 10**9)
    assert fast == [read_outcome(data) for data in files]
