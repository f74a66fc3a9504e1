"""Nothing that was stored is reused once the code has changed."""

import shutil
from pathlib import Path

import pytest

from logo_embed import api, provenance


@pytest.fixture
def change_code(tmp_path, monkeypatch):
    """Call it, and a line is added to the source, under the same version number."""
    copy = shutil.copytree(Path(provenance.__file__).parent, tmp_path / "code")

    def forget():
        provenance.describe_code.cache_clear()
        provenance.describe_software.cache_clear()

    def change():
        with (copy / "pictures/framing.py").open("a") as source:
            source.write("_MARGIN = 1.2\n")
        forget()

    monkeypatch.setattr(provenance, "__file__", str(copy / "provenance.py"))
    yield change
    forget()


def test_the_code_is_known_by_its_source_wherever_that_lies(change_code):
    installed = provenance.describe_code()
    provenance.describe_code.cache_clear()
    assert provenance.describe_code() == installed

    change_code()

    assert provenance.describe_code() != installed


def test_search_embeds_the_study_again(change_code, visnet, study, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    api.search(visnet.path, study / "references", data=study)

    change_code()
    api.search(visnet.path, study / "references", data=study)

    assert len(list(tmp_path.glob("cache/logo-embed/*.npz"))) == 2


@pytest.mark.slow
@pytest.mark.usefixtures("unserved")
def test_compare_and_resume_train_again(change_code, cli, study, tmp_path):
    compare = "compare", "--models", "likeness", "--runs", 1, "--out", tmp_path / "results"
    train = "train", "--model", "pixels", "--resume", "--out", tmp_path / "run"

    def repeat():
        return "".join(cli(*words, "--data", study).stderr for words in (compare, train))

    repeat()
    same = repeat()
    change_code()
    changed = repeat()

    for sign in ("Keeping 1 finished run", "this training finished"):
        assert sign in same
        assert sign not in changed
