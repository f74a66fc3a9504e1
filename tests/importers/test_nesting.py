"""Exports of lab.js, psiTurk, Mechanical Turk and Qualtrics, and what only resembles one."""

import base64
import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from importers.samples import data_url, png, scribble, write_export

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study

PEOPLE, BRANDS = ("ann", "bob"), ("acme", "bolt")
PICTURES = {(w, b): scribble(2 * i + j) for i, w in enumerate(PEOPLE) for j, b in enumerate(BRANDS)}
URLS = {attempt: data_url(picture) for attempt, picture in PICTURES.items()}
URL = URLS["ann", "acme"]
IDS = ['{"ImportId":"x"}'] * 3


def trials(who):
    return [{"target": brand, "png": URLS[who, brand], "rt": 7} for brand in BRANDS]


def datastring(who):
    screens = [{"responses": json.dumps({"Q0": who})}, *trials(who)]
    data = [{"current_trial": n, "trialdata": screen} for n, screen in enumerate(screens)]
    return json.dumps({"workerId": who, "data": data, "eventdata": [{"eventtype": "focus"}]})


def table(header, make, **dialect):
    """`make` gives a participant's rows."""

    def write(path):
        with path.open("w", newline="") as file:
            rows = [row for who in PEOPLE for row in make(who)]
            csv.writer(file, **dialect).writerows([*header, *rows])

    return write


def in_a_cell(encode, header=(["id", "data"],), **dialect):
    return table(header, lambda who: [[who, encode(trials(who))]], **dialect)


def flat(who):
    return [[who, brand, URLS[who, brand]] for brand in BRANDS]


PSITURK = table([["uniqueid", "datastring"]], lambda who: [[f"{who}:1", datastring(who)]])
MTURK = table(
    [["WorkerId", "Input.target", "Answer.taskAnswers", "Approve"]],
    lambda who: [[who, t.pop("target"), json.dumps([t])] for t in trials(who)],
)
QUALTRICS = [["ResponseId", "target", "png"], ["Response ID", "target", "png"]]
# Each with its picture, brand and participant.
FORMS = {
    "array": (in_a_cell(json.dumps), "png target id"),
    "full names": (in_a_cell(json.dumps), "data.png data.target id"),
    "titled": (
        in_a_cell(json.dumps, [["A, b", ""], ["id", "data"]], delimiter=";"),
        "png target id",
    ),
    "twice encoded": (in_a_cell(lambda own: json.dumps(json.dumps(own))), "png target id"),
    "pandas": (in_a_cell(repr), "png target id"),
    "mysql": (in_a_cell(json.dumps, delimiter="\t", quotechar="'"), "png target id"),
    "by brand": (
        in_a_cell(lambda own: json.dumps({t["target"]: t["png"] for t in own})),
        "data key1 id",
    ),
    "side by side": (
        in_a_cell(lambda own: json.dumps({key: [t[key] for t in own] for key in own[0]})),
        "png target id",
    ),
    "psiturk": (PSITURK, "png target workerId"),
    "psiturk's first screen": (PSITURK, "trialdata.png datastring.data.trialdata.target Q0"),
    "psiturk as JSON": (
        lambda path: write_export(path, [{"datastring": datastring(who)} for who in PEOPLE]),
        "png target workerId",
    ),
    "psiturk's arrays": (
        table([], lambda who: [[who, json.dumps(row)] for row in flat(who)]),
        "3 2 1",
    ),
    "mturk": (MTURK, "png target WorkerId"),
    "mturk in full": (MTURK, "Answer.taskAnswers.png Input.target WorkerId"),
    "mturk's columns": (table([["id", "Input.target", "Answer.png"]], flat), "png target id"),
    "qualtrics": (table([*QUALTRICS, IDS], flat), "png target ResponseId"),
    "qualtrics with labels only": (table(QUALTRICS, flat), "png target ResponseId"),
    "qualtrics of old": (table([["V1", "target", "png"], QUALTRICS[0]], flat), "png target V1"),
    "qualtrics joined": (
        table([], lambda who: [*QUALTRICS, IDS, *flat(who)]),
        "png target ResponseId",
    ),
    "lab.js in qualtrics": (
        in_a_cell(
            json.dumps, [["ResponseId", "labjs-data"], ["Response ID", "labjs-data"], IDS[:2]]
        ),
        "png target ResponseId",
    ),
}


def add(export, names="png target id"):
    options = ("picture_column", "brand_column", "participant_column")
    columns = dict(zip(options, names.split(), strict=False))
    return api.import_table(export, **columns, data=export.parent / "study")


def write_rows(path, rows):
    table(rows, lambda who: [])(path)
    return path


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_drawings(form, tmp_path):
    write, names = FORMS[form]
    write(tmp_path / "export")

    result = add(tmp_path / "export", names)

    drawings = read_study(result.root).drawings
    found = {(d.participant, d.brand): (result.root / d.file).read_bytes() for d in drawings}
    assert found == {attempt: png(picture) for attempt, picture in PICTURES.items()}
    assert not result.unused


WRAPPERS = [
    lambda inner: [inner],
    lambda inner: [{"screen": "welcome"}, inner],
    lambda inner: {"part": inner, "version": 2},
    json.dumps,
]


