import numpy as np
import pytest
from importers.samples import WHITE, make_form, resemblance, scribble, snapshot
from PIL import Image, ImageDraw

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study

PATTERN = "{participant}_{trial}_{brand}"


def save(folder, pictures):
    for name, picture in pictures.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(folder / name)
    return folder


@pytest.mark.parametrize(
    ("pattern", "name", "brand", "extras"),
    [
        (PATTERN, "wave/007_2_acme.JPG", "acme", {"trial": "2"}),
        (PATTERN, "007_2_two_words.png", "two_words", {"trial": "2"}),
        ("{Brand}_{participant}.png", "two_words_007.png", "two_words", {}),
        ("{wave}/{brand}/P{participant} (*)", "w1/a b/p007 (2).png", "a b", {"wave": "w1"}),
    ],
)
def test_names_are_read_by_the_pattern(pattern, name, brand, extras, tmp_path):
    scans = save(tmp_path / "scans", {name: scribble(0)})

    api.import_files(scans, pattern=pattern, data=tmp_path / "study")

    (drawing,) = read_study(tmp_path / "study").drawings
    assert (drawing.participant, drawing.brand, drawing.extras) == ("007", brand, extras)
    assert (tmp_path / "study" / drawing.file).read_bytes() == (scans / name).read_bytes()


def test_a_brand_with_a_reference_settles_a_doubtful_name(tmp_path):
    root = save(tmp_path, {"references/Acme.png": scribble(1), "scans/p_1_acme.png": scribble(0)})

    result = api.import_files(root / "scans", pattern="{participant}_{brand}", data=root)

    assert result.added == ["drawings/Acme/p_1_acme.png"]
    assert 'participant "p_1"' in result.notes[0]


def test_the_rest_is_listed_and_litter_is_not(tmp_path, cli):
    scans = save(tmp_path / "scans", {"1_1_a.png": scribble(0), "cover.png": scribble(1)})
    for name in ("2_1_a.png", "3_1_a.docx", "._1_1_a.png", "notes.txt"):
        (scans / name).write_bytes(b"")

    output = cli("import", "files", scans, "--pattern", PATTERN, "--data", scans / "study").stdout

    assert "Could not use 3:" in output
    for line in (
        "cover.png: its name does not",
        "2_1_a.png: the file is empty",
        "a.docx: it is not",
    ):
        assert line in output


def test_nothing_is_overwritten_or_doubled(tmp_path):
    root = tmp_path / "study"
    first = save(tmp_path / "first", {"1.png": scribble(0), "2.png": WHITE, "3.png": WHITE})
    second = save(tmp_path / "second", {"1.png": scribble(1), "4.png": WHITE})

    runs = [first, second, first, second]
    added = [api.import_files(run, pattern="*", brand="a", data=root).added for run in runs]

    assert added[1:] == [["drawings/a/1-2.png", "drawings/a/4.png"], [], []]
    assert (root / "drawings/a/1.png").read_bytes() == (first / "1.png").read_bytes()
    assert len(read_study(root).drawings) == 5


@pytest.mark.parametrize("pattern", ["{participant}", "{brand", "{brand}{x}", "{x}_{brand}_{x}"])
def test_a_wrong_pattern_is_a_wrong_call(pattern, tmp_path, cli):
    result = cli("import", "files", tmp_path, "--pattern", pattern, "--data", tmp_path, status=2)

    assert f'The pattern "{pattern}"' in result.stderr


def import_forms(tmp_path, forms):
    scans = save(tmp_path / "scans", {f"{i}_1_a.jpg": form for i, form in enumerate(forms)})
    return api.import_files(scans, pattern=PATTERN, data=tmp_path / "study", inside_box=True)


@pytest.mark.parametrize(
    "form",
    [
        {"scale": 1.7, "line": 1.5, "skew": -3},
        {"skew": 6, "line": 25},
        {"skew": 0, "dust": 5},
        {"box": "round"},
        {"box": "double"},
        {"box": "dashed"},
    ],
    ids=str,
)
def test_only_the_inside_of_the_box_is_kept_and_an_empty_form_is_blank(form, tmp_path):
    drawing = scribble(0)
    ImageDraw.Draw(drawing).rectangle((4, 4, 123, 123), outline="black", width=2)

    result = import_forms(tmp_path, [make_form(drawing, **form), make_form(None, **form)])

    assert resemblance(result.root / result.added[0], drawing) > 0.95
    assert result.blank == result.added[1:] == ["drawings/a/1_1_a.png"]


def test_ink_that_touches_the_box_stays_and_the_box_goes(tmp_path):
    result = import_forms(tmp_path, [make_form(None, touch=True)])

    ink = np.asarray(Image.open(result.root / result.added[0]).convert("L")) < 170
    rows, columns = (np.flatnonzero(ink.any(axis)) / len(ink) for axis in (1, 0))
    assert [*rows[[0, -1]], *columns[[0, -1]]] == pytest.approx([0.46, 0.5, 0, 0.24], abs=0.02)


def test_folds_across_the_page_are_not_a_drawing(tmp_path):
    forms = [make_form(drawing) for drawing in (scribble(0), None)]
    for form in forms:
        for fold in ((0, 340, 900, 330), (420, 0, 426, 700)):
            ImageDraw.Draw(form).line(fold, fill=(200, 195, 185), width=2)

    result = import_forms(tmp_path, forms)

    assert resemblance(result.root / result.added[0], scribble(0)) > 0.95
    assert result.blank == result.added[1:] == ["drawings/a/1_1_a.png"]


def test_a_form_with_no_box_or_with_two_is_listed(tmp_path):
    form = make_form(scribble(0), skew=0)
    double = Image.fromarray(np.hstack([form, form]))

    result = import_forms(tmp_path, [form, make_form(scribble(1), box=None), double])

    assert len(result.added) == 1
    assert "1_1_a.jpg: no printed box" in result.unused[0]
    assert "2_1_a.jpg: the form has several boxes" in result.unused[1]


def test_a_column_that_earlier_drawings_do_not_gain_is_named(tmp_path):
    def add(wave, pattern):
        (folder := tmp_path / f"scans/wave{wave}").mkdir(parents=True, exist_ok=True)
        scribble(wave).save(folder / f"p{wave}_acme.png")
        return api.import_files(tmp_path / "scans", pattern=pattern, data=tmp_path / "study").notes

    assert not add(1, "wave1/{participant}_{brand}")
    for _ in range(2):
        (note,) = add(2, "wave{wave}/{participant}_{brand}")
        assert 'still has no "wave" for 1 of these' in note


def test_forms_are_not_added_again_however_they_are_cut(tmp_path):
    forms = [make_form(scribble(0)), make_form(None)]
    before = snapshot(import_forms(tmp_path, forms).root)

    assert len(import_forms(tmp_path, forms).present) == 2
    with pytest.raises(StudyError, match="cut in another way"):
        api.import_files(tmp_path / "scans", pattern=PATTERN, data=tmp_path / "study")

    assert snapshot(tmp_path / "study") == before
