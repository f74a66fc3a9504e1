"""Lay a transparent picture on white, without losing a logo that was made for a dark page.

Pictures are N×C×H×W bytes.
"""

from logo_embed.pictures.array_api import Array, Namespace, apply_if

_SEEN = 0.05  # The least alpha that shows.
_WHITE = 229  # Every channel of a white pixel is above this,
_BLACK = 51  # and every channel of a black one below this.
_SLIGHT = 0.1  # The share of the other ink below which white is specks, and black a detail.
_PICTURE = (1, 2, 3)


def lay_on_white(pictures: Array, xp: Namespace) -> Array:
    """Remove an alpha channel. White shapes that stand on their own are kept, as black ones."""
    if pictures.shape[1] != 4:
        return pictures
    colour, alpha = pictures[:, :3], xp.astype(pictures[:, 3:], "float32") / 255
    red, green, blue = (colour[:, i : i + 1] for i in range(3))
    white = (alpha > _SEEN) & (xp.minimum(xp.minimum(red, green), blue) > _WHITE)
    darkened = apply_if(
        xp.any(white),
        lambda x: x * xp.astype(~_find_white_ink(white, colour, alpha, xp), "uint8"),
        colour,
        xp,
    )
    # 255 - alpha (255 - colour), rounded. In place, which halves NumPy's time.
    laid = xp.astype(darkened, "float32")
    laid *= alpha
    laid += 255.5 - 255 * alpha
    return xp.astype(laid, "uint8")


def _find_white_ink(white: Array, colour: Array, alpha: Array, xp: Namespace) -> Array:
    """Which pixels are white shapes, rather than white details, a backing or an eraser's track.

    Those three touch the other ink. So take all the white if none of it does, or else the white
    beside the other ink's box, if that touches nothing in the box.
    """

    def count(pixels: Array, axis: tuple[int, ...] = _PICTURE) -> Array:
        return xp.sum(xp.astype(pixels, "float32"), axis=axis, keepdims=True)

    seen = alpha > _SEEN
    ink = seen & ~white
    box = _within(count(ink, (3,)), 2, xp) & _within(count(ink, (2,)), 3, xp)
    choices = xp.concatenate([white, white & ~box], axis=1)

    # 1 for the chosen white and -1 for all else that is seen, so only where they touch is a
    # product of neighbours negative.
    side = xp.astype(choices, "int8") - xp.astype(seen & ~choices, "int8")
    down, across = side[:, :, 1:] * side[:, :, :-1], side[..., 1:] * side[..., :-1]
    touches = xp.any(down < 0, (2, 3), keepdims=True) | xp.any(across < 0, (2, 3), keepdims=True)

    slight = count(ink) * _SLIGHT
    # Black would vanish on a dark page, so a picture with black in it was made for a light one.
    red, green, blue = (colour[:, i : i + 1] for i in range(3))
    black = ink & (xp.maximum(xp.maximum(red, green), blue) < _BLACK)
    for_dark_page = (count(black) <= slight) & xp.any(alpha < 0.5, _PICTURE, keepdims=True)
    stands = for_dark_page & ~touches & (count(choices, (2, 3)) > slight)
    chosen = choices & stands
    return chosen[:, :1] | chosen[:, 1:]


def _within(amounts: Array, axis: int, xp: Namespace) -> Array:
    """Which places along an axis lie from the first that has any amount to the last."""
    so_far = xp.cumsum(amounts, axis=axis)
    return (so_far > 0) & (so_far - amounts < xp.max(so_far, axis=axis, keepdims=True))
