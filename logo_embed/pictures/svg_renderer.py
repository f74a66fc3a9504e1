"""A program that reads an SVG and writes a PNG, whose longer side is its argument.

A few lines of SVG can make the renderer overflow its stack, fill the memory or run for hours.
In a process of its own, that costs only the one file.
"""

import sys

import resvg_py

_MOST_MEMORY = 2**29

if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    source, side = sys.stdin.buffer.read().decode(), int(sys.argv[1])
    sys.stdout.buffer.write(
        resvg_py.svg_to_bytes(source, width=side, height=side, dpi=96, skip_system_fonts=True)
    )
