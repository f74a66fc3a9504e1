"""The collecting and rating pages, and their server."""
