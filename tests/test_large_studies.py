"""A huge study keeps its rows on disk, and gets the results that it would get in memory."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logo_embed import api, arrays
from logo_embed.api import comparing
from logo_embed.arrays import DiskArray
from logo_embed.catalogue import MODELS
from logo_embed.errors import LogoEmbedError
from logo_embed.pictures import loading
from logo_embed.pictures.framing import Framing


@pytest.fixture
def go_to_disk(monkeypatch):
    """Call it, and every study is huge. Handing NumPy one of its arrays whole fails the test."""

    def lower():
        monkeypatch.setattr(arrays, "MOST_IN_MEMORY", 0)
        monkeypatch.setattr(DiskArray, "__array__", lambda *_, **__: pytest.fail("read whole"))

    return lower


@given(st.data(), st.integers(1, 2500), st.sampled_from(["uint8", "float32"]))
def test_rows_on_disk_read_like_an_array(data, count, dtype):
    array = np.random.default_rng(count).integers(0, 256, (count, 2, 3)).astype(dtype)
    stored = DiskArray(array.shape, dtype)
    for part in reversed(arrays.chunk_slices(count)):
        stored[part] = array[part]
    picked = data.draw(st.lists(st.integers(0, count - 1)))

    for index in (
        count - 1,
        data.draw(st.slices(count)),
        np.array(picked, int),
        array[:, 0, 0] > 9,
    ):
        np.testing.assert_array_equal(stored[index], array[index], strict=True)
    np.testing.assert_array_equal(arrays.map_chunks(np.square, stored), np.square(array))
    np.testing.assert_array_equal(arrays.delete_rows(stored, picked), np.delete(array, picked, 0))


@pytest.mark.slow
def test_score_is_the_same_on_disk(own_study, tmp_path, go_to_disk):
    first, *others = sorted(own_study.glob("drawings/*/*"))
    first.write_bytes(b"damaged")
    for file in others:
        Image.open(file).convert("L").save(file)

    api.score(data=own_study, out=tmp_path / "memory", skip_unreadable=True)
    go_to_disk()
    scores = api.score(data=own_study, out=tmp_path / "disk", skip_unreadable=True)

    assert isinstance(scores.grades.framed.pictures, DiskArray)
    for name in ("likeness.csv", "brands.csv", "report.html"):
        assert (tmp_path / "disk" / name).read_bytes() == (tmp_path / "memory" / name).read_bytes()


def test_likeness_learns_and_grades_the_same_on_disk(study, likeness, tmp_path, go_to_disk):
    grades = api.score(data=study, run=likeness.path).grades
    embeddings = api.embed(likeness.path, study / "references").embeddings

    go_to_disk()
    again = api.train("likeness", data=study, out=tmp_path)
    regraded = api.score(data=study, run=again.path).grades

    assert replace(again, path=likeness.path) == likeness
    assert api.evaluate(again.path, data=study) == likeness.evaluation
    assert np.array_equal(regraded.likeness, grades.likeness)
    assert np.array_equal(regraded.nearest_brand, grades.nearest_brand)
    assert np.array_equal(api.embed(again.path, study / "references").embeddings, embeddings)


def test_too_small_a_temporary_disk_is_named_at_once(study, cli, go_to_disk, monkeypatch):
    usage = shutil.disk_usage(study)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=100_000))
    go_to_disk()

    message = cli("check", "--data", study, status=1).stderr

    assert "100 drawings need" in message
    assert "set TMPDIR" in message


def test_a_disk_that_fills_within_the_last_row_is_named():
    resource = pytest.importorskip("resource")
    stored, usual = DiskArray((2, 1000), "uint8"), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(LogoEmbedError, match=r"writing failed.*set TMPDIR"):  # noqa: PT012
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, usual[1]))
        try:
            stored[:] = np.ones(stored.shape)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.slow
def test_pixels_takes_drawings_up_to_its_limit(study, tmp_path, cli, monkeypatch):
    run = api.train("pixels", data=study, out=tmp_path / "run").path
    commands = [
        ("evaluate", "--data", study),
        ("embed", study / "drawings", "--out", tmp_path / "all.npz"),
        ("search", "--data", study, study / "references"),
    ]
    monkeypatch.setitem(MODELS, "pixels", replace(MODELS["pixels"], most_drawings=100))
    cli(*commands[0], "--run", run)

    monkeypatch.setitem(MODELS, "pixels", replace(MODELS["pixels"], most_drawings=99))
    for command in commands:
        message = cli(*command, "--run", run, status=1).stderr
        assert "100 drawings are over the limit of 99" in message


def test_compare_refuses_a_study_over_its_limit(study, tmp_path, cli, monkeypatch):
    monkeypatch.setattr(comparing, "MAX_DRAWINGS", 99)

    result = cli("compare", "--data", study, "--out", tmp_path / "out", status=1)

    assert "100 drawings are over the limit of 99" in result.stderr
    assert not (tmp_path / "out").exists()


def test_processes_read_as_threads_do(own_study, monkeypatch):
    monkeypatch.chdir(own_study)
    files = [None, Path("missing.png"), *sorted(Path("drawings").glob("*/*"))]
    by_threads = loading.frame_files(files, Framing())

    monkeypatch.setattr(loading, "WORTH_PROCESSES", 1)
    by_processes = loading.frame_files(files, Framing())

    assert (by_processes.pictures == by_threads.pictures).all()
    assert (by_processes.hashes == by_threads.hashes).all()
    assert by_processes.failures == by_threads.failures
    assert list(by_processes.failures) == [1]
