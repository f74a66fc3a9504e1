"""Draw an SVG from what is in the file, and nothing else."""

import base64
import io
import os
import re
import subprocess
import sys
from typing import BinaryIO
from xml.etree import ElementTree

from PIL import Image, UnidentifiedImageError

from logo_embed.pictures.svg_errors import REFUSED, SvgError, refuse_linked_sheet

MAX_BYTES = 10_000_000
MAX_SECONDS = 30

_EMBEDDED = re.compile(r"data:image/(?:png|jpe?g|gif|webp);base64,([A-Za-z0-9+/=\s]*)")
_LINKED_SHEET = re.compile(rb"""<\?xml-stylesheet[^<>]*?href=["']([^#"'][^"'<>]*)""")
_OWN_PART = re.compile(r"#[\w.:-]+")


def draw_svg(stream: BinaryIO, *, side: int, max_pixels: int) -> BinaryIO:
    """A PNG whose longer side is `side`. The pictures inside may have `max_pixels` in all."""
    root = _parse(stream)
    if sum(map(_check_element, root.iter())) > max_pixels:
        raise Image.DecompressionBombError
    _enlarge(root, side)
    command = [sys.executable, "-P", "-m", "logo_embed.pictures.svg_renderer", str(side)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    try:
        # The renderer gets the tree that was checked, so no entity or doctype can add to it.
        checked = ElementTree.tostring(root, encoding="utf-8")
        drawn = subprocess.run(
            command, input=checked, capture_output=True, env=environment, timeout=MAX_SECONDS
        )
        if drawn.returncode == REFUSED:
            raise SvgError(drawn.stdout.decode())
        drawn.check_returncode()
    except (subprocess.SubprocessError, RecursionError) as error:
        raise SvgError(
            "the SVG has no size, or is too intricate to draw. Export it as a PNG."
        ) from error
    return io.BytesIO(drawn.stdout)


def _enlarge(root: ElementTree.Element, side: int) -> None:
    """The renderer rounds an SVG's own size to whole pixels, which distorts a small one."""
    box = root.get("viewBox", "").replace(",", " ").split()
    if len(box) == 4 and root.get("preserveAspectRatio") is None:
        width, height = map(float, box[2:])
        scale = side / max(width, height)
        root.attrib.update(width=str(width * scale), height=str(height * scale))


def _parse(stream: BinaryIO) -> ElementTree.Element:
    source = stream.read(MAX_BYTES + 1)
    if len(source) > MAX_BYTES:
        raise SvgError(f"the SVG is larger than {MAX_BYTES // 10**6} MB. Export it as a PNG.")
    root = ElementTree.fromstring(source)
    if _local(root.tag) != "svg":
        raise UnidentifiedImageError
    for address in _LINKED_SHEET.findall(source):
        refuse_linked_sheet(address.decode(errors="replace"))
    if root.tag == "svg":  # As copied out of a web page, where it needs no namespace.
        root.set("xmlns", "http://www.w3.org/2000/svg")
    return root


def _check_element(element: ElementTree.Element) -> int:
    """Refuse an element that needs a font or another file, and count the pixels that it embeds."""
    name = _local(element.tag)
    if name in ("text", "foreignObject") and "".join(element.itertext()).strip():
        raise SvgError(
            "the SVG holds text, whose shape depends on the fonts installed. "
            "Convert the text to outlines, or export it as a PNG."
        )
    pixels = 0
    for link in (value for key, value in element.items() if _local(key) == "href"):
        if embedded := _EMBEDDED.fullmatch(link):
            content = io.BytesIO(base64.b64decode(embedded[1]))
            with Image.open(content, formats=("PNG", "JPEG", "GIF", "WEBP")) as picture:
                pixels += picture.width * picture.height
        elif name in ("image", "feImage", "use") and not _is_own_part(name, link):
            raise SvgError(
                "the SVG links to another file, which is never opened. "
                "Embed that picture in it as a PNG or JPEG, or export the whole as a PNG."
            )
    return pixels


def _is_own_part(name: str, link: str) -> bool:
    # The renderer takes an image's link for a path, whatever it starts with.
    return name != "image" and bool(_OWN_PART.fullmatch(link))


def _local(name: str) -> str:
    return name.rpartition("}")[2]
