"""Pictures in the user's cache: found by their file's bytes, and unreadable without them.

So once a participant's file is erased, their drawing cannot be had from the cache either.
"""

import hashlib
import zlib
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from logo_embed.provenance import describe_software, digest, digest_file


class Slot(NamedTuple):
    """Where one thing made from a file is kept. The `secret` is never stored, nor in the key."""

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

    def seal(self, content: bytes) -> bytes:
        return self._cipher(zlib.compress(content, 1))

    def open(self, sealed: bytes) -> bytes:
        return zlib.decompress(self._cipher(sealed))

    def _cipher(self, content: bytes) -> bytes:
        """XOR with SHAKE's stream from the secret, which serves for this one content alone."""
        stream = hashlib.shake_128(self.secret).digest(len(content))
        return (np.frombuffer(content, "uint8") ^ np.frombuffer(stream, "uint8")).tobytes()


def describe_cause(*settings: object) -> str:
    """All that a picture comes from, apart from its file."""
    return digest(describe_software(), *settings)
