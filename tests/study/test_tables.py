import csv
import datetime
import io
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from logo_embed.errors import StudyError
from logo_embed.study.tables.ratings import parse_ratings
from logo_embed.study.tables.table import Table, TableFile, read_table

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@pytest.fixture(scope="module")
def path(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("tables") / "ratings.csv"


def read(path: Path, content: str | bytes | Workbook) -> tuple[Table, list[str]]:
    if isinstance(content, Workbook):
        content.save(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    problems: list[str] = []
    return read_table(TableFile.read(path), ("file", "rating"), problems), problems


def parse(*texts: str) -> tuple[list[float], list[str]]:
    table = Table(path=Path("t.csv"), rows={i: {"rating": t} for i, t in enumerate(texts, 2)})
    problems: list[str] = []
    return list(parse_ratings(table, problems).values()), problems


def workbook(*rows: list[object]) -> Workbook:
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


words = st.text("abXY019 éüñßÉø€\u2019'\",;|\t\n", min_size=1).map(str.strip)
words = words.filter(lambda word: word and not word.startswith(("'\t", "'\n")))


@seeded
@given(
    rows=st.lists(st.tuples(words, st.integers(-(10**6), 10**6), words), min_size=1, max_size=5),
    order=st.permutations(range(3)),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "sep=;\n", 'Wave 2; "spring, file\n\n']),
    case=st.sampled_from([str.lower, str.upper, " {} ".format]),
    gaps=st.booleans(),
)
def test_any_way_of_saving_gives_the_same_table(
    path, rows, order, separator, mark, encoding, newline, title, case, gaps
) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline)
    header = [case(name) for name in ("file", "rating", "participant")]
    typed = [(file, f"{cents / 100}".replace(".", mark), who) for file, cents, who in rows]
    for row in [header, *typed]:
        writer.writerows([[row[i] for i in order], *[["", "", ""]] * gaps])

    table, problems = read(path, (title + text.getvalue()).encode(encoding))

    assert list(parse_ratings(table, problems).values()) == [cents / 100 for _, cents, _ in rows]
    assert [(r["file"], r["participant"]) for r in table.rows.values()] == [r[::2] for r in rows]
    assert not problems


@seeded
@given(st.sampled_from([b"", b"file,rating\n", b"PK\x03\x04"]), st.binary() | words.map(str.encode))
def test_any_bytes_give_a_table_or_one_line(path: Path, start: bytes, rest: bytes) -> None:
    with suppress(StudyError):
        table, problems = read(path, start + rest)
        parse_ratings(table, problems)
        assert all(len(problem.splitlines()) == 1 for problem in problems)


@seeded
@given(st.floats(-1e100, 1e100))
def test_any_number_survives(value: float) -> None:
    assert parse(repr(value)) == ([value], [])


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["0", "", "NA", "n/a", "#N/A", "NaN", "-", "#NULL!"], [0]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "7"], [1.234, 7]),
        (["0.5", "0,7"], [0.5, 0.7]),
        (["1,250.5", "1.250,5", "1 250,5", "1'250", "1,000,000"], [1250.5] * 3 + [1250, 10**6]),
        (["\u22122", "+.5", "1E-2", "\uff13\uff0e\uff15"], [-2, 0.5, 0.01, 3.5]),
    ],
)
def test_numbers_as_people_write_them(texts: list[str], values: list[float]) -> None:
    assert parse(*texts) == (values, [])


@pytest.mark.parametrize(
    "form",
    [
        *("{} - very similar", "{}-Very", "{}=gut", "{} = sehr ähnlich", "{}. Very similar"),
        *("{}: close", "{}) close", "({}) close", "[{}] close", "{} (close)", "{} Very similar"),
        *("{}\nVery similar", "{} \u2013 more or less", '{} = "close"', "{} - 非常に似ている"),
        *("<b>{}</b><br>Very similar&nbsp;", "<b>{}</b>"),
        *("Very similar ({})", "Close[{}]", "Close: {}", "Close - {}", "Close={}", "Close {}"),
    ],
)
def test_a_labelled_number_is_the_number(form: str) -> None:
    assert parse(*map(form.format, ("5", "10", "-3", "+2", "0.5"))) == ([5, 10, -3, 2, 0.5], [])


@pytest.mark.parametrize(
    "text",
    [
        *("Good", "-inf", "1e999", "1_0", "3/5", "80%", "1.2.3", "3 - 4", "3 or 4", "3 out of 5"),
        *("5-Mar", "May 5", "Err:502", "3 and a half", "less than 3", "1 = no, 7 = yes", "p7"),
    ],
)
def test_what_is_no_number_is_named(text: str) -> None:
    message = f'the rating "{text}" is not a number. Write a number, or leave it empty.'

    assert parse("1", text) == ([1], [f"t.csv, line 3: {message}"])


@pytest.mark.parametrize("texts", [("1,234", "7"), ("1,234", "0.5"), ("1.234", "0,5")])
def test_a_decimal_or_thousands_is_not_guessed(texts: tuple[str, str]) -> None:
    _, [problem] = parse(*texts)

    assert problem.startswith(f't.csv, line 2: the rating "{texts[0]}" could be')
    assert problem.endswith(f"Write {texts[0]}0 or 1234.")


