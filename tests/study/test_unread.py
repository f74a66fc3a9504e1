"""Ratings and drawings in odd places are read, or named, and never dropped in silence."""

import pytest
from openpyxl import Workbook
from PIL import Image

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study


@pytest.fixture
def root(tmp_path):
    for file in ("crow/c1", "crow/c2", "crow/3", "pug/p1"):
        (tmp_path / "drawings" / file).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), "white").save(tmp_path / f"drawings/{file}.png")
    return tmp_path


def write(root, text, name="ratings.csv"):
    (root / name).write_text(text)
    return root


def save(root, merge=None, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(root / "ratings.xlsx")
    return root


def rated(study):
    return {d.file.rpartition("/")[2][:-4]: d.rating for d in study.drawings if d.ratings}


def places(study):
    return [place for caution in study.cautions for place in caution.places]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,rating,,,\nc1,1,,p1,4", 'line 2: "p1" is in column 4, which has no name'),
        ("file;rating;;\nc1;1;2;3", 'line 2: "2" is in column 3, .* each rater'),
        ('file\trating\tnote\nc1\t1\t"\nc2\t2\t"\np1\t3\tok', 'line 2: .* the row of "c2"'),
        ('file,rating,note\nc1,1,"odd\n3,2,x\np1,3,5"', 'line 2: .* the row of "3"'),
        ('note,file,rating\n",c1,1\n",c2,2', 'line 2: .* the row of "c2"'),
        ("file,participant,score\nc1,a,4", '"score" holds numbers'),
        ("file,rating\ncrow/c1.png,1\nyak/p1.png,2", '"yak/p1.png" is not among'),
        ("file,rating\nyak/p1.png,1\ngnu/p1.png,2", '"gnu/p1.png" is not among'),
    ],
)
def test_what_would_lose_or_misplace_a_rating_is_a_problem(root, text, message):
    with pytest.raises(StudyError, match=message):
        read_study(write(root, text))


@pytest.mark.parametrize(
    "text",
    [
        'file,rating,note\nc1,1,"like\nc2, but worse"\nc2,2,',
        "file,rating\nc1,1\nc2,2\np1,NaN",
        "file,rating\nstimuli/c1.png,1\n../data/img/c2.png,2",
        '"file" "rating" "note"\n"1" "c1" 1 "a b"\n"2" "c2" 2 NA\n',
        '"file" "age" "rating"\n"c1"  1\n"c2" 30 2\n',
        '"rating"\t"file"\n"3"\t1\t"c1"\n"7"\t2\t"c2"\n',
        "file,rating,Exclude? (Y/N),exclusion reason\nc1,1,n\nc2,2,n\np1,3,y,torn",
    ],
    ids=["note", "nan", "folders", "write.table", "a gap", "write.table with tabs", "exclude"],
)
def test_ordinary_tables_are_read_without_a_word(root, text):
    study = read_study(write(root, text))

    assert (rated(study), study.cautions) == ({"c1": 1, "c2": 2}, ())


def test_only_an_extra_column_may_be_repeated(root):
    write(root, "file,rater1,comments,rater2,comments\nc1,1,fine,2,faint")

    drawing = read_study(root, columns={"rating": "rater*"}).drawings[1]

    assert drawing.rating == 1.5
    assert drawing.extras == {"comments": "fine", "comments (column 5)": "faint"}
    with pytest.raises(StudyError, match='two columns are named "score"'):
        read_study(write(root, "file,score,score\nc1,1,2"), columns={"rating": "score"})


def test_a_table_may_say_only_who_drew_what(root):
    study = read_study(write(root, "file,participant,hand\n3,7,left"))

    assert study.drawings[0].participant == "7"
    assert "no drawing is rated" in study.cautions[0].message
    with pytest.raises(StudyError, match='no column is named "score"'):
        read_study(root, columns={"rating": "score"})


def test_a_header_merged_over_several_raters(root):
    with pytest.raises(StudyError, match="each rater's column"):
        read_study(save(root, "B1:D1", a=[["file", "rating"], ["c1", 1, 2, 3]]))


def test_a_sheet_with_another_header(root):
    crow = [["file", "rating"], ["c1", 1]]

    assert places(read_study(save(root, crow=crow, means=[["c1", 3]]))) == ["means"]
    with pytest.raises(StudyError, match=r'sheet "pug" .* rate drawings/pug/p1\.png'):
        read_study(save(root, crow=crow, pug=[["file", "score"], ["p1", 4]]))


@pytest.mark.parametrize("name", ["ratings (1).csv", "Rating.csv", "final_ratings.xlsx"])
def test_a_table_under_a_near_name(root, name):
    write(root, "file,rating\nc1,1", name)

    with pytest.raises(StudyError, match=r"no ratings\.csv") as raised:
        read_study(root)
    assert name in str(raised.value)
    assert places(read_study(root, ratings=root / name)) == []
    assert places(read_study(write(root, "file,rating"))) == [name]


@pytest.mark.parametrize(
    ("text", "name", "place"),
    [
        ("file,rating,participant\nc1,1,NA\nc2,2,NA", "ratings.csv", "NA"),
        ("file,rating,participant\nc1,1,P01\np1,2,p01", "ratings.csv", "P01 and p01"),
        ("file,rating,Include\nc1,1,0", "ratings.csv", "include"),
        ("file;rating;;;\nc1;1;;mean;3", "ratings.csv", "column 5"),
        ("file,rating\nc1,1", "scores.csv", "scores.csv"),
        ("", "drawings 2/crow/x.png", "drawings 2"),
    ],
)
def test_check_names_what_is_doubtful(root, text, name, place):
    (root / name).parent.mkdir(parents=True, exist_ok=True)

    checked = api.check(data=write(root, text, name))

    assert checked.ok
    assert place in places(checked.study)
