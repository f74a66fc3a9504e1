import errno
import io
import itertools
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from logo_embed.errors import LogoEmbedError
from logo_embed.files import read_arrays, write_together
from logo_embed.simulated import writing
from logo_embed.simulated.writing import write_study

OLD, NEW = {"a": b"old", "b": b"old", "stale": b"old"}, {"a": b"new", "b": b"new", "c": b"new"}


def read(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("moves", range(6))
def test_an_interruption_after_any_step_leaves_the_old_files(tmp_path, monkeypatch, moves):
    write_together(tmp_path, OLD)
    replace, count = Path.replace, itertools.count()

    def interrupted(source, target):
        replace(source, target)
        assert len(set(read(tmp_path).values())) <= 1  # What a killed process would leave.
        if next(count) == moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_together(tmp_path, NEW, ["stale"])

    assert (read(tmp_path), len(list(tmp_path.iterdir()))) == (OLD, 3)
    write_together(tmp_path, NEW, ["stale"])
    assert read(tmp_path) == NEW


def test_a_folder_is_never_replaced(tmp_path):
    (tmp_path / "b").mkdir()

    with pytest.raises(LogoEmbedError, match="this is a folder"):
        write_together(tmp_path, NEW)

    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_what_is_written_is_made_in_a_folder_that_others_may_read(tmp_path, monkeypatch, cli):
    """On Windows, a folder of the mode 0o700 passes its privacy on to all that is made in it."""
    modes = []

    def mkdir(path, mode=0o777, original=os.mkdir):
        modes.append(mode)
        original(path, mode)

    monkeypatch.setattr(os, "mkdir", mkdir)
    monkeypatch.setattr(writing, "write_study", partial(write_study, participants=1, brands=1))

    write_together(tmp_path / "results", NEW)
    cli("example", tmp_path / "example")
    words = "--pattern", "{participant}", "--brand", "acme", "--data", tmp_path / "study"
    cli("import", "files", tmp_path / "example/drawings", *words)

    assert set(modes) == {0o777}


@pytest.mark.parametrize("command", ["check", "example", "import"])
def test_a_full_disk_is_named(command, cli, study, tmp_path):
    resource = pytest.importorskip("resource")
    out, usual = tmp_path / "out.png", resource.getrlimit(resource.RLIMIT_FSIZE)
    words = {
        "check": ("--data", study, "--sheet"),
        "import": ("files", study / "references", "--pattern", "{brand}", "--data"),
        "example": (),
    }[command]

    resource.setrlimit(resource.RLIMIT_FSIZE, (500, usual[1]))
    try:
        result = cli(command, *words, out, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    assert f"{out}: there is no room on the disk" in result.stderr


def test_results_that_do_not_fit_name_their_folder(tmp_path, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", fill)

    with pytest.raises(LogoEmbedError, match=f"{tmp_path}: there is no room"):
        write_together(tmp_path, NEW)


def test_no_flipped_bit_changes_an_array_unnoticed():
    arrays, stream = {"a": np.arange(6, dtype="float32").reshape(2, 3)}, io.BytesIO()
    np.savez(stream, **arrays)
    refused = 0
    for place, bit in itertools.product(range(stream.tell()), range(8)):
        damaged = bytearray(stream.getvalue())
        damaged[place] ^= 1 << bit
        try:
            read = read_arrays(io.BytesIO(damaged))
        except ValueError:
            refused += 1
            continue
        for name in read:
            np.testing.assert_array_equal(read[name], arrays[name], strict=True)

    assert refused > 8 * 152  # The array's own bytes, and some of the archive's.