@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [("李明 €5", "utf-8", "\n"), ("Zoë", "utf-8-sig", "\r\n"), ("Zoë", "mac-roman", "\r")],
)
def test_a_short_name_survives_its_encoding(
    path: Path, name: str, encoding: str, newline: str
) -> None:
    table, _ = read(path, f'"file","rating"{newline}{name},1'.encode(encoding))

    assert table.rows == {2: {"file": name, "rating": "1"}}


def test_lines_are_numbered_as_in_an_editor(path: Path) -> None:
    table, _ = read(path, 'Title\r\rfile,rating\r"a\rb",1\r\rc,2')

    assert list(table.rows) == [4, 7]


@pytest.mark.parametrize(
    "text",
    [
        '"","file","rating"\n"1","a b",3',
        'file, rating\n "a b", 3,,',
        "file,rating\n\ufefffile,rating\n\u200ba\u00a0b,3",
    ],
    ids=["row-numbers", "idle-separators", "joined-and-pasted"],
)
def test_debris_is_dropped(path: Path, text: str) -> None:
    table, problems = read(path, text)

    assert (list(table.rows.values()), problems) == ([{"file": "a b", "rating": "3"}], [])


@pytest.mark.parametrize(
    "text",
    [
        "file,rating,participant\na,0,5,p1",
        "file,rating,participant\na,0,5,",
        "file,rating,participant\na,0,5\nb,1,p2",
        "file,rating,participant\na,0,05\nb,1",
        "file,rating,participant,note\na,0,5,p1\nb,0.7,p2,",
        "file,rating,participant,note\na,0,5,11\nb,0.7,12,wobbly",
        "file,rating,\na,-1,5\nb,1,",
    ],
)
def test_a_bare_decimal_comma_among_commas_is_not_misread(path: Path, text: str) -> None:
    table, [problem] = read(path, text)

    assert 2 not in table.rows
    assert "line 2" in problem


@pytest.mark.parametrize(
    "text",
    [
        "file,rating,participant\na,0,5\nb,1,6\nc,2,\nd,2,NA\ne,3,pilot",
        "file,rating,participant\na,0,5\nb,0.5,6\nc,1,p1\nd,1,p2",
        'file,rating,participant\na,0,"5"\nb,1,p2\nc,1,007',
        "file,rating,participant,brand\na,0,5,pug\nb,1,p2,pug",
        "file;rating;participant\na;0;5\nb;1;p2",
        "file,rating,age\na,0,25\nb,1,\nc,1,",
        "file,rating,exclude\na,0,1\nb,1",
    ],
)
def test_a_number_after_a_whole_rating_is_as_a_rule_just_that(path: Path, text: str) -> None:
    table, problems = read(path, text)

    assert (table.rows[2]["rating"], problems) == ("0", [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", 'no line names the columns "file" and "rating"'),
        ("file,score\na,1", "no line names the columns"),
        ("file,rating,Rating\na,1,2", 'line 1: two columns are named "rating"'),
        ('file,rating,note\na,1,"oops\nb,2,', "line 2: .* Close each quote"),
        (b"\xd0\xcf\x11\xe0\0\0", "not a CSV, TSV or xlsx table"),
        (b"PK\x03\x04 cut off", "damaged"),
        ("file,rating".encode("utf-16")[:-1], "damaged"),
    ],
)
def test_an_unusable_file_is_refused(path: Path, content: str | bytes, message: str) -> None:
    with pytest.raises(StudyError, match=message):
        read(path, content)


def test_a_workbook_reads_as_it_looks(path: Path) -> None:
    book = workbook(["Grades"], [], ["File", "Rating", "Participant"], ["a", 0.25, 7], ["b", 0])
    book.active["C4"].number_format = "000"
    book.active.merge_cells("C4:C5")
    book.create_sheet("Instructions", 0).append(["Rate each file"])

    assert read(path, book)[0].rows == {
        4: {"file": "a", "rating": "0.25", "participant": "007"},
        5: {"file": "b", "rating": "0", "participant": "007"},
    }


def test_a_formula_gives_its_saved_result(path: Path) -> None:
    workbook(["file", "rating"], ["a", "=1+1"]).save(path)
    calculated = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(calculated, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</f>", b"</f><v>2</v>"))

    assert read(path, calculated.getvalue())[0].rows == {2: {"file": "a", "rating": "2"}}


@pytest.mark.parametrize("value", [datetime.date(2024, 5, 1), "=AVERAGE(C2:D2)", "#REF!", True])
def test_a_cell_with_no_number_does_not_pass_for_unrated(path: Path, value: object) -> None:
    table, problems = read(path, workbook(["file", "rating"], ["a", value]))

    assert parse_ratings(table, problems) == {}
    assert "is not a number" in problems[0]


def test_two_sheets_of_ratings_are_not_chosen_between(path: Path) -> None:
    book = workbook(["file", "rating"])
    book.create_sheet("Wave 2").append(["file", "rating"])

    with pytest.raises(StudyError, match='"Sheet" and "Wave 2"'):
        read(path, book)
