"""Which models differ, and so which of the paper's conclusions hold."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from logo_embed.experiment.plan import saw_ratings
from logo_embed.experiment.replicates import FIGURES, Figure, Replicated
from logo_embed.metrics.significance import correct_by_holm, estimate_over_runs
from logo_embed.study.splits import SPLIT_PARTS, SplitPart

Verdict = Literal["holds", "unclear", "reversed"]

_ALPHA = 0.05
# Each claim says that every model of one list beats every model of the other.
_CLAIMS = {
    "DeepRank is best": (["deeprank"], ["convnet", "visnet", "ranknet", "vae"]),
    "VisNet beats ConvNet": (["visnet"], ["convnet"]),
    "Embedding models beat classifiers": (["deeprank", "ranknet"], ["convnet", "visnet"]),
    "The VAE is last": (["convnet", "visnet", "deeprank", "ranknet"], ["vae"]),
    "The VAE's mean beats a sample": (["vae"], ["vae-sample"]),
    "A beta-VAE beats the VAE": (["beta-vae"], ["vae"]),
    "Relevance helps DeepRank": (["deeprank-relevance"], ["deeprank"]),
    "Relevance helps RankNet": (["ranknet-relevance"], ["ranknet"]),
}


@dataclass(frozen=True)
class Difference:
    """How far one model is ahead of another on the same drawings. The interval is uncorrected."""

    part: SplitPart
    figure: Figure
    ahead: str
    behind: str
    lead: float
    low: float | None
    high: float | None
    p: float | None
    p_holm: float | None  # Corrected over every pair of models, for this part and figure.

    @property
    def is_clear(self) -> bool:
        return self.p_holm is not None and self.p_holm < _ALPHA


@dataclass(frozen=True, kw_only=True)
class JudgedClaim:
    """A claim holds if each lead that it needs is clear, and is reversed if one clearly fails."""

    claim: str
    part: SplitPart
    figure: Figure
    verdict: Verdict


def compare_pairs(
    samples: Mapping[str, Replicated], part: SplitPart, figure: Figure
) -> list[Difference]:
    """Every pair of models, from the best down."""
    order = sorted(samples, key=lambda name: -samples[name].replicates[0])
    pairs = list(itertools.combinations(order, 2))
    leads = [estimate_over_runs(*samples[ahead].less(samples[behind])) for ahead, behind in pairs]
    corrected = correct_by_holm([p for _, p in leads])
    return [
        Difference(part, figure, ahead, behind, lead.value, lead.low, lead.high, p, holm)
        for (ahead, behind), (lead, p), holm in zip(pairs, leads, corrected, strict=True)
    ]


def judge_claims(differences: Sequence[Difference]) -> Iterator[JudgedClaim]:
    """The claims whose models all took part. One that saw ratings is not judged on those."""
    for (claim, sides), part, figure in itertools.product(_CLAIMS.items(), SPLIT_PARTS, FIGURES):
        if (part, figure) == ("training", "fine") and any(map(saw_ratings, sides[0])):
            continue
        found = [d for d in differences if (d.part, d.figure) == (part, figure)]
        needed = set(itertools.product(*sides))
        if not all(any({d.ahead, d.behind} == set(pair) for d in found) for pair in needed):
            continue
        clear = {(d.ahead, d.behind) for d in found if d.is_clear}
        verdict: Verdict = "holds" if needed <= clear else "unclear"
        if any((b, a) in clear for a, b in needed):
            verdict = "reversed"
        yield JudgedClaim(claim=claim, part=part, figure=figure, verdict=verdict)
