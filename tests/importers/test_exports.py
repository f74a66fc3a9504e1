import base64
import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from importers.samples import WHITE, data_url, png, scribble, snapshot, trial, write_export

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.importers import exports
from logo_embed.study.reading import read_study

COLUMNS = {"picture_column": "png", "brand_column": "target", "participant_column": "subject"}
OPTIONS = ("--picture-column", "PNG", "--brand-column", "target", "--participant-column", "subject")
ATTEMPTS = [(who, brand) for who in ("007", "7") for brand in ("Acme", "Café")]
PICTURES = {attempt: scribble(seed) for seed, attempt in enumerate(ATTEMPTS)}
TRIALS = [trial(*attempt, PICTURES[attempt], rt=-1.5, note="a;b,\nc") for attempt in ATTEMPTS]
INSTRUCTIONS = {"subject": "007", "note": "welcome"}


def of(who, without=()):
    return [{k: v for k, v in t.items() if k not in without} for t in TRIALS if t["subject"] == who]


def delimited(path, trials=TRIALS, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(trials[0]), **dialect)
        writer.writeheader()
        writer.writerows([INSTRUCTIONS, *trials])


def folder_of_exports(path):
    path.mkdir()
    write_export(path / "a.json", [INSTRUCTIONS, *of("007", ["subject"])])
    delimited(path / "b.csv", of("7"))


def dumped(value):
    return lambda path: write_export(path, value)


def encoded(change):
    return dumped([t | {"png": change(t["png"].partition(",")[2])} for t in TRIALS])


