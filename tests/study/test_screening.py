"""Codes for "no answer", and raters on another scale."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logo_embed import api
from logo_embed.study.reading import inspect_study, read_study

NAMES = [f"{brand}/{brand[0]}{i}.png" for brand in ("crow", "pug", "yak") for i in range(12)]
LIKERT = [4, 2, 7, 5, 1, 3, 6, 4, 5, 7, 3, 6] * 3
SLIDER = [(37 * i) % 97 for i in range(36)]
NORMAL = np.random.default_rng(0).normal(size=36)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    for i, name in enumerate(NAMES):
        (path := root / "drawings" / name).parent.mkdir(parents=True, exist_ok=True)
        picture = Image.new("L", (40, 40), 255)
        picture.paste(0, (2, 2, 4 + i, 20))
        picture.save(path)
    return root


def rate(root, scale="", **raters):
    """Each rater's ratings, of the first so many drawings."""
    with (root / "ratings.csv").open("w", newline="") as table:
        rows = (
            (name, value, rater, scale)
            for rater, values in raters.items()
            for name, value in zip(NAMES, values, strict=False)
        )
        csv.writer(table).writerows([("file", "rating", "rater", "scale"), *rows])
    return root


def means(study):
    return [drawing.rating for drawing in study.drawings]


@pytest.mark.parametrize("count", [1, 6])
@pytest.mark.parametrize(
    ("ratings", "codes"),
    [
        *((LIKERT, [code]) for code in (999, 99, 9, -1, -9, -99, 88, 99.9, 55, 1000)),
        (LIKERT, [999, -999, 9]),
        (LIKERT, [-1, -2, -3]),
        ([min(value, 5) for value in LIKERT], [8, 9]),
        ([value - 4 for value in LIKERT], [-9, 99]),
        ([value % 2 for value in LIKERT], [9]),
        ([value / 100 for value in SLIDER], [-1]),
        (SLIDER, [-1, 999]),
        (NORMAL, [-99]),
    ],
)
def test_codes_stop_the_reading_until_they_are_named(root, ratings, codes, count):
    expected = means(read_study(rate(root, ann=ratings)))

    _, problems = inspect_study(rate(root, ann=ratings, bob=codes * count))

    assert len(problems) == len(codes)
    for line, (code, problem) in enumerate(zip(codes, problems, strict=True), 38):
        assert f'line {line}: the rating "{code}"' in problem
        assert f"--missing {code}." in problem
    assert means(read_study(root, missing=codes)) == expected


@given(st.integers(0, 999), st.sampled_from([-999, -99, -9, -1, 99, 999]), st.integers(1, 36))
def test_a_code_is_found_however_many_cells_hold_it(root, seed, code, count):
    ratings = np.random.default_rng(seed).integers(1, 8, 36)

    _, [problem] = inspect_study(rate(root, ann=ratings, bob=[code] * count, cy=[code] * count))

    assert f"--missing {code}." in problem


@pytest.mark.parametrize(
    "ratings",
    [
        [*SLIDER[3:], 99, 0, 100],
        [*(value // 2 + 20 for value in SLIDER[2:]), 99, 99],
        [*(value // 5 for value in SLIDER[1:]), 100],
        [*(85 + value // 7 for value in SLIDER[1:]), 0],
        [20 * min(value, 5) - 1 for value in LIKERT],
        [value - 4 for value in LIKERT],
        [max(value - 4, -1) for value in LIKERT],
        [-2, -1, 1, 2] * 9,
        [1, 5, 9] * 12,
        [1, 2, 3, 7, 8, 9] * 6,
        [*LIKERT[3:], 8, 9, 0],
        range(1, 37),
        NORMAL,
        np.exp(2 * NORMAL),
        [1, 2, 3, 4, 4, 5, 5, 5, 5, 7, 7, 8, 9],
        [3, 9],
        [10, 60, 99],
    ],
)
def test_real_ratings_raise_no_alarm(root, ratings):
    assert not read_study(rate(root, ann=ratings)).cautions


@given(st.integers(0, 999), st.sampled_from([(1, 5), (1, 7), (0, 10), (0, 100), (-3, 3)]))
def test_harsh_and_lenient_raters_share_a_scale(root, seed, ends):
    rng, (low, high) = np.random.default_rng(seed), ends
    shares = {"ann": (0, 1), "harsh": (0, 0.35), "lenient": (0.65, 1), "flat": (0, 0)}
    raters = {r: np.round(low + (high - low) * rng.uniform(*s, 36)) for r, s in shares.items()}

    assert not inspect_study(rate(root, **raters))[1]


def test_too_few_ratings_to_tell_get_a_warning(root):
    [caution] = read_study(rate(root, ann=[2, 5, 3, 99])).cautions

    assert '"99" may be a code' in caution.message
    assert not read_study(root, missing="none").cautions


def test_the_option_takes_numbers_words_and_none(root, cli):
    rate(root, ann=LIKERT, bob=["-99.0", "Skip", "0 - Don't know", 9, 9, 9])
    check = "check", "--data", root, "--json", "--missing", "-99", "--missing", "skip"

    problems = json.loads(cli(*check, status=1).stdout)["problems"]
    found = json.loads(cli(*check, "--missing", "none").stdout)

    assert len(problems) == 2
    assert "line 40" in problems[0]
    assert found["notes"][0] == "-99 is taken for no answer, in 1 cell."
    assert [found["ratings"][f"drawings/{name}"] for name in NAMES[:4]] == [4, 2, 3.5, 7]


def test_a_code_is_named_as_written_in_its_raters_column(root):
    lines = (
        f"{name},{value},{value if value > 1 else -1}"
        for name, value in zip(NAMES, LIKERT, strict=True)
    )
    (root / "ratings.csv").write_text("\n".join(["file,r1,r2", *lines]))
    reading = {"columns": {"rating": "r?"}, "lower_is_better": True}

    [problem] = api.check(data=root, **reading).problems

    assert 'line 6: the rating "-1" under "r2", here and in 2 more cells,' in problem
    assert api.check(data=root, missing=-1, **reading).ratings["drawings/crow/c4.png"] == -1


@pytest.mark.parametrize("missing", [None, "none"])
@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (LIKERT, SLIDER),
        (LIKERT, [20, 40, 60, 80, 100]),
        (SLIDER, LIKERT),
        (LIKERT, [value / 100 for value in SLIDER]),
        (LIKERT, [value % 2 for value in LIKERT]),
        (LIKERT, [value - 4 for value in LIKERT]),
        ([min(value, 5) for value in LIKERT], [value // 10 + 1 for value in SLIDER]),
    ],
)
def test_a_rater_on_another_scale_is_named(root, usual, odd, missing):
    _, [problem] = inspect_study(rate(root, ann=usual, bob=usual, cy=odd), missing=missing)

    assert 'the rater "cy" seems to have used another scale' in problem


def test_one_scale_on_every_row_overrules_that(root):
    [caution] = read_study(rate(root, "0-100", ann=SLIDER, bob=SLIDER, cy=LIKERT)).cautions

    assert '"cy" may have used another scale' in caution.message


def test_ranks_that_count_past_zero_are_no_codes(root):
    assert not read_study(rate(root, "rank-within-brand", ann=range(-1, 35))).cautions
    assert inspect_study(rate(root, "rank-within-brand", ann=[*range(1, 36), 999]))[1]
