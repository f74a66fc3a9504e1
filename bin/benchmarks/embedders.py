"""One way to embed pictures, in a process of its own. It prints the seconds that they took.

usage: embedders.py WAY VERSION PATH [warm]    With `warm`, one picture goes through first.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

Embed = Callable[[list[Path]], object]


def load_plain(version: Path) -> Embed:
    """What an engineer would write: Pillow and `predict`. It does no framing, so has less to do."""
    import keras
    import numpy as np
    from PIL import Image

    model = keras.models.load_model(version / "assets.extra/model.keras")

    def embed(files: list[Path]) -> object:
        pictures = [np.asarray(Image.open(file).convert("RGB").resize((50, 50))) for file in files]
        return model.predict(np.stack(pictures), batch_size=128, verbose=0)

    return embed


def load_api(version: Path) -> Embed:
    from logo_embed import api

    return lambda files: api.embed(version, files)


def load_saved_model(version: Path) -> Embed:
    import tensorflow as tf

    model = tf.saved_model.load(version)

    def embed(files: list[Path]) -> object:
        batches = (files[start : start + 32] for start in range(0, len(files), 32))
        contents = (tf.constant([file.read_bytes() for file in each]) for each in batches)
        return [model.signatures["serving_default"](image_bytes=each) for each in contents]

    return embed


def main(way: str, version: str, path: str, warm: str = "") -> None:
    loaders = {"plain": load_plain, "api": load_api, "saved-model": load_saved_model}
    embed = loaders[way](Path(version))
    files = sorted(Path(path).rglob("*.*")) if Path(path).is_dir() else [Path(path)]
    if warm:
        embed(files[:1])
    start = time.perf_counter()
    embed(files)
    sys.stdout.write(f"{time.perf_counter() - start}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
