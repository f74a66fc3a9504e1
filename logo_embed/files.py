"""Write files whole or not at all, and read stored arrays only if they are whole."""

import errno
import io
import os
import shutil
import uuid
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from logo_embed.errors import LogoEmbedError, WriteError


def require_writable(folder: Path) -> None:
    """Find out before the work, not after it, whether results can go in this folder."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise LogoEmbedError(f"{existing}: this is a file. Give a folder to write to.")
    if not os.access(existing, os.W_OK):
        raise LogoEmbedError(f"{existing}: the folder cannot be written to. Give another.")


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the block's failures into a WriteError for `path`. A full disk's own names no file."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        raise explain_write_failure(path, error) from error


def explain_write_failure(path: Path, error: Exception) -> WriteError:
    # TensorFlow and HDF5 give the system's reason only within a text of their own.
    cause = " ".join(str(error).split())
    reasons = {os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)}
    # Windows has no words for a quota, and gives these for many other failures.
    if any(reason in cause for reason in reasons - {"Unknown error"}):
        return WriteError(f"{path}: there is no room on the disk. Free some, and try again.")
    return WriteError(
        f"{path}: it could not be written ({getattr(error, 'strerror', None) or cause}). "
        "Close any program that has it open, check its permissions, and try again."
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden file to write, which takes the place of `path` if all goes well."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_durably(path: Path, content: bytes) -> None:
    """Write a file that will still be there after a power cut."""
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Make a folder for files that will be renamed out of it, and remove it afterwards.

    Not a TemporaryDirectory: on Windows, what was made in one stays private to one account.
    """
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock against other threads and processes, or raise TimeoutError. A kill frees it."""
    from filelock import FileLock

    with FileLock(path, blocking=False):
        try:
            yield
        finally:
            # Before it is released, so that a waiter sees that it has gone, and makes another.
            with suppress(OSError):
                path.unlink()


def write_together(folder: Path, contents: Mapping[str, bytes], stale: Iterable[str] = ()) -> None:
    """Write files into a folder and remove the `stale` ones, or on any failure change nothing.

    Every old file leaves before a new one arrives, so not even a killed process leaves a mix.
    """
    earlier = [name for name in (*contents, *stale) if os.path.lexists(folder / name)]
    for name in earlier:
        if (folder / name).is_dir():
            raise LogoEmbedError(f"{folder / name}: this is a folder. Move it, or write elsewhere.")
    with writing_to(folder), drafting(folder / f".writing-{uuid.uuid4().hex}") as drafts:
        for name, content in contents.items():
            (drafts / f"new-{name}").write_bytes(content)
        moves = [(folder / name, drafts / f"old-{name}") for name in earlier]
        moves += [(drafts / f"new-{name}", folder / name) for name in contents]
        try:
            for source, target in moves:
                with writing_to(target if target.parent == folder else source):
                    source.replace(target)
        except BaseException:
            for source, target in reversed(moves):
                if os.path.lexists(target) and not os.path.lexists(source):
                    target.replace(source)
            raise


def read_arrays(file: Path | io.BytesIO) -> dict[str, np.ndarray]:
    """The arrays of an .npz file, which is never unpickled. Raises ValueError if it is damaged."""
    try:
        with zipfile.ZipFile(file) as archive:
            # NumPy parses an array's header before the checksum is known, and may never reach it.
            if name := archive.testzip():
                raise ValueError(f"{name} fails its checksum")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
    # The zip, each of its compressions and NumPy all have errors of their own.
    except Exception as error:
        raise ValueError(f"{getattr(file, 'name', 'it')} cannot be read: {error}") from error
