"""Picture files as bytes, with the sorts that Pillow cannot write."""

import io
import struct
import zlib

import numpy as np
from PIL import Image


def encode(picture, kind, **options):
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def exif(orientation, order="<"):
    block = Image.Exif()
    block.endian, block[0x010F], block[0x0112] = order, "A camera", orientation
    return block.tobytes()


def resolution_exif(across, down, orientation=1, order="<"):
    block = Image.Exif()
    block.endian, block[0x0112], block[0x011A], block[0x011B] = order, orientation, across, down
    return block.tobytes()


def placeholder(width, height, seed=0, *, opaque=False):
    """What Firefox hands over for a canvas when it resists fingerprinting."""
    sample = np.random.default_rng(seed).integers(0, 256, 32, "uint8")
    image = Image.fromarray(np.resize(sample, (height, width, 4)))
    return image.convert("RGB") if opaque else image


def chunk(name, data=b""):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(size, depth, kind, rows=(), *, before=b"", after=b"", interlaced=False):
    """With no rows, a header that promises more than the file holds."""
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, depth, kind, 0, 0, interlaced))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + bytes(row) for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + chunk(b"IEND")


def bmp(size, bits, rows=(), *, palette=b"", masks=(), header=40, compression=0):
    fields = (header, *size, 1, bits, 3 if masks else compression, 0, 0, 0, len(palette) // 4, 0)
    info = struct.pack(f"<IiiHH6I{len(masks)}I", *fields, *masks).ljust(header, b"\0") + palette
    pixels = b"".join(bytes(row) + bytes(-len(row) % 4) for row in rows)
    start = 14 + len(info)
    return b"BM" + struct.pack("<III", start + len(pixels), 0, start) + info + pixels


def with_segment(jpeg, marker, data):
    """A JPEG with one more segment, before all its others."""
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data + jpeg[2:]
