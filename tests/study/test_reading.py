import subprocess
import sys
from pathlib import Path

import pytest

from logo_embed.errors import StudyError
from logo_embed.study.reading import inspect_study, read_study
from logo_embed.study.records import Drawing, Rating, Reference

CROW, CROW_ONLY, PUG = "drawings/crow/1.png", "drawings/crow/my v1.2.JPG", "drawings/pug/1.png"


def touch(root: Path, *files: str) -> Path:
    """Empty files will do, since reading a study decodes nothing."""
    for file in files:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()
    return root


def rate(root: Path, *lines: str, name: str = "ratings.csv") -> Path:
    (root / name).write_text("\n".join(lines), encoding="utf-8")
    return root


@pytest.fixture
def root(tmp_path: Path) -> Path:
    return touch(tmp_path, CROW, CROW_ONLY, PUG, "references/crow.png", "references/pug/old.png")


def test_a_whole_study(root: Path) -> None:
    touch(root, "references/pug/new.png", "references/yak.svg", "drawings/pug/notes.txt")
    touch(root, "drawings/README", "drawings/__MACOSX/pug/._1.png", "references/Thumbs.db")
    rate(
        root,
        "file,rating,participant,rater,brand,Age,comment",
        f"{PUG},4,007,ann,,30,wobbly",
        f"{PUG},,,bob,,30,",
        f"{PUG},1,007,cy,pug,30,faint",
        f"{CROW},NA,p2",
        ",,p3,,Crow,41",
    )

    study = read_study(root)

    assert study.brands == ("crow", "pug", "yak")
    assert study.drawings == (
        Drawing(file=CROW, brand="crow", participant="p2"),
        Drawing(file=CROW_ONLY, brand="crow"),
        Drawing(file=None, brand="crow", participant="p3", extras={"age": "41"}),
        Drawing(
            file=PUG,
            brand="pug",
            participant="007",
            ratings=(Rating(value=4, rater="ann"), Rating(value=1, rater="cy")),
            extras={"age": "30", "comment": "faint; wobbly"},
        ),
    )
    assert study.references == (
        Reference(file="references/crow.png", brand="crow"),
        Reference(file="references/pug/new.png", brand="pug"),
        Reference(file="references/pug/old.png", brand="pug"),
        Reference(file="references/yak.svg", brand="yak"),
    )


def test_plain_class_folders(tmp_path: Path) -> None:
    rate(touch(tmp_path, "crow/1.png", "pug/2.png", "paper.pdf"), "file,rating", "2,5")

    study = read_study(tmp_path)

    assert [(d.file, d.rating) for d in study.drawings] == [("crow/1.png", None), ("pug/2.png", 5)]
    assert (study.brands, study.references) == (("crow", "pug"), ())


def test_a_brand_matches_however_it_is_spelt(tmp_path: Path) -> None:
    file = "Drawings/L'Ore\u0301al Paris/a.png"
    touch(tmp_path, file, "REFERENCES/l\u2019oréal paris.PNG")
    rate(tmp_path, "file,rating,brand", "drawings/l'oréal paris/A.png,2,L'ORÉAL  PARIS")

    study = read_study(tmp_path)

    assert study.brands == (study.references[0].brand,) == ("L'Oréal Paris",)
    assert [(d.file, d.rating) for d in study.drawings] == [(file, 2)]


def test_each_failure_to_draw_counts_once(root: Path) -> None:
    rows = [",0,pug,p1,ann", ",1,pug,p1,bob", ",,pug", "NA,NA,pug"]
    study = read_study(rate(root, "file,rating,brand,participant,rater", *rows))

    blanks = [(d.participant, d.rating) for d in study.drawings if d.file is None]
    assert blanks == [(None, None), (None, None), ("p1", 0.5)]


