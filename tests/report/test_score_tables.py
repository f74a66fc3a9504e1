"""recall.csv, errors.csv and group_errors.csv, and every table as a frame."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from editing import edit_table, read_rows
from made_up_recall import draw_logo, make_up_grades, make_up_recall, remember

from logo_embed import api
from logo_embed.analysis.scores import summarise
from logo_embed.recall.records import Attempt
from logo_embed.report.score_files import format_tables, write_results

FRAMES = ("likeness", "brand", "recall", "error", "group", "group_error")


def score(grades, recall=None, by=None):
    return api.Scores(**vars(summarise(grades, recall, by=by)))


def test_recall_tells_no_part_missing_from_cannot_be_told():
    grades = make_up_grades([0] * 4, range(4))
    attempts = [
        draw_logo(missing=("=crown", "part 2"), mirrored=True),
        draw_logo(),
        Attempt(drew="lure", instead="@old"),
        Attempt(drew=None),
    ]
    scores = score(grades, make_up_recall(grades, attempts, logos=(remember("=crown", "part 2"),)))

    tables = format_tables(scores)

    assert [line.split(",", 3)[3] for line in tables["recall.csv"].splitlines()] == [
        "drew,instead,mirrored,colours,missing,added,near_perfect,part_missing,reference,"
        "drawing_number",
        "logo,,TRUE,right,'=crown; part 2,FALSE,FALSE,TRUE,references/brand0.png,1",
        "logo,,FALSE,right,,FALSE,TRUE,FALSE,references/brand0.png,2",
        "lure,'@old,,,,,,,,3",
        ",,,,,,,,,4",
    ]
    header, *rows = csv.reader(tables["errors.csv"].splitlines())
    assert " ".join(header) == "brand finding part count of share low high above_noise"
    assert ["brand0", "missing", "'=crown", "1", "2", "0.5"] in [row[:6] for row in rows]
    assert scores.recall_table["missing"][0] == "=crown; part 2"
    assert scores.recall_table["mirrored"].tolist() == [True, False, pd.NA, pd.NA]


def test_frames_hold_what_the_files_do_in_types_that_do_not_depend_on_the_values(grade, tmp_path):
    def edit(row, _):
        return {"extras": {"wave": "ab"[row % 2], "age": str(20 + row % 20), "code": "007"}}

    grades = grade(edit=edit)
    recall = make_up_recall(grades, rng=np.random.default_rng(0))
    scores, bare = score(grades, recall, ["wave", "age"]), score(grades, by="wave")

    write_results(scores, tmp_path)

    for name in FRAMES:
        frame = getattr(scores, f"{name}_table")
        (path,) = tmp_path.glob(f"{name}*.csv" if name != "group" else "groups.csv")
        written = pd.read_csv(path, dtype=dict(frame.dtypes))
        pd.testing.assert_frame_equal(frame, written, rtol=1e-5)
        assert dict(getattr(bare, f"{name}_table").dtypes) == dict(frame.dtypes)
    types = scores.likeness_table.dtypes[["age", "code", "blank", "likeness"]]
    assert list(map(str, types)) == ["Int64", "string", "boolean", "float64"]
    assert score(grades).group_table is None


def test_scores_show_themselves_briefly_and_safely():
    grades = make_up_grades([0] * 30, range(30), names=["<b>x"])

    scores = score(grades, make_up_recall(grades, [draw_logo(mirrored=i < 9) for i in range(30)]))

    assert repr(scores) == "<Scores: 30 drawings of 1 brand, 1 finding above noise>"
    assert "30% of those who drew &lt;b&gt;x" in scores._repr_html_()
    assert "<td>&lt;b&gt;x</td>" in scores._repr_html_()


@pytest.mark.slow
def test_pandas_waits_until_a_frame_is_asked_for():
    script = "import sys, logo_embed.api; assert 'pandas' not in sys.modules"

    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_by_can_be_repeated(cli, own_study, tmp_path):
    def label(rows):
        rows = [row for row in rows if "bozuk" in row["file"]]
        numbers = [int(row["participant"][-3:]) for row in rows]
        return [r | {"half": n % 2, "years": 19 + n} for r, n in zip(rows, numbers, strict=True)]

    for entry in [*own_study.glob("*/*")]:
        if entry.stem != "bozuk":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    edit_table(own_study, label)
    words = ["--by", "half", "--by", "years", "--by", "Half", "--learn-from", "nothing"]

    result = cli("score", "--data", own_study, "--out", tmp_path / "out", *words)

    groups = ["0", "1", "under 25", "25 to 29", "30 to 34", "35 and over"]
    assert [row["group"] for row in read_rows(tmp_path / "out/groups.csv")] == groups
    assert {row["group"] for row in read_rows(tmp_path / "out/group_errors.csv")} == set(groups)
    assert len(read_rows(tmp_path / "out/recall.csv")) == 20
    assert result.stdout.count('By "') == 2
    assert (tmp_path / "out/report.html").read_text().count('<section id="groups') == 2
