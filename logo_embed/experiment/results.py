"""An experiment's results, from the outcomes of its runs."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from logo_embed.experiment.differences import Difference, JudgedClaim, compare_pairs, judge_claims
from logo_embed.experiment.plan import Settings, saw_ratings
from logo_embed.experiment.replicates import (
    FIGURES,
    BrandMeans,
    Figure,
    Replicated,
    average_brands,
    replicate_figure,
)
from logo_embed.grades import Outcome
from logo_embed.metrics.significance import estimate_over_runs
from logo_embed.study.framed import FramedStudy
from logo_embed.study.splits import SPLIT_PARTS, Split, SplitPart


@dataclass(frozen=True, kw_only=True)
class Mean:
    """A figure's mean over runs, its 95% interval, and its value in each run."""

    value: float
    low: float | None
    high: float | None
    runs: list[float | None]


@dataclass(frozen=True, kw_only=True)
class PartFigures:
    """Each is None where the drawings cannot give it, as without ratings or references."""

    coarse: Mean | None
    fine: Mean | None
    ranking: BrandMeans | None


@dataclass(frozen=True, kw_only=True)
class ModelFigures:
    """One row of the paper's Table 1."""

    model: str
    baseline: bool
    saw_ratings: bool
    seconds: float  # The mean time that a run took to train.
    training: PartFigures
    held_out: PartFigures


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """What `compare` found. It turns into JSON as it stands."""

    simulated: bool
    drawings: int
    brands: int
    settings: Settings
    notes: list[str]
    models: list[ModelFigures]
    differences: list[Difference]
    findings: list[JudgedClaim]

    @property
    def main_part(self) -> SplitPart:
        """Where to read its conclusions: on unseen drawings, if there were any."""
        return "held_out" if any(model.held_out.coarse for model in self.models) else "training"


def summarise_runs(
    framed: FramedStudy,
    settings: Settings,
    splits: list[Split],
    trained: Mapping[str, list[Outcome]],
    baselines: Mapping[str, Outcome],
    failures: Iterable[str] = (),
) -> Experiment:
    """Measure every model on every split, and compare them in pairs."""
    outcomes = {**trained, **{name: [each] * len(splits) for name, each in baselines.items()}}
    runs = {name: list(zip(splits, each, strict=True)) for name, each in outcomes.items()}
    samples: dict[tuple[SplitPart, Figure], dict[str, Replicated]] = {
        key: {name: found for name in runs if (found := replicate_figure(framed, runs[name], *key))}
        for key in itertools.product(SPLIT_PARTS, FIGURES)
    }

    def gather(name: str, part: SplitPart) -> PartFigures:
        return PartFigures(
            coarse=_average(samples[part, "coarse"].get(name), least=0.0),
            fine=_average(samples[part, "fine"].get(name), least=-1.0),
            ranking=average_brands(framed, runs[name], part),
        )

    models = [
        ModelFigures(
            model=name,
            baseline=name in baselines,
            saw_ratings=saw_ratings(name),
            seconds=fmean(outcome.seconds for outcome in outcomes[name]),
            training=gather(name, "training"),
            held_out=gather(name, "held_out"),
        )
        for name in runs
    ]
    differences = [each for key in samples for each in compare_pairs(samples[key], *key)]
    return Experiment(
        simulated=framed.study.simulated,
        drawings=len(framed.brands),
        brands=len(np.unique(framed.brands)),
        settings=settings,
        notes=[*framed.study.notes, *failures, *_explain(framed, settings, models)],
        models=models,
        differences=differences,
        findings=list(judge_claims(differences)) if settings.runs > 1 else [],
    )


def _average(sample: Replicated | None, least: float) -> Mean | None:
    if sample is None:
        return None
    mean, _ = estimate_over_runs(*sample)
    low, high = (end and min(max(end, least), 1.0) for end in (mean.low, mean.high))
    runs = [None if np.isnan(run) else float(run) for run in sample.runs]
    return Mean(value=mean.value, low=low, high=high, runs=runs)


def _explain(framed: FramedStudy, settings: Settings, models: list[ModelFigures]) -> Iterator[str]:
    if not any(model.held_out.coarse for model in models):
        yield "Nothing is held out, so these figures don't show how new drawings will fare."
    if not len(framed.references):
        yield "Fine and memorability need the true logos, in a references folder."
    elif not any(model.training.fine for model in models):
        yield "Fine needs ratings that vary within a brand."
    elif any(model.held_out.coarse and not model.held_out.fine for model in models):
        yield "Held-out fine needs two differently rated drawings of a brand in one fold."
    if len(np.unique(framed.brands[~framed.blank])) == 1:
        yield "There is one brand, so every neighbour has it, and coarse means nothing."
    if settings.runs == 1:
        yield "One run cannot show what is owed to its seed, so no claim is judged."
    if framed.study.ranked:
        yield "The ratings are ranks within a brand, so they cannot check a ranking of brands."
    if any(model.saw_ratings for model in models):
        yield "The relevance models saw their training drawings' ratings. The others saw none."
    if any(drawing.participant is None for drawing in framed.study.drawings):
        yield (
            "Some drawings name no participant, so each counts as a different person's. If people "
            "drew several, held-out figures may be too high and intervals too narrow."
        )