@pytest.mark.parametrize(
    ("cells", "file"),
    [
        (r".\drawings\pug\1.png", PUG),
        ("PUG/1", PUG),
        ("1.png,pug", PUG),
        (r"C:\Users\crow\study\drawings\pug\1.png", PUG),
        ("/home/ann/study/drawings/crow/1.png", CROW),
        ("https://example.org/pug/1.png?token=a/b#top", PUG),
        ("https://example.org/uploads/my%20v1.2.JPG", CROW_ONLY),
        ("https://example.org/bucket/my+v1.2.JPG", CROW_ONLY),
        ("my v1.2.jpg", CROW_ONLY),
        ("my v1.2", CROW_ONLY),
    ],
)
def test_a_name_finds_its_file(root: Path, cells: str, file: str) -> None:
    study = read_study(rate(root, "rating,file,brand", f"3,{cells}"))

    assert [d.file for d in study.drawings if d.rating == 3] == [file]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gone.png,1", '"gone.png" is not among'),
        ("drawings/pug/my v1.2.JPG,1", "is not among"),
        ("/study/pug/my v1.2.JPG,1", "is not among"),
        ("/study/drawings/yak/my v1.2.JPG,1", "is not among"),
        ("references/pug/1.png,1", "is not among"),
        ("1.png,1", f"could be {CROW} or {PUG}"),
        (f"{CROW},1,,pug", f'the brand is "pug", but the drawing is {CROW}'),
        (",,p1,pgu", 'the brand "pgu" has no folder'),
        (",4,p1", '"4, p1" names no file'),
        (f"{PUG},1,p2", '"p2" here, but by "p1" on line 2'),
    ],
)
def test_a_row_that_fits_no_drawing_is_named(root: Path, line: str, message: str) -> None:
    rate(root, "file,rating,participant,brand", f"{PUG},1,p1", line)

    with pytest.raises(StudyError, match=rf"ratings\.csv, line 3: .*{message}"):
        read_study(root)


def test_two_folders_on_a_server_are_not_one_drawing(root: Path) -> None:
    rate(root, "file,rating", "/up/wave1/my v1.2.JPG,1", "/up/wave2/my v1.2.JPG,5")

    with pytest.raises(StudyError, match="line 3"):
        read_study(root)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("drawings/loose.png", "loose.png: the file is in no brand's folder"),
        ("drawings/yak/1.png", 'references: the brand "yak" has no reference. Add yak.png'),
        ("ratings.xls", "ratings.xls: "),
    ],
)
def test_a_file_with_no_place_is_named(root: Path, file: str, message: str) -> None:
    with pytest.raises(StudyError, match=message):
        read_study(touch(root, file))


def test_a_missing_or_empty_study(tmp_path: Path) -> None:
    with pytest.raises(StudyError, match="gone: the folder cannot be opened"):
        read_study(tmp_path / "gone")
    with pytest.raises(StudyError, match="has no drawings"):
        read_study(tmp_path)


@pytest.mark.parametrize("name", ["Ratings.CSV", "ratings.tsv", "ratings.csv.csv", "ratings.txt"])
def test_the_table_is_found_under_its_other_names(root: Path, name: str) -> None:
    assert read_study(rate(root, "file\trating", f"{CROW}\t2", name=name)).drawings[0].rating == 2


def test_of_two_tables_one_must_be_chosen(root: Path) -> None:
    rate(touch(root, "ratings.xlsx"), "file,rating", f"{CROW},2")

    with pytest.raises(StudyError, match=r"ratings\.csv, ratings\.xlsx"):
        read_study(root)
    assert read_study(root, ratings=root / "ratings.csv").drawings[0].rating == 2


def test_problems_are_gathered_and_raised_together(root: Path) -> None:
    rate(touch(root, "drawings/x.png"), "file,rating", f"{PUG},good", "gone,1", f"{CROW},2")

    study, problems = inspect_study(root)
    with pytest.raises(StudyError) as raised:
        read_study(root)

    assert [d.rating for d in study.drawings] == [2, None, None]
    assert str(raised.value).splitlines() == ["There are 3 problems.", *problems]


def test_rarely_needed_libraries_are_imported_late() -> None:
    script = (
        "import sys, logo_embed.study.reading, logo_embed.pictures.decoding;"
        "assert not {'tensorflow', 'ftfy', 'openpyxl', 'pillow_heif'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
