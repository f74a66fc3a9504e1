"""Intervals as they are shown: cut off where the scale ends. The tables keep them whole."""

from dataclasses import replace

import numpy as np

from logo_embed.analysis.scores import Summary
from logo_embed.catalogue import MODELS
from logo_embed.metrics.jackknife import Estimate


def cut_intervals(scores: Summary) -> Summary:
    """With the intervals of brands' and groups' means kept within the scale."""
    least, most = _find_ends(scores)

    def cut(mean: Estimate) -> Estimate:
        value, low, high = mean
        if low is None or high is None:
            return mean
        # Adjusting for brands can take a group's mean itself beyond an end.
        return Estimate(value, max(low, min(least, value)), min(high, max(most, value)))

    return replace(
        scores,
        brands=tuple(
            replace(score, memorability=score.memorability and cut(score.memorability))
            for score in scores.brands
        ),
        comparisons=tuple(
            replace(each, groups=tuple(replace(g, likeness=cut(g.likeness)) for g in each.groups))
            for each in scores.comparisons
        ),
    )


def _find_ends(scores: Summary) -> tuple[float, float]:
    """The grades of a small study span too little of their scale to mark its ends."""
    grades, ends = scores.grades, [*scores.scale]
    if scores.correction or grades.on_rating_scale:
        ends += grades.framed.ratings.tolist()
    else:
        ends += [0 if MODELS[grades.model].pretrained else -1, 1]  # The others give cosines.
    return float(np.nanmin(ends)), float(np.nanmax(ends))
