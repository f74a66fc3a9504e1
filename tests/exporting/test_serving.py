"""Every model's version, in the C++ loader that TF Serving uses."""

import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shallow
import tensorflow as tf
from exporting import cpp_loader
from google.protobuf import text_format
from PIL import Image
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from logo_embed import api
from logo_embed.catalogue import MODELS
from logo_embed.simulated.logos import LOGOS
from logo_embed.simulated.painting import render

pytestmark = pytest.mark.slow

INPUTS = {"serving_default": "image_bytes", "pixels": "pixels"}
DRAWING = "drawings/avrulo/simulated-p002.png"


@pytest.fixture(scope="module", params=MODELS)
def version(request, study, tmp_path_factory):
    if request.param in ("likeness", "visnet"):
        return request.getfixturevalue(request.param).path
    with shallow.one_block():  # The VisNet has every kind of layer that the deep path has.
        return api.train(request.param, data=study, out=tmp_path_factory.mktemp("r"), epochs=1).path


@pytest.fixture(scope="module")
def answers(version, study):
    """What the version answers to every request below, from one process."""
    drawing = np.array(Image.open(study / DRAWING).convert("RGB"))
    requests = {
        "files": ("serving_default", encoded(study / DRAWING, study / "references/bozuk.png")),
        "pixels": ("pixels", np.stack([drawing, np.full_like(drawing, 255)])),
        "no files": ("serving_default", encoded()),
        "no pixels": ("pixels", np.zeros((0, 9, 9, 3), "uint8")),
        "no height": ("pixels", np.zeros((1, 0, 9, 3), "uint8")),
    }
    warmup = tf.data.TFRecordDataset(str(version / "assets.extra/tf_serving_warmup_requests"))
    for record in warmup.as_numpy_iterator():
        signature, value = unpack(PredictionLog.FromString(record).predict_log.request)
        requests[f"warm-up {signature}"] = signature, value
    return dict(zip(requests, serve(version, *requests.values()), strict=True))


def encoded(*files):
    return np.array([file.read_bytes() for file in files], object)


def unpack(request):
    signature = request.model_spec.signature_name or "serving_default"
    assert list(request.inputs) == [INPUTS[signature]]
    return signature, tf.make_ndarray(request.inputs[INPUTS[signature]])


def serve(version, *requests):
    (graph,) = SavedModel.FromString((version / "saved_model.pb").read_bytes()).meta_graphs
    calls = []
    for name, value in requests:
        signature = graph.signature_def[name]
        fetches = {output: tensor.name for output, tensor in signature.outputs.items()}
        calls.append((signature.inputs[INPUTS[name]].name, value, fetches))
    command = [sys.executable, cpp_loader.__file__, version]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(calls)))


def read_example(language, word):
    manual = (Path(__file__).parents[2] / "docs/reference/serving.md").read_text(encoding="utf-8")
    return next(
        code for code in re.findall(f"```{language}\n(.*?)```", manual, re.S) if word in code
    )


def assert_agrees_with_search(served, version, files):
    for row, match in enumerate(api.search(version, files, top=99).matches):
        grades = dict(zip(served["brands"][row], served["likeness"][row], strict=True))
        assert grades == pytest.approx({b.brand: b.appearance for b in match.brands}, abs=0.01)
        similarity = {near.brand: near.similarity for near in match.brands}
        assert similarity[served["brand"][row]] == pytest.approx(max(similarity.values()), abs=1e-3)


def test_the_server_agrees_with_embed_and_search(answers, version, study):
    files = [study / DRAWING, study / "references/bozuk.png"]

    embeddings = api.embed(version, files).embeddings

    assert np.sum(answers["files"]["embedding"] * embeddings, axis=1) == pytest.approx(1, abs=1e-3)
    assert_agrees_with_search(answers["files"], version, files)


def test_the_pixels_signature_agrees_and_gives_a_blank_the_lowest_grade(answers):
    served, expected = answers["pixels"], answers["files"]

    assert served["embedding"][0] == pytest.approx(expected["embedding"][0], abs=1e-4)
    assert served["brand"].tolist() == [expected["brand"][0], ""]
    assert np.ptp(served["likeness"][1]) == 0
    assert served["likeness"][1, 0] <= expected["likeness"].min()


def test_an_empty_batch_gets_no_rows_and_an_empty_picture_a_message(answers):
    expected = {name: (0, *value.shape[1:]) for name, value in answers["files"].items()}

    for request in ("no files", "no pixels"):
        assert {name: value.shape for name, value in answers[request].items()} == expected
    assert "at least one pixel" in answers["no height"]


def test_the_warm_up_requests_replay_through_both_signatures(answers):
    for signature in INPUTS:
        assert answers[f"warm-up {signature}"]["brand"][0] in answers["files"]["brands"][0]


def test_set_references_serves_new_logos_with_the_same_embedding(version, answers, study, tmp_path):
    logos = shutil.copytree(study / "references", tmp_path / "logos")
    (logos / "bozuk.png").unlink()
    render(LOGOS["kostrun"].parts).save(logos / "Ækme & Co.png")
    files = [study / DRAWING, logos / "Ækme & Co.png"]

    changed = api.set_references(shutil.copytree(version, tmp_path / "run/1"), logos).path

    (served,) = serve(changed, ("serving_default", encoded(*files)))
    assert served["brands"][0].tolist() == ["avrulo", "cuvrik", "dremvo", "elbrisk", "Ækme & Co"]
    assert served["brand"][1] == "Ækme & Co"
    assert served["embedding"][0] == pytest.approx(answers["files"]["embedding"][0], abs=1e-4)
    assert_agrees_with_search(served, changed, files)
    before, after = ({f.relative_to(v) for f in v.rglob("*")} for v in (version, changed))
    assert before == after


def test_likeness_is_the_cosine_to_the_nearest_version(visnet, study):
    logos = api.embed(visnet.path, study / "references")
    files = encoded(study / "references/dremvo/older.png", study / "references/bozuk.png")

    (served,) = serve(visnet.path, ("serving_default", files))

    assert served["brand"].tolist() == ["dremvo", "bozuk"]
    for column, brand in enumerate(served["brands"][0]):
        own = [f"/references/{brand}" in file for file in logos.files]
        cosines = served["embedding"] @ logos.embeddings[own].T
        assert served["likeness"][:, column] == pytest.approx(cosines.max(axis=1), abs=1e-5)


def test_the_manuals_grpc_request_builds_and_is_answered(visnet, study, tmp_path, monkeypatch):
    client = read_example("python", "grpc")
    shutil.copy(study / "references/bozuk.png", tmp_path / "drawing.png")
    monkeypatch.chdir(tmp_path)

    # Up to where it would connect.
    exec(client[: client.index("with grpc.")], names := {})

    assert serve(visnet.path, unpack(names["request"]))[0]["brand"].tolist() == ["bozuk"]


def test_the_manuals_configuration_pins_a_version():
    config = text_format.Parse(read_example("text", "model_config_list"), ModelServerConfig())

    assert config.model_config_list.config[0].model_version_policy.specific.versions == [3]


def test_the_graph_does_not_grow_with_the_references(likeness, study, tmp_path):
    logos = shutil.copytree(study / "references", tmp_path / "logos")
    for number, file in enumerate(study.glob("drawings/avrulo/*")):
        shutil.copy(file, logos / f"more{number}.png")

    more = api.set_references(shutil.copytree(likeness.path, tmp_path / "run/1"), logos).path

    before, after = ((path / "saved_model.pb").stat().st_size for path in (likeness.path, more))
    assert after - before < 20 * 13_000  # As constants, each would add several times 52 kB.
