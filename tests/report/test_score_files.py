import csv
import re

import numpy as np
import pytest
from made_up import cross_fit, make_up

from logo_embed.analysis.scores import summarise
from logo_embed.report import score_files, score_samples
from logo_embed.report.formatting import format_csv
from logo_embed.report.score_text import format_scores
from logo_embed.study.records import Rating

ODD_STUDIES = {
    "unrated": ({"edit": lambda *_: {"ratings": ()}}, "unchecked. Nobody has rated"),
    "constant ratings": ({"edit": lambda *_: {"ratings": (Rating(value=3),) * 2}}, "is the same"),
    "one rating": ({"edit": lambda row, _: {"ratings": ()} if row else {}}, "too few ratings"),
    "one drawing": ({"rows": [0], "unlearnt": ("avrulo",)}, "not ranked"),
    "two drawings": (
        {"rows": [0, 2], "edit": lambda i, _: {"ratings": (Rating(value=i),)}},
        "too few",
    ),
    "one brand": ({"rows": slice(20)}, "no drawings: bozuk"),
    "one participant": ({"edit": lambda *_: {"participant": "p"}}, "no interval"),
    "nobody named": ({"edit": lambda *_: {"participant": None}}, "No participant is named"),
    "all blank": ({"edit": lambda *_: {"file": None}}, "no interval"),
    "constant grades": (
        {"likeness": np.full(100, 0.1), "on_rating_scale": True},
        "how far to trust",
    ),
    "all trained on": ({"trained_on": np.ones(100, bool)}, "(not a check)"),
    "learnt from ratings": ({"level": "ratings", "notes": ("Mind the gap.",)}, "Mind the gap."),
}


@pytest.fixture
def write(tmp_path):
    """Writes the results, and gives each table's rows and the page without its styles."""

    def run(grades, by=None):
        score_files.write_results(summarise(grades, by=by), tmp_path)
        page = (tmp_path / "report.html").read_text("utf-8")
        return {"page": re.sub("(?s)<style>.*</style>", "", page)} | {
            path.stem: list(csv.DictReader(path.read_text("utf-8").splitlines()))
            for path in tmp_path.glob("*.csv")
        }

    return run


def halves(row, _):
    return {"extras": {"half": "ab"[row % 2]}}


def test_likeness_has_one_tidy_row_a_drawing(grade, write):
    grades = grade(edit=lambda row, _: {} if row else {"file": None, "ratings": ()})

    nothing, row, *rest = write(grades)["likeness"]

    assert len(rest) == 98
    assert " ".join(row) == (
        "file brand likeness participant rating ink blank nearest_brand nearest_version fold "
        "simulated drawing_number"
    )
    assert np.float32(row["likeness"]) == grades.likeness[1]
    assert row["file"] == "drawings/avrulo/simulated-p002.png"
    assert row["nearest_version"] == "references/avrulo.png"
    assert [nothing[c] for c in ("file", "rating", "nearest_brand", "nearest_version")] == [""] * 4
    assert (nothing["blank"], row["blank"]) == ("TRUE", "FALSE")


def test_a_grades_parts_follow_and_leave_room_for_the_users_columns(grade, write):
    parts = {"fidelity": np.r_[np.nan, np.full(99, 0.5)], "note": np.arange(100) == 1}
    grades = grade(edit=lambda *_: {"extras": {"note": "left-handed"}}, parts=parts)

    first, second, *_ = write(grades)["likeness"]

    assert list(first)[-5:-1] == ["fold", "fidelity", "note", "simulated"]
    assert [first[c] for c in ("fidelity", "note", "extra_note")] == ["", "FALSE", "left-handed"]
    assert [second[c] for c in ("fidelity", "note")] == ["0.5", "TRUE"]


def test_a_saved_model_marks_its_drawings_and_real_ones_are_not_called_simulated(grade, write):
    grades = grade(
        edit=lambda row, _: {"file": f"{row}.png"}, trained_on=np.arange(100) < 1, simulated=False
    )

    written = write(grades)

    assert [row["trained_on"] for row in written["likeness"][:2]] == ["TRUE", "FALSE"]
    assert "simulated" not in str(written).lower()


def test_brands_are_written_best_first_or_left_unranked(grade, write):
    ranked = write(grade())["brands"]
    unranked = write(grade(edit=lambda *_: {"ratings": ()}, unlearnt=("bozuk",)))["brands"]

    assert list(ranked[0]) == list(unranked[0])
    assert list(ranked[0])[:4] == ["brand", "memorability", "low", "high"]
    means = [float(row["memorability"]) for row in ranked]
    assert means == sorted(means, reverse=True)
    assert {(r["memorability"], r["low"], r["high"], r["asked"]) for r in unranked} == {
        ("", "", "", "20")
    }


