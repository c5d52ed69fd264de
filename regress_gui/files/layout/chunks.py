"""Decode a file into chunks of whole lines, in UTF-8 with LF line endings."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
lazy import chardet

from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.limits import MAX_LINE_LENGTH
from regress_gui.i18n.messages import tr

_UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_ENCODINGS = (*_UNICODE_ENCODINGS, "cp1252", "gb18030", "cp1251", "cp932")
_NON_LETTERS = re.compile(rb"(?<![\x80-\xff])[\t-?|]+")
_READ_SIZE = 1 << 16
_MAX_CELL_LINES = 200


@dataclass(frozen=True)
class Chunk:
    """Lines that each end in a line feed, numbered from `first_line`."""

    data: bytes
    first_line: int
    line_count: int
    fraction_read: float
    is_last: bool

    def decode_lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    def split_chunk(self, count: int) -> list[Chunk]:
        """Split into up to `count` chunks, at line ends outside quotes."""
        parts, start, line = [], 0, self.first_line
        for n in range(1, count + 1):
            end = self.data.find(b"\n", max(start, len(self.data) * n // count - 1)) + 1
            data = self.data[start:end]
            if data and (end == len(self.data) or data.count(b'"') % 2 == 0):
                parts.append(
                    replace(self, data=data, first_line=line, line_count=data.count(b"\n"))
                )
                start, line = end, line + parts[-1].line_count
        return parts


def detect_encoding(file: BinaryIO, progress: Progress, *, read_all: bool) -> str:
    """Detect the encoding with chardet, skipping ASCII regions, which carry no evidence."""
    file.seek(0)
    non_ascii_pieces: list[bytes] = []
    while len(non_ascii_pieces) < 4 and (piece := file.read(_READ_SIZE)):
        progress(0.0)
        if not piece.isascii() or b"\0" in piece:
            non_ascii_pieces.append(piece + file.readline(_READ_SIZE))
        if not read_all:
            break
    if not non_ascii_pieces:
        return "utf-8"
    if b"\0" not in (data := b"".join(non_ascii_pieces)):
        data = _NON_LETTERS.sub(b" ", data)  # rows of numbers would outweigh the few letters
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise Refusal(tr("It is not a text file or a workbook. Export the data as CSV."))
    return encoding.lower()


def iterate_chunks(file: BinaryIO, encoding: str, first_size: int, size: int) -> Iterator[Chunk]:
    """Yield the file in chunks of about `first_size` and then `size` characters."""
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    try:
        stream = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    except LookupError:
        raise Refusal(
            tr("{encoding} is not a known encoding. Try utf-8 or cp1252.", encoding=repr(encoding))
        ) from None
    line = 1
    try:
        text = _read_whole_rows(stream, first_size).removeprefix("\ufeff")
        while text:
            if len(following := _read_whole_rows(stream, size)) < 1000:
                text, following = text + following, ""  # the last chunk holds the last few rows
            data = (text if text.endswith("\n") else text + "\n").encode()
            count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            yield Chunk(data, line, count, file.tell() / length, is_last=not following)
            text, line = following, line + count
    except UnicodeError as error:
        location = (
            tr("Line {line:,}", line=line + error.object.count("\n", 0, error.start))
            if isinstance(error, UnicodeEncodeError)  # a byte that decoding had to escape
            else tr("The file")
        )
        raise Refusal(
            tr(
                "{location} is not {encoding} text. Save the file as UTF-8, or name "
                "its encoding (--encoding).",
                location=location,
                encoding=encoding,
            )
        ) from None
    finally:
        if not file.closed:
            stream.detach()


def _read_whole_rows(stream: io.TextIOWrapper, size: int) -> str:
    """Read about `size` characters, up to a line end outside any quoted cell."""
    parts = [stream.read(size), _read_line(stream)]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and len(parts) < _MAX_CELL_LINES:
        parts.append(_read_line(stream))
        quotes += parts[-1].count('"')
    return "".join(parts)


def _read_line(stream: io.TextIOWrapper) -> str:
    if len(line := stream.readline(MAX_LINE_LENGTH)) == MAX_LINE_LENGTH:
        raise Refusal(
            tr(
                "It has a line of over {max_line_length:,} characters, which is the "
                "limit. Save it with one line for each point.",
                max_line_length=MAX_LINE_LENGTH,
            )
        )
    return line
