"""The intervals and tests of an experiment, against plain loops on made-up embeddings."""

from dataclasses import replace

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st
from made_up import evaluate

from logo_embed import metrics
from logo_embed.experiment.differences import Difference, judge_claims
from logo_embed.experiment.plan import Settings, plan_rounds
from logo_embed.experiment.results import summarise_runs
from logo_embed.grades import Outcome
from logo_embed.metrics.significance import correct_by_holm
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import frame_study
from logo_embed.study.reading import read_study

SETTINGS = Settings(recipe="tuned", runs=4, holdout=0.5, seed=0, steps=1, precision="auto")


@pytest.fixture(scope="module")
def framed(study):
    return frame_study(read_study(study), Framing())


def plan_splits(*settings):
    return [each.split for each in plan_rounds(*settings)]


def make_up(framed, noise, seed):
    rng = np.random.default_rng(seed)
    drawings = np.eye(5)[framed.brands] + rng.normal(0, noise, (100, 5))
    likeness = scipy.stats.zscore(framed.ratings) + rng.normal(0, 2 * noise, 100)
    return Outcome(drawings=drawings, references=np.eye(5), likeness=likeness)


@pytest.mark.parametrize("figure", ["coarse", "fine"])
def test_intervals_and_differences_match_leaving_each_participant_out(figure, framed):
    splits = plan_splits(framed, 4, 0.5, 0)
    noises = {"good": 0.3, "poor": 0.8}
    runs = {name: [make_up(framed, noises[name], run) for run in range(4)] for name in noises}

    def measure(name, without):
        """In each run."""
        each = []
        for split, made in zip(splits, runs[name], strict=True):
            rows, brands = split.held_out & (framed.groups != without), framed.brands
            among = split.trained & (framed.groups != without)
            known = made.drawings[among], brands[among]
            graded = made.likeness[rows], framed.ratings[rows], brands[rows]
            each.append(
                metrics.coarse_coefficient(made.drawings[rows], brands[rows], *known)
                if figure == "coarse"
                else metrics.fine_coefficient(*graded).coefficient
            )
        return each

    def student(values):
        means = values.mean(axis=1)
        people, seeds = 19 / 20 * np.sum((means[1:] - means[0]) ** 2), values[0].var(ddof=1) / 4
        freedom = (people + seeds) ** 2 / (people**2 / 19 + seeds**2 / 3)
        return scipy.stats.t(freedom, loc=means[0], scale=np.sqrt(people + seeds))

    good, poor = (np.array([measure(name, p) for p in range(-1, 20)]) for name in noises)
    experiment = summarise_runs(framed, SETTINGS, splits, runs, {})

    mean = getattr(experiment.models[1].held_out, figure)
    assert mean.value == pytest.approx(poor[0].mean())
    assert (mean.low, mean.high) == pytest.approx(student(poor).interval(0.95))
    (lead,) = (d for d in experiment.differences if (d.part, d.figure) == ("held_out", figure))
    assert (lead.ahead, lead.lead) == ("good", pytest.approx(np.mean(good[0] - poor[0])))
    assert lead.p == pytest.approx(2 * student(good - poor).cdf(0))


def test_equal_models_seldom_differ(framed):
    splits, ps = plan_splits(framed, 4, 0.5, 0), []
    for trial in range(60):
        runs = {name: [make_up(framed, 0.6, [trial, ord(name)])] * 4 for name in "ab"}
        differences = summarise_runs(framed, SETTINGS, splits, runs, {}).differences
        ps.append([difference.p for difference in differences])

    assert (np.mean(np.array(ps) < 0.05, axis=0) <= 0.1).all()


def test_people_who_drew_only_blanks_fall_on_both_sides_like_the_rest(framed):
    alone = replace(framed, groups=np.arange(100), blank=np.arange(100) % 10 == 0)

    splits = plan_splits(alone, 5, 0.2, 0)

    assert [split.held_out[alone.blank].sum() for split in splits] == [2] * 5
    assert (sum(split.held_out for split in splits) == 1).all()
    embeddings = make_up(framed, 0.1, 0).drawings
    trained = splits[0].trained
    assert evaluate("made up", alone, embeddings, trained).held_out.drawings == 20


def test_ranks_within_a_brand_never_check_the_ranking(framed):
    ranked = replace(framed, study=replace(framed.study, ranked=True))
    splits, baselines = plan_splits(framed, 2, 0.5, 0), {"made up": make_up(framed, 0.1, 0)}

    plain, within = (
        summarise_runs(each, SETTINGS, splits, {}, baselines).models[0].held_out
        for each in (framed, ranked)
    )

    assert plain.ranking.tau > 0.5
    assert (within.ranking.tau, within.ranking.ratings) == (None, {})
    assert within.fine == plain.fine


@given(st.lists(st.floats(0, 1), max_size=8), st.floats(0.001, 0.999))
def test_holm_rejects_what_the_stepwise_procedure_does(ps, alpha):
    rejected = 0
    while rejected < len(ps) and sorted(ps)[rejected] * (len(ps) - rejected) < alpha:
        rejected += 1

    passed = [p for p, holm in zip(ps, correct_by_holm(ps), strict=True) if holm < alpha]

    assert sorted(passed) == sorted(ps)[:rejected]


@pytest.mark.parametrize(
    ("pair", "p", "verdict"),
    [
        (("visnet", "convnet"), 0.01, "holds"),
        (("visnet", "convnet"), 0.06, "unclear"),
        (("convnet", "visnet"), None, "unclear"),
        (("convnet", "visnet"), 0.01, "reversed"),
    ],
)
def test_a_claim_needs_a_clear_lead(pair, p, verdict):
    (finding,) = judge_claims([Difference("held_out", "fine", *pair, 0.1, None, None, 0.001, p)])

    assert (finding.claim, finding.verdict) == ("VisNet beats ConvNet", verdict)
