"""Drop the GPS position from a picture's file, and leave its pixels and its rotation alone.

Every format keeps a position in the same blocks: EXIF, which is a small TIFF, and XMP. They are
found by their own signatures, wherever they lie, so also in a preview or in a phone's second
picture. They are overwritten in place, so no offset in the file has to change.
"""

import base64
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logo_embed.importers.entries import encode_cutting
from logo_embed.pictures.decoding import read_full_size
from logo_embed.provenance import digest

_TIFF_HEADERS = (b"II*\0", b"MM\0*", b"II+\0\x08\0\0\0", b"MM\0+\0\x08\0\0")
_GPS, _EXIF, _SUBDIRECTORIES = 0x8825, 0x8769, 0x14A  # Tags that point to directories.
_TYPE_SIZES = dict(enumerate((1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8), 1))

_XMP = re.compile(rb"<rdf:RDF\b.*?(?:</rdf:RDF>|\Z)", re.DOTALL)
_PLACE = rb"[\w.-]{0,40}(?:gps|latitude|longt?itude|altitude)[\w.-]{0,40}"
_NAME = rb"(?!xmlns:)[\w.-]{1,40}:" + _PLACE
_PROPERTY = re.compile(
    rb"""\s%s\s*=\s*(?:"[^"]*"|'[^']*')|<(%s)(?:\s[^<>]*?)?(?:/>|>.*?</\1\s*>)""" % (_NAME, _NAME),
    re.DOTALL | re.IGNORECASE,
)
# As the video in a motion photo has it.
_ISO_6709 = re.compile(rb"[+-]\d\d\.\d{2,12}[+-]\d{3}\.\d{2,12}(?:[+-][\d.]{1,12})?/")
_EMBEDDED = re.compile(rb"(?<=;base64,)(?:[\w+/=\s]|&#\w{1,4};)+")

_PNG = b"\x89PNG\r\n\x1a\n"
_MOST_TEXT = 2**24


class _TangledError(Exception):
    """A position cannot be told from the bytes around it."""


def drop_position(path: Path, content: bytes) -> tuple[bytes, bool]:
    """The file without its position, and whether it had to become a PNG for that.

    Raises StudyError, naming `path`, if it has one and is not a sound picture.
    """
    try:
        scrubbed = _scrub(content)
    except _TangledError:
        scrubbed = None
    if scrubbed == content:
        return content, False
    picture = read_full_size(path, content)
    # A damaged block may point into the pixels, or at the rotation.
    with suppress(Exception):
        if scrubbed and read_full_size(path, scrubbed).tobytes() == picture.tobytes():
            return scrubbed, False
    return encode_cutting(picture, digest(content)), True


def _scrub(content: bytes) -> bytes:
    if content.startswith(_PNG):
        return b"".join(_scrub_png(content))
    if content[:256].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):  # An SVG can hold a photo.
        content = _EMBEDDED.sub(_scrub_embedded, content)
    return _scrub_blocks(content)


def _scrub_blocks(content: bytes) -> bytes:
    data = bytearray(content)
    for header in _TIFF_HEADERS:
        for found in re.finditer(re.escape(header), content):
            start, end = found.start(), len(content)
            if content[max(0, start - 10) : start - 8] == b"\xff\xe1":  # A JPEG says where it ends.
                end = start - 8 + int.from_bytes(content[start - 8 : start - 6])
            _Tiff(memoryview(data)[start:end]).scrub()
    spans = [
        found.span()
        for packet in _XMP.finditer(content)
        for found in _PROPERTY.finditer(content, *packet.span())
    ]
    if b"moov" in content:
        spans += [found.span() for found in _ISO_6709.finditer(content)]
    for start, end in spans:
        data[start:end] = b" " * (end - start)
    return bytes(data)


