"""The files that an import is given: one, a folder of them, or a zip, which is read in place."""

import re
import stat
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.importers.existing import ExistingStudy
from logo_embed.study.folders import is_litter
from logo_embed.study.names import quote

MAX_MEMBERS = 200_000
MAX_UNPACKED = 20 * 10**9
MAX_RATIO = 100  # Of what a zip unpacks to, over its own size,
ANY_RATIO_BELOW = 10**9  # unless it stays under this: white bitmaps shrink a thousandfold.

_ZIP_SUFFIXES = (".zip", ".jrzip")
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}  # A workbook is a zip too.
_UNPACK = "Unpack it yourself, and give the folder."
# Not bzip2, of which `zipfile` unpacks gigabytes in one step, whatever size the zip states.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA)
_DAMAGE = (zipfile.BadZipFile, NotImplementedError, OSError, ValueError)
_STEP = 2**14
_ENCRYPTED, _UTF8 = 0x1, 0x800  # Among a member's flags.
_ESCAPES = re.compile(r"^/|^[a-zA-Z]:/|(^|/)\.\.(/|$)")


class _Zip:
    """It keeps its list of members, but no open file: a folder may hold thousands of zips."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as stream:
            self.archive = zipfile.ZipFile(stream)

    def unpack(self, member: zipfile.ZipInfo) -> bytes:
        """`zipfile` stops at the size that the zip states. A longer member fails its checksum."""
        with self._path.open("rb") as self.archive.fp, self.archive.open(member) as stream:
            return b"".join(iter(lambda: stream.read(_STEP), b""))


@dataclass(frozen=True)
class SourceFile:
    path: Path  # As messages name it. A member's leads through its zip, as through a folder.
    name: str  # Within what was given, with forward slashes. For a lone file, its whole path.
    member: tuple[_Zip, zipfile.ZipInfo] | None = None
    given: bool = False  # It was named itself, and so may be a pipe.

    def read(self, limit: int, cure: str) -> bytes:
        """Its content. `cure` says what to do if that is over `limit` bytes."""
        try:
            if (self.member[1].file_size if self.member else self.path.stat().st_size) > limit:
                raise StudyError(
                    f"{self.path}: it is over the limit of {limit // 10**9} GB. {cure}"
                )
            if self.member:
                return self._unpack(*self.member)
            if not (self.given or self.path.is_file()):
                raise StudyError(f"{self.path}: it is not an ordinary file. Give one that is.")
            return self.path.read_bytes()
        except OSError as error:
            raise StudyError(f"{self.path}: {error.strerror}. Check its permissions.") from error

    def _unpack(self, archive: _Zip, member: zipfile.ZipInfo) -> bytes:
        try:
            return archive.unpack(member)
        except MemoryError:
            raise
        # The zip and each of its compressions have errors of their own.
        except Exception as error:
            raise StudyError(
                f"{self.path}: this part of the zip is damaged. Download or make the zip again."
            ) from error


def list_source(source: Path, existing: ExistingStudy, unused: list[str]) -> list[SourceFile]:
    """Every file but litter and the study's own. What cannot be opened is added to `unused`."""
    if not source.is_dir():
        if _is_zip(source):
            return list(_list_zip(source, "", unused))
        return [SourceFile(source, source.absolute().as_posix(), given=True)]
    files = [SourceFile(source / name, name) for name in existing.list_foreign(source)]
    loose = [file for file in files if not _has_zip_suffix(file.name)]
    members: list[SourceFile] = []
    for file in files:
        if _has_zip_suffix(file.name):
            try:
                members += _list_zip(file.path, file.name.rpartition(".")[0] + "/", unused)
            except StudyError as error:
                unused.append(str(error))
    return loose + list(_drop_unpacked(members, loose))


def _has_zip_suffix(name: str) -> bool:
    return name.lower().endswith(_ZIP_SUFFIXES)


def _is_zip(path: Path) -> bool:
    if _has_zip_suffix(path.name):
        return True
    if path.is_file():
        with suppress(*_DAMAGE), path.open("rb") as stream:
            is_zip = stream.read(2) == b"PK"
            return is_zip and _OFFICE_MEMBERS.isdisjoint(zipfile.ZipFile(stream).namelist())
    return False


def _list_zip(path: Path, folder: str, unused: list[str]) -> Iterator[SourceFile]:
    try:
        if not path.is_file():
            raise zipfile.BadZipFile
        archive = _Zip(path)
    except PermissionError as error:
        raise StudyError(f"{path}: {error.strerror}. Check its permissions.") from error
    except _DAMAGE as error:
        raise StudyError(
            f"{path}: the zip is cut off, damaged, or one of several parts. "
            "Download it again, or unpack it yourself and give the folder."
        ) from error
    members = archive.archive.infolist()
    _require_readable(path, members)
    for name, member in sorted(((_read_name(m), m) for m in members), key=lambda pair: pair[0]):
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if _ESCAPES.search(name) or stat.S_ISLNK(member.external_attr >> 16):
            unused.append(
                f"{path}: {quote(name)} is a link, or a path that leads out of the zip. "
                "Make the zip again from the files themselves."
            )
        elif not parts or name.endswith("/") or any(map(is_litter, parts)):
            continue
        elif _has_zip_suffix(name):
            unused.append(f"{path / name}: it is a zip within a zip. Unpack the outer one first.")
        else:
            yield SourceFile(path.joinpath(*parts), folder + "/".join(parts), (archive, member))


def _require_readable(path: Path, members: list[zipfile.ZipInfo]) -> None:
    size = sum(member.file_size for member in members)
    limit = min(MAX_UNPACKED, max(ANY_RATIO_BELOW, MAX_RATIO * path.stat().st_size))
    if len(members) > MAX_MEMBERS:
        fault = f"holds {len(members):,} files and folders, over the limit of {MAX_MEMBERS:,}"
    elif size > limit:
        fault = (
            f"unpacks to {size / 1e9:,.2f} GB, over the limit of {limit / 1e9:.3g} GB "
            "for a zip of its size"
        )
    elif any(member.flag_bits & _ENCRYPTED for member in members):
        fault = "is encrypted, and needs a password"
    elif any(member.compress_type not in _METHODS for member in members):
        fault = "is compressed in an unusual way"
    else:
        return
    raise StudyError(f"{path}: the zip {fault}. {_UNPACK}")


def _read_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and PowerShell writes backslashes."""
    name = member.filename
    if not member.flag_bits & _UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _drop_unpacked(members: list[SourceFile], loose: list[SourceFile]) -> Iterator[SourceFile]:
    """A zip often lies beside what was unpacked from it, which must not count twice."""
    paths = defaultdict(list)
    for file in loose if members else ():
        with suppress(OSError):
            paths[file.path.name, file.path.stat().st_size].append(file.path)
    checksums: dict[tuple[str, int], set[int | None]] = {}
    for file in members:
        assert file.member
        member = file.member[1]
        if (key := (file.path.name, member.file_size)) not in checksums:
            checksums[key] = set(map(_checksum, paths[key]))
        if member.CRC not in checksums[key]:
            yield file


def _checksum(path: Path) -> int | None:
    with suppress(OSError):
        return zlib.crc32(path.read_bytes()) if path.is_file() else None
    return None
