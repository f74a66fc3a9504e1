"""The random choices that scenes are made of."""

import numpy as np
from PIL import Image

Shape = tuple[int, int]  # Height and width.


class Dice(np.random.Generator):
    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def below(self, count: int) -> int:
        return int(self.integers(count))

    def scale(self, low: float, high: float) -> float:
        """A size whose logarithm is uniform."""
        return float(low * (high / low) ** self.random())

    def colour(self, low: float = 0, high: float = 1) -> np.ndarray:
        return self.uniform(low, high, 3).astype("float32")

    def clouds(self, shape: Shape, down: float, across: float | None = None) -> np.ndarray:
        """Smooth noise of about unit spread, with so many bumps each way."""
        coarse = self.standard_normal((int(down) + 2, int(across or down) + 2), "float32")
        return np.asarray(Image.fromarray(coarse).resize(shape[::-1], Image.Resampling.BICUBIC))

    def grain(self, shape: Shape) -> np.ndarray:
        """Noise whose bumps are one to three pixels wide."""
        size = self.uniform(1, 3)
        return self.clouds(shape, shape[0] / size, shape[1] / size)
