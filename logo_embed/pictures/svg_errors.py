"""Refusals that both sides of the renderer's process make. It imports no library."""

REFUSED = 3  # The renderer's exit status when it has written a message in place of a PNG.


class SvgError(Exception):
    """An SVG cannot be drawn as its maker saw it. The message gives the cause and what to do."""


def refuse_linked_sheet(address: str) -> None:
    """Raise SvgError unless the style sheet is a font's, which changes nothing without text."""
    if "font" not in address.lower():
        raise SvgError(
            "the SVG takes styles from another file, which is never opened. "
            "Put the styles in the SVG, or export it as a PNG."
        )
