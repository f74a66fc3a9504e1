"""bin/environment, with stand-ins for Python and pip."""

import os
import shutil
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The scripts need bash")

# It makes a folder with a copy of itself, a pip, and a command that names the Python that made it.
PYTHON = """#!/bin/sh
[ "$1" = -c ] && echo "$0" && exit {too_old}
mkdir -p "$3/bin"
cp "$0" "$3/bin/python"
printf '#!/bin/sh\\necho "pip $*"\\nexit {pip}\\n' > "$3/bin/pip"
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


def start(checkout, python, **more):
    """On Linux, and with the checkout's stand-ins before the system's programs."""
    path = f"{checkout}{os.pathsep}{os.environ['PATH']}"
    variables = {"PYTHON": str(python), "PATH": path, "OSTYPE": "linux-gnu", **more}
    # Tests that were started in the background ignore Ctrl-C, and bash could not undo that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    script = checkout / "bin/logo-embed"
    return subprocess.run(script, env=variables, capture_output=True, preexec_fn=heed)


def add_driver(checkout, says="GPU 0: NVIDIA T4 (UUID: GPU-1)", status=0):
    """Gives a file that is there once nvidia-smi has been asked."""
    asked = checkout / "asked"
    (checkout / "nvidia-smi").write_text(f"#!/bin/sh\n: > '{asked}'\necho '{says}'\nexit {status}")
    (checkout / "nvidia-smi").chmod(0o755)
    return asked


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


@pytest.mark.parametrize("used_before", [False, True])
def test_a_gpu_gets_its_libraries_once(used_before, checkout):
    python = make_python(checkout / "python")
    if used_before:
        start(checkout, python)
    asked = add_driver(checkout)

    first = start(checkout, python)
    asked.unlink()
    second = start(checkout, python)

    assert all(said in first.stderr for said in (b"[gpu]", b"few GB", b"LOGO_EMBED_GPU=no"))
    assert first.stdout == second.stdout == f"{python}\n".encode()
    assert not second.stderr
    assert not asked.exists()


@pytest.mark.parametrize(
    ("driver", "variables"),
    [
        (("No devices were found", 6), {}),
        (("NVIDIA-SMI has failed. Is there a GPU?", 9), {}),
        ((), {"OSTYPE": "darwin24"}),
        ((), {"CUDA_VISIBLE_DEVICES": "-1"}),
    ],
)
def test_no_libraries_are_fetched_without_a_gpu_to_use(driver, variables, checkout):
    add_driver(checkout, *driver)

    started = start(checkout, make_python(checkout / "python"), **variables)

    assert started.returncode == 0
    assert b"[gpu]" not in started.stderr


def test_the_libraries_are_declined_until_they_are_asked_for(checkout):
    python = make_python(checkout / "python")
    add_driver(checkout)

    starts = [start(checkout, python, LOGO_EMBED_GPU=said) for said in ("no", "", "off", "yes")]

    assert [each.returncode for each in starts] == [0, 0, 2, 0]
    assert [b"[gpu]" in each.stderr for each in starts] == [False, False, False, True]


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_failed_download_leaves_the_cpu_and_an_interrupted_one_stops(interrupted, checkout):
    start(checkout, python := make_python(checkout / "python"))
    add_driver(checkout)
    (checkout / ".venv/bin/pip").write_text(f"#!/bin/sh\n{'kill -INT $PPID' * interrupted}\nexit 1")

    first, second = start(checkout, python), start(checkout, python)

    assert first.returncode == (130 if interrupted else 0)
    assert (b"the CPU is used" in first.stderr) != interrupted
    assert (b"few GB" in second.stderr) == interrupted
