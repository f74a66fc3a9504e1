import csv
import string
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from numpy.random import default_rng
from numpy.typing import NDArray
from PIL import Image, ImageOps

from logo_embed.errors import UsageError
from logo_embed.simulated.alphabet import Word
from logo_embed.simulated.colours import BLACK, BLUE, GREEN, WHITE
from logo_embed.simulated.hand import Fill, draw_by_hand
from logo_embed.simulated.logos import LOGOS
from logo_embed.simulated.memory import recall
from logo_embed.simulated.painting import render
from logo_embed.simulated.participants import rate
from logo_embed.simulated.parts import mirror, names, recolour, shape, without
from logo_embed.simulated.writing import list_planted, write_study
from logo_embed.study.records import SIMULATED_PREFIX

PARTICIPANTS = 30
FISH = LOGOS["avrulo"].parts


@pytest.fixture(scope="module")
def study(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("simulated")
    write_study(root, participants=PARTICIPANTS)
    return root


def read_rows(root: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((root / "ratings.csv").read_text().splitlines()))


def read_pictures(root: Path) -> dict[str, bytes]:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*.png")}


def ink(picture: Image.Image) -> NDArray[np.bool_]:
    return np.asarray(picture.convert("RGB")).min(axis=2) < 200


def thumbnail(picture: Image.Image) -> NDArray[np.float64]:
    """The box around the ink, so that place and size do not count."""
    box = Image.fromarray(ink(picture)).getbbox()
    return np.asarray(picture.convert("RGB").resize((24, 24), box=box), dtype=float) / 255


def distance(first: Image.Image, second: Image.Image) -> float:
    return float(np.abs(thumbnail(first) - thumbnail(second)).mean())


def test_every_participant_draws_every_brand_and_is_rated(study: Path) -> None:
    expected = {
        f"drawings/{brand}/{SIMULATED_PREFIX}p{number:03}.png": f"p{number:03}"
        for brand in LOGOS
        for number in range(1, PARTICIPANTS + 1)
    }
    rows = read_rows(study)

    assert {file for file in read_pictures(study) if file.startswith("drawings")} == set(expected)
    assert [(row["file"], row["participant"]) for row in rows] == list(expected.items())
    assert {int(row["rating"]) for row in rows} == set(range(1, 11))


def test_one_brand_has_two_references_and_the_rest_have_one(study: Path) -> None:
    single = {f"{brand}.png" for brand in LOGOS if brand != "dremvo"}

    assert len(single) == 9
    assert set(read_pictures(study / "references")) == single | {
        "dremvo/current.png",
        "dremvo/older.png",
    }


def test_no_drawing_is_blank_or_a_copy(study: Path) -> None:
    drawings = read_pictures(study / "drawings")

    assert len(set(drawings.values())) == len(drawings)
    for file in drawings:
        with Image.open(study / "drawings" / file) as picture:
            assert 0.003 < ink(picture).mean() < 0.9, file


def test_a_smaller_study_is_a_subset(study: Path, tmp_path: Path) -> None:
    write_study(tmp_path, participants=3, brands=4)

    assert len(read_rows(tmp_path)) == 12
    assert read_pictures(tmp_path).items() <= read_pictures(study).items()
    assert all(row in read_rows(study) for row in read_rows(tmp_path))


def test_another_seed_changes_the_drawings_but_not_the_logos(study: Path, tmp_path: Path) -> None:
    write_study(tmp_path, seed=1, participants=3, brands=1)

    shared = read_pictures(tmp_path).items() & read_pictures(study).items()

    assert [file for file, _ in shared] == ["references/avrulo.png"]


@pytest.mark.parametrize(
    "options", [{"seed": -1}, {"participants": 0}, {"brands": 0}, {"brands": 11}], ids=str
)
def test_a_value_out_of_range_writes_nothing(options: dict[str, int], tmp_path: Path) -> None:
    with pytest.raises(UsageError):
        write_study(tmp_path, **options)

    assert not list(tmp_path.iterdir())


def test_higher_rated_drawings_look_more_like_the_logo(study: Path) -> None:
    correlations = []
    for brand, logo in LOGOS.items():
        reference = render(logo.parts, size=64)
        distances, ratings = [], []
        for row in read_rows(study):
            if f"/{brand}/" in row["file"]:
                with Image.open(study / row["file"]) as picture:
                    distances.append(distance(picture, reference))
                ratings.append(int(row["rating"]))
        correlations.append(np.corrcoef(distances, ratings)[0, 1])

    assert fmean(correlations) < -0.4


def test_participants_and_brands_differ_steadily(study: Path) -> None:
    ratings = np.array([int(row["rating"]) for row in read_rows(study)]).reshape(len(LOGOS), -1)
    familiarity = [logo.familiarity for logo in LOGOS.values()]

    assert np.corrcoef(ratings[:5].mean(axis=0), ratings[5:].mean(axis=0))[0, 1] > 0.5
    assert np.corrcoef(ratings.mean(axis=1), familiarity)[0, 1] > 0.7


def test_ratings_fall_as_errors_mount() -> None:
    rng = default_rng(0)
    mounting = [{}, {"mirrored": 0.25}, {"mirrored": 0.25, "colours": 0.5}, {"guessed": 2.2}]

    means = [fmean(rate(errors, rng) for _ in range(50)) for errors in mounting]

    assert (np.diff(means) < -1).all()


@pytest.mark.parametrize("brand", LOGOS)
def test_a_clear_memory_makes_no_errors(brand: str) -> None:
    recollection = recall(brand, LOGOS[brand], default_rng(0), haze=0)

    assert sum(recollection.errors.values()) < 0.01
    assert names(recollection.parts) == names(LOGOS[brand].parts)


def test_a_hazy_memory_makes_every_kind_of_error() -> None:
    rng = default_rng(0)

    made = {e for _ in range(100) for e in recall("dremvo", LOGOS["dremvo"], rng, haze=1).errors}

    assert made >= {"guessed", "older", "mirrored", "case", "lost hull", "added", "colours"}


def test_every_error_is_planted_and_some_logos_have_one_of_their_own(study: Path) -> None:
    truths = list_planted()

    def share(brand: str, erred) -> float:
        return fmean(erred(truth) for file, truth in truths.items() if f"/{brand}/" in file)

    assert truths.keys() > {row["file"] for row in read_rows(study)}
    assert {t.drew for t in truths.values()} == {"logo", "lure", "other_brand", "words", "other"}
    assert {t.colours for t in truths.values()} == {"right", "close", "wrong", "none", None}
    assert share("avrulo", lambda t: "fin" in t.missing) > 1 / 3
    assert share("avrulo", lambda t: "tail" in t.missing) < 1 / 5
    assert share("elbrisk", lambda t: t.added) > 1 / 3
    assert share("huvvet", lambda t: t.mirrored) > 1 / 3
    assert share("bozuk", lambda t: t.instead == "old logo") > 1 / 6
    assert share("jevlu", lambda t: t.lost_letter) > 0


def test_a_steady_hand_keeps_closer_to_the_logo() -> None:
    reference = render(FISH)
    steady, shaky = (
        fmean(
            distance(draw_by_hand(FISH, default_rng(seed), steadiness=steadiness), reference)
            for seed in range(8)
        )
        for steadiness in (1, 0)
    )

    assert steady < shaky


def test_fills_differ_in_how_much_they_cover() -> None:
    fills: list[Fill] = ["outline", "scribble", "solid"]

    outline, scribble, solid = (
        ink(draw_by_hand(FISH, default_rng(0), fill=fill)).mean() for fill in fills
    )

    assert outline < scribble < solid


def test_white_lettering_shows_with_nothing_behind_it() -> None:
    assert ink(draw_by_hand(Word("no idea", WHITE).parts, default_rng(0))).any()


def test_mirroring_parts_mirrors_the_picture() -> None:
    mirrored = render(mirror(FISH))

    assert distance(mirrored, ImageOps.mirror(render(FISH))) < 0.01
    assert distance(mirrored, render(FISH)) > 0.1


def test_recolouring_and_removing_touch_only_what_is_named() -> None:
    parts = shape("box", BLUE, "M0 0 L9 0 9 9 Z") + shape("rule", BLACK, "M0 12 L9 12", width=1)

    assert [part.colour for part in recolour(parts, {BLUE: GREEN})] == [GREEN, BLACK]
    assert names(without(parts, "box")) == ["rule"]


def test_every_letter_has_a_form_of_its_own() -> None:
    # The "x" gives a scale: alone, "o" and "O" would be enlarged alike.
    letters = string.ascii_letters.replace("l", "")  # It is the same stroke as "I".

    pictures = {render(Word(f"x {letter}").parts, size=32).tobytes() for letter in letters}

    assert len(pictures) == len(letters)
