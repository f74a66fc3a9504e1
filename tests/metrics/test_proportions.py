import numpy as np
import pytest
import scipy

from logo_embed.metrics import proportions

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("k", "n"), [(0, 1), (1, 1), (0, 30), (8, 30), (30, 30), (311, 1000)])
def test_one_drawing_each_gives_scipys_figures(k, n):
    found = proportions.count_proportions(np.arange(n) < k, np.zeros(n, int), np.arange(n), 1)

    oracle = scipy.stats.binomtest(k, n, 0.05, alternative="greater")
    wilson = scipy.stats.binomtest(k, n).proportion_ci(method="wilson")
    assert np.ravel(proportions.wilson_interval(*found[2:])) == pytest.approx(wilson)
    assert proportions.binomial_tail(*found[2:], 0.05) == pytest.approx([oracle.pvalue])


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_people_who_always_do_the_same_count_about_once(share):
    people = np.repeat(np.arange(20), 5)

    found = proportions.count_proportions(people < 20 * share, np.zeros(100, int), people, 1)

    assert found.sizes == pytest.approx([20], abs=1)


@pytest.mark.parametrize(("people", "habit"), [(8, 0.5), (30, 0.5), (30, 100)])
def test_intervals_hold_the_truth_where_people_have_habits(people, habit):
    rng, studies = np.random.default_rng(0), 1000
    owners = np.repeat(np.arange(people), rng.integers(1, 9, people))
    chances = rng.beta(0.3 * habit, 0.7 * habit, (studies, people))[:, owners]
    cells, participants = np.broadcast_arrays(np.arange(studies)[:, None], owners)

    found = proportions.count_proportions(
        (rng.random(chances.shape) < chances).ravel(), cells.ravel(), participants.ravel(), studies
    )

    low, high = proportions.wilson_interval(found.shares, found.sizes)
    assert 0.92 < np.mean((low < 0.3) & (high > 0.3)) < 0.995


def test_a_difference_has_newcombes_interval_and_fishers_chance():
    p, n, q, m = np.array([[56 / 70, 70, 48 / 80, 80], [1, 10, 0, 20], [1 / 30, 30, 0, 30]]).T

    low, high = proportions.newcombe_interval(p, n, q, m)
    chances = proportions.fisher_test(p, n, q, m)

    for i in range(2):
        counts = round(p[i] * n[i]), round(q[i] * m[i])
        table = [[k, int(size) - k] for k, size in zip(counts, (n[i], m[i]), strict=True)]
        assert chances[i] == pytest.approx(2 * scipy.stats.fisher_exact(table, "greater").pvalue)
        # Each end is as far off as the two Wilson intervals allow, added in quadrature.
        ours, theirs = (
            scipy.stats.binomtest(k, k + rest).proportion_ci(method="wilson") for k, rest in table
        )
        below = ((p[i] - ours.low) ** 2 + (theirs.high - q[i]) ** 2) ** 0.5
        above = ((ours.high - p[i]) ** 2 + (q[i] - theirs.low) ** 2) ** 0.5
        assert (low[i], high[i]) == pytest.approx((p[i] - q[i] - below, p[i] - q[i] + above))
    assert np.isnan(chances[2])
