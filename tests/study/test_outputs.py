import os
from pathlib import Path

import numpy as np
import pytest

from logo_embed.errors import UsageError
from logo_embed.study.outputs import require_outside_studies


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
        require_outside_studies(Path(out), root, root.parent / "given.csv")


@pytest.mark.parametrize("out", [".", "results", "results/drawings", "drawings-results"])
def test_a_study_may_hold_results_unless_its_own_folders_are_the_brands(root, out):
    require_outside_studies(root / out, root)

    (root / "Drawings").rename(root / "acme")

    with pytest.raises(UsageError):
        require_outside_studies(root / out, root)


def test_a_drive_that_gives_every_file_the_inode_0(root, monkeypatch):
    def stat(path, original=os.stat, **options):
        mode, _, *rest = original(path, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", stat)

    require_outside_studies(root / "results", root)
    require_outside_studies(root.parent / "results", root)
    for out in (root / "Drawings/acme/new", root.parent / "alias/results", root / "ratings.csv"):
        with pytest.raises(UsageError):
            require_outside_studies(out, root)


def test_another_study_is_guarded_too(cli, study, own_study):
    inside = own_study / "drawings/bozuk"

    for words in (
        ("check", "--data", study, "--sheet", inside / "sheet.png"),
        ("score", "--data", study, "--out", inside),
        ("compare", "--data", study, "--out", own_study / "references"),
        ("train", "--model", "pixels", "--data", study, "--out", inside / "run"),
        ("embed", "--run", "any", study, "--out", inside / "embeddings.npz"),
        ("example", inside / "example"),
    ):
        assert "Write somewhere else" in cli(*words, status=2).stderr


def test_a_folder_that_is_merely_called_drawings_is_no_study(tmp_path):
    (tmp_path / "drawings").mkdir()

    require_outside_studies(tmp_path / "drawings/results")


@pytest.mark.parametrize("name", ["ratings.csv", "Ratings.CSV", "ratings.xlsx.csv"])
def test_embeddings_never_become_a_studys_table(name, cli, own_study):
    (own_study / "ratings.csv").unlink()

    result = cli("embed", "--run", "any", own_study, "--out", own_study / name, status=2)

    assert "reads this name as its ratings" in result.stderr


def test_embeddings_replace_no_other_arrays(cli, study, tmp_path):
    np.savez(tmp_path / "mine.npz", answers=[1, 2])

    result = cli("embed", "--run", "any", study, "--out", tmp_path / "mine.npz", status=2)

    assert "holds something else" in result.stderr