@settings(max_examples=20)
@given(st.lists(st.sampled_from(WRAPPERS), max_size=4))
def test_trials_are_found_however_they_are_wrapped(tmp_path_factory, wrappers):
    value = trials("ann")
    for wrap in wrappers:
        value = wrap(value)
    rows = [["id", "age", "data"], ["ann", "30", json.dumps(value)]]

    result = add(write_rows(tmp_path_factory.mktemp("wrapped") / "e.csv", rows))

    drawings = read_study(result.root).drawings
    found = [(d.participant, d.brand, d.extras["age"], d.extras["rt"]) for d in drawings]
    assert found == [("ann", brand, "30", "7") for brand in BRANDS]


def test_an_inner_field_does_not_replace_the_rows_own(tmp_path):
    cell = json.dumps([{"id": "screen 4", "target": "acme", "png": URL}])

    result = add(write_rows(tmp_path / "e.csv", [["id", "data"], ["ann", cell]]))

    (drawing,) = read_study(result.root).drawings
    assert (drawing.participant, drawing.extras) == ("ann", {"data.id": "screen 4"})
    assert '"data.id"' in result.notes[0]


@pytest.mark.parametrize(
    ("cells", "full"),
    [
        ({"data": {"target": "a", "shown": {"png": URL}, "drawn": {"png": URL}}}, "drawn.png"),
        ({"practice": trials("ann"), "main": trials("bob")[:1]}, "main.png"),
    ],
    ids=["one trial", "two cells"],
)
def test_a_last_name_is_not_enough_where_two_fields_have_it(cells, full, tmp_path):
    export = write_rows(tmp_path / "e.csv", [cells, map(json.dumps, cells.values())])

    with pytest.raises(StudyError, match=f'several fields are called "png": .*{full}'):
        add(export, "png target")

    assert len(add(export, f"{full} target").added) == 1


def test_a_brand_that_has_its_columns_name_is_no_label(tmp_path):
    rows = [["id", "target", "png"], ["a", "Target", ""], ["b", "Target", ""], ["c", "Target", URL]]

    assert add(write_rows(tmp_path / "e.csv", rows)).drew_nothing == 2


def test_a_cell_that_excel_cut_is_listed(tmp_path):
    cells = json.dumps(trials("ann")), json.dumps([{"note": "x" * 40_000}, *trials("bob")])
    rows = [["id", "data"], ["ann", cells[0]], ["bob", cells[1][:32_767]], ["cy", "#NAME?"]]

    line, other = add(write_rows(tmp_path / "e.csv", rows)).unused

    assert 'line 3: the JSON in "data" is cut off at 32,767 characters, where Excel' in line
    assert 'line 4: the JSON in "data" is replaced by "#NAME?"' in other


@pytest.mark.parametrize(
    ("key", "count"),
    [("17000{:08}", 3), ("2024-05-01T10:00:{:02}.5Z", 3), ("1{:03}.5", 30), ("x{}", 60)],
)
def test_a_field_keyed_by_timestamps_is_left_out(key, count, tmp_path):
    rows = [
        {"id": who, "target": brand, "png": url, "survey": {"1": "yes"}}
        | {"mouse": {key.format(n * count + step): {"x": 1} for step in range(count)}}
        for n, ((who, brand), url) in enumerate(URLS.items())
    ]

    result = add(write_export(tmp_path / "e.json", rows))

    assert [d.extras for d in read_study(result.root).drawings] == [{"survey.1": "yes"}] * 4
    assert ['"mouse" is left out' in note for note in result.notes] == [True]


@pytest.mark.parametrize(
    ("cell", "looks"),
    [
        ('[[{"x": 1, "y": 2, "action": "start"}]]', "a pen's strokes"),
        ("[[[17, 18], [99, 101]]]", "a pen's strokes"),
        ("M10,10L20,30", "an SVG path"),
        ("https://example.org/a.png", "a web address"),
        ("blob:https://example.org/1", "only the participant's browser"),
        ("drawings/ann.png", "a file's name"),
        ("[object Object]", "JavaScript"),
        (base64.b64encode(b"%PDF-1.4").decode(), "a PDF"),
        ((URL[:200] + "A" * 40_000)[:32_767], "where Excel cuts"),
        (json.dumps({"sure": "yes", "image": URL}), 'a picture in "png.image"'),
        ("acme", "Give the --picture-column"),
    ],
    ids=lambda text: text[:12],
)
def test_something_else_is_called_what_it_looks_like(cell, looks, tmp_path):
    with pytest.raises(StudyError, match=looks):
        add(write_rows(tmp_path / "e.csv", [["id", "target", "png"], ["ann", "acme", cell]]))


@pytest.mark.parametrize(
    ("field", "advice"),
    [({"a": {"image": URL}}, 'pictures in "a.image"'), ({"ink": [[1, 2]] * 9}, '"ink" looks like')],
)
def test_a_missing_column_is_answered_with_what_there_is(field, advice, tmp_path):
    with pytest.raises(StudyError, match=advice):
        add(write_export(tmp_path / "e.json", [{"id": "ann", "target": "acme"} | field]))
