"""What `score` says of drawings whose errors are known."""

import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from editing import read_rows
from PIL import Image, ImageDraw, ImageOps

from logo_embed import api
from logo_embed.simulated import (
    LOGOS,
    Word,
    draw_by_hand,
    mirror,
    recolour,
    render,
    shape,
    without,
)
from logo_embed.simulated.colours import BLACK, BLUE, GREEN, ORANGE, PURPLE, RED
from logo_embed.simulated.paths import circle, star

FISH, BOAT, OWL = (LOGOS[brand].parts for brand in ("avrulo", "dremvo", "elbrisk"))
OLD_BOAT, BOLT = LOGOS["dremvo"].older.parts, LOGOS["bozuk"].lures["old logo"].parts
WORD = Word("PERLUK", RED, weight=0.16).parts
PEAKS = LOGOS["cuvrik"].parts
STAR = shape("extra", BLUE, star(84, 10, 12), width=3)
SWAP = {BLUE: RED, ORANGE: GREEN}

REFERENCES = {
    "fish": FISH,
    "boat/new": BOAT,
    "boat/old": OLD_BOAT,
    "owl": OWL,
    "word": WORD,
    "peaks": PEAKS,
}
FAITHFUL = {
    "drew": "logo",
    "instead": "",
    "mirrored": "FALSE",
    "colours": "right",
    "missing": "",
    "added": "FALSE",
}
ELSE = dict.fromkeys(FAITHFUL, "")

# Each drawing's parts, and its row of recall.csv.
CASES = {
    "fish/good": (FISH, FAITHFUL),
    "fish/mirrored": (mirror(FISH), FAITHFUL | {"mirrored": "TRUE"}),
    "fish/no-fin": (without(FISH, "fin"), FAITHFUL | {"missing": "fin"}),
    "fish/star": (FISH + STAR, FAITHFUL | {"added": "TRUE"}),
    "fish/ringed": (
        FISH + shape("ring", BLUE, circle(50, 46, 62), width=3),
        FAITHFUL | {"added": "TRUE"},
    ),
    "fish/red": (recolour(FISH, SWAP), FAITHFUL | {"colours": "wrong"}),
    "fish/black": (recolour(FISH, {BLUE: BLACK, ORANGE: BLACK}), FAITHFUL | {"colours": "none"}),
    "fish/mirrored-no-fin": (
        mirror(without(FISH, "fin")),
        FAITHFUL | {"mirrored": "TRUE", "missing": "fin"},
    ),
    "fish/red-star": (
        recolour(FISH + STAR, SWAP),
        FAITHFUL | {"colours": "wrong", "added": "TRUE"},
    ),
    "fish/no-fin-star": (
        without(FISH, "fin") + STAR,
        FAITHFUL | {"missing": "fin", "added": "TRUE"},
    ),
    "fish/bolt": (BOLT, ELSE | {"drew": "lure", "instead": "bolt"}),
    "fish/owl": (OWL, ELSE | {"drew": "other_brand", "instead": "owl"}),
    "fish/name": (Word("Avrulo").parts, ELSE | {"drew": "words"}),
    "fish/doodle": (shape("doodle", PURPLE, star(50, 50, 48), width=3), ELSE | {"drew": "other"}),
    "boat/good": (BOAT, FAITHFUL),
    "boat/old": (OLD_BOAT, FAITHFUL),
    "boat/name": (Word("no idea").parts, ELSE | {"drew": "words"}),
    "owl/good": (OWL, FAITHFUL | {"mirrored": ""}),
    "word/good": (WORD, FAITHFUL),
    "word/backwards": (mirror(WORD), FAITHFUL | {"mirrored": "TRUE"}),
    "word/no-l": (Word("PERUK", RED).parts, FAITHFUL | {"missing": "part 4"}),
    "word/another": (Word("Simba", BLUE).parts, ELSE | {"drew": "other"}),
    "peaks/grey-name": (Word("Perdak", (130, 130, 130)).parts, ELSE | {"drew": "words"}),
    "peaks/good": (PEAKS, FAITHFUL),
}
BLANK = ELSE | {"drew": "nothing"}


def save(picture, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path)


def draw(parts, seed):
    return draw_by_hand(parts, np.random.default_rng(seed), steadiness=0.85, pen=3, span=0.9)


def erase_all_but(name, parts):
    """The reference, white wherever it does not change when that part is painted otherwise."""
    reference = np.array(render(parts).convert("RGB"))
    marked = render(tuple(replace(p, colour=BLACK) if p.name == name else p for p in parts))
    reference[(reference == np.asarray(marked.convert("RGB"))).all(axis=2)] = 255
    return Image.fromarray(reference)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("recall") / "study"
    for name, parts in REFERENCES.items():
        save(render(parts), root / f"references/{name}.png")
    save(render(BOLT), root / "lures/fish/bolt.png")
    save(erase_all_but("fin", FISH), root / "parts/fish/fin.png")
    for seed, (name, (parts, _)) in enumerate(CASES.items()):
        save(draw(parts, seed), root / f"drawings/{name}.png")
    save(Image.new("RGB", (99, 99), "white"), root / "drawings/fish/blank.png")
    for seed in range(8):
        save(draw(without(PEAKS, "word"), seed), root / f"drawings/peaks/wordless-{seed}.png")
        save(draw(OWL, seed), root / f"drawings/owl/faithful-{seed}.png")
    return root


@pytest.fixture(scope="module")
def scores(root, pretrained):
    return api.score(data=root, out=root.parent / "out", weights=pretrained)


@pytest.fixture(scope="module")
def rows(root, scores):
    """By drawing, its cells of both tables."""
    tables = (read_rows(root.parent / f"out/{name}.csv") for name in ("likeness", "recall"))
    return {a["file"][len("drawings/") : -4]: a | b for a, b in zip(*tables, strict=True)}


