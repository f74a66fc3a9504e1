"""Put a drawing that is not on a plain ground onto white: a photo's, or a dark canvas's."""

import importlib
import struct
import threading
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy
import skimage
from PIL import Image

from logo_embed.errors import StudyError
from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Page, locate_ink, read_page
from logo_embed.pictures.grounds import is_dull, is_plain, needs_turning
from logo_embed.pictures.paper import FULL_INK
from logo_embed.pictures.photos import PHOTO_SIDE, enlarge_or_shrink, fill_strokes, lift, resize
from logo_embed.pictures.sealing import Slot, describe_cause, seal, unseal
from logo_embed.pictures.straightening import straighten
from logo_embed.pictures.strays import without_strays

_IMPORTING = threading.Lock()
_HEADER = struct.Struct("I?")  # A cleaned picture's height, and whether it was lifted.

_SMALLEST = 64  # Pixels a side. Nothing smaller is a photo of paper.
_LEAST_SHEET = 0.06  # Of the picture.
_SLIGHT = 0.03  # Removing no more than this share of the ink shows that the ground was plain.


class Cleaned(NamedTuple):
    picture: np.ndarray  # H×W×3 bytes, on white.
    lifted: bool  # Off its ground. Otherwise it only lost a stray mark.

    def pack(self) -> bytes:
        return _HEADER.pack(len(self.picture), self.lifted) + self.picture.tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> Cleaned:
        height, lifted = _HEADER.unpack_from(packed)
        pixels = np.frombuffer(packed, "uint8", offset=_HEADER.size)
        return cls(pixels.reshape(height, -1, 3), lifted)


def clean(path: Path, picture: np.ndarray) -> Cleaned | None:
    """The drawing in a file, or None if its ground is plain after all.

    `picture` is the file as it was first read. Raises StudyError if it shows no paper. The answer
    is kept in the user's cache, since every framing of a photo starts from it.
    """
    slot = Slot.find(path, describe_cause("cleaned", picture))
    if (kept := next(unseal([slot]))) is not None:
        return Cleaned.unpack(kept) if kept else None
    cleaned = _clean(path, picture)
    seal({slot: cleaned.pack() if cleaned else b""})
    return cleaned


def _clean(path: Path, picture: np.ndarray) -> Cleaned | None:
    _import_libraries()
    page, turned = read_page(picture[None]), None
    colour = _as_colour(page)
    if needs_turning(page) or _has_light_strokes(colour):
        colour = turn_to_white(colour)
        page, turned = read_page(colour[None]), Cleaned(colour, lifted=True)
        if is_plain(page):
            return turned
    if _needs_no_lifting(colour):
        ink = np.broadcast_to(np.moveaxis(page.ink[0], 0, 2) / np.float32(FULL_INK), colour.shape)
        within = without_strays(ink, lifted=False) if page.paper.found else ink
        white = _lay_on_white(within)
        same = within is ink or _frames_alike(page, white)
        return turned if same else Cleaned(white, lifted=turned is not None)
    if turned is None and picture.shape[2] < 4:
        colour = np.asarray(
            Image.fromarray(read_picture(path, PHOTO_SIDE).squeeze()).convert("RGB")
        )
    ink, printed, sheet = lift(enlarge_or_shrink(colour))
    if sheet.mean() < _LEAST_SHEET:
        if _has_white_rim(colour):  # Then all of it is paper.
            return turned
        raise StudyError(
            f"{path}: no paper or canvas can be made out in the picture. If it shows a drawing, "
            "crop it to the sheet, or photograph it again in better light."
        )
    white = _lay_on_white(without_strays(ink, lifted=True))
    if _frames_alike(page, white):
        return turned
    return Cleaned(np.asarray(straighten(Image.fromarray(white), sheet, printed)), lifted=True)


def _import_libraries() -> None:
    """They are slow to load, so that waits until here. Two threads must not do it at once."""
    with _IMPORTING:
        for name in "scipy.ndimage", "skimage.measure", "skimage.morphology", "skimage.transform":
            importlib.import_module(name)


def _lay_on_white(ink: np.ndarray) -> np.ndarray:
    return (255.5 - 255 * ink).astype("uint8")


