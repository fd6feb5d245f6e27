"""From a path or a stream to bytes and to text, within the limit on size."""

import codecs
import gzip
import io
import re
import sys
import zlib
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from vnsframe import InputError

MAX_BYTES = 4 << 30
_HELD_ON_TRUST = 1 << 28
"""A gzip that gives more than this is measured before it is held, and so is unzipped twice."""
_PIECE = 1 << 20
_WORDS = 200
"""How many words an encoding is guessed from: more are surer, and slower to find."""
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le")
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp932")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The data, unzipped, exceeds the limit of {MAX_BYTES / 2**30:.3g} GiB.")


def read_bytes(source: str | PathLike[str]) -> bytes:
    """The content of a file, or of standard input for `-`, unzipped."""
    try:
        if str(source) == "-":
            data = _drain(sys.stdin.buffer)
        else:
            check_size(Path(source).stat().st_size)
            data = Path(source).read_bytes()
        return _unzipped(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{getattr(error, 'strerror', None) or error}.") from None


def _drain(stream: BinaryIO) -> bytes:
    """In pieces, since `read(n)` reserves all n bytes at once."""
    data = io.BytesIO()
    while data.write(stream.read(_PIECE)):
        check_size(data.tell())
    return data.getvalue()


def _unzipped(data: bytes) -> bytes:
    """A gzip records its size only modulo 4 GiB, so it has to be counted."""
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        held = io.BytesIO()
        while piece := stream.read(_PIECE):
            check_size(stream.tell())
            if stream.tell() <= _HELD_ON_TRUST:
                held.write(piece)
        if (size := stream.tell()) == held.tell():
            return held.getvalue()
        held.close()
        stream.seek(0)
        return stream.read(size)


def decode(data: bytes, encoding: str | None, usual: str | None = None) -> tuple[str, str | None]:
    """The text, and its code page if that had to be guessed. `usual` stands in for such a guess."""
    guess = None
    if encoding is None:
        import chardet

        sample = _evidence(data)
        encoding = chardet.detect(
            sample, max_bytes=len(sample) + 1, include_encodings=_UNICODE + _CODE_PAGES, empty_input_encoding="cp1252"
        )["encoding"]
        if encoding is None:
            raise InputError("The file is not text, a workbook, Parquet or .npy. If it is text, give its `encoding`.")
        if data and codecs.lookup(encoding).name not in _UNICODE:
            encoding = guess = usual or encoding
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff"), guess
    except (LookupError, UnicodeError) as error:
        raise InputError(f"The text cannot be read as {encoding} ({error}). Give its `encoding`.") from None


def _evidence(data: bytes) -> bytes:
    """The first words that are not ASCII. A table's digits and commas would drown them, and a lone £ tells nothing."""
    if data.isascii() or b"\0" in data[:_PIECE]:
        return data
    stream = io.BytesIO(data)
    words: list[bytes] = []
    while len(words) < _WORDS and (lines := stream.read(1 << 16) + stream.readline()):
        if not lines.isascii():
            words += [word for word in re.findall(rb"[@-\xff]{2,}", lines) if not word.isascii()]
    return b" ".join(words)
