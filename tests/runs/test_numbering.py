"""A run stays whole beside other writers, on a full disk, and after a kill."""

import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from logo_embed.runs.numbering import add_version

WAITING_WRITER = """
import sys
from pathlib import Path
from logo_embed.runs.folders import add_version
add_version(Path(sys.argv[1]), lambda draft: (print(draft, flush=True), input()))
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_an_interrupted_save_leaves_no_version(tmp_path):
    def write(draft):
        (draft / "saved_model.pb").touch()
        assert not any(name.isdigit() for name in names(tmp_path))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add_version(tmp_path, write)

    assert not names(tmp_path)


def test_writers_that_finish_together_each_get_a_version(tmp_path):
    together = Barrier(8, timeout=60)

    def save(name):
        def write(draft):
            (draft / name).touch()
            together.wait()

        return add_version(tmp_path / "run", write)

    with ThreadPoolExecutor(8) as pool:
        versions = list(pool.map(save, "ABCDEFGH"))

    assert names(tmp_path / "run") == list("12345678")
    assert [names(version) for version in versions] == [[n, "assets.extra"] for n in "ABCDEFGH"]


def test_a_killed_writers_draft_is_removed_and_a_live_ones_is_not(tmp_path):
    (tmp_path / ".other").mkdir()
    command = [sys.executable, "-c", WAITING_WRITER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        draft = tmp_path / writer.stdout.readline().decode().strip()
        add_version(tmp_path, lambda _: None)
        assert draft.is_dir()
        writer.kill()

    assert [name for name in names(tmp_path) if not name.startswith(".")] == ["1"]
    add_version(tmp_path, lambda _: None)

    assert names(tmp_path) == [".other", "1", "2"]


@pytest.mark.parametrize("room", [10**4, None], ids=["for-tensorflow", "for-the-last-file"])
def test_a_full_disk_leaves_earlier_versions_whole(room, cli, visnet, study, tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    shutil.copytree(visnet.path, tmp_path / "1")
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    room = room or (visnet.path / "assets.extra/model.keras").stat().st_size - 1
    # The system then refuses longer files partway, as it does when the disk is full.
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        result = cli("set-references", "--run", tmp_path, study, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert "no room on the disk" in result.stderr
    assert contents() == before