FORMS = {
    "json": dumped([INSTRUCTIONS, *TRIALS]),
    "nested": dumped([{"subject": who, "trials": of(who, ["subject"])} for who in ("007", "7")]),
    "wrapped": dumped({"data": {"trials": TRIALS}}),
    "lines": lambda path: path.write_text("\n".join(map(json.dumps, TRIALS))),
    "array a line": lambda path: path.write_text(f"{json.dumps(of('7'))}\n{json.dumps(of('007'))}"),
    "bare": encoded(str),
    "url-safe": encoded(lambda text: text.translate(str.maketrans("+/", "-_", "="))),
    "wrapped base64": encoded(lambda text: base64.encodebytes(base64.b64decode(text)).decode()),
    "csv": delimited,
    "semicolons": lambda path: delimited(path, delimiter=";", encoding="cp1252"),
    "tabs": lambda path: delimited(path, delimiter="\t", encoding="utf-16"),
    "folder": folder_of_exports,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_export_gives_the_same_study_once(form, tmp_path, cli):
    export, root = tmp_path / "export", tmp_path / "study"
    FORMS[form](export)

    assert "Added 4 drawings" in cli("import", "table", export, *OPTIONS, "--data", root).stdout
    before = snapshot(root)
    assert "Added 0 drawings" in cli("import", "table", export, *OPTIONS, "--data", root).stdout

    assert snapshot(root) == before
    drawings = read_study(root).drawings
    found = {(d.participant, d.brand): (root / d.file).read_bytes() for d in drawings}
    assert found == {attempt: png(picture) for attempt, picture in PICTURES.items()}
    assert all(d.extras == {"rt": "-1.5", "note": "a;b,\nc"} for d in drawings)


def test_a_participant_can_be_a_key_or_a_file_name_and_a_picture_nested(tmp_path):
    trials = [{"target": "img/acme.png", "answer": {"png": data_url(scribble(0)), "sure": True}}]
    export = write_export(tmp_path / "ann.json", {"bob": trials, "cy": [{"target": "x"}]})

    for column, who in (("export", "ann"), ("key1", "bob")):
        settings = COLUMNS | {"picture_column": "answer.png", "participant_column": column}
        api.import_table(export, **settings, data=tmp_path / who)

        (drawing,) = read_study(tmp_path / who).drawings
        assert (drawing.participant, drawing.brand) == (who, "acme")
        assert drawing.extras == {"answer.sure": "true"}


def test_fields_of_megabytes(tmp_path):
    picture = png(scribble(0)) + bytes(3_000_000)
    big = TRIALS[0] | {"png": base64.b64encode(picture).decode(), "strokes": "1," * 10**6}
    delimited(tmp_path / "big.csv", [big])

    result = api.import_table(tmp_path / "big.csv", **COLUMNS, data=tmp_path / "study")

    assert (result.root / result.added[0]).read_bytes() == picture
    assert "strokes" not in read_study(result.root).drawings[0].extras
    assert any('"strokes"' in note for note in result.notes)


def test_what_cannot_be_used_is_listed(tmp_path, cli):
    good = TRIALS[0]
    bad = [good | {"png": good["png"][:202]}, good | {"png": "a.png"}, good | {"target": None}]
    export = write_export(tmp_path / "e.json", [good, *bad])

    output = cli("import", "table", export, *OPTIONS, "--data", tmp_path / "study").stdout

    assert "record 2: the picture is cut off" in output
    assert 'record 3: "a.png" is not a picture' in output
    assert 'record 4: the drawing has no "target"' in output
    assert len(read_study(tmp_path / "study").drawings) == 1


def test_forgetting_is_kept_and_other_screens_are_not_taken_for_it(tmp_path):
    sketch = {"trial_type": "sketchpad"}
    trials = [
        trial("a", "acme", scribble(0), **sketch),
        trial("b", "acme", WHITE, **sketch, delay="none"),
        trial("b", "acme", WHITE, **sketch, delay="a week"),
        trial("c", "acme", WHITE, **sketch),
        {"subject": "d", "target": "acme", "png": "", **sketch},
        {"subject": "e", "target": "acme", "trial_type": "slider"},
    ]
    for end in (2, 6, 6):
        export = write_export(tmp_path / "e.json", trials[:end])
        api.import_table(export, **COLUMNS, data=tmp_path / "study")

    drawings = read_study(tmp_path / "study").drawings
    assert sorted(d.participant for d in drawings if d.file) == ["a", "b", "b", "c"]
    assert [d.participant for d in drawings if not d.file] == ["d"]


def test_raters_rows_are_one_drawing_and_false_friends_move_aside(tmp_path):
    rows = [TRIALS[0] | {"rater": r, "rating": v} for r, v in (("ann", 2), ("bob", 5))]
    other = TRIALS[1] | {"rating": "quite sure", "file": "x.html", "scale": 2, "exclude": "why"}
    for name, trials in (("a.json", rows), ("b.json", [other]), ("a.json", rows)):
        api.import_table(write_export(tmp_path / name, trials), **COLUMNS, data=tmp_path / "study")

    rated, unrated = read_study(tmp_path / "study").drawings
    assert [rating.value for rating in rated.ratings] == [2, 5]
    assert unrated.rating is None
    assert {f"imported {c}" for c in ("rating", "file", "scale", "exclude")} < set(unrated.extras)


AWKWARD = [
    "..",
    "../../x",
    "/x",
    "..\\x",
    "C:x",
    ".a",
    "__MACOSX",
    "CON",
    "=1+1",
    "a\0b",
    "é" * 300,
]


@given(st.sampled_from(AWKWARD) | st.text(min_size=1), st.sampled_from(AWKWARD) | st.text())
def test_any_name_stays_within_the_study_and_is_read_back(tmp_path_factory, brand, who):
    place = tmp_path_factory.mktemp("names")
    root = place / "a/b/study"
    export = write_export(place / "e.json", [TRIALS[0], trial(who, brand, scribble(9))])

    result = api.import_table(export, **COLUMNS, data=root)

    written = {path for path in place.rglob("*") if path.is_file()} - {export, root / "ratings.csv"}
    assert {path.parents[1] for path in written} == {root / "drawings"}
    assert len(read_study(root).drawings) == len(written) == 2 - len(result.unused)
    assert not api.import_table(export, **COLUMNS, data=root).added


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(TRIALS)[:-40], "line 1: the JSON is cut off"),
        ("[" * 100_000, "nested too deeply"),
        ("a,b\n1,2\n", 'column "png". Give one of "a", "b"'),
        ('png,target,subject\n"a,b,c\n', "line 2: it cannot be split"),
        ("png,target,subject\nx.png,b,c\n", "Nothing could be imported"),
        ("", "Give an export that holds drawings"),
    ],
    ids=["cut", "deep", "columns", "quote", "no-base64", "empty"],
)
def test_a_useless_export_is_explained_and_leaves_nothing(text, cause, tmp_path, cli):
    (tmp_path / "e").write_text(text)

    result = cli("import", "table", tmp_path / "e", *OPTIONS, "--data", tmp_path / "a/s", status=1)

    assert cause in result.stderr
    assert not (tmp_path / "a").exists()


def test_an_export_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "e.csv").open("wb") as file:
        file.truncate(exports.MAX_BYTES + 1)

    with pytest.raises(StudyError, match="over the limit of 2 GB"):
        api.import_table(tmp_path / "e.csv", **COLUMNS, data=tmp_path / "study")
