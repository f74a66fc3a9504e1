"""The pretrained weights under the `likeness` model: from the Hugging Face hub, or a folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors

from logo_embed.cache import remember
from logo_embed.console import progress_bar
from logo_embed.errors import RunError
from logo_embed.provenance import digest, digest_file, stamp_file
from logo_embed.study.reading import PathLike

# Zhai, Mustafa, Kolesnikov and Beyer's SigLIP, under the Apache 2.0 licence.
REPOSITORY = "google/siglip-base-patch16-224"
LAYERS = 11  # Those that we use, of its vision transformer's twelve.
PATCH = 16  # Pixels a side.
PATCHES = 14  # A side of the pictures that it learnt from.
HEAD = 64  # The width of each head of attention.

_REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
_FILE = "model.safetensors"
_SHA256 = "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
_ADVICE = (
    f"Download {_FILE} from https://huggingface.co/{REPOSITORY} into a folder, "
    "and give that folder with --weights."
)


def find_weights(folder: PathLike | None) -> Path:
    """The weights' file, checked. Without a folder, it is downloaded once into the hub's cache."""
    if folder is None:
        return _download()
    file = Path(folder) if Path(folder).is_file() else Path(folder, _FILE)
    if not file.is_file():
        raise RunError(f"{file}: there is no such file. {_ADVICE}")
    try:
        with safetensors.safe_open(file, "numpy") as stored:
            (width,) = stored.get_slice("vision_model.embeddings.patch_embedding.bias").get_shape()
            for name, shape in list_shapes(max(width // HEAD, 1) * HEAD):
                array = stored.get_slice(name)
                if (found := (array.get_dtype(), *array.get_shape())) != ("F32", *shape):
                    raise ValueError(f"{name} is {found}")
    except (safetensors.SafetensorError, ValueError, TypeError) as error:
        raise RunError(f"{file}: these are not SigLIP's weights ({error}). {_ADVICE}") from error
    return file


def digest_weights(file: Path) -> str:
    """The file's SHA-256, which is worked out again only when the file has changed."""
    key = digest("weights", str(file.resolve()), stamp_file(file))
    return remember(key, lambda: digest_file(file).encode()).decode()


def list_shapes(width: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The name and shape of each array that the network takes, for tokens of this width."""
    layers: dict[str, tuple[int, ...]] = {"embeddings.patch_embedding": (width, 3, PATCH, PATCH)}
    for layer in (f"encoder.layers.{number}" for number in range(LAYERS)):
        layers |= {f"{layer}.layer_norm{number}": (width,) for number in (1, 2)}
        layers |= {f"{layer}.self_attn.{x}_proj": (width, width) for x in ("q", "k", "v", "out")}
        layers |= {f"{layer}.mlp.fc1": (4 * width, width), f"{layer}.mlp.fc2": (width, 4 * width)}
    yield "vision_model.embeddings.position_embedding.weight", (PATCHES**2, width)
    for name, shape in layers.items():
        yield f"vision_model.{name}.weight", shape
        yield f"vision_model.{name}.bias", shape[:1]


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    # The hub's own bars say nothing in a log. It may ask for a second, of the same download.
    tasks = iter(["Downloading the weights"])

    def make_bar(*, total: int | None = None, initial: int = 0, **_: object) -> Any:
        return progress_bar(next(tasks, None), total or 0, done=initial)

    # The weights are public, so the hub has no need of the user's token.
    options: dict[str, Any] = {"revision": _REVISION, "token": False, "tqdm_class": make_bar}
    try:
        file = Path(hf_hub_download(REPOSITORY, _FILE, **options))
    # The hub's client raises its own errors, its HTTP library's and the system's.
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise RunError(
            f"Grading needs the pretrained weights of {REPOSITORY}, which could not be downloaded "
            f"({' '.join(str(cause).split())[:300] or type(cause).__name__}). {_ADVICE}"
        ) from error
    if digest_weights(file) != _SHA256:
        raise RunError(
            f"{file.resolve()}: the downloaded weights fail their checksum. Delete this file, "
            "and try again."
        )
    return file
