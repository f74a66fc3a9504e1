"""An addition is whole or absent, whatever interrupts it and whoever else is adding."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from importers.samples import png, scribble, snapshot

from logo_embed.errors import StudyError, WriteError
from logo_embed.study.journal import adding_to
from logo_embed.study.reading import read_study


def add(root, who, brands=("acme", "bolt")):
    with adding_to(root) as addition:
        for seed, brand in enumerate(brands):
            file = f"drawings/{brand}/{who}.png"
            addition.pictures[file] = addition.draft(png(scribble(seed)))
            addition.rows.append({"file": file, "rating": "3", "participant": who})


def read(root, **reading):
    """Each drawing's participant and number of ratings."""
    return sorted((d.participant, len(d.ratings)) for d in read_study(root, **reading).drawings)


def count_lines(root):
    return len((root / "ratings.csv").read_text().splitlines()) - 1


def list_hidden(root):
    return [path.name for path in root.rglob(".*")]


BEFORE, AFTER = [("ann", 1)], [("ann", 1), ("bob", 1), ("bob", 1)]


@pytest.fixture
def root(tmp_path):
    add(tmp_path / "study", "ann", ["acme"])
    return tmp_path / "study"


@contextmanager
def after_each_step(act):
    """Call `act` after everything that changes the disk."""
    busy = []

    def follow(original):
        def step(*arguments, **options):
            result = original(*arguments, **options)
            if not busy:
                busy.append(True)
                try:
                    act()
                finally:
                    busy.clear()
            return result

        return step

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "unlink", "fsync", "mkdir"):
            patch.setattr(os, name, follow(getattr(os, name)))
        yield


def test_a_kill_after_any_step_loses_and_doubles_nothing(root, tmp_path):
    copies, seen = [], []
    with after_each_step(lambda: copies.append(shutil.copytree(root, tmp_path / str(len(copies))))):
        add(root, "bob")

    for copy in copies:
        seen.append(read(copy))
        add(copy, "cy", ["acme"])
        assert read(copy) == [*seen[-1], ("cy", 1)]
        assert count_lines(copy) == len(list(copy.rglob("*.png"))) == len(seen[-1]) + 1
        assert not list_hidden(copy)
    added = seen.index(AFTER)
    assert seen == [BEFORE] * added + [AFTER] * (len(seen) - added)
    assert added > 5


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, os.strerror(28))])
def test_a_failure_after_any_step_leaves_all_or_nothing(root, tmp_path, error):
    outcomes = []
    for stop in itertools.count():
        copy, steps = shutil.copytree(root, tmp_path / str(stop)), itertools.count()
        before = snapshot(copy)

        def fail(steps=steps, stop=stop):
            if next(steps) == stop:
                raise error

        with suppress(KeyboardInterrupt, WriteError), after_each_step(fail):
            add(copy, "bob")
        if next(steps) <= stop:
            break
        outcomes.append(read(copy))
        if outcomes[-1] == BEFORE:
            assert {p: c for p, c in snapshot(copy).items() if "/." not in str(p)} == before
        add(copy, "cy", ["acme"])
        assert count_lines(copy) == len(read(copy)) == len(outcomes[-1]) + 1
        assert not list_hidden(copy)

    assert {tuple(outcome) for outcome in outcomes} == {tuple(BEFORE), tuple(AFTER)}


def test_a_failed_addition_to_a_new_study_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), adding_to(tmp_path / "new/study"):
        raise KeyboardInterrupt

    assert not list(tmp_path.iterdir())


def test_adders_take_turns_and_a_reader_sees_only_whole_additions(root):
    with ThreadPoolExecutor(8) as pool:
        adding = [pool.submit(add, root, f"p{number}") for number in range(24)]
        while not all(each.done() for each in adding):
            assert set(Counter(read(root)[1:]).values()) <= {2}

    assert [each.exception() for each in adding] == [None] * 24
    assert count_lines(root) == len(read(root)) == 49
    assert not list_hidden(root)


@pytest.mark.slow
def test_processes_that_import_at_once_all_keep_their_rows(tmp_path):
    commands = []
    for who in range(4):
        (tmp_path / str(who)).mkdir()
        for seed in range(5):
            scribble(10 * who + seed).save(tmp_path / f"{who}/{who}_brand{seed}.png")
        words = [
            tmp_path / str(who),
            "--pattern",
            "{participant}_{brand}",
            "--data",
            tmp_path / "s",
        ]
        program = "from logo_embed.cli import main; main()"
        commands.append([sys.executable, "-c", program, "import", "files", *words])

    assert [each.wait() for each in list(map(subprocess.Popen, commands))] == [0] * 4

    assert Counter(read(tmp_path / "s")) == {(str(who), 0): 5 for who in range(4)}


@pytest.mark.parametrize("mark", ["~$ratings.csv", ".~lock.ratings.csv#"])
def test_rows_wait_while_a_spreadsheet_has_the_table_open(root, mark, caplog):
    (root / mark).touch()

    add(root, "bob")

    assert "2 new rows" in caplog.text
    assert count_lines(root) == 1
    assert read(root) == read(root, ratings=root / "ratings.csv") == AFTER
    (root / "ratings.csv").write_text("participant;rating;file\nanne;4;drawings/acme/ann.png\n")
    (root / mark).unlink()
    add(root, "nobody", [])
    assert count_lines(root) == 3
    assert read(root) == [("anne", 1), *AFTER[1:]]
    assert not list_hidden(root)


def test_rows_wait_while_windows_refuses_to_replace_the_table(root, monkeypatch):
    def refuse(source, target, replace=os.replace):
        if Path(target).name == "ratings.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    add(root, "bob")
    add(root, "cy", ["acme"])

    assert count_lines(root) == 1
    assert read(root) == [*AFTER, ("cy", 1)]


def test_a_table_that_is_a_link_stays_one(root, tmp_path):
    (root / "ratings.csv").rename(tmp_path / "elsewhere.csv")
    (root / "ratings.csv").symlink_to(tmp_path / "elsewhere.csv")

    add(root, "bob")

    assert (root / "ratings.csv").is_symlink()
    assert count_lines(root) == 3


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"placing": ["a"]}', '{"rows": 3}', '{"rows": [{"file": 1}]}']
)
def test_a_damaged_journal_is_named(root, text):
    (root / ".journal.json").write_text(text)

    with pytest.raises(StudyError, match="journal cannot be read"):
        read(root)


def test_a_problem_with_a_waiting_row_says_where_it_is(root):
    (root / "~$ratings.csv").touch()
    add(root, "bob")
    (root / "drawings/bolt/bob.png").unlink()

    with pytest.raises(StudyError, match=r"line 4 \(so far only in the journal"):
        read(root)
