"""From a path or a stream to bytes and to text, within the limit on size."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from vnsframe import InputError
from vnsframe.output import listed

MAX_BYTES = 4 << 30
ZIP = b"PK\x03\x04"
_OPENERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"[(]\xb5/\xfd": lambda stream: pa.input_stream(stream, "zstd"),
}
"""By the pattern of a stream's first bytes."""
_HELD_ON_TRUST = 1 << 28
"""A stream that gives more than this is measured before it is held, and so is unpacked twice."""
_PIECE = 1 << 20
_WORDS = 200
"""How many words an encoding is guessed from: more are surer, and slower to find."""
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le")
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp932")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The data, unzipped, exceeds the limit of {MAX_BYTES / 2**30:.3g} GiB.")


def read_bytes(source: str | PathLike[str]) -> bytes:
    """The content of a file, or of standard input for `-`, unpacked."""
    try:
        if str(source) == "-":
            return _unpacked(_drain(sys.stdin.buffer))
        check_size(Path(source).stat().st_size)
        return _unpacked(Path(source).read_bytes())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{getattr(error, 'strerror', None) or error}.") from None


def _drain(stream: BinaryIO) -> bytes:
    """In pieces, since `read(n)` reserves all n bytes at once."""
    data = io.BytesIO()
    while data.write(stream.read(_PIECE)):
        check_size(data.tell())
    return data.getvalue()


def _unpacked(data: bytes) -> bytes:
    """A compressed stream does not record its whole size, so that has to be counted."""
    if data.startswith(ZIP):
        return _only_member(data)
    if not (opener := next((own for magic, own in _OPENERS.items() if re.match(magic, data)), None)):
        return data
    held, size = io.BytesIO(), 0
    with opener(io.BytesIO(data)) as stream:
        while piece := stream.read(_PIECE):
            check_size(size := size + len(piece))
            if size <= _HELD_ON_TRUST:
                held.write(piece)
    if size == held.tell():
        return held.getvalue()
    held.close()
    with opener(io.BytesIO(data)) as stream:
        return stream.read(size)


def _only_member(data: bytes) -> bytes:
    """The one file in a zip archive. A workbook is such an archive too, and stays whole."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_size(sum(member.file_size for member in archive.infolist()))
        names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.[^/]*$", name)]
        if {"[Content_Types].xml", "mimetype"} & set(names):
            return data
        if len(names) == 1:
            return archive.read(names[0])
    except (zipfile.BadZipFile, RuntimeError, ValueError) as error:  # A password or an unknown method is the second.
        raise InputError(f"The file is not a readable workbook or zip archive: {error}.") from None
    raise InputError(f"The zip archive must hold one file, but has {len(names):,}: {listed(names, 5)}. Unzip it.")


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
    except (LookupError, ValueError) as error:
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
