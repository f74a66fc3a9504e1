import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logo_embed.metrics.adjustment import adjust_for_brands
from logo_embed.metrics.jackknife import Jackknife, divide, margin
from logo_embed.metrics.prediction_powered import estimate_totals
from logo_embed.metrics.sampling import find_unsampled, measure_shift

pytestmark = pytest.mark.filterwarnings("error")

BRANDS, PEOPLE = np.divmod(np.arange(6 * 40), 40)
LEVELS, EFFECT = np.linspace(-1, 1, 6), 0.5
SAMPLES = {
    "drawings": lambda rng: rng.random(240) < 0.3,
    "participants": lambda rng: (rng.permutation(40) < 10)[PEOPLE],
    "unequal rates": lambda rng: rng.random(240) < np.linspace(0.15, 0.8, 6)[BRANDS],
    "three a brand": lambda rng: rng.permutation(240) < 20,
}


def simulate(rng):
    """Labels, and predictions on another scale that are biased by brand and blind to the group."""
    quality = rng.normal(0, 0.7, 40)[PEOPLE] + rng.normal(size=240)
    labels = LEVELS[BRANDS] + EFFECT * (PEOPLE % 2 - 0.5) + quality + rng.normal(0, 0.5, 240)
    return 100 + 20 * (quality + BRANDS % 2 + rng.normal(0, 0.5, 240)), labels


def estimate_means(predictions, labels, sample, brands=BRANDS, people=PEOPLE):
    labels = np.where(sample, labels, np.nan)
    totals = estimate_totals(predictions, labels, Jackknife(people), brands)
    means = divide(totals.sums, totals.counts)[..., 0]
    return means[0], margin(means, totals.brand_sizes)


def test_every_replicate_matches_a_regression_without_that_participant():
    rng, groups = np.random.default_rng(0), PEOPLE % 3
    predictions, labels = simulate(rng)
    sample, jackknife = rng.random(240) < 0.5, Jackknife(PEOPLE)
    design = np.c_[predictions, np.eye(6)[BRANDS], np.eye(3)[groups]]

    totals = estimate_totals(
        predictions, np.where(sample, labels, np.nan), jackknife, BRANDS, groups
    )

    for block, found in enumerate(totals.sums, start=-1):
        kept = jackknife.blocks != block
        weights = np.linalg.lstsq(design[kept & sample], labels[kept & sample])[0]
        expected = np.zeros((6, 3))
        for row in np.flatnonzero(kept):
            value = labels[row] if sample[row] else design[row] @ weights
            expected[BRANDS[row], groups[row]] += value
        assert found == pytest.approx(expected)


def test_one_brands_mean_is_the_published_estimator():
    predictions, labels = (values[:40] for values in simulate(np.random.default_rng(0)))
    slope = np.polyfit(predictions[:15], labels[:15], 1)[0]
    # PPI++ sets the labelled against the unlabelled alone, and scales the slope by their share.
    power = slope * 25 / 40
    expected = power * predictions[15:].mean() + (labels - power * predictions)[:15].mean()

    means, _ = estimate_means(predictions, labels, PEOPLE[:40] < 15, BRANDS[:40], PEOPLE[:40])

    assert means == pytest.approx([expected])


@given(st.integers(0, 99), st.floats(1e-6, 1e6), st.sampled_from(list(SAMPLES)))
def test_the_predictions_scale_does_not_matter(seed, unit, design):
    rng = np.random.default_rng(seed)
    (predictions, labels), sample = simulate(rng), SAMPLES[design](rng)

    rescaled = estimate_means(unit * (predictions - 7), labels, sample)

    assert np.allclose(rescaled, estimate_means(predictions, labels, sample))


@pytest.mark.parametrize("sign", [0, -1], ids=["constant", "reversed"])
def test_useless_predictions_leave_the_samples_means(sign):
    predictions, labels = simulate(np.random.default_rng(0))

    means, _ = estimate_means(sign * predictions, labels > 0, PEOPLE < 10)

    assert means == pytest.approx((labels > 0).reshape(6, 40)[:, :10].mean(axis=1))


@pytest.mark.parametrize("design", SAMPLES)
def test_intervals_cover_the_population(design):
    rng, brands, differences = np.random.default_rng(0), [], []
    for _ in range(200):
        (predictions, labels), sample = simulate(rng), SAMPLES[design](rng)
        means, halves = estimate_means(predictions, labels, sample)
        brands.append(np.abs(means - LEVELS) <= halves)
        labels[~sample] = np.nan
        totals = estimate_totals(predictions, labels, Jackknife(PEOPLE), BRANDS, PEOPLE % 2)
        gap = adjust_for_brands(totals.sums, totals.counts).difference(1, 0)
        differences.append(abs(gap[0] - EFFECT) <= margin(gap, *totals.group_sizes.T))

    assert np.mean(brands) > 0.93
    assert np.mean(differences) > 0.92


def test_good_predictions_narrow_the_intervals():
    predictions, labels = simulate(np.random.default_rng(0))

    powered, alone = (estimate_means(f, labels, PEOPLE < 10)[1] for f in (predictions, 0 * labels))

    assert powered.mean() < 0.8 * alone.mean()


def test_a_brands_interval_narrows_from_no_label_to_all():
    predictions, labels = simulate(np.random.default_rng(0))
    samples = (np.where(BRANDS, 20, count) > PEOPLE for count in (0, 1, 2, 4, 40))

    halves = [estimate_means(predictions, labels, sample)[1][0] for sample in samples]

    assert halves == sorted(halves, reverse=True)


@pytest.mark.parametrize("design", SAMPLES)
def test_a_random_sample_seldom_looks_chosen(design):
    rng, ps = np.random.default_rng(0), []
    for _ in range(200):
        (predictions, _), sample = simulate(rng), SAMPLES[design](rng)
        shift = measure_shift(predictions, sample, BRANDS, Jackknife(PEOPLE))
        unsampled = [find_unsampled(by, sample, PEOPLE)[1] for by in (BRANDS, PEOPLE // 5)]
        ps.append([shift.p, *unsampled])

    assert (np.mean(np.array(ps) < 0.05, axis=0) < 0.08).all()
