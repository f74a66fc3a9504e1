"""Small, lopsided and oddly rated studies give a result or a reason, and never NaN."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import cross_fit, evaluate, make_up, observe
from made_up_recall import make_up_recall

from logo_embed.analysis import evaluation as evaluating
from logo_embed.analysis.scores import summarise
from logo_embed.catalogue import LEVELS
from logo_embed.likeness.learning import learn_from_study
from logo_embed.report import score_files
from logo_embed.report.evaluate_text import format_evaluation_json, format_evaluations
from logo_embed.report.score_page import format_score_page
from logo_embed.report.score_text import format_scores

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# A step and a start, for ratings of 0 to 4 steps.
SCALES = [(1, 1), (0, 3), (1e-5, 0), (1e-200, 0), (1e11, -2e11), (1e200, 0), (1, 1e9), (1, 5000)]


@st.composite
def studies(draw):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    rng, count = np.random.default_rng(draw(st.integers(0, 999))), pick(60, 30, 8, 3, 2, 1)
    brands = np.sort(rng.integers(0, pick(3, 1, 2, 6), count))
    brands[-1] += pick(0, 1)  # A brand of one drawing.
    quality, (step, start) = rng.random(count), pick(*SCALES)
    rated, raters = rng.random(count) < pick(1, 0.5, 0.05, 0), pick(1, 3)
    steps = np.clip(4 * quality[:, None] + rng.normal(size=(count, raters)), 0, 4).round()
    return make_up(
        brands,
        rng.integers(0, pick(12, 1, 2, 4, 100), count),
        quality,
        [start + step * row if kept else [] for row, kept in zip(steps, rated, strict=True)],
        blank=(rng.random(count) < pick(0, 0.2, 0.9, 1)) | (brands == pick(-1, 0)),
        extras=[{"half": "ab"[i % 2]} if i < 2 or rng.random() < 0.8 else {} for i in range(count)],
        ranked=pick(False, True),
    )


def assert_no_gaps(text):
    assert not re.search(r"\b(nan|NaN|inf|Infinity|None)\b", text)


@settings(max_examples=60)
@given(studies(), st.sampled_from([None, *LEVELS]), st.sampled_from([None, 0, 0.5, 1]))
def test_score_gives_a_result(study, level, trained_share):
    count = len(study[1])
    grades = cross_fit(*study, level, seed=0)
    if trained_share is not None:
        grades = replace(grades, trained_on=np.arange(count) < trained_share * count)

    scores = summarise(
        grades,
        make_up_recall(grades, rng=np.random.default_rng(count)),
        by="half" if count > 1 else None,
    )

    texts = [format_scores(scores), *score_files.format_tables(scores).values()]
    texts.append(re.sub("(?s)<style>.*</style>", "", format_score_page(scores)))
    assert_no_gaps(" ".join(texts))
    assert (grades.likeness[grades.framed.blank] == grades.likeness.min()).all()
    assert scores.validation.unchecked or scores.validation.likeness.tau
    if level in ("brands", "ratings") and grades.level not in (level, "ranks"):
        assert grades.notes


@settings(max_examples=60)
@given(studies(), st.sampled_from([None, *LEVELS]), st.sampled_from([1, 0.7, 0.2]))
def test_a_trained_model_gets_figures_or_reasons(study, level, share):
    framed, features, _ = study
    trained = ~framed.blank & (framed.groups <= share * framed.groups.max())
    grader, _ = learn_from_study(observe(*study), trained, level, 0)
    embeddings = grader.embed(features)
    likeness = grader.grade_as(framed.brands, features, framed.blank)

    evaluation = evaluate("likeness", framed, embeddings, trained, likeness)

    assert np.isfinite(np.c_[embeddings, likeness]).all()
    assert_no_gaps(format_evaluations(evaluation) + format_evaluation_json(evaluation))
    notes = " ".join(json.loads(format_evaluation_json(evaluation))["notes"]).lower()
    for part in (evaluation.training, evaluation.held_out):
        for figure in ("coarse", "fine", "memorability"):
            assert getattr(part, figure) is not None or not part.drawings or figure in notes


def rated_on(step, start):
    rng, (brands, people) = np.random.default_rng(0), np.divmod(np.arange(80), 20)
    quality = rng.random(80) * (0.6 + brands / 10)
    steps = (5 * quality[:, None] + rng.normal(size=(80, 2))).round()
    return make_up(brands, people, quality, start + step * steps)


@pytest.mark.parametrize(("step", "start"), [(1e-200, 0), (1e200, 0), (1, 1e7)])
def test_an_extreme_scale_is_not_learnt_from_but_checks_the_grades_alike(step, start):
    usual = summarise(cross_fit(*rated_on(1, 0), "brands", seed=0)).validation

    scores = summarise(cross_fit(*rated_on(step, start), None, seed=0))

    assert "Rescale them" in scores.grades.notes[0]
    assert scores.validation.brands == pytest.approx(usual.brands)
    for name, figure in [("likeness", "tau"), ("likeness", "r"), ("one_rater", "icc")]:
        found, expected = (getattr(getattr(v, name), figure) for v in (scores.validation, usual))
        assert found == pytest.approx(expected)


@pytest.mark.parametrize(("step", "start"), [(1e-6, 0), (1e10, 0), (1, -5000)])
def test_grades_follow_the_raters_scale(step, start):
    usual = cross_fit(*rated_on(1, 0), None, seed=0).likeness

    likeness = cross_fit(*rated_on(step, start), None, seed=0).likeness

    assert (likeness - start) / step == pytest.approx(usual, abs=0.002)


def test_a_model_of_one_brand_gets_no_credit_for_coarse():
    framed, features, _ = make_up([0] * 4, range(4), [0.5] * 4, [[]] * 4)
    trained = np.arange(4) < 3

    evaluation = evaluate("vae", framed, features, trained)

    assert "trained on one brand" in format_evaluations(evaluation)


def test_a_huge_search_is_sampled_and_says_so(monkeypatch):
    framed, features, _ = rated_on(1, 0)
    trained = framed.groups < 16
    monkeypatch.setattr(evaluating, "_MOST_WORK", 0)
    monkeypatch.setattr(evaluating, "_LEAST_SAMPLE", 30)

    evaluation = evaluate("pixels", framed, features, trained)

    assert (evaluation.training.coarse_sample, evaluation.held_out.coarse_sample) == (30, None)
    assert "training coarse is that of 30 random drawings" in format_evaluations(evaluation)
