import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from logo_embed import api
from logo_embed.cli import main
from logo_embed.console import start_tensorflow
from logo_embed.study.simulated import write_study

start_tensorflow()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """Five simulated brands of twenty drawings. Tests that change it take `own_study`."""
    root = tmp_path_factory.mktemp("study")
    write_study(root, participants=20, brands=5)
    return root


@pytest.fixture
def own_study(study, tmp_path):
    return Path(shutil.copytree(study, tmp_path / "study"))


@pytest.fixture(scope="session")
def visnet(study, tmp_path_factory):
    """A VisNet trained on `study` with every default."""
    return api.train("visnet", data=study, out=tmp_path_factory.mktemp("visnet"))


@pytest.fixture(scope="session")
def likeness(study, tmp_path_factory):
    """The likeness model trained on `study` with every default."""
    return api.train("likeness", data=study, out=tmp_path_factory.mktemp("likeness"))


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
