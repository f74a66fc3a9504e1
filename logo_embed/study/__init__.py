"""Folders, pictures, framing, ratings and splits."""
