"""Tables with one column a drawing and one row a rater."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study

FILES = ["crow/1.png", "crow/c2.png", "pug/1.png", "pug/my p2.png"]
ANSWERS = {"R_a": [1, 2, 3, 4], "R_b": ["5 - very", "", "", 2]}
EXPECTED = [{"R_a": 1, "R_b": 5}, {"R_a": 2}, {"R_a": 3}, {"R_a": 4, "R_b": 2}]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    for file in FILES:
        (root / "drawings" / file).parent.mkdir(parents=True, exist_ok=True)
        (root / "drawings" / file).touch()
    return root


def read(root, rows, form=",", **reading):
    path = root.parent / f"survey.{'xlsx' if form == 'xlsx' else 'csv'}"
    if form == "xlsx":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", newline="") as table:
            csv.writer(table, delimiter=form).writerows(rows)
    return read_study(root, ratings=path, **reading)


def given_by(study):
    return [{r.rater: r.value for r in drawing.ratings} for drawing in study.drawings]


def qualtrics(tags, labels, *, ids=True):
    header = ["StartDate", "Status", "Progress", "Duration (in seconds)", "ResponseId", *tags]
    wording = ["Start Date", "Response Type", "Progress", "Duration (in seconds)", "Response ID"]
    return [
        header,
        [*wording, *labels],
        *[[f'{{"ImportId":"QID{i}"}}' for i in range(len(header))]] * ids,
        *(["2024-05-01 10:00:00", 0, 100, 412, rater, *row] for rater, row in ANSWERS.items()),
    ]


@pytest.mark.parametrize("form", [",", ";", "\t", "xlsx"])
@pytest.mark.parametrize(
    ("tags", "labels"),
    [
        (FILES, ["How alike, from 1 to 5?"] * 4),
        (["crow_1", "Q1_c2", "pug.1.png", "my p2"], ["How alike?"] * 4),
        (["Q1", "Q2", "Q3", "Q4"], [f"How like logo.png,\nfrom 1 to 5? - {f}" for f in FILES]),
        (["1_Q", "2_Q", "3_Q", "4_Q"], [f"https://x.org/a/{f}?v=2 - Alike?" for f in FILES]),
    ],
)
def test_a_qualtrics_export_names_drawings_in_either_row(root, tags, labels, form):
    study = read(root, qualtrics(tags, labels, ids=form != "xlsx"), form)

    assert (given_by(study), study.cautions) == (EXPECTED, ())


@given(st.lists(st.lists(st.none() | st.integers(1, 5), min_size=4, max_size=4), max_size=4))
def test_it_reads_as_a_row_a_rating(root, marks):
    header = ["Timestamp", *(f"How alike? [{file}]" for file in FILES)]
    wide = read(root, [header, *(["noon", *row] for row in marks)])
    rows = (
        [file, mark, f"line {line}"]
        for line, row in enumerate(marks, 2)
        for file, mark in zip(FILES, row, strict=True)
    )

    assert wide.drawings == read(root, [["file", "rating", "rater"], *rows]).drawings


def test_two_questions_about_a_drawing_are_not_mixed(root):
    header = ["who", "like c2.png", "sure c2.png", "c2.png - Timing - Page Submit", "like pug/1"]
    rows = [header, ["ann", 4, 1, 12.5, 3]]

    with pytest.raises(StudyError, match=r"line 1: .* both about drawings/crow/c2.png.*--column"):
        read(root, rows)
    study = read(root, rows, columns={"rating": "like*", "rater": "who"})

    assert given_by(study) == [{}, {"ann": 4}, {"ann": 3}, {}]


@pytest.mark.parametrize(
    ("name", "row", "message"),
    [
        ("c2.png", ["bob", 1, 2, "good"], 'line 3, column 4: the rating "good" by "bob" is not'),
        ("c2.png", ["bob", 1, 2, -99], 'line 3, column 4: the rating "-99" by "bob" looks like'),
        ("c2.png", ["Mean", 1, 2, 3], 'line 3: "Mean" is not a rater'),
        ("c2.png", ["bob", 1, 2, 3, 4], "line 3: .* more cells than the header"),
        ("c3.png", [], 'line 1, column 4: the file "c3.png" is not among'),
        ("1.png", [], 'line 1, column 4: the file "1.png" could be'),
    ],
)
def test_what_cannot_be_read_is_named_by_its_cell(root, name, row, message):
    with pytest.raises(StudyError, match=message):
        read(root, [["rater", "crow/1.png", "pug/1.png", name], ["ann", 1, 2, 3], row])


def test_what_is_left_out_or_doubtful_is_said(root):
    header = ["rater", "Status", "Exclude?", "crow/1", "pug/1", "c22"]
    rows = [header, ["ann", "Survey Preview", "", 1, 2, 3], ["bob", "", "yes", 5, 5, 5]]

    study = read(root, rows)

    assert given_by(study) == [{"ann": 1}, {}, {"ann": 2}, {}]
    assert study.notes == ("The table excludes 1 rater.",)
    assert [caution.places[0][-3:] for caution in study.cautions] == ["c22", "e 2"]


@pytest.mark.parametrize(
    "rows",
    [
        [["image", "score", "rater"], ["c2.png", 1, "ann"], ["crow/1.png", 2, "ann"]],
        [["left", "right", "choice"], *(["c2.png", "crow/1.png", i] for i in (1, 2))],
        [["rater", "left", "right"], *[["ann", "c2.png", "crow/1.png"]] * 3],
        qualtrics(["Q1", "Q2", "Q3", "Q4"], ["How like the crow (1 = not at all)?"] * 4),
    ],
)
def test_another_form_is_not_taken_for_it(root, rows):
    with pytest.raises(StudyError, match="no line names the columns"):
        read(root, rows)
