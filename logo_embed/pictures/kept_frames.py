"""A framed picture as the user's cache keeps it: found by its file's bytes, and unreadable without.

So once a participant's file is erased, their drawing cannot be had from the cache either.
"""

import hashlib
import struct
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from logo_embed.pictures.framing import Framing
from logo_embed.provenance import describe_software, digest, digest_file

_HEADER = struct.Struct("32sI??")


class Frame(NamedTuple):
    """One row of FramedFiles."""

    picture: np.ndarray
    hash: bytes
    side: int
    lifted: bool | None  # None unless it was cleaned.


class Slot(NamedTuple):
    """Where one file's frame is kept. The `secret` is never stored, nor does the key give it."""

    key: str
    secret: bytes

    @classmethod
    def find(cls, path: Path, cause: str) -> Self | None:
        """None if the file cannot be read, which decoding it will explain."""
        try:
            secret = digest(cause.encode(), digest_file(path).encode()).encode()
        except OSError:
            return None
        return cls(digest(secret), secret)

    def seal(self, frame: Frame) -> bytes:
        header = _HEADER.pack(frame.hash, frame.side, frame.lifted is not None, frame.lifted)
        return self._cipher(header + zlib.compress(frame.picture.tobytes(), 1))

    def open(self, sealed: bytes, framing: Framing) -> Frame:
        packed = self._cipher(sealed)
        hashed, side, cleaned, lifted = _HEADER.unpack_from(packed)
        pixels = np.frombuffer(zlib.decompress(packed[_HEADER.size :]), "uint8")
        return Frame(pixels.reshape(framing.side, -1, 3), hashed, side, lifted if cleaned else None)

    def _cipher(self, content: bytes) -> bytes:
        """XOR with SHAKE's stream from the secret, which serves for this one frame alone."""
        stream = hashlib.shake_128(self.secret).digest(len(content))
        return (np.frombuffer(content, "uint8") ^ np.frombuffer(stream, "uint8")).tobytes()


def describe_cause(framing: Framing, *, logos: bool) -> str:
    """All that a frame comes from, apart from its file."""
    return digest("frame", describe_software(), asdict(framing), logos)
