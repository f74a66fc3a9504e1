import csv
import os
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from importers.samples import scribble, snapshot, trial, write_export

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study


@pytest.fixture
def root(tmp_path):
    (tmp_path / "study/drawings/Café").mkdir(parents=True)
    for seed, name in enumerate("ab"):
        scribble(seed).save(tmp_path / f"study/drawings/Café/{name}.png")
    return tmp_path / "study"


def add(root, brand="CAFE\u0301", **fields):
    trials = [trial("007", brand, scribble(5), **{"note": "=1+1", "town": "Łódź"} | fields)]
    return api.import_table(
        write_export(root.parent / "e.json", trials),
        picture_column="png",
        brand_column="target",
        participant_column="subject",
        data=root,
    )


def check_addition(root):
    before = read_study(root).drawings
    add(root)
    new, *old = read_study(root).drawings
    assert tuple(old) == before
    assert (new.brand, new.participant, new.rating) == ("Café", "007", None)
    assert new.extras == {"note": "=1+1", "town": "Łódź"}
    assert len(list((root / "drawings").iterdir())) == 1


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("ratings.csv", "file,rating\na.png,3\nb.png,4", "utf-8"),
        ("Ratings.CSV", "Wave 1\r\n\r\n NOTE ;Rating;File\r\né;3,5;a\r\n;;\r\n;4;b\r\n", "cp1252"),
        ("ratings.csv", 'file,rating,note\na.png,3,"two\nlines"\nb.png\n', "utf-8-sig"),
        ("ratings.csv", "file|rating\ra.png|3||\rfile|rating\rb.png|4\r", "utf-8"),
        ("ratings.csv", '"","file","rating",\n"1","a.png",3,x\n"2","b.png",NA,\n', "utf-8"),
        ("ratings.tsv", "Participant\tFILE\trating\n7\ta.png\t3\n", "utf-16"),
    ],
)
def test_a_text_table_keeps_all_that_it_said(root, name, text, encoding):
    (root / name).write_bytes(text.encode(encoding))

    check_addition(root)

    assert {path.name for path in root.iterdir()} == {name, "drawings"}


def test_a_formula_stays_text_and_earlier_lines_stay_as_typed(root):
    typed = b'file,"rating",participant,note,town\r\n a.png,3.50,,,\r\n'
    (root / "ratings.csv").write_bytes(typed)

    add(root)

    assert (root / "ratings.csv").read_bytes().startswith(typed)
    with (root / "ratings.csv").open(newline="", encoding="utf-8") as table:
        assert list(csv.reader(table))[-1][2:4] == ["007", "'=1+1"]


def test_a_workbook_keeps_its_formulas_their_results_and_its_other_sheets(root, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Grades")
    for row in (["Wave 1"], ["File", "RATING"], ["a.png", "=1+2"], ["b.png", 4]):
        sheet.append(row)
    sheet["B9"].number_format = "0.0"
    book.save(tmp_path / "raw.xlsx")
    # Only a spreadsheet saves a formula's result.
    path = root / "ratings.xlsx"
    with zipfile.ZipFile(tmp_path / "raw.xlsx") as raw, zipfile.ZipFile(path, "w") as saved:
        for name in raw.namelist():
            xml = raw.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            saved.writestr(name, xml.replace(b"<v></v>", b"<v>3</v>"))

    check_addition(root)

    book = openpyxl.load_workbook(path)
    assert book["Sheet"]["A1"].value == "Read me"
    assert book["Grades"]["B3"].value == "=1+2"
    cells = [(cell.value, cell.data_type) for cell in book["Grades"][5][2:4]]
    assert cells == [("007", "s"), ("=1+1", "s")]


@pytest.mark.parametrize(
    "text", ["file,rating\na.png,-99\nb.png,2 - poor\n", "file,participant,age\na.png,ann,31\n"]
)
def test_a_table_with_codes_or_with_no_ratings_takes_rows(root, text):
    (root / "ratings.csv").write_text(text)

    add(root, rating=4)

    assert 4 in [drawing.rating for drawing in read_study(root, missing=-99).drawings]


def test_plain_class_folders_stay_plain(root):
    (root / "drawings/Café").rename(root / "Café")
    (root / "drawings").rmdir()

    add(root)

    assert len(read_study(root).drawings) == len(list((root / "Café").iterdir())) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,rating\na.png,3,5\n", "more cells than the header"),
        ("image,score\na.png,3\n", "no line names the columns"),
        ("file,rating,scale\na.png,1,rank-within-brand\n", "cannot be compared"),
    ],
)
def test_a_table_that_would_be_spoilt_is_left_alone(root, text, cause):
    (root / "ratings.csv").write_text(text)
    before = snapshot(root)

    with pytest.raises(StudyError, match=cause):
        add(root, rating=4)

    assert snapshot(root) == before


def test_a_linked_brand_folder_is_not_written_through(root, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (root / "drawings/acme").symlink_to(tmp_path / "elsewhere")

    with pytest.raises(StudyError, match="is a link"):
        add(root, "acme")

    assert not any((tmp_path / "elsewhere").iterdir())


def test_a_second_run_gives_rows_to_pictures_that_lack_them(root):
    add(root)
    finished = snapshot(root)
    (root / "ratings.csv").unlink()

    assert not add(root).added
    assert snapshot(root) == finished


@pytest.mark.parametrize(("town", "encoding"), [("Orléans", "cp1252"), ("Łódź", "utf-8-sig")])
def test_an_older_encoding_stays_while_it_can_hold_the_text(root, town, encoding):
    (root / "ratings.csv").write_bytes("file,rating,town\r\na.png,3,Köln\r\n".encode("cp1252"))

    add(root, town=town)

    text = (root / "ratings.csv").read_bytes().decode(encoding)
    assert text.startswith("file,rating,town")
    assert "Köln" in text
    assert town in text


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, file names are always Unicode")
def test_a_name_that_the_locale_cannot_hold_gets_a_message(tmp_path):
    export = write_export(tmp_path / "e.json", [trial("007", "Café", scribble(0))])
    words = "--picture-column", "png", "--brand-column", "target", "--data", tmp_path / "study"
    command = [sys.executable, "-c", "from logo_embed.cli import main; main()", "import", "table"]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    result = subprocess.run([*command, export, *words], env=ascii_only, capture_output=True)

    assert result.stderr.endswith(b"Set PYTHONUTF8=1, and try again.\n")
    assert not (tmp_path / "study").exists()


def test_a_deleted_picture_comes_back_without_a_second_row(root):
    (file,) = add(root, rating=4).added
    whole = snapshot(root)
    (root / file).unlink()

    assert add(root, rating=4).added == [file]
    assert snapshot(root) == whole


def test_merged_cells_under_the_table_swallow_no_row(root):
    book = openpyxl.Workbook()
    for row in (["file", "rating", "participant"], ["a.png", 3, "ann"]):
        book.active.append(row)
    book.active.merge_cells("A3:C3")
    book.save(root / "ratings.xlsx")
    before = snapshot(root)

    with pytest.raises(StudyError, match="Unmerge"):
        add(root)

    assert snapshot(root) == before
