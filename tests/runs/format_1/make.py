"""Write runs.zip: small runs in format 1, their study, and what the code that saved them answered.

It must run on commit 5385a8b, whose modules it names:

    git worktree add ../format-1 5385a8b
    PYTHONPATH=../format-1 .venv/bin/python -P tests/runs/format_1/make.py

The networks are tiny stand-ins, and the SavedModels, which no command opens, are left out.
"""

import json
import shutil
import tempfile
from importlib import import_module
from pathlib import Path
from runpy import run_path

import keras
from keras import layers

from logo_embed import api
from logo_embed.networks import blocks, encoders

HERE = Path(__file__).parent


def apply_one_convolution(x):
    x = layers.ReLU()(blocks.apply_conv(x, 4, 5, stride=4, name="stem"))
    return layers.Flatten()(layers.AveragePooling2D(4)(x))


def build_coarse_ink(weights, *, side, colour):
    pictures = keras.Input((side, side, 3), name="pictures")
    ink = layers.AveragePooling2D(16)(layers.Rescaling(-1 / 255, offset=1)(pictures))
    return keras.Model(pictures, layers.UnitNormalization()(layers.Flatten()(ink)))


def make(root):
    encoders._apply_deep = apply_one_convolution
    import_module("logo_embed.exporting.features").build_features = build_coarse_ink
    study, runs = root / "study", root / "runs"
    import_module("logo_embed.study.simulated").write_study(study, participants=10, brands=3)

    api.train("ranknet", data=study, out=runs / "ranknet", epochs=60)
    api.train("vae", data=study, out=runs / "vae", epochs=5, recipe="paper")
    api.train("pixels", data=study, out=runs / "pixels", holdout=0.7)
    api.train("convnet", data=study / "drawings", out=runs / "no-references", epochs=60)
    api.train("likeness", data=study, out=runs / "likeness", holdout=0.3)
    api.train("likeness", data=study, out=runs / "from-brands", learn_from="brands", holdout=0.4)
    fewer = shutil.copytree(study, root / "fewer")
    for path in (fewer / "ratings.csv", fewer / "references/bozuk.png"):
        path.unlink()
    shutil.rmtree(fewer / "drawings/bozuk")
    api.train("likeness", data=fewer, out=runs / "new-logo")
    api.set_references(runs / "new-logo", study)

    shutil.rmtree(fewer)
    shutil.rmtree(runs / "new-logo/1")
    for path in runs.glob("*/*/*"):
        if path.name != "assets.extra":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    (runs / "vae/1/assets.extra/decoder.keras").unlink()
    ask = run_path(str(HERE / "questions.py"))["ask"]
    answers = {run.name: ask(run, study) for run in runs.iterdir()}
    (root / "answers.json").write_text(json.dumps(answers))
    shutil.make_archive(str(HERE / "runs"), "zip", root)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder))
