import os
import pickle
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import pytest
import stand_in
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings

from logo_embed import api, console
from logo_embed.cache import find_cache_folder
from logo_embed.cli import main
from logo_embed.grades import Grades
from logo_embed.likeness.weights import _download
from logo_embed.pictures.framing import Framing
from logo_embed.simulated.writing import write_study
from logo_embed.study.framed import frame_study
from logo_embed.study.reading import read_study

# For the tests that import TensorFlow themselves. The others never start it.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

_SLOW_FIXTURES = {"visnet", "likeness", "pretrained", "shared"}
_LONGEST = {"test_notebooks", "test_training", "test_serving", "test_compare", "test_awkward"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    # The longest files go first, so that no worker is left to finish one alone.
    items.sort(key=lambda item: item.path.stem not in _LONGEST)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Call it with a name and a function of a folder. Parallel workers share the result."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def make_once(name, make):
        result = base / f"{name}.pickle"
        with FileLock(base / f"{name}.lock"):
            if not result.exists():
                result.write_bytes(pickle.dumps(make(Path(tempfile.mkdtemp(name, dir=base)))))
        return pickle.loads(result.read_bytes())

    return make_once


@pytest.fixture(scope="session", autouse=True)
def stand_in_weights(made_once):
    """Tests share a cache of their own, and get tiny weights unless they ask for `pretrained`."""
    cache = made_once("cache", lambda folder: folder)
    weights = made_once("weights", stand_in.write_weights)
    with pytest.MonkeyPatch.context() as patch:
        # The hub's cache would otherwise move with ours.
        patch.setenv("HF_HOME", huggingface_hub.constants.HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(cache))
        patch.setattr("logo_embed.likeness.weights._download", lambda: weights)
        yield weights


@pytest.fixture(scope="session", autouse=True)
def no_progress_lines():
    """They come by the clock, so what a command prints would depend on the machine's speed."""
    console._Lines._unreported = -np.inf


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return find_cache_folder() / "results.sqlite"


@pytest.fixture(scope="session")
def pretrained():
    """SigLIP's real weights, to give as `weights`."""
    return _download()


@pytest.fixture(scope="session")
def study(made_once):
    """Five simulated brands of twenty drawings. Tests that change it take `own_study`."""
    return made_once("study", lambda root: write_study(root, participants=20, brands=5) or root)


@pytest.fixture
def own_study(study, tmp_path):
    return Path(shutil.copytree(study, tmp_path / "study"))


@pytest.fixture(scope="session")
def visnet(study, made_once):
    """A VisNet trained on `study` with every default."""
    return made_once("visnet", lambda run: api.train("visnet", data=study, out=run))


@pytest.fixture(scope="session")
def likeness(study, made_once):
    """The likeness model trained on `study` with every default."""
    return made_once("likeness", lambda run: api.train("likeness", data=study, out=run))


@pytest.fixture
def one_block():
    """Networks have one residual block in place of six, for a test that needs no depth."""
    import shallow

    with shallow.one_block():
        yield


@pytest.fixture
def unserved(monkeypatch):
    """Versions lack their serving graph, which takes longer to trace than a brief training."""
    from logo_embed.runs.numbering import EXTRAS

    def leave_out(folder, *_):
        (folder / EXTRAS).mkdir(parents=True, exist_ok=True)

    monkeypatch.setattr("logo_embed.exporting.saving.write_saved_model", leave_out)


@pytest.fixture(scope="session")
def shared():
    """The real study and the peers' judge, which are kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "studies/objects32").is_dir():
        pytest.skip("objects32 and the judge are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def lacking():
    """Call it where a program is missing. That skips the test, but fails it in CI."""
    return pytest.fail if os.environ.get("CI") == "true" else pytest.skip


@pytest.fixture
def cli():
    """Runs a command. An exception that would be a traceback fails the test."""

    def run(*words, status=0):
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def framed(study):
    return frame_study(read_study(study), Framing(side=48))


@pytest.fixture
def grade(framed):
    """Makes up grades for the simulated study: its ratings plus noise.

    `rows` picks drawings, `edit(row, drawing)` gives new fields for each. Grades gets the rest.
    """

    def make(rows=slice(None), edit=lambda row, drawing: {}, **fields):
        rows = np.arange(len(framed.brands))[rows]
        originals = [framed.study.drawings[row] for row in rows]
        drawings = tuple(replace(d, **edit(i, d)) for i, d in enumerate(originals))
        blank = framed.blank[rows] | np.array([d.file is None for d in drawings])
        people = [d.participant or str(i) for i, d in enumerate(drawings)]
        part = replace(
            framed,
            study=replace(framed.study, drawings=drawings),
            pictures=framed.pictures[rows],
            hashes=framed.hashes[rows],
            blank=blank,
            brands=framed.brands[rows],
            ratings=np.array([d.rating for d in drawings], float),
            groups=np.unique(people, return_inverse=True)[1],
        )
        rng = np.random.default_rng(0)
        likeness = framed.ratings[rows] + rng.normal(0, 1, len(rows))
        defaults = {
            "model": "likeness",
            "level": "brands",
            "simulated": True,
            "likeness": np.where(blank, -5, likeness).astype("float32"),
            "on_rating_scale": False,
            "ink": rng.random(len(rows)),
            "nearest_brand": np.where(blank, -1, np.where(rows % 7, part.brands, 0)),
            "nearest_version": np.where(
                blank, -1, np.searchsorted(framed.reference_brands, part.brands)
            ),
            "folds": part.groups % 2,
            "trained_on": None,
            "method": "The grades were made up.",
            "notes": (),
        }
        return Grades(framed=part, **defaults | fields)

    return make
