"""Runs that the first release saved still open, and answer as they did. See format_1/make.py."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from runs.format_1.questions import ask

from logo_embed import api

RUNS = ["ranknet", "vae", "pixels", "no-references", "likeness", "from-brands", "new-logo"]


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1") / "runs.zip", tmp_path)
    return tmp_path


def assert_answers_as_it_did(stored, name):
    answers = json.loads(json.dumps(ask(stored / "runs" / name, stored / "study")))
    wanted = json.loads((stored / "answers.json").read_text())[name]
    for question in ("likeness", "embeddings", "figures"):
        ours, theirs = (np.array(each.pop(question), float) for each in (answers, wanted))
        # Framing may round a pixel the other way.
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=3e-4)
    # The study has ratings, which now correct a ranking. The stored one is of the grades alone.
    brands = api.score(run=stored / "runs" / name, data=stored / "study").brands
    ranked = sorted(brands, key=lambda each: (-(each.mean_likeness or 0), each.brand))
    answers["ranks"] = [[b.brand, b.mean_likeness and i] for i, b in enumerate(ranked, 1)]
    assert answers == wanted


@pytest.mark.parametrize("name", RUNS)
def test_it_answers_as_it_did(name, stored):
    assert_answers_as_it_did(stored, name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ranknet", "new-logo"])
def test_it_can_be_saved_again(name, stored):
    changed = api.set_references(stored / "runs" / name, stored / "study")

    assert (changed.path / "saved_model.pb").is_file()
    assert_answers_as_it_did(stored, name)
