"""The shares of what was misremembered, and their differences between groups."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from made_up_recall import draw_logo, make_up_grades, make_up_recall, remember

from logo_embed.analysis.scores import summarise
from logo_embed.recall.records import NOISE, Attempt
from logo_embed.report import format_scores
from logo_embed.report.score_findings import list_differences, list_headlines

pytestmark = pytest.mark.filterwarnings("error")


def summarise_one(attempts, people=None, logos=None, **fields):
    """A study of one brand, Acme."""
    count = len(attempts)
    grades = make_up_grades([0] * count, people or range(count), names=["Acme"], **fields)
    return summarise(grades, make_up_recall(grades, attempts, logos=logos))


def count(scores):
    return {(f.kind, f.part): (f.count, f.of) for f in scores.findings.of_brands}


def compare(brands, people, waves, attempts):
    grades = make_up_grades(brands, people, [{"wave": str(wave)} for wave in waves])
    return summarise(grades, make_up_recall(grades, attempts), by="wave").comparisons[0]


def find(score, kind, brand=None):
    return next(s for s in score.findings if (s.finding.kind, s.finding.brand) == (kind, brand))


def test_each_finding_is_out_of_those_of_whom_it_can_be_told():
    attempts = [
        draw_logo(mirrored=None),
        draw_logo(mirrored=None, missing=("crown",), added=True),
        draw_logo(1, mirrored=None, missing=("ring",), colours="none"),
        draw_logo(mirrored=None, missing=None, colours=None),
        Attempt(drew="lure", instead="old"),
        Attempt(drew="other_brand", instead="Bolt"),
        Attempt(drew="nothing"),
        Attempt(drew=None),
    ]
    attempts[0] = replace(attempts[0], near_perfect=True)
    lures = [SimpleNamespace(brand=b, name=n) for b, n in [("Acme", "rival"), ("Bolt", "flash")]]

    scores = summarise_one(
        attempts, logos=(remember("crown"), remember("ring"), remember("unseen")), lures=lures
    )

    assert count(scores) == {
        ("logo", None): (4, 7),
        ("lure", None): (1, 7),
        ("lure", "rival"): (0, 7),
        ("lure", "old"): (1, 7),
        ("other_brand", None): (1, 7),
        ("other_brand", "Bolt"): (1, 7),
        ("words", None): (0, 7),
        ("other", None): (0, 7),
        ("nothing", None): (1, 8),
        ("near_perfect", None): (1, 7),
        ("wrong_colours", None): (0, 3),
        ("no_colour", None): (1, 3),
        ("missing", None): (2, 3),
        ("missing", "crown"): (1, 2),
        ("missing", "ring"): (1, 1),
        ("added", None): (1, 4),
    }
    assert scores.findings.overall["missing"].rows.tolist() == [1, 2]


def test_where_errors_are_absent_only_blanks_are_counted_and_the_summary_says_why():
    grades = make_up_grades([0, 0, 1], range(3), blank=[True, False, True])

    scores = summarise(grades)

    assert [(f.kind, f.count, f.of) for f in scores.findings.of_brands] == [
        ("nothing", 1, 2),
        ("nothing", 1, 1),
    ]
    assert scores.recall.absent in format_scores(scores)
    assert "--flat" in format_scores(scores)
    assert "--flat" not in format_scores(summarise(replace(grades, trained_on=np.zeros(3, bool))))


@pytest.mark.parametrize(
    ("mirrored", "people", "raised"), [(0, 30, False), (5, 30, False), (8, 30, True), (8, 4, False)]
)
def test_only_a_common_error_is_above_noise(mirrored, people, raised):
    attempts = [draw_logo(mirrored=i < mirrored) for i in range(30)]

    scores = summarise_one(attempts, [i * people // 30 for i in range(30)])

    assert [f.kind for f in scores.findings.of_brands if f.above_noise] == ["mirrored"] * raised
    assert ("told from noise" in format_scores(scores)) != raised


def test_a_detector_at_its_noisiest_seldom_raises_a_finding():
    rng, (brands, people) = np.random.default_rng(0), np.divmod(np.arange(200 * 30), 30)
    grades = make_up_grades(brands, people)
    attempts = [
        draw_logo(brand, mirrored=a, added=b, colours="wrong" if c else "right", missing=part * d)
        for brand, part, (a, b, c, d) in zip(
            brands.tolist(),
            [("crown",)] * 6000,
            (rng.random((6000, 4)) < NOISE).tolist(),
            strict=True,
        )
    ]

    findings = summarise(grades, make_up_recall(grades, attempts)).findings

    assert len({f.brand for f in findings.of_brands if f.above_noise}) <= 5
    assert not any(f.above_noise for f in findings.overall.values())


def test_findings_are_worded_strongest_first():
    logos = [
        draw_logo(missing=("crown",) * (i < 26) + ("part 2",) * (i < 12), added=i < 19)
        for i in range(60)
    ]
    others = [Attempt(drew="lure", instead="old")] * 24 + [Attempt(drew="words")] * 16

    scores = summarise_one(logos + others)

    assert list_headlines(scores, 10) == [
        "34% of all attempts were near perfect.",
        "43% of those who drew Acme's logo left out the crown.",
        "32% of those who drew Acme's logo added something to it.",
        '24% of those asked for Acme\'s logo drew a wrong logo, "old", instead.',
        "20% of those who drew Acme's logo left out part 2.",
        "16% of those asked for Acme's logo wrote only the name or other words.",
    ]
    assert list_headlines(scores, 2, "x")[-1] == "The rest, 3 findings, are in x."


def test_fewer_forget_the_crown_in_the_second_wave():
    brands, waves, people = np.unravel_index(np.arange(5 * 2 * 30), (5, 2, 30))
    forgot = (brands == 0) & (people < np.where(waves, 3, 18))
    attempts = [
        draw_logo(b, missing=("crown",) * int(f)) for b, f in zip(brands, forgot, strict=True)
    ]

    comparison = compare(brands, people + 30 * waves, waves + 1, attempts)

    assert (
        'Of those who drew brand0\'s logo, 10% in wave "2" left out the crown, '
        'against 60% in wave "1".' in list_differences(comparison)
    )
    assert not any("brand1" in sentence for sentence in list_differences(comparison))


def test_a_group_is_not_blamed_for_its_brands():
    brands, people = np.divmod(np.arange(200), 100)
    waves = (people < np.where(brands, 90, 10)).astype(int)
    attempts = [draw_logo(b, added=bool(b and p % 2)) for b, p in zip(brands, people, strict=True)]

    first, second = (find(g, "added") for g in compare(brands, people, waves, attempts).groups)

    assert (first.count, second.count) == (5, 45)
    assert (first.share.value, second.share.value) == pytest.approx((0.25, 0.25))
    assert second.difference.low < 0 < second.difference.high
    assert second.clear is False


@pytest.mark.parametrize("every", [False, True])
def test_none_or_all_of_a_group_is_not_adjusted_but_its_difference_is(every):
    brands, waves = np.repeat([0, 0, 1], 40), np.repeat([0, 1, 1], 40)
    attempts = [draw_logo(b, added=bool(b) != every) for b in brands]

    groups = compare(brands, range(120), waves, attempts).groups

    first, second = (find(group, "added") for group in groups)
    assert (first.count, first.share.value) == (40 * every, every)
    assert first.share.low <= every <= first.share.high
    assert second.difference.value == pytest.approx(0)
    assert not second.clear


@pytest.mark.parametrize(("shared", "clear"), [(0, None), (1, False), (2, False), (20, True)])
def test_a_difference_rests_on_the_brands_that_both_groups_drew(shared, clear):
    brands = np.repeat([0, 1, 2, 2], [50, 50, shared, shared])
    waves = np.repeat([0, 1, 0, 1], [50, 50, shared, shared])
    attempts = [draw_logo(b, added=bool(wave)) for b, wave in zip(brands, waves, strict=True)]

    comparison = compare(brands, range(len(brands)), waves, attempts)

    assert find(comparison.groups[1], "added").clear is clear


@pytest.mark.parametrize("within", [False, True])
def test_equal_groups_seldom_differ_in_a_finding(within):
    rng, (brands, people) = np.random.default_rng(0), np.divmod(np.arange(4 * 40), 40)
    waves, alarms = ((people + within * brands) % 4 == 0).astype(int), 0
    for _ in range(25):
        errs = (rng.random((160, 2)) < rng.beta(0.6, 1.4, (40, 2))[people]).tolist()
        attempts = [
            draw_logo(b, mirrored=m, added=a) for b, (m, a) in zip(brands, errs, strict=True)
        ]
        alarms += bool(list_differences(compare(brands, people, waves, attempts)))

    assert alarms <= 2


def test_a_share_that_adjusting_leaves_near_nought_has_an_ordinary_interval():
    rng = np.random.default_rng(0)
    for _ in range(10):
        brands, waves = rng.integers(0, 5, 200), rng.integers(0, 2, 200)
        added = (waves == 0) & (rng.random(200) < 0.2)
        attempts = [draw_logo(b, added=a) for b, a in zip(brands, added.tolist(), strict=True)]

        second = find(compare(brands, range(200), waves, attempts).groups[1], "added")

        assert second.count == 0
        assert second.share.high < 0.08
        assert second.clear


def test_letters_that_go_together_are_one_finding():
    letters = "part 2", "part 3", "part 4", "part 5"
    logo = replace(remember("crown", *letters), letters=letters)
    lost = [letters] * 10 + [letters[1:]] * 2 + [("part 5",)] * 10 + [()] * 18

    scores = summarise_one([draw_logo(missing=each) for each in lost], logos=(logo,))

    assert count(scores)["missing", "part 3"] == (12, 40)
    assert list_headlines(scores, 10)[1:] == [
        "55% of those who drew Acme's logo left out part 5.",
        "30% of those who drew Acme's logo left out the lettering.",
    ]
