"""Versions on disk, and embedding, grading and searching with one. None imports TensorFlow."""
