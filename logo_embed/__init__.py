"""Grade drawings made from memory, and see how far to trust the grades."""
