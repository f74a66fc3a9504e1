import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from logo_embed import api
from logo_embed.runs import version as versions
from logo_embed.simulated.hand import draw_by_hand
from logo_embed.simulated.logos import LOGOS

DRAWING = "drawings/avrulo/simulated-p002.png"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def read(monkeypatch):
    """The picture files that have been read."""
    files, original = [], versions.frame_in_batches

    def frame_in_batches(paths, *rest, **options):
        files.extend(paths)
        return original(paths, *rest, **options)

    monkeypatch.setattr(versions, "frame_in_batches", frame_in_batches)
    return files


def snapshot(*folders):
    return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*")}


@pytest.mark.slow
@pytest.mark.parametrize("model", ["visnet", "likeness"])
def test_the_nearest_drawings_are_those_that_embed_gives(model, request, cli, study):
    run, logo = request.getfixturevalue(model).path, study / "references/bozuk.png"
    drawings = api.embed(run, study / "drawings")
    cosines = drawings.embeddings @ api.embed(run, logo).embeddings[0]
    expected = sorted(zip(cosines, drawings.files, strict=True), reverse=True)[:3]

    result = cli("search", "--run", run, "--data", study, logo, "--top", 3, "--json")

    (match,) = json.loads(result.stdout)["matches"]
    assert (match["known"], match["brands"][0]["brand"], len(match["brands"])) == (True, "bozuk", 3)
    assert [(near["similarity"], f"{study}/{near['file']}") for near in match["drawings"]] == [
        (pytest.approx(cosine, abs=1e-5), file) for cosine, file in expected
    ]


def test_new_drawings_are_known_and_a_scribble_and_a_blank_are_not(cli, likeness, tmp_path):
    rng = np.random.default_rng(0)
    for brand in list(LOGOS)[:5]:
        draw_by_hand(LOGOS[brand].parts, rng, steadiness=0.75).save(tmp_path / f"{brand}.png")
    canvas = Image.new("RGB", (192, 192), "white")
    canvas.save(tmp_path / "blank.png")
    ImageDraw.Draw(canvas).line(rng.integers(20, 172, 60).tolist(), "black", 4)
    canvas.save(tmp_path / "scribble.png")

    text = cli("search", "--run", likeness.path, tmp_path).stdout

    for brand in list(LOGOS)[:5]:
        assert f"{brand}.png: nearest to {brand}." in text
    assert "scribble.png: near no known brand." in text
    assert "blank.png: blank, so near no known brand." in text
    assert "simulated" in text


def test_the_threshold_is_the_least_of_twenty_held_out_drawings(visnet, study):
    trained = versions.read_version(visnet.path).training.embeddings
    drawings = api.embed(visnet.path, study / "drawings")
    unseen = (drawings.embeddings @ trained.T).max(axis=1) < 1 - 1e-6
    known = np.concatenate([trained, api.embed(visnet.path, study / "references").embeddings])
    nearness = [max(each @ other for other in known) for each in drawings.embeddings[unseen]]

    matches = api.search(visnet.path, np.array(drawings.files)[unseen]).matches

    assert [match.nearness for match in matches] == pytest.approx(nearness, abs=1e-5)
    assert [match.threshold for match in matches] == pytest.approx([min(nearness)] * 20, abs=1e-3)


@pytest.mark.slow
def test_with_nothing_held_out_there_is_no_verdict(cli, study, tmp_path):
    run = api.train("pixels", data=study, out=tmp_path / "run", holdout=0).path

    (match,) = api.search(run, study / DRAWING).matches

    assert (match.threshold, match.known, len(match.brands)) == (None, None, 5)
    assert "--holdout" in cli("search", "--run", run, study / DRAWING).stdout


def test_only_what_has_changed_is_embedded_again(visnet, own_study, read):
    logo, before = own_study / "references/bozuk.png", snapshot(own_study, visnet.path)
    first = api.search(visnet.path, logo, data=own_study)
    read.clear()

    assert api.search(visnet.path, logo, data=own_study) == first
    assert read == [logo]
    assert snapshot(own_study, visnet.path) == before

    shutil.copy(logo, own_study / DRAWING)
    Image.new("RGB", (99, 99), "white").save(own_study / "drawings/bozuk/blank.png")
    read.clear()
    (match,) = api.search(visnet.path, logo, data=own_study, top=999).matches

    assert read == [logo, own_study / DRAWING, own_study / "drawings/bozuk/blank.png"]
    assert (match.drawings[0].file, len(match.drawings)) == (DRAWING, 100)


def test_a_change_that_keeps_the_size_and_the_date_is_noticed(visnet, own_study):
    file = own_study / "drawings/bozuk/extra.bmp"
    logo = Image.open(own_study / "references/cuvrik.png").convert("RGB")
    logo.save(query := own_study.parent / "query.bmp")
    logo.rotate(90).save(file)
    status = file.stat()
    api.search(visnet.path, query, data=own_study)

    logo.save(file)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    nearest = api.search(visnet.path, query, data=own_study).matches[0].drawings[0]
    assert nearest.similarity == pytest.approx(1, abs=1e-5)


def test_a_damaged_or_unwritable_cache_changes_no_answer(cli, visnet, study, cache):
    words = "search", "--run", visnet.path, "--data", study, study / DRAWING
    expected = cli(*words).stdout
    (file,) = cache.rglob("*.npz")
    whole = file.read_bytes()

    for damaged in (b"", b"junk", whole[:-99], whole[:5000] + bytes(99) + whole[5099:]):
        file.write_bytes(damaged)
        assert cli(*words).stdout == expected
    shutil.rmtree(cache)
    cache.touch()
    result = cli(*words)

    assert result.stdout == expected
    assert "the cache cannot be written" in result.stderr


def test_an_unreadable_drawing_stops_a_search_or_is_listed(cli, visnet, own_study):
    (own_study / DRAWING).write_text("Not a picture.")
    words = "search", "--run", visnet.path, "--data", own_study, own_study / "references/bozuk.png"

    for _ in ("cold", "cached"):
        assert DRAWING in cli(*words, status=1).stderr
        found = json.loads(cli(*words, "--skip-unreadable", "--json", "--top", 999).stdout)
        assert DRAWING in found["notes"][0]
        assert len(found["matches"][0]["drawings"]) == 99


def test_a_wrong_call_gets_a_message(cli, visnet, study):
    search = "search", "--run", visnet.path

    assert "1 or more" in cli(*search, study / DRAWING, "--top", 0, status=2).stderr
    assert "--data" in cli(*search, study / DRAWING, "--ratings", "x.csv", status=2).stderr
    assert "no such file" in cli(*search, study / "missing.png", status=1).stderr
    assert "not a picture" in cli(*search, study / "ratings.csv", status=1).stderr
