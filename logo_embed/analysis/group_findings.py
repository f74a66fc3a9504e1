"""Each group's share of each finding, and its difference from the first group's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.analysis.columns import Grouping
from logo_embed.analysis.findings import Finding, Findings, count_by_group
from logo_embed.metrics.adjustment import adjust_for_brands
from logo_embed.metrics.jackknife import Estimate, Jackknife, divide, standard_error
from logo_embed.metrics.proportions import (
    Proportions,
    binomial_variance,
    design_effect,
    fisher_test,
    newcombe_interval,
    wilson_interval,
)
from logo_embed.study.framed import FramedStudy

FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True, kw_only=True, slots=True)
class GroupShare:
    """One row of group_errors.csv."""

    finding: Finding  # That of all groups together.
    count: int
    of: int
    share: Estimate  # Over all brands it is adjusted for their mix, unless it is of none or all.
    difference: Estimate | None  # From the first group. None for that, and if no brand links them.
    clear: bool | None  # Whether the difference stands, allowing for the many comparisons.


class _Shares(NamedTuple):
    """Arrays of findings×groups."""

    found: Proportions
    linked: np.ndarray  # Whether there is a difference from the first group.
    # The effective sizes of a difference's two sides. NaN where it has no interval.
    own_sizes: np.ndarray
    first_sizes: np.ndarray


def compare_findings(
    framed: FramedStudy, findings: Findings, grouping: Grouping, seed: int
) -> list[tuple[GroupShare, ...]]:
    """For each group, its shares over all brands and then within each. They are two families."""
    overall, of_brands = list(findings.overall.values()), findings.of_brands
    jackknife = Jackknife(framed.groups, seed)
    found, *rest = zip(*(_adjust(f, framed, grouping, jackknife) for f in overall), strict=True)
    adjusted = _Shares(Proportions(*np.stack(found, axis=1)), *map(np.stack, rest))
    families = (
        _compare(overall, adjusted),
        _compare(of_brands, _count(of_brands, framed, grouping)),
    )
    return [(*over, *within) for over, within in zip(*families, strict=True)]


def _count(findings: Sequence[Finding], framed: FramedStudy, grouping: Grouping) -> _Shares:
    """Plain shares. Someone who is in two groups is not paired, which errs on the safe side."""
    width = len(grouping.names)
    every = count_by_group(findings, framed.groups, grouping.places, width + 1)
    found = Proportions(*(values[:, :width] for values in every))
    linked = (found.totals > 0) & (found.totals[:, :1] > 0)
    return _Shares(found, linked, found.sizes, np.broadcast_to(found.sizes[:, :1], linked.shape))


def _adjust(
    finding: Finding, framed: FramedStudy, grouping: Grouping, jackknife: Jackknife
) -> _Shares:
    """One finding's shares as if each group had drawn the same brands, as arrays over the groups.

    The jackknife gives each share its design effect, and each difference its own.
    """
    width = len(grouping.names)
    rows = finding.told[grouping.places[finding.told] < width]
    brands, groups, jackknife = framed.brands[rows], grouping.places[rows], jackknife.of(rows)
    shape = -1, len(framed.study.brands), width
    sums, counts = (
        jackknife.sums(values, brands * width + groups, shape[1] * width).reshape(shape)
        for values in (np.isin(rows, finding.rows), 1)
    )
    adjusted = adjust_for_brands(sums, counts)
    p = adjusted.means[0].round(12).clip(0, 1) + 0.0  # Adding 0 takes the sign off -0.

    def weigh(counted: np.ndarray | float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each block's drawings in each group, their total, and the worst design effect."""
        sizes = jackknife.shares(counted, groups, width)
        return sizes, sizes.sum(axis=0), divide((sizes**2).sum(axis=0), sizes.sum(axis=0))

    def vary(n: np.ndarray) -> np.ndarray:
        """Adjusting can leave a share a hair above 0, beside which any error would look huge."""
        least = divide(np.full(width, 0.5), n)
        mixed = (marked > 0) & (marked < counts[0].sum(axis=0))
        return binomial_variance(mixed * p.clip(least, 1 - least), n)

    marked = sums[0].sum(axis=0)
    sizes, n, worst = weigh(1)
    error, freedom = standard_error(adjusted.means, sizes)
    effect = design_effect(error**2, vary(n), freedom, n, worst)
    found = Proportions(marked, n, p, n / effect)

    # A brand that only one group drew says nothing of a difference.
    sizes, n, worst = weigh(np.count_nonzero(counts[0], axis=1)[brands] > 1)
    gaps = np.stack([adjusted.difference(group, 0) for group in range(width)], axis=1)
    error, freedom = standard_error(gaps, sizes, sizes[:, :1])
    independent = vary(n)
    effect = design_effect(
        error**2, independent + independent[0], freedom, n + n[0], np.maximum(worst, worst[0])
    )
    effect[np.isnan(gaps).any(axis=0)] = np.nan  # It rests on one participant.
    return _Shares(found, ~np.isnan(gaps[0]), n / effect, n[0] / effect)


def _compare(findings: Sequence[Finding], shares: _Shares) -> list[list[GroupShare]]:
    """A difference is clear by Fisher's test, with Benjamini and Hochberg's correction."""
    counts, totals, p, sizes = shares.found
    sides = p, shares.own_sizes, np.broadcast_to(p[:, :1], p.shape), shares.first_sizes
    # None and all are told as they are. Differences stay adjusted, or the brands would cause some.
    told = np.select([counts == 0, counts == totals], [0.0, 1.0], p)
    own = np.stack([told, *wilson_interval(told, sizes)], axis=2)
    gaps = np.stack([p - p[:, :1], *newcombe_interval(*sides)], axis=2)
    compared = shares.linked & (np.arange(p.shape[1]) > 0)
    bounded = compared & ~np.isnan(shares.own_sizes)

    chances = np.full(p.shape, np.nan)
    chances[bounded] = fisher_test(*(side[bounded] for side in sides))
    tested, clear = ~np.isnan(chances), np.zeros(p.shape, bool)
    clear[tested] = scipy.stats.false_discovery_control(chances[tested]) <= FALSE_DISCOVERIES
    clear &= (gaps[..., 1] * gaps[..., 2] > 0) & (gaps[..., 0] * (told - told[:, :1]) > 0)

    def describe(cell: tuple[int, int]) -> GroupShare:
        gap = gaps[cell].tolist() if bounded[cell] else gaps[cell].tolist()[:1]
        return GroupShare(
            finding=findings[cell[0]],
            count=int(counts[cell]),
            of=int(totals[cell]),
            share=Estimate(*own[cell].tolist()),
            difference=Estimate(*gap) if compared[cell] else None,
            clear=bool(clear[cell]) if compared[cell] else None,
        )

    return [
        [describe((place, group)) for place in np.flatnonzero(totals[:, group]).tolist()]
        for group in range(p.shape[1])
    ]
