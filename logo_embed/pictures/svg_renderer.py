"""A program that reads an SVG and writes a PNG, whose longer side is its argument.

A few lines of SVG can make the renderer overflow its stack, fill the memory or run for hours.
In a process of its own, that costs only the one file.
"""

import sys
from xml.etree import ElementTree

import resvg_py

from logo_embed.pictures.svg_errors import REFUSED, SvgError
from logo_embed.pictures.svg_styles import flatten_styles

_MOST_MEMORY = 2**29
_MOST_CALLS = 5000  # Enough for the deepest tree that the renderer takes.

if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.setrecursionlimit(_MOST_CALLS)
    side = int(sys.argv[1])
    try:
        flat = flatten_styles(ElementTree.parse(sys.stdin.buffer).getroot(), side)
    except SvgError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)
    source = ElementTree.tostring(flat, encoding="unicode")
    sys.stdout.buffer.write(
        resvg_py.svg_to_bytes(source, width=side, height=side, dpi=96, skip_system_fonts=True)
    )
