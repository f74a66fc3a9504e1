"""From scenes to what each network learns from: its input, its targets and their weights."""

import numpy as np
import scipy

from ink_networks.dice import Dice
from ink_networks.scenes import make_scene
from logo_embed.pictures import photos

STEPS = 100  # Examples are kept in 8 bits, with this many steps from 0 to 1.

_PATCH, _PATCHES = 128, 14


def make_survey_examples(seed: int) -> np.ndarray:
    """One scene: four channels of input, the sheet and the solid ink, and a weight for each."""
    scene = make_scene(Dice(0, seed), photos.PHOTO_SIDE // 2)
    half = scene.picture.astype("float32")
    whole = photos.describe_whole(half, photos.fill_strokes(half))
    targets = photos.resize(np.dstack([scene.sheet, _mark_solid(scene.drawing)]), whole.shape)
    # Punched holes and small shapes have few pixels, and matter as much as a desk.
    weights = 0.2 + np.abs(targets - scipy.ndimage.uniform_filter(targets, (7, 7, 1)))
    return _store(np.dstack([whole, targets, weights])[None])


def make_stroke_examples(seed: int) -> np.ndarray:
    """Patches of a scene: four channels of input, the share of a mark that is ink, a weight."""
    dice = Dice(1, seed)
    scene = make_scene(dice, photos.PHOTO_SIDE if dice.chance(0.7) else int(dice.uniform(300, 700)))
    photo = photos.enlarge_or_shrink(scene.picture)
    drawing = photos.resize(scene.drawing, photo.shape)
    # The survey's masks are coarse, and it misses some of the sheet's edge.
    sheet = photos.resize(scene.sheet, (photos.SURVEY_SIDE,) * 2)
    sheet = scipy.ndimage.maximum_filter(sheet, dice.choice([1, 1, 3, 5]))
    solid = photos.resize(_mark_solid(drawing), sheet.shape)
    paper = photos.find_paper(photo, photos.fill_strokes(photos.halve(photo)), solid)
    marks = photos.describe_marks(photos.measure_ink(photo, paper, sheet))
    true = 1 - drawing.min(axis=2)
    # All of a mark is ink where it is not much darker than the drawing: light varies.
    target = (1.4 * true / marks[..., 3].clip(0.04)).clip(0, 1)
    # A faint stroke that is lost costs more than its little ink.
    strength = marks[..., :3].max(axis=2).clip(0, 1)
    weight = 0.02 + 0.6 * strength + 0.6 * np.sqrt(strength) * target
    whole = _store(np.dstack([marks, target, weight]))
    corners = dice.integers(0, np.array(true.shape) - _PATCH, (200, 2))
    windows = [np.s_[top : top + _PATCH, left : left + _PATCH] for top, left in corners]
    interest = np.array([(true[w].mean() ** 0.5 + 0.1) * weight[w].mean() ** 0.5 for w in windows])
    chosen = dice.choice(len(windows), _PATCHES, replace=False, p=interest / interest.sum())
    return np.stack([whole[windows[each]] for each in chosen])


def _mark_solid(drawing: np.ndarray) -> np.ndarray:
    """The ink that a closing does not fill in."""
    return photos.fill_strokes(drawing.min(axis=2)) < 0.8


def _store(values: np.ndarray) -> np.ndarray:
    return np.rint(values * STEPS).clip(-127, 127).astype("int8")
