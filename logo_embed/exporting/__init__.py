"""A version's SavedModel: its signatures, and the decoders inside them."""