def test_users_text_stays_text(grade, write):
    def edit(row, _):
        extras = {"ink": "=1+1", "extra_ink": "-2.5", "1st go?": "-x", "in": "y", "a b": "1"}
        return {"extras": extras | {"a_b": "2", "<i>": ("<b>x</b>", "@y")[row % 2]}}

    written = write(grade(edit=edit, notes=("<b>x</b>",)), by="<I>")

    assert dict(list(written["likeness"][0].items())[5:12]) == {
        "extra_ink_2": "'=1+1",
        "extra_ink": "-2.5",
        "extra_1st_go": "'-x",
        "extra_in": "y",
        "a_b_2": "1",
        "a_b": "2",
        "i": "<b>x</b>",
    }
    assert [row["group"] for row in written["groups"]] == ["<b>x</b>", "'@y"]
    assert "&lt;b&gt;x&lt;/b&gt;" in written["page"]
    assert not re.search("<b>x</b>|<i>", written["page"])


def test_brands_files_and_notes_stay_text_in_every_part(write):
    names = ['"><script>x</script>', "<b>x</b>", "=1+1"]
    rng, (brands, people) = np.random.default_rng(0), np.divmod(np.arange(60), 20)
    extras = [{"=<u>": names[i % 3]} for i in range(60)]
    quality, ratings = 0.3 * rng.random(60), rng.random((60, 1))
    study = make_up(brands, people, quality, ratings, names=names, extras=extras, notes=(*names,))

    written = write(cross_fit(*study, "brands", seed=0), by="=<u>")

    page = written.pop("page")
    assert all(f'id="{part}"' in page for part in ("groups", "disputes", "mistakes"))
    assert not re.search("<script|<b>x|<u>", page)
    for rows in written.values():
        cells = {cell for row in rows for cell in (*row, *row.values())}
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    "text", ["=1+1", "+a", "-1+1", "@a", " =1", "\ta", "\ra", "\t1", "\uff1d1"]
)
def test_a_formula_is_text_in_a_header_or_a_cell(text):
    lines = format_csv([{text: text, "n": "-1.5"}], simulated=False).splitlines(keepends=True)

    assert list(csv.reader(lines)) == [[f"'{text}", "n"], [f"'{text}", "-1.5"]]


def test_only_our_own_stale_groups_are_removed(grade, write, tmp_path):
    assert len(write(grade(edit=halves), by="half")["groups"]) == 2
    assert set(write(grade())) == {"page", "likeness", "brands", "recall", "errors"}

    (tmp_path / "groups.csv").write_text("group,size\na,1\n")

    assert write(grade())["groups"] == [{"group": "a", "size": "1"}]


def test_a_failure_leaves_the_earlier_results(grade, write, tmp_path, monkeypatch):
    write(grade())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(score_files, "format_score_page", lambda _: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        write(grade(slice(20)))

    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ODD_STUDIES)
def test_an_odd_study_gets_a_result_or_a_reason(grade, write, name):
    fields, reason = ODD_STUDIES[name]
    edit = fields.get("edit", lambda *_: {})
    grades = grade(**fields | {"edit": lambda *drawing: edit(*drawing) | halves(*drawing)})
    by = "half" if len(grades.likeness) > 1 else None

    written, summary = write(grades, by), format_scores(summarise(grades, by=by))

    assert reason in written["page"]
    assert reason in summary
    assert "simulated" in summary
    assert not re.search(r"\b(nan|inf|None)\b", f"{written} {summary}")


def test_large_walls_are_thinned_from_best_to_worst(grade, write, monkeypatch):
    monkeypatch.setattr(score_samples, "MAX_DRAWINGS", 30)
    grades = grade()

    wall = grades.likeness[score_samples.choose_walls(grades)["avrulo"]]

    drawn = np.sort(grades.likeness[:20][~grades.framed.blank[:20]])
    assert wall.tolist() == sorted(wall, reverse=True)
    assert (len(wall), wall[0], wall[-1]) == (6, drawn[-1], drawn[0])
    assert "Showing 6, evenly spaced" in write(grades)["page"]


def test_the_worst_disagreements_and_commonest_mistakes_come_first(grade, framed):
    likeness, nearest = framed.ratings.copy(), framed.brands.copy()
    worst = np.argmin(np.where(framed.blank, np.inf, likeness))
    likeness[worst], nearest[[0, 20, 21, 22]] = 99, [1, 4, 4, 4]
    grades = grade(likeness=likeness, nearest_brand=nearest)

    (over, under), (first, second) = (
        score_samples.choose_disputes(grades),
        score_samples.choose_mistakes(grades),
    )

    assert ([dispute.row for dispute in over], under) == ([worst], [])
    assert first[:4] == ("bozuk", framed.study.brands[4], 3, 20)
    assert second.examples.tolist() == [0]
