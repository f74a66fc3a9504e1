"""The pretrained weights under the `likeness` model: from the Hugging Face hub, or a folder."""

from collections.abc import Iterator
from pathlib import Path

import safetensors

from logo_embed.errors import RunError
from logo_embed.provenance import digest_file
from logo_embed.study.reading import PathLike

# Ross Wightman's ResNet-50, trained on ImageNet-1k, under the Apache 2.0 licence.
REPOSITORY = "timm/resnet50.a1_in1k"
STAGES = {1: 3, 2: 4, 3: 6}  # Those that we use, with the number of blocks in each.

_REVISION = "767268603ca0cb0bfe326fa87277f19c419566ef"
_FILE = "model.safetensors"
_SHA256 = "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb"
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
            for name, shape in _list_shapes():
                if (found := stored.get_tensor(name).shape) != shape:
                    raise ValueError(f"{name} has the shape {found}")
    except (safetensors.SafetensorError, ValueError, TypeError) as error:
        raise RunError(
            f"{file}: these are not a ResNet-50's weights ({error}). {_ADVICE}"
        ) from error
    return file


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        # The weights are public, so the hub has no need of the user's token.
        file = Path(hf_hub_download(REPOSITORY, _FILE, revision=_REVISION, token=False))
    # The hub's client raises its own errors, its HTTP library's and the system's.
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise RunError(
            f"Grading needs the pretrained weights of {REPOSITORY}, which could not be downloaded "
            f"({' '.join(str(cause).split())[:300] or type(cause).__name__}). {_ADVICE}"
        ) from error
    if digest_file(file) != _SHA256:
        raise RunError(
            f"{file.resolve()}: the downloaded weights fail their checksum. Delete this file, "
            "and try again."
        )
    return file


def _list_shapes() -> Iterator[tuple[str, tuple[int, ...]]]:
    """The name and shape of each array that the network takes."""
    layers, given = [("conv1", "bn1", 64, 3, 7)], 64
    for stage, blocks in STAGES.items():
        width = 32 * 2**stage
        layers.append(
            (f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", 4 * width, given, 1)
        )
        for block in (f"layer{stage}.{number}" for number in range(blocks)):
            shapes = (width, given, 1), (width, width, 3), (4 * width, width, 1)
            layers += [(f"{block}.conv{i}", f"{block}.bn{i}", *s) for i, s in enumerate(shapes, 1)]
            given = 4 * width
    for conv, norm, filters, channels, size in layers:
        yield f"{conv}.weight", (filters, channels, size, size)
        for part in ("weight", "bias", "running_mean", "running_var"):
            yield f"{norm}.{part}", (filters,)