@pytest.mark.parametrize("name", [*CASES, "fish/blank"])
def test_each_error_is_told_and_no_other(rows, name):
    expected = CASES[name][1] if name in CASES else BLANK
    faultless = expected in (FAITHFUL, FAITHFUL | {"mirrored": ""})

    assert {column: rows[name][column] for column in expected} == expected
    assert rows[name]["near_perfect"] == str(faultless).upper()


def test_two_errors_cost_more_than_either(rows):
    grade = {name[5:]: float(row["likeness"]) for name, row in rows.items() if name[:4] == "fish"}

    assert grade["mirrored-no-fin"] < min(grade["mirrored"], grade["no-fin"])
    assert grade["red-star"] < min(grade["red"], grade["star"])
    assert grade["good"] == max(grade.values())


def test_a_version_is_named_only_where_it_is_clear(rows):
    versions = [rows[f"boat/{name}"]["nearest_version"] for name in ("good", "old", "name")]

    assert versions == ["references/boat/new.png", "references/boat/old.png", ""]


def test_a_lost_word_is_found_and_a_faithful_brand_has_no_finding(scores):
    raised = {
        (finding.brand, finding.part): finding.count
        for finding in scores.findings.of_brands
        if finding.above_noise
    }

    assert raised["peaks", "the lettering"] == 8
    assert "owl" not in {brand for brand, _ in raised}


def test_parts_that_are_not_named_are_still_found(scores):
    logos = dict(zip(scores.grades.framed.study.references, scores.recall.logos, strict=True))
    parts = {reference.brand: logo.parts for reference, logo in logos.items()}

    assert Counter(part.named for part in parts["fish"])[True] == 1
    assert len(parts["fish"]) >= 3
    assert [part.number for part in parts["word"]] == [1, 2, 3, 4, 5, 6]
    for logo in logos.values():
        assert np.sum([part.mask for part in logo.parts], axis=0).max() == 1


def test_a_named_part_that_others_make_up_is_missing_with_them(pretrained, tmp_path):
    fins = tuple(replace(p, name="fins") if p.name in ("fin", "tail") else p for p in FISH)
    save(render(FISH), tmp_path / "references/fish.png")
    for name, parts in (("fin", FISH), ("tail", FISH), ("fins", fins)):
        save(erase_all_but(name, parts), tmp_path / f"parts/fish/{name}.png")
    save(draw(without(fins, "fins"), 0), tmp_path / "drawings/fish/both.png")
    save(draw(without(FISH, "fin"), 0), tmp_path / "drawings/fish/one.png")

    both, one = api.score(data=tmp_path, weights=pretrained).recall.attempts

    assert (set(both.missing), one.missing) == ({"fin", "tail", "fins"}, ("fin",))


def test_a_part_that_leans_the_other_way_was_not_forgotten(pretrained, tmp_path):
    def fruit(tip):
        body = shape("body", RED, "M15 35 L70 35 Q60 55 85 65 L75 98 25 98 Z")
        return body + shape("leaf", RED, f"M50 29 Q50 4 {tip} 2 Q{tip} 27 50 29")

    save(render(fruit(74)), tmp_path / "references/fruit.png")
    for seed in range(4):
        save(draw(fruit(20), seed), tmp_path / f"drawings/fruit/{seed}.png")

    attempts = api.score(data=tmp_path, weights=pretrained).recall.attempts

    assert {(each.missing, each.near_perfect) for each in attempts} == {((), False)}


def test_the_average_and_the_map_show_what_was_forgotten_and_added(scores):
    framed = scores.grades.framed
    places = {reference.brand: i for i, reference in enumerate(framed.study.references)}
    peaks, fish, owl = (scores.recall.logos[places[name]] for name in ("peaks", "fish", "owl"))

    word = np.any([part.mask for part in peaks.parts if part.name in peaks.letters], axis=0)
    ink = 1 - peaks.average.min(axis=2) / 255
    rest = (framed.references[places["peaks"]].min(axis=2) < 128) & ~word
    assert ink[word].mean() < 0.2 < 0.6 < ink[rest].mean()
    down, across = np.unravel_index(fish.additions.argmax(), fish.additions.shape)
    assert down < len(ink) / 2 < across
    assert not owl.additions.any()
    assert [swatch.name for swatch in fish.true_colours] == ["blue", "orange"]
    assert {"red", "green", "black"} < {swatch.name for swatch in fish.used_colours}


def test_nothing_is_guessed_of_what_is_said_to_be_a_photograph(root, pretrained):
    recall = api.score(data=root, flat=False, weights=pretrained).recall

    assert {attempt.drew for attempt in recall.attempts} == {None, "nothing"}
    assert "photographs" in recall.absent


def test_a_note_is_no_addition_and_a_scribble_no_logo(root, pretrained, tmp_path):
    shutil.copytree(root / "references", tmp_path / "references")
    noted = ImageOps.expand(draw(FISH, 0).convert("RGB"), (0, 0, 160, 120), "white")
    noted.paste(draw(Word("sorry").parts, 0).convert("RGB").resize((70, 70)), (275, 240))
    tangle = Image.new("RGB", (192, 192), "white")
    ImageDraw.Draw(tangle).line(np.random.default_rng(0).integers(20, 172, 60).tolist(), RED, 3)
    save(noted, tmp_path / "drawings/fish/noted.png")
    save(tangle, tmp_path / "drawings/word/tangle.png")

    first, second = api.score(data=tmp_path, weights=pretrained).recall.attempts

    assert (first.drew, first.added, first.near_perfect) == ("logo", False, True)
    assert second.drew == "other"
