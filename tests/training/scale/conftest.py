import os
from pathlib import Path

import pytest
import shallow


@pytest.fixture(scope="module", autouse=True)
def one_block():
    with shallow.one_block():
        yield


@pytest.fixture(scope="session")
def framed(study):
    return shallow.frame(study)


@pytest.fixture(scope="session")
def environment():
    """For a process of its own that can import `shallow`."""
    return os.environ | {"PYTHONPATH": str(Path(shallow.__file__).parent)}
