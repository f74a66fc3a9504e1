"""Real drawings that came through phones, canvases and scanners grade as their clean twins do."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from logo_embed import api


@pytest.fixture(scope="module")
def twins(shared, tmp_path_factory):
    root = tmp_path_factory.mktemp("twins")
    subprocess.run([sys.executable, shared / "awkward/make.py", root], check=True)
    return root / "clean", root / "awkward"


@pytest.fixture(scope="module")
def run(twins, tmp_path_factory):
    return api.train("visnet", data=twins[0], out=tmp_path_factory.mktemp("run"), epochs=40).path


def test_the_nearest_clean_drawing_is_the_twin(twins, run):
    clean, awkward = (api.embed(run, study / "drawings") for study in twins)

    nearest = np.asarray(clean.files)[(awkward.embeddings @ clean.embeddings.T).argmax(axis=1)]

    assert len(nearest) == 36
    assert [Path(f).with_suffix("").parts[-2:] for f in nearest] == [
        Path(f).with_suffix("").parts[-2:] for f in awkward.files
    ]


@pytest.mark.parametrize("saved", [True, False], ids=["with-a-run", "alone"])
def test_grades_agree_within_each_brand(twins, run, saved, tmp_path):
    def grade(study):
        api.score(data=study, run=run if saved else None, out=tmp_path / study.name)
        with (tmp_path / study.name / "likeness.csv").open(encoding="utf-8-sig") as table:
            rows = csv.DictReader(table)
            return {(r["brand"], Path(r["file"]).stem): float(r["likeness"]) for r in rows}

    clean, awkward = map(grade, twins)

    for brand in ("beetle", "crow", "pug"):
        pairs = [(clean[key], awkward[key]) for key in clean if key[0] == brand]
        assert spearmanr(pairs).statistic >= 0.9
