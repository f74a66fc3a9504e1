"""Signatures, the SavedModel and the LiteRT copy."""
