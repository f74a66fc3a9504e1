"""The built-in study as a folder, laid out like any other."""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from numpy.random import Generator, SeedSequence, default_rng

from logo_embed.errors import StudyError, UsageError
from logo_embed.files import drafting, writing_to
from logo_embed.simulated.logos import LOGOS, Logo
from logo_embed.simulated.painting import render
from logo_embed.simulated.participants import attempt, rate, recruit
from logo_embed.study.reading import PathLike
from logo_embed.study.records import SIMULATED_PREFIX


def write_study(root: Path, *, seed: int = 0, participants: int = 144, brands: int = 10) -> None:
    """Write `drawings/`, `references/` and `ratings.csv` into the empty folder `root`.

    A drawing and its rating depend only on the seed, the participant and the brand, so a smaller
    study is a subset of a larger one.
    """
    if seed < 0:
        raise UsageError(f"The seed {seed} is negative. Use 0 or more.")
    if participants < 1:
        raise UsageError(f"A study cannot have {participants} participants. Ask for 1 or more.")
    if not 1 <= brands <= len(LOGOS):
        raise UsageError(
            f"The built-in study cannot have {brands} brands. Ask for 1 to {len(LOGOS)}."
        )

    people = [recruit(_stream(seed, number)) for number in range(1, participants + 1)]
    rows = []
    for index, (brand, logo) in enumerate(list(LOGOS.items())[:brands]):
        _write_references(root / "references", brand, logo)
        (root / "drawings" / brand).mkdir(parents=True)
        for number, person in enumerate(people, start=1):
            rng = _stream(seed, number, index)
            drawn = attempt(person, brand, logo, rng)
            participant = f"p{number:03}"
            file = f"drawings/{brand}/{SIMULATED_PREFIX}{participant}.png"
            drawn.picture.save(root / file, compress_level=1)
            rows.append((file, rate(drawn.errors, rng), participant))

    with (root / "ratings.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows([("file", "rating", "participant"), *rows])


def _write_references(folder: Path, brand: str, logo: Logo) -> None:
    versions = (
        {f"{brand}/current.png": logo, f"{brand}/older.png": logo.older}
        if logo.older
        else {f"{brand}.png": logo}
    )
    for file, version in versions.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        render(version.parts).save(folder / file)


def _stream(seed: int, *key: int) -> Generator:
    """Random numbers for this key alone, whatever else has been drawn."""
    return default_rng(SeedSequence(seed, spawn_key=key))


def write_example(root: Path) -> None:
    """Write it into a new or empty folder, whole or not at all."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise StudyError(f"{root}: something is there already. Give a new or empty folder.")
    with writing_to(root), drafting(root / ".writing") as draft:
        write_study(draft)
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
