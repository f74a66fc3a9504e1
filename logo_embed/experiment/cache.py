"""The files that keep an experiment's finished runs."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from logo_embed.experiment.plan import Candidate, Round, Settings
from logo_embed.files import read_arrays, replacing
from logo_embed.grades import Outcome
from logo_embed.likeness.weights import digest_weights
from logo_embed.provenance import describe_software, digest
from logo_embed.study.framed import FramedStudy

_FOLDER = "finished"


class RunCache:
    """Each run is named by a digest of all that it came from, so none is ever stale."""

    def __init__(
        self, out: Path, framed: FramedStudy, settings: Settings, weights: Path | None
    ) -> None:
        """`weights` is the pretrained ones, if any candidate has them."""
        self._folder, self._framed, study = out / _FOLDER, framed, framed.study
        self._files = [d.file or "" for d in study.drawings] + [r.file for r in study.references]
        self._weights = weights and digest_weights(weights)
        # Only relevance learns from ratings, so new ratings leave the other runs valid.
        parts = framed.digest_parts() | {"ratings": ""}
        self._shared = digest(
            describe_software(), parts, self._files, settings.steps, settings.precision
        )

    def find(self, candidate: Candidate, round_: Round) -> dict[str, Outcome] | None:
        """A finished run's outcome for each of its views. None if one is missing or damaged."""
        try:
            return {view: self._load(view, candidate, round_) for view in candidate.views}
        except ValueError, KeyError:
            return None

    def keep(self, candidate: Candidate, round_: Round, outcomes: Mapping[str, Outcome]) -> None:
        for view, outcome in outcomes.items():
            with replacing(self._path(view, candidate, round_)) as draft:
                np.savez(
                    draft,
                    files=self._files,
                    embeddings=np.concatenate([outcome.drawings, outcome.references]),
                    likeness=outcome.likeness,
                    held_out=round_.split.held_out,
                    seconds=outcome.seconds,
                    simulated=self._framed.study.simulated,
                )

    def _load(self, view: str, candidate: Candidate, round_: Round) -> Outcome:
        kept = read_arrays(self._path(view, candidate, round_))
        drawings, references = np.split(kept["embeddings"], [len(self._framed.brands)])
        likeness, seconds = kept["likeness"], float(kept["seconds"])
        return Outcome(drawings=drawings, references=references, likeness=likeness, seconds=seconds)

    def _path(self, view: str, candidate: Candidate, round_: Round) -> Path:
        trained = round_.split.trained
        key = digest(
            self._shared,
            [asdict(candidate.recipe), round_.seed],
            trained,
            [self._weights, self._framed.study.flat] if candidate.spec.pretrained else None,
            self._framed.ratings[trained] if candidate.recipe.relevance else None,
        )
        return self._folder / f"{view}-{round_.number:02}-{key[:12]}.npz"
