"""What raters' answers, copies and a plan for more ratings add to the scores."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import scipy
from editing import edit_table, read_rows
from made_up_recall import draw_logo, make_up_recall, remember

from logo_embed import api
from logo_embed.analysis.scores import summarise
from logo_embed.errors import StudyError, UsageError
from logo_embed.recall.records import Attempt
from logo_embed.report.score_page import format_score_page
from logo_embed.report.score_text import format_scores
from logo_embed.study.reading import read_study
from logo_embed.study.records import Answer, Rating, Spot

LOGO = remember("fin", "part 2", side=48)


def with_answers(grades, ours, answers):
    """`ours` has an attempt for each drawing, and `answers` maps rows to what a rater said."""
    framed = replace(grades.framed, blank=np.zeros_like(grades.framed.blank))
    said = (Answer(file=framed.study.drawings[row].file, **fields) for row, fields in answers)
    grades = replace(
        grades, framed=replace(framed, study=replace(framed.study, answers=tuple(said)))
    )
    logos = (LOGO,) * len(framed.references)
    versions = np.searchsorted(framed.reference_brands, framed.brands).tolist()
    attempts = (
        replace(a, version=v) if a.drew == "logo" else a
        for a, v in zip(ours, versions, strict=True)
    )
    recall = replace(
        make_up_recall(grades, logos=logos, rng=np.random.default_rng(0)), attempts=tuple(attempts)
    )
    return summarise(grades, recall)


def find(scores, kind, part=None):
    return [f for f in scores.findings.of_brands if (f.kind, f.part) == (kind, part)]


@pytest.fixture
def unrated(grade):
    return grade(edit=lambda row, drawing: {"ratings": ()})


def test_with_every_drawing_answered_the_shares_are_the_raters_own(unrated):
    rows = np.arange(len(unrated.likeness))
    ours = [draw_logo(mirrored=bool(row % 4 == 0)) for row in rows]
    answers = [
        (row, {"drew": "logo", "mirrored": bool(row % 2 == 0)} if row % 5 else {"drew": "words"})
        for row in rows
    ]

    scores = with_answers(unrated, ours, answers)

    for finding in (*find(scores, "mirrored"), scores.findings.overall["mirrored"]):
        assert (finding.count / finding.of, finding.share.value) == pytest.approx((0.25, 0.5))
        assert set(finding.examples % 10) == {2, 4, 6, 8}
    oracle = scipy.stats.binomtest(8, 16).proportion_ci(method="wilson")
    assert find(scores, "mirrored")[0].share[1:] == pytest.approx(tuple(oracle))
    assert [f.share.value for f in find(scores, "words")] == pytest.approx([0.2] * 5)
    check = next(each for each in scores.checks if each.kind == "mirrored")
    assert (check.answers, check.agreed.value, check.found, check.marked) == (80, 0.75, 20, 40)
    assert "20 of 40" in format_scores(scores)
    assert "Do people agree with the findings?" in format_score_page(scores)


def test_a_sample_of_answers_removes_the_models_bias_and_its_intervals_hold(unrated):
    rng, count, shares = np.random.default_rng(0), len(unrated.likeness), []
    for _ in range(30):
        is_logo, added = rng.random(count) < 0.9, rng.random(count) < 0.4
        seen = added & (rng.random(count) < 0.6)
        ours = [
            draw_logo(added=bool(a)) if d else Attempt(drew="other")
            for d, a in zip(is_logo, seen, strict=True)
        ]
        sample = np.flatnonzero(rng.permuted(np.arange(count).reshape(5, -1) % 2, axis=1))
        answers = [
            (r, {"drew": "logo" if is_logo[r] else "other", "added": bool(added[r])})
            for r in sample
        ]
        shares += [
            (*f.share, f.count / f.of) for f in find(with_answers(unrated, ours, answers), "added")
        ]

    value, low, high, uncorrected = np.array(shares).T
    assert (value.mean(), uncorrected.mean()) == pytest.approx((0.4, 0.24), abs=0.035)
    assert np.mean((low <= 0.4) & (high >= 0.4)) >= 0.92


def test_a_numbered_part_is_known_by_where_it_lies(unrated):
    count, spot = len(unrated.likeness), LOGO.parts[1].spot

    def share(shown):
        said = {
            "drew": "logo",
            "missing": ("part 7",),
            "parts_shown": {"FIN": None, "part 7": shown},
        }
        scores = with_answers(unrated, [draw_logo()] * count, [(row, said) for row in range(count)])
        found = (find(scores, "missing", part)[0] for part in ("fin", "part 2", None))
        return [(each.share.value, each.answered) for each in found]

    assert share(spot) == [(0, 20), (1, 20), (1, 20)]
    assert share(Spot(spot.x + 9, spot.y, spot.area)) == [(0, 20), (0, 0), (1, 20)]


def test_too_few_answers_or_unfair_ones_are_compared_but_correct_nothing(unrated):
    ours, said = [draw_logo()] * len(unrated.likeness), {"drew": "logo", "added": True}
    for rows, why in ((range(10), "at least 20"), (range(40), "not a fair sample")):
        scores = with_answers(unrated, ours, [(row, said) for row in rows])

        assert why in format_scores(scores)
        assert {f.share.value for f in find(scores, "added")} == {0}
        assert next(c for c in scores.checks if c.kind == "added").agreed.value == 0


def test_answers_are_read_as_people_save_them(own_study):
    file = read_rows(own_study / "ratings.csv")[0]["file"]
    (table := own_study / "Answers.CSV").write_text(
        "Checked by Ann\n\nFile;Drew;Mirrored;Colours;Missing\n"
        f'{file};Logo;WAHR;None;"fin; tail"\n;;;;\n'
    )
    checked = api.check(data=own_study)
    assert not [each for each in checked.study.cautions if "Tables" in each.message]
    assert checked.study.answers == (
        Answer(file=file, drew="logo", mirrored=True, colours="none", missing=("fin", "tail")),
    )

    table.write_text(f"file,drew,added\n{file},logo,perhaps\n")
    with pytest.raises(StudyError, match='line 2: "perhaps" under "added"'):
        api.score(data=own_study)
    table.write_text("question,answer\nage,30\n")
    assert api.check(data=own_study).ok


def test_raters_agreement_is_the_intraclass_correlation(grade):
    def rate_twice(row, drawing):
        return {
            "ratings": (Rating(value=row % 7), Rating(value=row % 7 + row % 3))[: 1 + (row < 30)]
        }

    count, icc = summarise(grade(edit=rate_twice)).validation.between_raters

    pairs = np.array([(row % 7, row % 7 + row % 3) for row in range(30)])
    deviations = pairs - pairs.mean()
    assert (count, icc.value) == pytest.approx((30, deviations.prod(axis=1).mean() / pairs.var()))


@pytest.mark.parametrize(
    ("name", "sign", "worst"), [("-50 to 50", 1, -50), ("50 to -50", -1, -50), ("", 1, None)]
)
def test_a_forgotten_logo_gets_the_worst_point_of_a_named_scale(
    own_study, grade, name, sign, worst
):
    edit_table(own_study, lambda rows: [row | {"scale": name} for row in rows])
    assert read_study(own_study).negated == (sign < 0)

    def forget(row, drawing):
        return {"file": None, "ratings": ()} if row % 20 == 0 else {"extras": {"scale": name}}

    grades = grade(edit=forget)
    study = replace(grades.framed.study, negated=sign < 0)
    blank = np.array([each.file is None for each in study.drawings])
    scores = summarise(replace(grades, framed=replace(grades.framed, study=study, blank=blank)))

    assert scores.correction.blank_rating == (worst or np.nanmin(grades.framed.ratings))


def test_the_ratings_that_are_planned_bring_the_intervals_to_that_width(grade):
    rng, missed = np.random.default_rng(0), []
    for _ in range(12):
        order = rng.permuted(np.arange(100).reshape(5, 20) % 20, axis=1).ravel()

        def plan(each, width=None, order=order):
            grades = grade(edit=lambda row, d: {"ratings": d.ratings if order[row] < each else ()})
            return summarise(grades, width=width).plan

        first = plan(6)
        width = first.narrowest + 0.25 * (first.now - first.narrowest)
        more = plan(6, width).more
        missed.append((plan(6 + round(more / 5)).now / width, plan(20).now / first.narrowest))

    assert np.mean(missed, axis=0) == pytest.approx([1, 1], abs=0.12)
    assert (plan(6, 99).more, plan(6, 0.01).more) == (0, None)
    with pytest.raises(UsageError, match="--width"):
        api.score(width=0)


@pytest.mark.parametrize("saved", [False, True], ids=["learning", "saved"])
def test_copies_are_graded_and_change_nothing_else(own_study, tmp_path, request, saved):
    options = {"run": request.getfixturevalue("likeness").path} if saved else {}
    before = api.score(data=own_study, **options)
    drawings = before.grades.framed.study.drawings
    copied = {row: d for row, d in enumerate(drawings) if d.brand in ("avrulo", "bozuk")}
    for each in copied.values():
        path = own_study / each.file.replace("drawings/", "copies/")
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(
            own_study / (each.file if each.brand == "avrulo" else "references/bozuk.png"), path
        )

    after = api.score(data=own_study, out=tmp_path / "out", **options)

    assert after.brands == before.brands
    assert after.grades.likeness.tolist() == before.grades.likeness.tolist()
    same = after.copy_table.query("brand == 'avrulo'").likeness
    own = before.likeness_table.query("brand == 'avrulo'")
    assert same.tolist() == pytest.approx(
        own.likeness.where(~own.blank).tolist(), abs=1e-3, nan_ok=True
    )
    easy = next(each for each in after.copying if each.brand == "bozuk")
    memory = before.likeness_table.query("brand == 'bozuk'").likeness
    oracle = scipy.stats.ttest_rel(after.copy_table.query("brand == 'bozuk'").likeness, memory)
    assert easy.loss[1:] == pytest.approx(tuple(oracle.confidence_interval()))
    losses = {row["brand"]: row["memory_loss"] for row in read_rows(tmp_path / "out/brands.csv")}
    assert (float(losses["bozuk"]), losses["cuvrik"]) == (pytest.approx(easy.loss.value), "")
