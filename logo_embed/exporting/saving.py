"""Add a version to a run, with its SavedModel and its Keras networks."""

import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import keras
import tensorflow as tf

from logo_embed.errors import RunError
from logo_embed.exporting.reloading import check_archive, reload_network
from logo_embed.exporting.saved_model import write_saved_model
from logo_embed.files import explain_write_failure
from logo_embed.networks.portable import Exported
from logo_embed.runs.nearness import set_thresholds
from logo_embed.runs.numbering import EXTRAS, add_version
from logo_embed.runs.version import Version, write_version


def save_version(
    run: Path, version: Version, exported: Exported, others: Mapping[str, keras.Model]
) -> Path:
    """`others` are networks to keep beside the exported one, by name."""
    networks = {"model": exported.network, **others}
    archives = {
        f"{n}.keras": each.save for n, each in networks.items() if isinstance(each, keras.Model)
    }
    return _save(run, version, exported, archives)


def save_again(run: Path, source: Path, version: Version) -> Path:
    """Add a version with the networks of `source`, whose own SavedModel is never opened."""
    exported = reload_network(source / EXTRAS, version)
    archives = list((source / EXTRAS).glob("*.keras"))
    for archive in archives:
        check_archive(archive)
    return _save(run, version, exported, {a.name: partial(shutil.copyfile, a) for a in archives})


def _save(
    run: Path,
    version: Version,
    exported: Exported,
    archives: Mapping[str, Callable[[Path], object]],
) -> Path:
    def write(folder: Path) -> None:
        write_saved_model(folder, version, exported)
        write_version(set_thresholds(version), folder)
        for name, write_archive in archives.items():
            write_archive(folder / EXTRAS / name)

    try:
        return add_version(run, write)
    except (OSError, tf.errors.OpError) as error:
        failure = explain_write_failure(run, error)
        raise RunError(f"{failure} Earlier versions are untouched.") from error
