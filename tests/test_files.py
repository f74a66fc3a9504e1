import itertools
from pathlib import Path

import pytest

from logo_embed.errors import LogoEmbedError, UsageError
from logo_embed.files import write_together
from logo_embed.study.outputs import require_outside_study

OLD, NEW = {"a": b"old", "b": b"old", "stale": b"old"}, {"a": b"new", "b": b"new", "c": b"new"}


def read(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def root(tmp_path):
    """A study with a brand and a picture that lie elsewhere, and a link that leads back up."""
    for folder in ("study/Drawings/acme", "scans/zeta"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "one.png").touch()
    links = {"zeta": "scans/zeta", "acme/1.png": "one.png", "acme/up": "."}
    for link, target in links.items():
        (tmp_path / "study/Drawings" / link).symlink_to(tmp_path / target)
    (tmp_path / "alias").symlink_to(tmp_path / "study/Drawings")
    return tmp_path / "study"


@pytest.mark.parametrize(
    "out",
    [
        *("study/Drawings", "study/Drawings/new/deep", "scans/../study/Drawings/acme/2.png"),
        *("study/references/sheet.png", "study/Ratings.csv", "given.csv"),
        *("alias/results", "scans/zeta/results", "one.png"),
    ],
)
def test_nothing_is_written_where_a_study_reads(root, out, monkeypatch):
    monkeypatch.chdir(root.parent)

    with pytest.raises(UsageError, match="Write somewhere else"):
        require_outside_study(Path(out), root, root.parent / "given.csv")


@pytest.mark.parametrize("out", [".", "results", "results/drawings", "drawings-results"])
def test_a_study_may_hold_results_unless_its_own_folders_are_the_brands(root, out):
    require_outside_study(root / out, root)

    (root / "Drawings").rename(root / "acme")

    with pytest.raises(UsageError):
        require_outside_study(root / out, root)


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