def _needs_no_lifting(picture: np.ndarray) -> bool:
    """Whether it has a screen's flat colours, as JPEG leaves them away from edges, and no print."""
    if min(picture.shape[:2]) < _SMALLEST:
        return True
    grey = np.asarray(Image.fromarray(picture).convert("L"))
    blocks = skimage.util.view_as_windows(grey, 8, 8)
    lightest, darkest = blocks.max(axis=(2, 3)), blocks.min(axis=(2, 3))
    edges = lightest - darkest >= 24
    if _has_white_rim(picture):
        # JPEG rings beside strokes, and in a small picture that would pass for grain.
        edges = scipy.ndimage.maximum_filter(edges, 3)
    steps = (lightest - darkest)[~edges & (darkest < 245)]
    flat, grainy = np.count_nonzero(steps <= 1), np.count_nonzero(steps > 1)
    few = 0.03 * lightest.size
    screen = grainy < few + flat if np.mean(grey >= 250) > 0.02 else grainy < few < flat / 6
    if not screen or not (_is_ruled(grey) or _is_ruled(grey.T)):
        return bool(screen)
    # Stripes that were drawn cover more of a picture than ruled lines do.
    return bool(np.mean(fill_strokes(grey) > 0.65 * np.percentile(grey, 95)) < 2 / 3)


def _has_white_rim(picture: np.ndarray) -> bool:
    """Whether most of its outermost pixels are as white as only a screen or a scanner gives."""
    rim = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    return bool(np.median(rim.min(axis=1)) >= 245)


def _is_ruled(grey: np.ndarray) -> bool:
    """Whether the marks in the left and right margins repeat, by their autocorrelation."""
    band = grey.shape[1] // 10
    for margin in (grey[:, :band], grey[:, -band:]):
        profile = margin.mean(axis=1)
        profile -= scipy.ndimage.uniform_filter1d(profile, len(profile) // 8)
        products = np.correlate(profile, profile, "full")[len(profile) - 1 :][: len(profile) // 6]
        if products[np.argmax(products <= 0) :].max() <= 0.4 * products[0]:
            return False
    return True


def turn_to_white(picture: np.ndarray) -> np.ndarray:
    """Move marks from a dull ground g to white. Colours keep their hue, and white becomes black.

    A pixel p is a pen's colour f laid on the ground, p = g + a (f - g), with the least cover a that
    keeps f within range. It becomes 1 + a (f - min f - 1).
    """
    ground = np.median(picture[::4, ::4], axis=(0, 1)).astype("float32") / 255
    change = picture / np.float32(255) - ground
    # With little room below a dark ground, noise would count as black ink.
    cover = np.maximum(change / (1 - ground).clip(0.2), -change / ground.clip(0.5))
    # A strong hue is an opaque pen, however dark. A hue as slight as the ground's own is none.
    tint = np.ptp(ground)
    vivid = 2 * (np.ptp(change, axis=2, keepdims=True) - 2 * tint)
    cover = np.maximum(cover.max(axis=2, keepdims=True), vivid.clip(0, 1))
    laid = cover * ground + change
    white = 1 - cover + (laid - laid.min(axis=2, keepdims=True) - cover * tint).clip(0)
    return (255 * white.clip(0, 1) + 0.5).astype("uint8")


def _as_colour(page: Page) -> np.ndarray:
    shades = np.moveaxis(page.shades[0], 0, 2)
    return np.ascontiguousarray(np.broadcast_to(shades, (*shades.shape[:2], 3)))


def _has_light_strokes(picture: np.ndarray) -> bool:
    """Whether it is like chalk on a board: a dull ground, on which most thin marks are lighter."""
    ground = np.median(picture[::8, ::8], axis=(0, 1)) / 255
    if ground.max() > 0.6 or not is_dull(ground[None, :, None]):
        return False
    grey = picture.mean(axis=2, dtype="float32") / 255
    detail = grey - scipy.ndimage.uniform_filter(grey, max(grey.shape) // 25 + 3)
    # Edges and grain are symmetric, so the third moment is that of the thin marks.
    return bool(np.mean(detail**3) > max(np.std(detail) ** 3, 1e-6))


def _frames_alike(before: Page, white: np.ndarray) -> bool:
    """Whether cleaning has removed next to nothing that framing would have taken for ink."""
    after = read_page(white[None])
    seen = (before.strength[0] - 0.02).clip(0)
    kept = scipy.ndimage.maximum_filter(resize(after.strength[0], seen.shape) > 0.02, 5)
    sizes = [locate_ink(each, np)[2].item() / max(each.strength.shape) for each in (before, after)]
    return bool(seen[~kept].sum() <= _SLIGHT * seen[kept].sum() and sizes[0] < sizes[1] + _SLIGHT)
