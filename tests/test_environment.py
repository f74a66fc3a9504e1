"""bin/environment, with stand-ins for Python and pip."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The scripts need bash")

# It makes a folder with a copy of itself, a pip, and a command that names the Python that made it.
PYTHON = """#!/bin/sh
[ "$1" = -c ] && echo "$0" && exit {too_old}
mkdir -p "$3/bin"
cp "$0" "$3/bin/python"
printf '#!/bin/sh\\nexit {pip}\\n' > "$3/bin/pip"
printf '#!/bin/sh\\necho %s\\n' "$0" > "$3/bin/logo-embed"
chmod +x "$3"/bin/*
"""


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "bin", tmp_path / "bin")
    (tmp_path / "setup.cfg").touch()
    (tmp_path / ".python-version").write_text("3.14\n")
    return tmp_path


def make_python(path, too_old=0, pip=0):
    path.write_text(PYTHON.format(too_old=too_old, pip=pip))
    path.chmod(0o755)
    return path


def start(checkout, python):
    variables = os.environ | {"PYTHON": str(python)}
    return subprocess.run(checkout / "bin/logo-embed", env=variables, capture_output=True)


@pytest.mark.parametrize("too_old", [0, 1])
def test_a_second_try_uses_the_python_that_it_is_given(too_old, checkout):
    failed = start(checkout, make_python(checkout / "first", too_old, pip=1))
    second = start(checkout, make_python(checkout / "second"))

    assert failed.returncode == 1
    assert (b"needs Python 3.14" in failed.stderr) == too_old
    assert second.stdout.endswith(b"/second\n")


@pytest.mark.parametrize(("too_old", "used"), [(0, b"/first\n"), (1, b"/second\n")])
def test_an_earlier_venv_is_kept_unless_its_python_is_too_old(too_old, used, checkout):
    first = make_python(checkout / "first", too_old)
    subprocess.run([first, "-m", "venv", checkout / ".venv"], check=True)

    assert start(checkout, make_python(checkout / "second")).stdout.endswith(used)
