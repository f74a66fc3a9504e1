"""Whole processes, timed beside the peers and scored by the peers' own judge."""
