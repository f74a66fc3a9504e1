"""`set-references`. Every model's new version is served in test_serving.py."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from logo_embed import api
from logo_embed.simulated.hand import draw_by_hand
from logo_embed.simulated.logos import LOGOS
from logo_embed.simulated.painting import render

pytestmark = pytest.mark.slow

NEW = "aardvark"  # It sorts first, so every other brand's number changes.


@pytest.fixture
def run(visnet, tmp_path):
    return shutil.copytree(visnet.path, tmp_path / "run/1").parent


@pytest.fixture(scope="module")
def wider(study, tmp_path_factory):
    """The study with one more brand."""
    root = shutil.copytree(study, tmp_path_factory.mktemp("wider") / "study")
    parts, rng = LOGOS["kostrun"].parts, np.random.default_rng(0)
    render(parts).save(root / f"references/{NEW}.png")
    (root / "drawings" / NEW).mkdir()
    for i in range(6):
        draw_by_hand(parts, rng, steadiness=0.75).save(root / f"drawings/{NEW}/{i}.png")
    return root


def share_known(run, folder):
    return np.mean([match.known for match in api.search(run, folder).matches])


def test_brands_come_and_go_and_training_drawings_keep_theirs(cli, run, visnet, study, wider):
    logos = shutil.copytree(wider / "references", run.parent / "logos")
    (logos / "cuvrik.png").unlink()
    (logos / "bozuk.png").rename(logos / "Bozuk Ltd.png")
    (run / "1/saved_model.pb").write_text("The old graph is never opened.")

    said = cli("set-references", "--run", run, logos).stdout

    assert f"Added: Bozuk Ltd, {NEW}\nRemoved: bozuk, cuvrik\nSaved {run / '2'}," in said
    assert api.evaluate(run, data=study) == visnet.evaluation
    assert share_known(run / "1", study / "drawings/cuvrik") >= 0.95
    assert share_known(run, study / "drawings/cuvrik") < 0.25
    assert share_known(run, study / "drawings/bozuk") >= 0.95
    (new,) = api.search(run, logos / f"{NEW}.png").matches
    assert (new.known, new.nearness) == (True, new.brands[0].similarity)


def test_with_only_new_logos_search_gives_no_verdict(run, wider, tmp_path):
    (tmp_path / "logos").mkdir()
    logo = shutil.copy(wider / f"references/{NEW}.png", tmp_path / "logos")

    api.set_references(run, tmp_path / "logos")

    (match,) = api.search(run, logo).matches
    assert (match.known, [near.brand for near in match.brands]) == (None, [NEW])


def test_likeness_keeps_what_it_learnt_and_says_what_it_did_not(
    cli, likeness, study, wider, tmp_path
):
    run = shutil.copytree(likeness.path, tmp_path / "run/1").parent
    before = api.score(data=study, run=run).grades

    warning = cli("set-references", "--run", run, wider).stderr

    after = api.score(data=wider, run=run, out=tmp_path / "scores").grades
    assert f"no drawing of the logos now given for {NEW}." in warning
    assert warning.strip() in after.notes
    assert (before.ranks_brands, before.on_rating_scale) == (True, True)
    assert (after.ranks_brands, after.on_rating_scale) == (False, False)
    assert after.likeness[6:] == pytest.approx(before.likeness, abs=1e-4)
    assert after.nearest_brand[:6].tolist() == [0] * 6
    assert np.mean(after.nearest_brand[6:] == before.nearest_brand + 1) > 0.95
    unlearnt = api.score(data=wider, learn_from="nothing").grades.likeness
    assert np.corrcoef(after.likeness[:6], unlearnt[:6])[0, 1] > 0.9999
    assert api.evaluate(run, data=wider).training.coarse == likeness.evaluation.training.coarse


def test_a_folder_that_cannot_be_used_adds_no_version(cli, run, tmp_path):
    def refusal():
        return cli("set-references", "--run", run, folder, status=1).stderr

    folder = tmp_path / "logos"
    assert "cannot be opened" in refusal()
    folder.mkdir()
    assert "holds no logos" in refusal()
    Image.new("RGB", (300, 300), "white").save(folder / "acme.png")
    assert "blank" in refusal()
    (folder / "acme.png").write_text("Not a picture.")
    assert "acme.png" in refusal()
    (folder / "acme.png").rename(folder / "acme.psd")
    assert "acme.psd" in refusal()
    assert [path.name for path in run.iterdir()] == ["1"]


def test_a_version_outside_a_run_gets_a_message(cli, run, study):
    alone = (run / "1").rename(run / "downloaded")

    assert "in no run" in cli("set-references", "--run", alone, study, status=1).stderr


def rewrite(archive, change):
    with zipfile.ZipFile(archive) as old:
        members = {name: old.read(name) for name in old.namelist()}
    config = json.loads(members["config.json"])
    change(config["config"]["layers"][1])
    with zipfile.ZipFile(archive, "w") as new:
        for name, content in (members | {"config.json": json.dumps(config)}).items():
            new.writestr(name, content)


@pytest.mark.parametrize(
    "part",
    [
        {"class_name": "Lambda"},
        {"class_name": "TFSMLayer"},
        {"module": "this", "class_name": "function"},
        {"registered_name": "theirs>Layer"},
    ],
    ids=str,
)
def test_a_network_with_a_foreign_part_is_never_loaded(part, cli, run, study, monkeypatch):
    rewrite(run / "1/assets.extra/model.keras", lambda layer: layer.update(part))
    monkeypatch.setattr("keras.saving.load_model", lambda *_, **__: pytest.fail("It was loaded."))

    assert "does not use" in cli("set-references", "--run", run, study, status=1).stderr


def test_a_network_that_is_not_the_versions_own_is_refused(cli, run, study):
    archive = run / "1/assets.extra/model.keras"
    rewrite(archive, lambda layer: layer["config"].update(offset=0))

    assert "differs" in cli("set-references", "--run", run, study, status=1).stderr
    archive.write_bytes(archive.read_bytes()[:5000])
    assert "damaged" in cli("set-references", "--run", run, study, status=1).stderr
