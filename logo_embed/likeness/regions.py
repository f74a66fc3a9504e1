"""Cut a framed picture into regions of one paint each, and tell whether it is flat enough to."""

import numpy as np
import scipy
from PIL import Image

SIDE = 176  # Every picture is resized to this, so lengths in pixels mean the same for all.

# Shading is under 0.05 for most logos, even as small JPEGs, and about 0.2 for a photograph.
_FLAT, PHOTOGRAPHIC = 0.1, 0.15
_HATCHING = 0.1  # Parallel edges in a pixel's width, above which strokes are a scribbled fill.
# Hues in degrees, and where they go on a circle that gives each colour's name a like share:
# red, orange, yellow, two greens, two blues and purple.
_HUES = (0, 30, 55, 80, 165, 195, 240, 285, 360), (0, 40, 80, 135, 160, 220, 245, 300, 360)


def are_flat(pictures: np.ndarray, asked: bool | None = None) -> bool:
    """Whether framed references are mostly flat graphics, not photographs or shaded renderings.

    What the user `asked` overrules how they look.
    """
    if asked is not None:
        return asked
    return bool(np.median([measure_shading(picture) for picture in pictures]) < _FLAT)


def measure_shading(picture: np.ndarray) -> float:
    """The share of a framed picture's ink that is shaded.

    Toggle mapping moves each pixel to the nearer of the darkest and lightest about it, and so
    turns a blurred edge into one large step. It leaves noise and gentle gradients as tiny steps.
    Steps of a middling size are shading.
    """
    grey = scipy.ndimage.gaussian_filter(resize(picture).mean(axis=0), 1.2)
    for _ in range(4):
        high, low = dilate(grey, 1), -dilate(-grey, 1)
        grey = np.where(high - grey < grey - low, high, low)
    steps = _spread(grey, 1)[grey < 0.9]
    return float(np.count_nonzero((steps > 0.06) & (steps < 0.2)) / max(len(steps), 1))


def find_regions(picture: np.ndarray, *, printed: bool) -> tuple[np.ndarray, ...]:
    """SIDE×SIDE numbers of paints, with 0 for paper; the colours of paints 1 and up; and the gaps
    of scribbled fills, which the paints have closed. A `printed` picture is no drawing.
    """
    paints, palette = _separate_paints(resize(picture), printed)
    regions, gaps = paints.copy(), _find_hatching(paints > 0, printed)
    for paint in range(1, len(palette) + 1):
        regions[gaps & close(paints == paint, 2)] = paint
    return regions, palette, regions != paints


def to_colour(shades: np.ndarray) -> np.ndarray:
    """3×N shades from 0 to 1, none white, as exp(i hue), which shrinks to 0 for black and grey.

    Thinning ink with white changes nothing, so a fine pen has the colour of a broad one.
    """
    red, green, blue = shades
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360
    saturation = np.ptp(shades, axis=0) / (1 - shades.min(axis=0))
    angle = np.radians(np.interp(hue, *_HUES))
    return np.interp(saturation, (0.1, 0.3), (0, 1)) * np.exp(1j * angle)


def dilate(image: np.ndarray, radius: int) -> np.ndarray:
    """The maximum over an octagon in the last two axes. Slices are far quicker than SciPy's."""
    for step in range(radius):
        before, image = image, image.copy()
        np.maximum(image[..., 1:], before[..., :-1], out=image[..., 1:])
        np.maximum(image[..., :-1], before[..., 1:], out=image[..., :-1])
        if step % 2 == 0:  # A square and a cross take turns.
            before = image.copy()
        np.maximum(image[..., 1:, :], before[..., :-1, :], out=image[..., 1:, :])
        np.maximum(image[..., :-1, :], before[..., 1:, :], out=image[..., :-1, :])
    return image


def close(mask: np.ndarray, radius: int) -> np.ndarray:
    """Fill gaps up to twice the radius wide."""
    return ~dilate(~dilate(np.pad(mask, radius), radius), radius)[radius:-radius, radius:-radius]


def resize(picture: np.ndarray) -> np.ndarray:
    """A framed picture as 3×SIDE×SIDE shades from 0 to 1."""
    resized = np.asarray(Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    return np.ascontiguousarray(resized.transpose(2, 0, 1), "float32") / 255


def _spread(image: np.ndarray, radius: int) -> np.ndarray:
    return dilate(image, radius) + dilate(-image, radius)


def _separate_paints(shades: np.ndarray, printed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Take the commonest paint, set aside all that is like it, and repeat."""
    strength = 1 - shades.min(axis=0)
    peak = dilate(strength, 1)
    inked = strength > np.maximum(peak / 2, 0.2)
    colours, tones = to_colour(shades[:, inked]), dilate(1 - shades.mean(axis=0), 1)[inked]
    # A pixel weaker than its neighbours is a blend, and no paint.
    sample = np.flatnonzero((strength > 0.9 * peak)[inked])
    sample = sample[:: max(1, len(sample) // 300)]
    even = (_spread(shades, 2).max(axis=0) < 0.05)[inked][sample]
    alike = (
        abs(colours[sample, None] - colours[sample]) < np.where(even & printed, 0.3, 0.45)[:, None]
    )
    # Tone parts only even areas: along a line, it varies with the pen's pressure.
    alike &= ~even | (even[:, None] & (abs(tones[sample, None] - tones[sample]) < 0.15))
    chosen = []
    while (counts := alike.sum(axis=1)).max(initial=0) > 0.015 * len(sample):
        chosen.append(sample[counts.argmax()])
        alike &= ~alike[counts.argmax()]
    paints = np.zeros((SIDE, SIDE), "uint8")
    if chosen:
        gaps = abs(colours - colours[chosen, None]) + abs(tones - tones[chosen, None])
        paints[inked] = 1 + gaps.argmin(axis=0)
    return paints, colours[chosen]


def _find_hatching(inked: np.ndarray, printed: bool) -> np.ndarray:
    """Paper that may be a gap in a scribbled fill. Closing every gap would blot lettering."""
    holes = scipy.ndimage.label(~inked)[0]
    slivers = np.bincount(holes[~dilate(inked, 1)], minlength=holes.max() + 1)[holes] == 0
    # With the gradient's angle doubled, parallel edges add up and others cancel.
    down, across = np.gradient(scipy.ndimage.gaussian_filter(inked.astype("float32"), 0.7))
    slope = across + 1j * down
    doubled = slope**2 / np.maximum(abs(slope), 1e-6)
    blocks = doubled.reshape(SIDE // 4, 4, -1, 4).mean(axis=(1, 3))
    parallel = scipy.ndimage.gaussian_filter(blocks, 2)
    # The stems of narrow letters are parallel too, so upright strokes must lie closer.
    upright = np.maximum(np.cos(np.angle(parallel)), 0) ** 4
    hatched = abs(parallel) > _HATCHING * (1 + upright * (3 if printed else 0.6))
    return ~inked & ((slivers & (not printed)) | dilate(hatched, 2).repeat(4, 0).repeat(4, 1))
