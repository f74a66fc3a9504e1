"""From a picture of any size to the small square that a network takes."""

from logo_embed.study.framing.squares import Framing, drop_colour, frame, is_blank

__all__ = ["Framing", "drop_colour", "frame", "is_blank"]
