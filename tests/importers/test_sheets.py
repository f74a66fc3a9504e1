import pytest
from importers.samples import WHITE, make_sheet, resemblance, scribble, snapshot
from PIL import Image

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study

DRAWINGS = [WHITE if seed == 5 else scribble(seed) for seed in range(13)]


def import_sheet(tmp_path, drawings, name="a.png", **settings):
    make_sheet(drawings, 3, lines=2).save(tmp_path / name)
    shape = {"rows": -(-len(drawings) // 3), "columns": 3, "brand": "acme"}
    return api.import_sheet(tmp_path / name, **shape | settings, data=tmp_path / "study")


def ratings(tmp_path):
    return [drawing.rating for drawing in read_study(tmp_path / "study").drawings]


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"lines": 3},
        {"gutter": 20, "margin": 40},
        {"gutter": 12, "margin": 30, "backdrop": "black"},
        {"gutter": 8, "margin": 8, "backdrop": "lightgrey"},
        {"gutter": 16, "margin": 100, "frames": 2},
        {"lines": 1, "top": 80},
    ],
    ids=str,
)
def test_each_cell_is_its_drawing_ranked_by_its_place(look, tmp_path, cli):
    sheet, root = make_sheet(DRAWINGS, 4, **look), tmp_path / "study"
    sheet.save(tmp_path / "a.jpg", quality=60)
    crop = ("--crop", f"0,80,{sheet.width},{sheet.height}") if "top" in look else ()
    call = ("import", "sheet", tmp_path / "a.jpg", "--rows", 4, "--columns", 4, "--brand", "acme")

    output = cli(*call, *crop, "--data", root).stdout
    before = snapshot(root)
    cli(*call, *crop, "--data", root)

    study = read_study(root)
    assert snapshot(root) == before
    assert study.ranked
    assert [drawing.rating for drawing in study.drawings] == list(range(1, 14))
    assert "lowest: 1 (drawings/acme/a_r02_c02.png)" in output
    for cut, drawing in zip(study.drawings, DRAWINGS, strict=True):
        assert drawing is WHITE or resemblance(root / cut.file, drawing) > 0.95


@pytest.mark.parametrize(
    ("skew", "look"),
    [
        (0.7, {"lines": 1}),
        (-0.3, {"lines": 2, "margin": 30}),
        (-3, {"gutter": 16, "margin": 40, "frames": 2}),
    ],
    ids=str,
)
def test_a_ruled_sheet_is_set_straight(skew, look, tmp_path):
    sheet = make_sheet(DRAWINGS[6:], 3, **look).rotate(skew, Image.BICUBIC, fillcolor="white")
    sheet.save(tmp_path / "a.jpg")

    result = api.import_sheet(tmp_path / "a.jpg", rows=3, columns=3, brand="a", data=tmp_path / "s")

    for file, drawing in zip(result.added, DRAWINGS[6:], strict=True):
        assert resemblance(result.root / file, drawing) > 0.95


@pytest.mark.parametrize(("count", "blanks"), [(None, 0), (4, 0), (5, 1)])
def test_a_centred_last_row_starts_with_no_blank_unless_counted(count, blanks, tmp_path):
    result = import_sheet(tmp_path, [*DRAWINGS[:3], WHITE, DRAWINGS[3]], count=count)

    assert len(result.blank) == blanks
    assert ratings(tmp_path) == list(range(1, 5 + blanks))


def test_a_last_row_centred_between_the_columns_is_refused(tmp_path):
    sheet = make_sheet([*DRAWINGS[6:12] * 4, WHITE], 3)
    sheet.paste(make_sheet(DRAWINGS[:2], 2), (64, 8 * 128))
    sheet.save(tmp_path / "a.png")

    with pytest.raises(StudyError, match="between the columns"):
        api.import_sheet(tmp_path / "a.png", rows=9, columns=3, brand="a", data=tmp_path / "s")


def test_best_first_reverses_the_ranks_and_count_keeps_a_last_blank(tmp_path):
    import_sheet(tmp_path, DRAWINGS[1:6], best_first=True, count=5)

    assert ratings(tmp_path) == [5, 4, 3, 2, 1]
    with pytest.raises(StudyError, match="opposite order"):
        import_sheet(tmp_path, DRAWINGS[1:6], count=5)


@pytest.mark.parametrize(
    ("best_first", "joined"), [(False, [1, 2, 3, 4, 5, 6, 7]), (True, [4, 3, 2, 1, 0, -1, -2])]
)
def test_a_second_sheet_is_ranked_only_if_it_continues_the_first(best_first, joined, tmp_path):
    import_sheet(tmp_path, DRAWINGS[:4], best_first=best_first)

    second = import_sheet(tmp_path, DRAWINGS[6:9], "b.png", best_first=best_first)
    assert ratings(tmp_path) == [*joined[:4], None, None, None]
    assert "--continues" in second.notes[0]

    for _ in range(2):
        import_sheet(tmp_path, DRAWINGS[6:9], "b.png", best_first=best_first, continues=True)
        assert ratings(tmp_path) == joined


def test_ranks_never_join_a_brands_ordinary_ratings(tmp_path):
    (tmp_path / "study/drawings/acme").mkdir(parents=True)
    scribble(20).save(tmp_path / "study/drawings/acme/0.png")
    (tmp_path / "study/ratings.csv").write_text("file;rating\n0.png;7,5\n")

    import_sheet(tmp_path, DRAWINGS[:3], continues=True)
    assert ratings(tmp_path) == [7.5, None, None, None]
    assert not read_study(tmp_path / "study").ranked

    other = import_sheet(tmp_path, DRAWINGS[6:9], "b.png", brand="other")
    assert "ordinary ratings" in other.notes[0]
    assert read_study(tmp_path / "study").ranked


@pytest.mark.parametrize(
    ("look", "words", "status", "cause"),
    [
        ({}, ("--columns", 5), 1, "even grid of 4 × 5"),
        ({}, ("--columns", 2), 1, "even grid of 4 × 2"),
        ({"top": 80, "lines": 2}, ("--columns", 4), 1, "with --crop"),
        ({}, ("--columns", 90), 1, "under 12 pixels"),
        ({}, ("--columns", 0), 2, "from 1 to 100"),
        ({}, ("--columns", 4, "--crop", "0,0,900,900"), 2, "within its 512 × 512"),
        ({}, ("--columns", 4, "--crop", "0,0,9"), 2, "four numbers"),
    ],
)
def test_a_grid_that_does_not_fit_is_refused(look, words, status, cause, tmp_path, cli):
    make_sheet(DRAWINGS, 4, **look).save(tmp_path / "a.png")
    call = ("import", "sheet", tmp_path / "a.png", "--rows", 4, "--brand", "acme", *words)

    assert cause in cli(*call, "--data", tmp_path / "study", status=status).stderr
    assert not (tmp_path / "study").exists()
