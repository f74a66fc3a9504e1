"""Other people's headers, one column a rater, exclusions, subtotals and ranks."""

import csv
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from logo_embed.errors import StudyError, UsageError
from logo_embed.study.names import as_spreadsheet_text
from logo_embed.study.reading import inspect_study, read_study
from logo_embed.study.records import Rating

CROWS, PUGS = ([f"{letter}{i}" for i in range(1, 9)] for letter in "cp")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The crows c1 to c8 and the pugs p1 to p8. Reading decodes nothing, so they are empty."""
    root = tmp_path_factory.mktemp("study")
    for brand, names in (("crow", CROWS), ("pug", PUGS)):
        (root / "drawings" / brand).mkdir(parents=True)
        for name in names:
            (root / "drawings" / brand / f"{name}.png").touch()
    return root


def write(root, *rows):
    """Each row is a list of cells, or a line as typed."""
    with (root / "ratings.csv").open("w", newline="", encoding="utf-8") as table:
        for row in rows:
            table.write(f"{row}\n") if isinstance(row, str) else csv.writer(table).writerow(row)
    return root


def rated(study):
    return {d.file[-6:-4]: d.rating for d in study.drawings if d.file and d.ratings}


# On one scale, since raters who seem to have used two are refused.
marks = st.none() | st.integers(1, 5) | st.integers(4, 20).map(lambda quarters: quarters / 4)


@given(st.dictionaries(st.sampled_from(CROWS + PUGS), st.tuples(marks, marks, marks)))
def test_a_column_a_rater_reads_as_a_row_a_rating(root, given_marks):
    wide = ([name, *row] for name, row in given_marks.items())
    write(root, "Image,Rater 1,Rater 2,Rater 3", *wide)
    from_wide = read_study(root, columns={"file": "image", "rating": "rater*"}, missing="none")
    long = (
        [name, mark, f"rater {i}"]
        for name, row in given_marks.items()
        for i, mark in enumerate(row, 1)
    )
    from_long = read_study(write(root, "file,rating,rater", *long), missing="none")

    present = {name: [m for m in row if m is not None] for name, row in given_marks.items()}
    assert rated(from_wide) == {name: fmean(row) for name, row in present.items() if row}
    assert from_wide.drawings == from_long.drawings


@given(st.text("=+-@'a1 ", min_size=1).map(str.strip).filter(lambda t: t and t[0] != "'"))
def test_text_guarded_for_a_spreadsheet_comes_back_as_it_was(root, text):
    guarded = as_spreadsheet_text(text)
    write(root, "file,rating,participant,note", ["c1", "'-1.5", guarded, "'tis"])

    drawing = read_study(root).drawings[0]

    assert (drawing.participant, drawing.rating, drawing.extras) == (text, -1.5, {"note": "'tis"})


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=16, max_size=16))
def test_each_drawing_is_kept_or_counted(root, lines):
    lines[0] = (1, False)
    rows = ([name, *line] for name, line in zip(CROWS + PUGS, lines, strict=True))

    study = read_study(write(root, "file,rating,exclude", *rows), missing="none")

    assert [d.rating for d in study.drawings] == [value for value, out in lines if not out]
    assert len(study.excluded) == (count := sum(out for _, out in lines))
    assert any(f"excludes {count} drawing" in note for note in study.notes) == bool(count)


def test_a_pattern_leaves_alone_the_columns_that_have_a_use(root):
    write(root, "file,subject,rating,ann,Q[1]?,excluded", "c1,007,9,1,2,no")

    everything = read_study(root, columns={"rating": "*", "participant": "Subject"}).drawings[0]
    named = read_study(root, columns={"rating": ["ann", "q[1]?"]}).drawings[0]

    assert (everything.participant, everything.rating, everything.extras) == ("007", 4, {})
    assert named.ratings == (Rating(value=1, rater="ann"), Rating(value=2, rater="q[1]?"))
    assert named.extras == {"subject": "007", "original rating": "9"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, 'no line names the columns "file" and "rating".*--column'),
        ({"rating": "judge*"}, r'no line names the columns "file" and "judge\*"'),
        ({"rating": "r1", "exclude": "bad"}, 'no column is named "bad"'),
        ({"rating": "r1", "rater": "r?"}, '"r2" and "r3" cannot all be "rater"'),
        ({"rating": "r1", "rater": "r1"}, 'takes "r1" twice'),
        ({"rating": "r*"}, 'line 2: the rating "poor" under "r3" is not a number'),
    ],
)
def test_columns_that_do_not_fit_are_named(root, columns, message):
    with pytest.raises(StudyError, match=message):
        read_study(write(root, "file,r1,r2,r3", "c1,1,2,poor"), columns=columns)


def test_only_our_columns_can_be_named(root):
    with pytest.raises(UsageError, match="rating=score"):
        read_study(root, columns={"score": "rating"})


def test_a_mechanical_turk_batch(root):
    url = "https://bucket.example.org/hits/{}.png".format
    header = "HITId,WorkerId,Input.image_url,Answer.score,Approve,Reject"
    write(root, header, ["h1", "A1", url("c1"), 2], ["h1", "A2", url("c1"), 5])

    columns = {"file": "Input.image_url", "rating": "Answer.score", "rater": "WorkerId"}
    study = read_study(root, columns=columns)

    assert study.drawings[0].ratings == (Rating(value=2, rater="A1"), Rating(value=5, rater="A2"))


@pytest.mark.parametrize("question", ["Q1", "How close is it?"])
def test_qualtrics_adds_rows_under_the_header(root, tmp_path, question):
    header, answer = ["ResponseId", "file", "Q1"], ["R_1", "c1", 4]
    wording = ["Response ID", "file", "How close is it?"]
    write(root, header, wording, [f'{{"ImportId":"{name}"}}' for name in header], answer)
    book = Workbook()
    for row in (header, wording, answer):
        book.active.append(row)
    book.save(tmp_path / "export.xlsx")

    for table in (None, tmp_path / "export.xlsx"):
        assert rated(read_study(root, ratings=table, columns={"rating": question})) == {"c1": 4}


def test_an_excluded_line_needs_no_rating_and_no_file(root):
    write(root, "file,rating,Exclude", "c1,torn,X", "c1,3,", "c22,,TRUE", "c3,2,0")

    study = read_study(root)

    assert (rated(study), len(study.drawings)) == ({"c3": 2}, 15)
    assert study.cautions[0].places == ("c22",)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["c1,1,no idea"], '"no idea" does not say whether to exclude'),
        (["c1,1,yes", "c1,2,no"], "line 2: the drawing is excluded here, but kept on line 3"),
        ([f"{name},1,yes" for name in CROWS + PUGS], "excludes every drawing"),
    ],
)
def test_a_doubtful_exclusion_is_named(root, lines, message):
    with pytest.raises(StudyError, match=message):
        read_study(write(root, "file,rating,exclude", *lines))


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize(
    "line", [",3,,pug", ",6,,pug", ",3,Keskiarvo,pug", ",,Pug total,pug", ",,,pug,Mean:"]
)
def test_a_subtotal_is_nobody(root, line, lower_is_better):
    write(root, "file,rating,participant,brand,note", "p1,2,a,pug", "p2,4,b,pug", line)

    study, [problem] = inspect_study(root, lower_is_better=lower_is_better)

    assert "line 4" in problem
    assert "subtotal" in problem
    assert all(drawing.file for drawing in study.drawings)


@pytest.mark.parametrize(
    "line", [",,,pug", ",0,,pug", ",2,c,pug", ",3,a,crow", ",,SD,pug", ",,c,pug,average"]
)
def test_drawing_nothing_is_no_subtotal(root, line):
    write(root, "file,rating,participant,brand,sight", "p1,2,a,pug", "p2,4,b,pug", line)

    assert [d.file for d in read_study(root).drawings].count(None) == 1


@pytest.mark.parametrize(
    ("crows", "pugs", "lower_is_better", "ranked"),
    [
        (range(1, 9), range(8, 0, -1), True, True),
        ([1, 2, 3], [2, 1], True, True),
        ([1, 2.5, 2.5, 4], [1, 2, 2, 4, 5], True, True),
        ([1, 2, 4, 5, 6, 7, 8], [2, 3, 4, 5, 6, 7, 8], True, True),
        ([3, 3.5, 4, 4, 4.5, 5, 6, 6], [4, 4, 4, 4, 5, 5, 5, 5], True, True),
        (range(1, 9), range(9, 12), True, False),
        (range(1, 17, 2), range(2, 17, 2), True, False),
        ([1, 1, 2, 2, 3, 3, 4, 5], [1, 2, 2, 2, 3, 4, 5, 5], True, False),
        ([1, 2, 3, 3, 5, 6, 6, 7], [2, 2, 4, 4, 5, 5, 7, 7], True, False),
        ([1, 2, 3, 4, 5, 6, 7, 7], [1, 2, 2, 3, 4, 5, 6, 7], True, False),
        (range(1, 9), range(1, 8), False, True),
        (range(1, 6), range(1, 6), False, False),
    ],
)
def test_ranks_that_start_again_in_each_brand_are_known(root, crows, pugs, lower_is_better, ranked):
    values = dict([*zip(CROWS, crows, strict=False), *zip(PUGS, pugs, strict=False)])

    study = read_study(write(root, "file,rating", *values.items()), lower_is_better=lower_is_better)

    assert study.ranked == ranked == any("taken as ranks" in note for note in study.notes)
    assert rated(study) == {name: -v if lower_is_better else v for name, v in values.items()}


@pytest.mark.parametrize(
    ("values", "scale", "ranked"),
    [(range(1, 9), "rating", False), (range(1, 9), "1-10", False), ([1, 2, 2, 3], "Rank", True)],
)
def test_the_scale_column_says_whether_they_are_ranks(root, values, scale, ranked):
    rows = (row for names in (CROWS, PUGS) for row in zip(names, values, [scale] * 8, strict=False))

    study = read_study(write(root, "file,rating,scale", *rows), lower_is_better=True)

    assert study.ranked == ranked


def test_ranks_in_only_some_brands_get_a_warning(root):
    rows = zip(CROWS + PUGS, [1, 2, 2, 4, 5, 6, 7, 8, 2, 2, 3, 3, 3], strict=False)

    study = read_study(write(root, "file,rating", *rows), lower_is_better=True)

    assert not study.ranked
    assert "could be ranks" in study.cautions[0].message


def test_a_code_for_drawing_nothing_is_no_subtotal(root):
    write(root, "file,rating,participant,brand", "p1,2,a", "p2,4,b", ",999,c,pug")

    [problem] = inspect_study(root)[1]

    assert "--missing 999" in problem


def test_a_table_may_hold_no_ratings(root):
    study = read_study(write(root, "file,participant,age", "c1,ann,31", "c2,bob,7"))

    assert [(d.participant, d.extras) for d in study.drawings[:1]] == [("ann", {"age": "31"})]
    assert not rated(study)


def test_one_ranked_brand_keeps_every_brand_to_itself(root):
    lines = ["file,rating,scale", "c1,1,rank-within-brand", "c2,,", "p1,0.5,0 to 1"]

    study = read_study(write(root, *lines))

    assert study.ranked
    assert "crow are ranks" in study.notes[0]
    assert [d.extras for d in study.drawings if d.extras] == [{"scale": "0 to 1"}]
    with pytest.raises(StudyError, match="Leave out --lower-is-better"):
        read_study(root, lower_is_better=True)
    with pytest.raises(StudyError, match=r"line 5: .* but line 2 is a rank"):
        read_study(write(root, *lines, "c3,0.5,"))
