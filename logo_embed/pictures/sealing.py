"""Pictures in the user's cache: found by their file's bytes, and unreadable without them.

So once a participant's file is erased, their drawing cannot be had from the cache either.
"""

import hashlib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from logo_embed import cache
from logo_embed.provenance import describe_software, digest, digest_file


class Slot(NamedTuple):
    """Where one thing made from a file is kept. The `secret` is never stored, nor in the key."""

    path: Path
    cause: str
    secret: bytes

    @classmethod
    def find(cls, path: Path, cause: str) -> Self | None:
        """None if the file cannot be read, which decoding it will explain."""
        try:
            return cls(path, cause, digest(cause.encode(), digest_file(path).encode()).encode())
        except OSError:
            return None

    @property
    def key(self) -> str:
        return digest(self.secret)

    def cipher(self, content: bytes) -> bytes:
        """XOR with SHAKE's stream from the secret, which serves for this one content alone."""
        stream = hashlib.shake_128(self.secret).digest(len(content))
        return (np.frombuffer(content, "uint8") ^ np.frombuffer(stream, "uint8")).tobytes()


def seal(contents: Mapping[Slot | None, bytes]) -> None:
    """Keep each content in its slot, unless the file changed while it was being read."""
    cache.keep(
        {
            slot.key: slot.cipher(zlib.compress(content, 1))
            for slot, content in contents.items()
            if slot and slot == Slot.find(slot.path, slot.cause)
        }
    )


def unseal(slots: Sequence[Slot | None]) -> Iterator[bytes | None]:
    """What is kept in each slot, if anything is."""
    kept = cache.look_up(slot.key for slot in slots if slot)
    for slot in slots:
        yield zlib.decompress(slot.cipher(sealed)) if slot and (sealed := next(kept)) else None


def describe_cause(*settings: object) -> str:
    """All that a picture comes from, apart from its file."""
    return digest(describe_software(), *settings)
