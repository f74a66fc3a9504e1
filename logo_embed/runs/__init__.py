"""Versions on disk, and embedding through LiteRT."""
