"""The API leaves its caller's process as it found it, however many threads call it."""

import csv
import os
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pillow_heif
import pytest
import threadpoolctl
from importers.samples import scribble, trial

from logo_embed import api, process
from logo_embed.process import SharedSetting, muted, start_tensorflow


def run_python(script, **environment):
    command, variables = [sys.executable, "-c", script], os.environ | environment
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=True)


def test_muting_hides_native_output_and_ends():
    script = """
import os
from logo_embed.process import muted
with muted():
    os.write(2, b"hidden")
os.write(2, b"shown")
"""
    assert run_python(script).stderr == "shown"


def test_threads_that_mute_lose_no_message(capfd):
    together = threading.Barrier(4, timeout=10)

    def work(_):
        with muted():
            together.wait()
            os.write(2, b"during ")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    os.write(2, b"after")

    assert capfd.readouterr().err == "during " * 4 + "after"


def test_a_shared_setting_lasts_until_its_last_user_leaves():
    changes = []

    @contextmanager
    def change():
        changes.append("set")
        yield
        changes.append("restored")

    setting, first, second = SharedSetting(change), ExitStack(), ExitStack()
    first.enter_context(setting)
    second.enter_context(setting)
    first.close()
    assert changes == ["set"]
    second.close()
    assert changes == ["set", "restored"]


def test_threads_that_import_and_check_change_no_setting(study, tmp_path):
    row = trial("ann", "acme", scribble(0), strokes="x" * 200_000)
    with (tmp_path / "export.csv").open("w", newline="") as export:
        csv.writer(export).writerows([row, *[row.values()] * 20])

    def work(number):
        columns = {"picture_column": "png", "brand_column": "target"}
        imported = api.import_table(tmp_path / "export.csv", **columns, data=tmp_path / str(number))
        return bool(imported.added) and api.check(data=study).ok

    def settings():
        threads = [each["num_threads"] for each in threadpoolctl.threadpool_info()]
        return csv.field_size_limit(), list(warnings.filters), threads, dict(os.environ)

    work(-1)  # Libraries that are imported late add filters and pools of their own.
    with threadpoolctl.threadpool_limits(2):
        before = settings()
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(work, range(4)))
        assert settings() == before


def test_pillow_is_left_as_it_was(tmp_path):
    pillow_heif.from_pillow(scribble(0)).save(tmp_path / "a.heic")
    scribble(0).save(tmp_path / "a.png")
    script = f"""
import pathlib, warnings
from PIL import Image
from logo_embed import api
from logo_embed.pictures.decoding import read_picture
assert read_picture(pathlib.Path({str(tmp_path / "a.heic")!r})).shape == (128, 128, 3)
assert "HEIF" not in Image.OPEN
Image.MAX_IMAGE_PIXELS = 10_000
Image.open({str(tmp_path / "a.png")!r})
"""
    assert "DecompressionBombWarning" in run_python(script).stderr


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="Only Linux confines a process")
def test_workers_keep_to_the_cores_that_the_process_may_use():
    script = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from logo_embed.workers import count_workers
print(count_workers(100))
"""
    assert run_python(script).stdout == "1\n"


@pytest.mark.slow
def test_starting_tensorflow_is_quiet_and_leaves_the_environment():
    script = """
import os
del os.environ["TF_CPP_MIN_LOG_LEVEL"]
from logo_embed.process import start_tensorflow
start_tensorflow()
import keras, tensorflow as tf
print(keras.backend.backend(), os.environ["KERAS_BACKEND"], "TF_CPP_MIN_LOG_LEVEL" in os.environ)
print(tf.config.threading.get_intra_op_parallelism_threads())
"""
    result = run_python(script, KERAS_BACKEND="jax", LOKY_MAX_CPU_COUNT="1")

    threads = 1 if os.cpu_count() > 1 else 0
    assert (result.stdout, result.stderr) == (f"tensorflow jax False\n{threads}\n", "")


@pytest.mark.slow
def test_each_gpu_is_asked_to_grow_its_memory(monkeypatch):
    import tensorflow as tf

    asked = {}
    monkeypatch.setattr(process, "count_cores", os.cpu_count)
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [f"{kind}:0", f"{kind}:1"])
    monkeypatch.setattr(tf.config.experimental, "set_memory_growth", asked.__setitem__)

    start_tensorflow()

    assert asked == {"GPU:0": True, "GPU:1": True}


@pytest.mark.slow
def test_training_leaves_the_root_logger_for_the_program_to_set_up(study, tmp_path):
    script = f"""
import logging
from logo_embed import api
api.train("ranknet", data={str(study)!r}, out={str(tmp_path)!r}, epochs=1)
print(logging.root.handlers)
"""
    assert run_python(script).stdout == "[]\n"
