"""The built-in study as a folder, laid out like any other."""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator, SeedSequence, default_rng
from PIL import Image

from logo_embed.errors import StudyError, UsageError
from logo_embed.files import drafting, writing_to
from logo_embed.simulated.logos import LOGOS, Logo
from logo_embed.simulated.memory import Planted
from logo_embed.simulated.painting import cut_out, render
from logo_embed.simulated.participants import Attempt, Participant, attempt, draw, rate, recruit
from logo_embed.study.reading import PathLike
from logo_embed.study.records import SIMULATED_PREFIX


class _Sitting(NamedTuple):
    """One participant at one brand, about to draw."""

    file: str
    name: str
    participant: Participant
    attempt: Attempt
    rng: Generator


def write_study(
    root: Path,
    *,
    seed: int = 0,
    participants: int = 144,
    brands: int = 10,
    lures_and_parts: bool = False,
) -> None:
    """Write `drawings/`, `references/` and `ratings.csv` into the empty folder `root`.

    With `lures_and_parts`, write those two folders too. A drawing and its rating depend only on
    the seed, the participant and the brand, so a smaller study is a subset of a larger one.
    """
    rows = []
    for sitting in _list_sittings(seed, participants, brands):
        picture = draw(sitting.participant, sitting.attempt, sitting.rng)
        _save(picture, root / sitting.file, compress_level=1)
        rows.append((sitting.file, rate(sitting.attempt.errors, sitting.rng), sitting.name))
    for brand, logo in list(LOGOS.items())[:brands]:
        _write_references(root / "references", brand, logo)
        if lures_and_parts:
            _write_lures_and_parts(root, brand, logo)

    with (root / "ratings.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows([("file", "rating", "participant"), *rows])


def list_planted(*, seed: int = 0, participants: int = 144, brands: int = 10) -> dict[str, Planted]:
    """The truth about each drawing that `write_study` writes with these settings, by its file."""
    return {each.file: each.attempt.planted for each in _list_sittings(seed, participants, brands)}


def _list_sittings(seed: int, participants: int, brands: int) -> Iterator[_Sitting]:
    if seed < 0:
        raise UsageError(f"The seed {seed} is negative. Use 0 or more.")
    if participants < 1:
        raise UsageError(f"A study cannot have {participants} participants. Ask for 1 or more.")
    if not 1 <= brands <= len(LOGOS):
        raise UsageError(
            f"The built-in study cannot have {brands} brands. Ask for 1 to {len(LOGOS)}."
        )

    people = [recruit(_stream(seed, number)) for number in range(1, participants + 1)]
    for index, brand in enumerate(list(LOGOS)[:brands]):
        for number, person in enumerate(people, start=1):
            rng, name = _stream(seed, number, index), f"p{number:03}"
            attempted = attempt(person, brand, rng, slips=_stream(seed, number, index, 0))
            file = f"drawings/{brand}/{SIMULATED_PREFIX}{name}.png"
            yield _Sitting(file, name, person, attempted, rng)


def _write_references(folder: Path, brand: str, logo: Logo) -> None:
    versions = (
        {f"{brand}/current.png": logo, f"{brand}/older.png": logo.older}
        if logo.older
        else {f"{brand}.png": logo}
    )
    for file, version in versions.items():
        _save(render(version.parts), folder / file)


def _write_lures_and_parts(root: Path, brand: str, logo: Logo) -> None:
    for name, lure in logo.lures.items():
        _save(render(lure.parts), root / "lures" / brand / f"{name}.png")
    for name, part in cut_out(logo.parts, logo.named).items():
        _save(part, root / "parts" / brand / f"{name}.png")


def _save(picture: Image.Image, path: Path, compress_level: int = 6) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, compress_level=compress_level)


def _stream(seed: int, *key: int) -> Generator:
    """Random numbers for this key alone, whatever else has been drawn."""
    return default_rng(SeedSequence(seed, spawn_key=key))


def write_example(root: Path) -> None:
    """Write it into a new or empty folder, whole or not at all."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise StudyError(f"{root}: something is there already. Give a new or empty folder.")
    with writing_to(root), drafting(root / ".writing") as draft:
        write_study(draft, lures_and_parts=True)
        for path in list(draft.iterdir()):
            path.rename(root / path.name)


@contextmanager
def study_folder(data: PathLike | None) -> Iterator[Path]:
    """The folder `data`, or else one that holds the built-in study as long as the block lasts."""
    if data is not None:
        yield Path(data)
        return
    with tempfile.TemporaryDirectory(prefix="logo-embed-") as folder:
        write_example(Path(folder))
        yield Path(folder)
