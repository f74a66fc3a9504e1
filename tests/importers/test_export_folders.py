"""Exports that keep a brand or a participant in a path, or within a cell."""

import csv
import json

import pytest
from importers.samples import scribble, trial, write_export

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.study.reading import read_study

ANN = trial("ann", "acme", scribble(0))


def import_table(source, who="subject"):
    columns = {"picture_column": "png", "brand_column": "target", "participant_column": who}
    return api.import_table(source, **columns, data=source.parent / "study")


def fill(folder, exports):
    for name, trials in exports.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_export(folder / name, trials)
    return folder


def people(result):
    return [(d.participant, bool(d.file)) for d in read_study(result.root).drawings]


def test_a_file_with_another_suffix_is_listed(tmp_path):
    result = import_table(fill(tmp_path / "x", {"a.json": [ANN], "b": [ANN], "c.dat": [ANN]}))

    assert [line.partition(": ")[0][-3:] for line in result.unused] == ["x/b", "dat"]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("study_result_{0}/comp-result_{0}0/data.txt", "study_result_{}"),
        ("p{}/sketches.json", "p{}"),
        ("wave{0}/p{0}.json", "p{}"),
    ],
)
def test_an_export_is_named_by_what_tells_it_from_the_others(pattern, name, tmp_path):
    exports = {pattern.format(n): [trial("", "acme", scribble(n))] for n in (1, 2)}

    result = import_table(fill(tmp_path / "x", exports), "export")

    assert people(result) == [(name.format(n), True) for n in (1, 2)]


def test_stimuli_of_one_name_are_not_one_brand(tmp_path):
    def import_stimuli(name):
        trials = [ANN | {"target": f"img/{brand}/{name}.png"} for brand in ("crow", "pug")]
        return import_table(write_export(tmp_path / "e.json", trials))

    with pytest.raises(StudyError, match="one brand or two"):
        import_stimuli("front")
    assert import_stimuli("logo").brands == {"crow": 1, "pug": 1}
    assert len(import_stimuli("front").present) == 2


def test_an_export_of_empty_pictures_is_someone_who_drew_nothing(tmp_path):
    bob, dee = {"subject": "bob", "target": "acme", "png": None}, {"subject": "d", "target": "acme"}
    folder = fill(tmp_path / "x", {"a.json": [ANN], "b.json": [bob], "d.json": [dee]})
    (folder / "c.csv").write_text("subject,target,png\ncy,acme,\n")

    result = import_table(folder)

    assert people(result) == [("ann", True), ("bob", False), ("cy", False)]
    assert ["d.json" in line for line in result.unused] == [True]


def test_a_participant_within_a_cell_of_json(tmp_path):
    rows = [["response", "target", "png"], ['{"Q0":"007"}'], ["{no", "acme", ANN["png"]]]
    with (tmp_path / "e.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)

    assert people(import_table(tmp_path / "e.csv", "response.Q0")) == [("007", True)]


def test_only_a_last_line_may_be_cut_off(tmp_path):
    export, line = tmp_path / "e.jsonl", json.dumps(ANN)

    export.write_text(f"{line}\n{line[:-99]}\n{line}")
    with pytest.raises(StudyError, match="line 2: the JSON is cut off"):
        import_table(export)
    export.write_text(f"{line}\n{line[:-99]}")
    result = import_table(export)

    assert people(result) == [("ann", True)]
    assert "line 2: the JSON is cut off" in result.unused[0]
