import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

from logo_embed.errors import RunError
from logo_embed.likeness.weights import _download, find_weights
from logo_embed.pictures import loading

COMMANDS = [("score",), ("train", "--model", "likeness"), ("compare", "--models", "likeness")]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[0])
@pytest.mark.parametrize("fault", ["missing", "damaged", "another network"])
def test_wrong_weights_are_refused_before_a_picture_is_read(
    command, fault, cli, study, tmp_path, monkeypatch
):
    file = tmp_path / "model.safetensors"
    if fault == "damaged":
        file.write_bytes(b"not weights")
    elif fault == "another network":
        safetensors.numpy.save_file({"conv1.weight": np.zeros((64, 3, 7, 7), "float32")}, file)
    monkeypatch.setattr(loading, "read_picture", lambda _: pytest.fail("A picture was read."))

    words = "--data", study, "--weights", tmp_path, "--out", tmp_path / "out"
    result = cli(*command, *words, status=1)

    assert str(file) in result.stderr
    assert "huggingface.co" in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_downloaded_weights_pass_as_a_folder_too(pretrained):
    assert find_weights(pretrained.parent) == pretrained


def test_a_download_sends_no_token_and_is_checked(tmp_path, monkeypatch):
    asked = {}

    def download(*_, **options):
        asked.update(options)
        (tmp_path / "blob").write_bytes(b"something else")
        return tmp_path / "blob"

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)

    with pytest.raises(RunError, match="blob: the downloaded weights fail their checksum"):
        _download()
    assert asked["token"] is False


def test_a_failed_download_gives_its_cause(monkeypatch):
    def download(*_, **__):
        raise ValueError("Something went wrong") from OSError("certificate verify failed")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)

    with pytest.raises(RunError, match=r"\(certificate verify failed\).*--weights"):
        _download()