class _Tiff:
    """Directories of tags. Pillow reads them too, but does not tell where their values lie."""

    def __init__(self, block: memoryview) -> None:
        self._block = block
        order, big = "<" if block[0] == ord("I") else ">", b"+" in bytes(block[:4])
        self._count = struct.Struct(order + ("Q" if big else "H"))
        self._offset = struct.Struct(order + ("Q" if big else "I"))
        self._entry = struct.Struct(order + ("HHQQ" if big else "HHII"))

    def scrub(self) -> None:
        waiting, seen = list[int](), {0}
        with suppress(struct.error):
            waiting += self._offset.unpack_from(self._block, self._offset.size)
        while waiting:
            if (start := waiting.pop()) not in seen and start < len(self._block):
                seen.add(start)
                # The signature may be there by chance, and a directory may be cut off.
                with suppress(struct.error):
                    waiting += self._scrub_directory(start)

    def _scrub_directory(self, start: int) -> Iterator[int]:
        """Gives the directories that this one leads to."""
        entries = self._list_entries(start)
        for place in reversed(entries):
            tag, kind, count, value = self._entry.unpack_from(self._block, place)
            if kind not in (4, 9, 13, 16, 18):  # The types that an offset may have.
                continue
            if tag == _GPS and count == 1 and self._erase_gps(value):
                # The later entries move up, with the offset of the next directory behind them.
                rest = bytes(self._block[place + entries.step : entries.stop + self._offset.size])
                self._block[place : place + len(rest) + entries.step] = rest + bytes(entries.step)
                entries = entries[:-1]
                self._count.pack_into(self._block, start, len(entries))
            elif tag in (_EXIF, _SUBDIRECTORIES) and count == 1:
                yield value
            elif tag == _SUBDIRECTORIES and value < len(self._block):
                for number in range(min(count, 100)):
                    yield from self._offset.unpack_from(
                        self._block, value + number * self._offset.size
                    )
        yield from self._offset.unpack_from(self._block, entries.stop)

    def _list_entries(self, start: int) -> range:
        (count,) = self._count.unpack_from(self._block, start)
        first = start + self._count.size
        count = min(count, (len(self._block) - first) // self._entry.size)
        return range(first, first + count * self._entry.size, self._entry.size)

    def _erase_gps(self, start: int) -> bool:
        """Zero a GPS directory and its values, unless it has no more than its version."""
        if start + self._count.size > len(self._block):
            raise _TangledError
        entries = self._list_entries(start) if start else range(0)
        tags = [self._entry.unpack_from(self._block, place) for place in entries]
        if not any(tag for tag, *_ in tags):
            return False
        spans = [(start, entries.stop - start)]
        for tag, kind, count, value in tags:
            size = count * _TYPE_SIZES.get(kind, 0)
            if size > self._offset.size:
                spans.append((value, size))
            if tag > 0xFF and tag != 0xEA1C:  # Windows pads each directory with that tag.
                raise _TangledError
        for first, size in spans:
            if first + size > len(self._block):
                raise _TangledError
            self._block[first : first + size] = bytes(size)
        return True


def _scrub_png(content: bytes) -> Iterator[bytes]:
    """A PNG's chunks have checksums, and its texts may be compressed."""
    yield _PNG
    start = len(_PNG)
    while start + 12 <= len(content):
        size, kind = struct.unpack_from(">I4s", content, start)
        if (end := start + size + 12) > len(content):
            break
        body = content[start + 8 : end - 4]
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            scrubbed = _scrub_text(kind, body)
        else:
            scrubbed = body if kind in (b"IDAT", b"fdAT") else _scrub_blocks(body)
        if scrubbed == body:
            yield content[start:end]
        elif scrubbed:
            checksum = zlib.crc32(kind + scrubbed)
            yield len(scrubbed).to_bytes(4) + kind + scrubbed + checksum.to_bytes(4)
        start = end
    yield _scrub_blocks(content[start:])


def _scrub_text(kind: bytes, body: bytes) -> bytes:
    """ImageMagick writes each tag as a text of its own, and whole blocks in hexadecimal."""
    keyword, _, text = body.partition(b"\0")
    if re.search(_PLACE, keyword, re.IGNORECASE):
        return b""
    compressed = kind == b"zTXt" or (kind == b"iTXt" and text[:1] == b"\1")
    text = text[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else text[compressed:]
    head = body[: len(body) - len(text)]
    try:
        text = zlib.decompressobj().decompress(text, _MOST_TEXT) if compressed else text
        if keyword.startswith(b"Raw profile type"):
            *lines, digits = text.split(b"\n", 3)
            if (clean := _scrub_blocks(block := bytes.fromhex(digits.decode()))) == block:
                return body
            scrubbed = b"\n".join([*lines, clean.hex("\n", -36).encode(), b""])
        elif (scrubbed := _scrub_blocks(text)) == text:
            return body
    except zlib.error, ValueError:
        return body
    return head + (zlib.compress(scrubbed) if compressed else scrubbed)


def _scrub_embedded(found: re.Match[bytes]) -> bytes:
    with suppress(ValueError):
        picture = base64.b64decode(re.sub(rb"&#\w+;", b"", found[0]) + b"==")
        if not picture.startswith(b"<") and (scrubbed := _scrub(picture)) != picture:
            return base64.b64encode(scrubbed)
    return found[0]
