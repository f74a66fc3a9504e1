"""A version knows its drawings after they are saved again, and never takes a stranger's for one."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

from logo_embed.pictures.framing import Framing
from logo_embed.runs.training_drawings import TrainingDrawings
from logo_embed.study.framed import frame_study
from logo_embed.study.reading import read_study


def write_rings(root, seed, *, named):
    """Twenty people's careful drawings of three simple logos, which all come out much alike."""
    rng, rows = np.random.default_rng(seed), ["file,rating,participant"]
    for person, width in itertools.product(range(20), (12, 24, 48)):
        picture, file = Image.new("L", (256, 256), 255), f"drawings/ring{width}/{person}.png"
        box = np.array([30, 30, 226, 226]) + rng.normal(0, 9, 4)
        pen = ImageDraw.Draw(picture)
        pen.ellipse(box.tolist(), outline=0, width=width + rng.integers(4))
        x, y = rng.uniform(90, 160, 2)
        pen.ellipse((x, y, x + 14, y + 14), fill=0)
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        picture.save(root / file)
        rows.append(f"{file},,{person if named else ''}")
    (root / "ratings.csv").write_text("\n".join(rows))
    return root


def frame(root):
    return frame_study(read_study(root), Framing())


@pytest.mark.parametrize("named", [True, False])
def test_strangers_who_draw_alike_are_not_accused_and_copies_are_found(named, tmp_path):
    ours, theirs = (write_rings(tmp_path / str(seed), seed, named=named) for seed in (1, 2))
    trained, groups, framed_strangers = np.ones(60, bool), frame(ours).groups, frame(theirs)
    known = TrainingDrawings.choose(frame(ours), np.zeros((60, 1)), trained)
    strangers = TrainingDrawings.choose(framed_strangers, np.zeros((60, 1)), trained)
    for file in ours.glob("drawings/*/*"):
        Image.open(file).save(file, "JPEG", quality=90)

    assert ((strangers.fingerprints @ known.fingerprints.T).max(axis=1) > 0.975).sum() > 10
    assert not known.find(framed_strangers).any()
    assert known.find(frame(ours)).mean() > 0.9
    for person in np.unique(groups):
        few = TrainingDrawings(**{n: a[groups == person] for n, a in vars(known).items()})
        assert not few.find(framed_strangers).any()


def test_nobody_is_accused_among_drawings_of_real_logos(shared, tmp_path):
    for seed in "12":
        command = [sys.executable, "-B", shared / "logos/make.py", tmp_path / seed, "equal", seed]
        subprocess.run([*command, "40"], check=True)
    ours, theirs = (frame(tmp_path / seed / "study") for seed in "12")

    known = TrainingDrawings.choose(ours, np.zeros((400, 1)), ~ours.blank)

    assert not known.find(theirs).any()
