"""A picture as an export's cell holds it, and what a cell looks like that holds something else."""

import base64
import re
from urllib.parse import unquote

import filetype

from logo_embed.study.folders import is_picture
from logo_embed.study.names import is_missing, quote

# A data URL, or how PNG, JPEG, GIF, WebP and SVG start in base64.
PICTURE = re.compile(
    r"data(?::|%3A)image|iVBORw0KGgo|[/_]9j[/_]\w{2}|R0lGOD|UklGR|PHN2Zy|PD94bWwg|<svg\b"
)
# jSignature leaves out the "data:".
_DATA_URL = re.compile(r"(?:data:|image/)[^,]{0,100};base64,", re.IGNORECASE)
_SVG = re.compile(r"(?:data:image/svg\+xml[^,]{0,40},)?\s*(?=<(?:\?xml|svg|!DOCTYPE svg))")
# What an empty canvas of no size gives, and what JavaScript writes for no value.
_NO_PICTURE = ("data:,", "undefined", "[]", "{}")

_SAVE = "Have the experiment save the picture itself, as canvas.toDataURL() gives it."
_FILES = "and add them with `logo-embed import files`."
_LOOKS = {
    r"blob:": f"a link that only the participant's browser could follow. {_SAVE}",
    r"(https?|ftp|s3|gs)://": f"a web address. Download the pictures, {_FILES}",
    r"F_\w{15}$": f"an upload to Qualtrics. Download the uploaded files, {_FILES}",
    r"\[object \w+\]": f"an object that JavaScript could not write as text. {_SAVE}",
    r"#(NAME\?|VALUE!|REF!|#+)$": "a spreadsheet's error. Export it again, and leave it unopened.",
    r"m\s*-?[\d.]+[\s,]*-?[\d.]+[-\s,.\d]*[lcqhvsm]|<(path|polyline)\b": (
        "an SVG path. Put it in a whole <svg> with its size and pen, or export the picture too."
    ),
    r"[\[{(].{0,400}?(\b(x|y|points|path)\W{1,6}|\d\s*,\s*)-?\d|(-?[\d.]+[\s,;|:]+){6}": (
        f"a pen's strokes. {_SAVE} In jsPsych's sketchpad, that is save_final_image."
    ),
    r"(\\+x|0x)?(89504e47|ffd8ff)": "a picture in hexadecimal. Export that column in base64.",
    r"(data:[^,]*,)?JVBERi0": f"a PDF. Save each as a file, {_FILES}",
    r"(data:[^,]*,)?(H4sI|UEsDB|eJ[wxyz]|N4Ig)": "compressed data. Unpack it, and export that.",
}
# The most that a cell holds there. A few characters may go in the cutting.
_CUTTERS = {
    20_000: "Qualtrics cuts embedded data",
    32_767: "Excel cuts a cell",
    50_000: "Google Sheets cuts a cell",
    65_535: "MySQL cuts a TEXT column",
}


def is_empty(text: str) -> bool:
    return is_missing(start := text[:20].lower()) or start in _NO_PICTURE


def looks_like_picture(value: object) -> bool:
    return isinstance(value, str) and bool(PICTURE.match(value[:30].lstrip("b'\" ")))


def decode_picture(text: str) -> bytes | None:
    """SVG, or base64 as a data URL or bare, in either alphabet, wrapped or not, padded or not."""
    plain = unquote(text).removeprefix("b'").strip("\"'")
    if svg := _SVG.match(plain):
        return (plain[svg.end() :] if text.startswith("data") else plain).encode(errors="replace")
    if prefix := _DATA_URL.match(plain):
        plain = plain[prefix.end() :]
    # Posted as a form, each "+" arrives as a space.
    plain = plain.replace(" ", "+").replace("\r", "").replace("\n", "").rstrip("=")
    try:
        return base64.b64decode(plain + "=" * (-len(plain) % 4), altchars=b"-_", validate=True)
    except ValueError:
        return None


def choose_suffix(picture: bytes) -> str:
    kind = filetype.image_match(picture)
    return kind.extension if kind else "svg" if picture.lstrip().startswith(b"<") else "png"


def explain_cell(text: str) -> str:
    """The cause and the cure, should this cell turn out not to be a sound picture."""
    looks = name_look(text)
    if not looks and (_DATA_URL.match(text) or looks_like_picture(text)):
        return f"the picture {explain_cut(text)}"
    return f"{quote(text[:60])} is not a picture. " + (
        f"It looks like {looks}"
        if looks
        else "Give the --picture-column that holds data URLs or base64."
    )


def explain_decoded(text: str, content: bytes) -> str:
    """The same for one that was base64. It is empty where the decoder can say more."""
    cut = any(length - 20 <= len(text) <= length + 1 for length in _CUTTERS)
    is_image = filetype.is_image(content) or content.lstrip().startswith(b"<")
    return "" if is_image and not cut else explain_cell(text)


def name_look(text: str) -> str | None:
    """What a value looks like, with the cure, if it is something that stands in for a picture."""
    start = text[:500]
    for pattern, looks in _LOOKS.items():
        if re.match(pattern, start, re.IGNORECASE | re.DOTALL):
            return looks
    if len(text) < 500 and (is_picture(text) or text.lower().endswith(".pdf")):
        return f"a file's name. Find the folder of those files, {_FILES}"
    return None


def explain_cut(text: str) -> str:
    """What to say of a picture, or of JSON, that does not reach its end."""
    for length, cutter in _CUTTERS.items():
        if length - 20 <= len(text) <= length + 1:
            return (
                f"is cut off at {len(text):,} characters, where {cutter}. "
                "Export it again from a copy that has never been there."
            )
    return (
        f"is cut off or damaged, after {len(text):,} characters. Export it again from its source."
    )
