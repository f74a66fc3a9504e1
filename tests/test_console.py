"""Progress, by a clock that the tests move."""

import io
import re
import sys

import huggingface_hub
import pytest
from tqdm import tqdm

from logo_embed import console
from logo_embed.console import progress_bar
from logo_embed.errors import RunError
from logo_embed.likeness.weights import _download


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    seconds = [0]
    monkeypatch.setattr("tqdm.std.time", lambda: seconds[0])
    monkeypatch.setattr(console._Lines, "_unreported", 0)
    return seconds


def work(clock, task, seconds):
    for _ in progress_bar(task, seconds):
        clock[0] += 1


def test_a_log_gets_a_plain_line_now_and_then(clock, capsys):
    work(clock, "Reading", 50)

    assert capsys.readouterr() == ("", "Reading 40%, 00:30 left\nReading 80%, 00:10 left\n")


def test_a_short_task_leaves_nothing_in_a_log_even_around_a_warning(clock, capsys):
    work(clock, None, 50)
    with progress_bar("Training", 2) as bar:
        clock[0] += 5
        bar.update()
        with tqdm.external_write_mode():
            print("Warning", file=sys.stderr)

    assert capsys.readouterr().err == "Warning\n"


def test_many_short_tasks_are_not_silent(clock, capsys):
    for number in range(1, 7):
        work(clock, f"Run {number}", 8)

    assert re.findall(r"Run \d", capsys.readouterr().err) == ["Run 3", "Run 5"]


@pytest.mark.parametrize(
    "traits", [{"isatty": lambda _: True}, {"__module__": "ipykernel.iostream"}]
)
def test_a_terminal_or_a_notebook_gets_a_bar(traits, clock, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := type("Stream", (io.StringIO,), traits)())

    work(clock, "Reading", 2)

    assert "\rReading  50% |" in stream.getvalue()


def test_the_download_of_the_weights_is_one_task(clock, capsys, monkeypatch):
    def download(*_, tqdm_class, **__):
        bars = [tqdm_class(desc="file", total=100, unit="B", position=place) for place in (1, 0)]
        clock[0] += 30
        for bar in bars:
            bar.update(50)
        raise OSError("cut off")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)

    with pytest.raises(RunError, match="cut off"):
        _download()
    assert capsys.readouterr().err == "Downloading the weights 50%, 00:30 left\n"
