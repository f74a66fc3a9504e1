import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shallow

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def results(study, environment, tmp_path_factory):
    file = tmp_path_factory.mktemp("devices") / "results.npz"
    script = Path(__file__).with_name("on_logical_devices.py")
    subprocess.run([sys.executable, script, study, file], env=environment, check=True, timeout=600)
    with np.load(file) as arrays:
        return dict(arrays)


@pytest.mark.parametrize(
    ("case", "way"), [*((case, "two") for case in shallow.CASES), ("mined-triplet", "four")]
)
def test_several_devices_take_the_same_steps_as_one(case, way, results):
    one, several = (
        [results[f"{case} {each} {part}"] for part in ("losses", "weights")]
        for each in ("one", way)
    )

    shallow.assert_alike(one, several)
    assert results[f"{case} {way} memory"] == pytest.approx(results[f"{case} one memory"], rel=0.01)


def test_every_device_is_found(results):
    assert results["described"] == "4 CPUs"


def test_an_overflow_on_one_replica_skips_the_step_on_all(results):
    assert results["skipped"] == 1
    assert (results["before"] == results["after"]).all()
