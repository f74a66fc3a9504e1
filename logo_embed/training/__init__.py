"""Batches, augmentation, the optimiser, precision and the loop."""
