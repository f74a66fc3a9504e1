"""Whether a brand's interval, from a sample of the ratings, holds the mean of them all."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from benchmarks.bench import Bench, Row, average
from logo_embed import api
from logo_embed.analysis.correction import plan_correction
from logo_embed.analysis.ranking import BrandScore, rank_brands
from logo_embed.grades import Grades
from logo_embed.metrics.memorability import brand_means

_SAMPLES = 100


def measure_intervals(bench: Bench) -> Iterator[Row]:
    """The study must be rated throughout. Its grades are learnt from brands, and see no rating."""
    grades = api.score(data=bench.study, learn_from="brands").grades
    brands, people = grades.framed.brands, grades.framed.groups
    means = brand_means(grades.framed.ratings, brands)
    truths = dict(zip(grades.framed.study.brands, means, strict=True))
    rng = np.random.default_rng(0)

    def choose(population: np.ndarray, count: int) -> np.ndarray:
        return rng.choice(population, count, replace=False)

    rows, everyone = np.arange(len(brands)), np.unique(people)
    designs: dict[str, Callable[[], np.ndarray]] = {
        "a quarter of the drawings": lambda: choose(rows, len(rows) // 4),
        "a quarter of the participants": lambda: rows[
            np.isin(people, choose(everyone, len(everyone) // 4))
        ],
        "ten drawings a brand": lambda: np.concatenate(
            [choose(rows[brands == brand], 10) for brand in np.unique(brands)]
        ),
    }
    for name, sample in designs.items():
        tries = [_try_sample(grades, np.isin(rows, sample()), truths) for _ in range(_SAMPLES)]
        used = [figures for figures in tries if figures]
        yield name, average(used) | {"samples called unfair": len(tries) - len(used)}


def _try_sample(
    grades: Grades, rated: np.ndarray, truths: dict[str, float]
) -> dict[str, float] | None:
    """None if `score` would not use these ratings."""
    framed = grades.framed
    fewer = replace(grades, framed=replace(framed, ratings=np.where(rated, framed.ratings, np.nan)))
    correction, _ = plan_correction(fewer, (), 0)
    if correction is None:
        return None

    def find_ends(scores: tuple[BrandScore, ...]) -> np.ndarray:
        """NaN for a brand without an interval, which then counts as not holding."""
        return np.array([score.memorability for score in scores], float).T[1:]

    scores = rank_brands(fewer, correction, 0)
    low, high = find_ends(scores)
    truth = np.array([truths[score.brand] for score in scores])
    alone = find_ends(rank_brands(fewer, replace(correction, uses_grades=False), 0))
    return {
        "holds": np.mean((low <= truth) & (truth <= high)),
        "width": np.nanmean(high - low),
        "width, ratings alone": np.nanmean(alone[1] - alone[0]),
    }
