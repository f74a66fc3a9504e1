"""Inputs of each size, for timing alone. Simulated ones have a seed that nothing was tuned on."""

import itertools
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from logo_embed.simulated.writing import write_study

_SEED = 2719
_BRANDS = 10
_PHOTO = (4032, 3024)


def make_study(scratch: Path, drawings: int) -> Path:
    root = scratch / f"study-{drawings}"
    if not (root / "ratings.csv").exists():
        root.mkdir()
        write_study(root, seed=_SEED, participants=drawings // _BRANDS)
    return root


def repeat_drawings(scratch: Path, study: Path, count: int) -> Path:
    """A study's drawings, over and over."""
    folder = scratch / f"{study.name}-{count}"
    if not folder.exists():
        folder.mkdir()
        drawings = itertools.cycle(sorted(study.glob("drawings/*/*")))
        for number, file in zip(range(count), drawings, strict=False):
            shutil.copyfile(file, folder / f"{number}{file.suffix}")
    return folder


def make_photos(scratch: Path, count: int) -> Path:
    """Drawings on dim, grainy paper, as a phone's 12-megapixel JPEGs. Every twentieth recurs."""
    folder = scratch / f"photos-{count}"
    if not folder.exists():
        folder.mkdir()
        drawings = sorted(make_study(scratch, 1440).glob("drawings/*/*"))[::72]
        photos = [folder / f"{number}.jpg" for number in range(count)]
        # Apart, because the processes that this one starts inherit its record of peak memory.
        with ProcessPoolExecutor(1) as apart:
            list(apart.map(_photograph, drawings, photos))
        for original, photo in zip(
            itertools.cycle(photos[: len(drawings)]), photos[len(drawings) :]
        ):
            os.link(original, photo)
    return folder


def _photograph(drawing: Path, photo: Path) -> None:
    paper = np.random.default_rng(_SEED).normal(0.85, 0.02, (*_PHOTO[::-1], 1))
    enlarged = np.asarray(Image.open(drawing).convert("RGB").resize(_PHOTO))
    Image.fromarray((enlarged * paper).astype("uint8")).save(photo, quality=90)
