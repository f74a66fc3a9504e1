"""bin/environment, with stand-ins for Python and pip."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The scripts need bash")

# It makes a folder whose pip succeeds, and whose command names the Python that made it.
PYTHON = """#!/bin/sh
[ "$1" = -c ] && exit {too_old}
mkdir -p "$3/bin"
printf '#!/bin/sh\\nexit {pip}\\n' > "$3/bin/pip"
printf '#!/bin/sh\\necho %s\\n' "$0" > "$3/bin/logo-embed"
chmod +x "$3"/bin/*
"""


@pytest.mark.parametrize("first", [{"too_old": 1, "pip": 1}, {"too_old": 0, "pip": 1}])
def test_a_second_try_uses_the_python_that_it_is_given(first, tmp_path):
    checkout = Path(__file__).parents[1]
    shutil.copytree(checkout / "bin", tmp_path / "bin")
    shutil.copy(checkout / "setup.cfg", tmp_path)

    def try_with(name, **faults):
        (tmp_path / name).write_text(PYTHON.format(**faults))
        (tmp_path / name).chmod(0o755)
        variables = os.environ | {"PYTHON": str(tmp_path / name)}
        return subprocess.run(tmp_path / "bin/logo-embed", env=variables, capture_output=True)

    failed, second = try_with("old", **first), try_with("new", too_old=0, pip=0)

    assert failed.returncode == 1
    assert (b"needs Python 3.11" in failed.stderr) == first["too_old"]
    assert second.stdout.endswith(b"/new\n")
