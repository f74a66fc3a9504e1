"""No grade gains from its own participant, from chance, or from the size of its brand."""

import shutil

import numpy as np
import pytest
from editing import edit_table, keep, read_rows
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logo_embed import api
from logo_embed.analysis.ranking import rank_brands
from logo_embed.catalogue import LEVELS
from logo_embed.likeness.regressions import Ridge
from logo_embed.simulated.writing import write_study


def memorability(scores):
    """By the grades alone, where `score` would correct it with the ratings."""
    return {brand.brand: brand.memorability for brand in rank_brands(scores.grades, None, 0)}


def by_file(scores, brand):
    pairs = zip(scores.grades.framed.study.drawings, scores.grades.likeness, strict=True)
    return {drawing.file: value for drawing, value in pairs if drawing.brand == brand}


@given(st.integers(0, 999))
def test_leaving_a_group_out_matches_a_refit(seed):
    rng = np.random.default_rng(seed)
    x, y, groups = rng.normal(size=(12, 5)), rng.normal(size=(12, 2)), rng.integers(0, 4, 12)

    unseen = Ridge(x @ x.T, y, 0.7).predict_unseen(groups)

    for group in set(groups):
        rest = groups != group
        weights = np.linalg.solve(x[rest].T @ x[rest] + 0.7 * np.eye(5), x[rest].T @ y[rest])
        np.testing.assert_allclose(unseen[~rest], x[~rest] @ weights, atol=1e-8)


@pytest.mark.slow
def test_a_grade_depends_on_nothing_else_by_its_participant(own_study):
    before = api.score(data=own_study).grades
    drawings = before.framed.study.drawings
    own = np.array([drawing.participant == drawings[0].participant for drawing in drawings])
    changed = np.flatnonzero(own)[-1]
    Image.open(own_study / drawings[changed].file).rotate(90).save(
        own_study / drawings[changed].file
    )
    edit_table(
        own_study,
        lambda rows: [
            row | {"rating": "30"} if row["participant"] == drawings[0].participant else row
            for row in rows
        ],
    )

    moved = np.abs(api.score(data=own_study).grades.likeness - before.likeness)

    assert np.flatnonzero(own & (moved > 1e-4)).tolist() == [changed]
    assert moved[~own].max() > 1


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVELS)
def test_shuffled_ratings_give_an_agreement_of_about_zero(level, tmp_path):
    write_study(tmp_path, participants=40, brands=5)
    ratings = [row["rating"] for row in read_rows(tmp_path / "ratings.csv")]
    shuffled = iter(np.random.default_rng(0).permutation(ratings))
    edit_table(tmp_path, lambda rows: [row | {"rating": next(shuffled)} for row in rows])

    tau = api.score(data=tmp_path, learn_from=level).validation.likeness.tau

    assert tau.low < 0 < tau.high
    assert abs(tau.value) < 0.12


@pytest.mark.slow
@pytest.mark.parametrize("level", ["brands", "ratings"])
def test_a_copy_of_a_brand_hardly_moves_its_memorability(level, own_study):
    before = memorability(api.score(data=own_study, learn_from=level))["bozuk"]
    shutil.copytree(own_study / "drawings/bozuk", own_study / "drawings/another")
    shutil.copy(own_study / "references/bozuk.png", own_study / "references/another.png")
    edit_table(
        own_study,
        lambda rows: (
            rows
            + [
                r | {"file": r["file"].replace("bozuk", "another")}
                for r in rows
                if "bozuk" in r["file"]
            ]
        ),
    )

    after = memorability(api.score(data=own_study, learn_from=level))

    assert abs(after["bozuk"].value - before.value) < (before.high - before.low) / 8
    assert after["another"].value == pytest.approx(after["bozuk"].value, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("level", ["brands", "ratings"])
def test_a_brand_with_few_drawings_is_not_marked_down_and_gets_a_wide_interval(level, tmp_path):
    write_study(tmp_path, participants=40, brands=5)
    whole = api.score(data=tmp_path, learn_from=level)
    keep(tmp_path, lambda row: "cuvrik" not in row["file"] or row["participant"][-3:] <= "012")

    cut = api.score(data=tmp_path, learn_from=level)

    kept = list(by_file(cut, "cuvrik"))
    few, many = memorability(cut)["cuvrik"], memorability(whole)["cuvrik"]
    assert len(kept) == 12
    assert few.high - few.low > 1.5 * (many.high - many.low)
    expected = np.mean([by_file(whole, "cuvrik")[file] for file in kept])
    assert abs(few.value - expected) < (few.high - few.low) / 4


@pytest.mark.slow
def test_five_brands_of_a_dozen_give_wide_intervals(tmp_path):
    write_study(tmp_path, participants=12, brands=5)

    scores = api.score(data=tmp_path)

    assert scores.grades.level == "ratings"
    assert all(each.high - each.low > 1 for each in memorability(scores).values())  # Of 1 to 10.
