"""The pretrained weights under the `likeness` model: from the Hugging Face hub, or a folder."""

import hashlib
import os
from pathlib import Path

from logo_embed.errors import RunError

# Ross Wightman's ResNet-50, trained on ImageNet-1k, under the Apache 2.0 licence.
REPOSITORY = "timm/resnet50.a1_in1k"
_REVISION = "767268603ca0cb0bfe326fa87277f19c419566ef"
_FILE = "model.safetensors"
ADVICE = (
    f"Download {_FILE} from https://huggingface.co/{REPOSITORY} into a folder, "
    "and give that folder with --weights."
)


def hash_weights(file: Path | None) -> str:
    """What tells one file of weights from another, wherever it is kept. Empty for none."""
    if file is None:
        return ""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def find_weights(folder: str | os.PathLike[str] | None) -> Path:
    """The weights' file. Without a folder, it is downloaded once into the hub's usual cache."""
    if folder is not None:
        file = Path(folder) if Path(folder).is_file() else Path(folder, _FILE)
        if not file.is_file():
            raise RunError(f"{file}: there is no such file. {ADVICE}")
        return file
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, _FILE, revision=_REVISION))
    # The hub's client raises its own errors, its HTTP library's and the system's.
    except Exception as error:
        raise RunError(
            f"Grading needs the pretrained weights of {REPOSITORY}, which could not be downloaded. "
            + ADVICE
        ) from error
