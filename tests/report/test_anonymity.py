"""The pages name nobody, while the tables and the terminal do."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest

from logo_embed.analysis.scores import summarise
from logo_embed.experiment.plan import Settings
from logo_embed.experiment.results import Experiment
from logo_embed.report.compare_page import format_compare_page
from logo_embed.report.score_files import write_results
from logo_embed.report.score_text import format_scores
from logo_embed.study.problems import note_skipped
from logo_embed.study.records import Rating
from logo_embed.study.splits import Split

PROLIFIC, TURK = "5f8d0d55b54764421b7156c", "A3KX9QZJ2LMW7"


@pytest.fixture
def write(tmp_path):
    """Gives the page without its styles, the rows of likeness.csv, and the terminal's text."""

    def run(grades, by=None):
        write_results(scores := summarise(grades, by=by), tmp_path)
        page = re.sub("(?s)<style>.*</style>", "", (tmp_path / "report.html").read_text("utf-8"))
        rows = list(csv.DictReader((tmp_path / "likeness.csv").read_text("utf-8").splitlines()))
        return page, rows, format_scores(scores)

    return run


def recruit(row, drawing):
    person = f"{PROLIFIC}{row % 16:x}"
    return {
        "file": f"drawings/{drawing.brand}/{person}_{row}.png",
        "participant": person,
        "ratings": (Rating(value=drawing.rating, rater="Mallory"),),
    }


def test_a_number_on_the_page_leads_to_the_row(grade, write):
    page, rows, _ = write(grade(edit=recruit))

    shown = re.findall(r'title="Drawing (\d+), rated ([\d.]+)"', page)
    ratings = {row["drawing_number"]: f"{float(row['rating']):.4g}" for row in rows}
    assert len(ratings) == len(rows)
    assert len(shown) > 90
    assert all(ratings[number] == rating for number, rating in shown)
    assert not re.search(f"{PROLIFIC}|Mallory|\\.png|drawings/|references/", page)
    assert PROLIFIC in rows[0]["file"]


def test_notes_keep_their_sense_and_lose_their_names(grade, write):
    notes = ('The rater "Mallory" was slow.', f"See /home/ann/logos, and {TURK}.")
    grades = grade(edit=recruit, notes=notes)
    study = note_skipped(grades.framed.study, ["ann: smith", "7"], "could not be read")

    page, _, terminal = write(replace(grades, framed=replace(grades.framed, study=study)))

    assert "Skipped 2 files that could not be read.<" in page
    assert "The rater [withheld] was slow." in page
    for name in ("smith", "Mallory", "/home/ann", TURK):
        assert name in terminal
        assert name not in page


def test_the_page_of_compare_names_no_file(grade):
    framed = grade(edit=recruit).framed
    study = note_skipped(framed.study, ["ann_smith.png"], "the table names but the study lacks")
    settings = Settings(recipe="tuned", runs=1, holdout=0, seed=0, steps=1, precision="float32")
    empty = {"models": [], "differences": [], "findings": []}
    experiment = Experiment(
        simulated=False, drawings=100, brands=5, settings=settings, notes=[*study.notes], **empty
    )
    split = Split(trained=~framed.blank, held_out=np.zeros(100, bool), blank=framed.blank)

    page = format_compare_page(experiment, replace(framed, study=study), split, {})

    assert "Skipped 1 file that the table names but the study lacks.<" in page
    assert not re.search(f"ann_smith|{PROLIFIC}", page)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("Worker ID", "zed{}"),
        ("experimenter", "Zed {}"),
        ("batch", TURK + "{}"),
        ("batch", "pilot_" + "0123456789abcdef0123456{}"),
        ("batch", "R_1mXk2ZpQwErTyU{}"),
        ("batch", "123e4567-e89b-12d3-a456-42661417400{}"),
        ("contact", "zed{}@example.org"),
        ("source", "C:\\Users\\zed\\wave{}"),
        ("checked", "by Mallory {}"),
    ],
)
def test_groups_that_name_people_are_numbered(grade, write, column, value):
    def edit(row, drawing):
        return recruit(row, drawing) | {"extras": {column: value.format(row % 2)}}

    page, _, terminal = write(grade(edit=edit), by=column)

    assert value.format(1) in terminal
    assert value.format(1) not in page
    assert "Group 2" in page


def test_so_are_groups_of_one_person_each(grade, write):
    def edit(row, _):
        return {"participant": str(row % 5), "extras": {"seat": f"zed{row % 5}"}}

    assert "zed" not in write(grade(edit=edit), by="seat")[0]


@pytest.mark.parametrize(
    ("column", "start", "hidden"),
    [("Worker ID", 20, True), ("seat", 700, True), ("code", 4815160, True), ("age", 20, False)],
)
def test_so_are_bands_of_peoples_numbers(grade, write, column, start, hidden):
    def edit(row, _):
        return {"participant": f"P0{700 + row % 20}", "extras": {column: str(start + row % 20)}}

    page, _, terminal = write(grade(edit=edit), by=column)

    band = f"{start + 5} to {start + 9}"
    assert band in terminal
    assert (band in page, "Group 4" in page) == (not hidden, hidden)


def test_an_unrated_person_is_not_named_as_the_reason_for_an_unfair_sample(grade, write):
    def edit(row, _):
        unrated = {"ratings": ()} if row % 2 else {}
        return {"participant": str(row), "extras": {"user": f"zed{row % 2}"}, **unrated}

    page, _, terminal = write(grade(edit=edit), by="user")

    assert 'none has "zed1"' in terminal
    assert "none has [withheld]" in page
    assert "zed" not in page


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("condition_id", ("1", "2")),
        ("participant_group", ("ADVERTISEMENT", "copy/recall")),
        ("wave", ("2024-01-15", "delay24h_v2")),
    ],
)
def test_conditions_keep_their_names(grade, write, column, values):
    def edit(row, _):
        return {"participant": str(row % 20), "extras": {column: values[row % 2]}}

    page, *_ = write(grade(edit=edit), by=column)

    assert all(f"<th>{value}</th>" in page for value in values)
